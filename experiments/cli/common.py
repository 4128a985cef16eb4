"""What the verbs share."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import typer

CHECK_FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130

GameName = Annotated[str, typer.Argument(metavar="GAME", help="The game is skat or ascenseur.")]
Rule = Annotated[
    list[str] | None,
    typer.Option(
        "--rule",
        metavar="NAME=VALUE",
        help="Set one option of the game's rules, such as kontra=true. Repeat the flag to set several.",
    ),
]
RuleFile = Annotated[
    Path | None,
    typer.Option(
        "--rules",
        metavar="FILE",
        help="Read the options of the rules from this TOML file. A --rule overrides the file.",
    ),
]
Workers = Annotated[
    int | None, typer.Option(metavar="N", help="Use this many threads or processes.  [default: all cores]")
]
Out = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR",
        help="Store every deal in this folder. After an interruption, the same command then continues where it "
        "stopped.",
    ),
]
Report = Annotated[
    Path | None,
    typer.Option(metavar="FILE.html", help="Also write the results to this file, as one self-contained web page."),
]
Cluster = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Play on the Dask cluster whose scheduler has this address.")
]
Network = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Judge the moves with the network in this run's folder or file, in place of net."),
]
BeliefName = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="Guess the hidden cards with this belief: a built-in name, a run's folder or module:Class.  "
        "[default: net]",
    ),
]
RecordFile = Annotated[
    Path,
    typer.Argument(
        metavar="FILE",
        help="Read this file of tricklab's or the International Skat Server's records. It may be packed as .gz "
        "or .bz2.",
    ),
]
Records = Annotated[
    Path,
    typer.Argument(
        metavar="FILE",
        help="Read the games from this file of tricklab's or the International Skat Server's records, or from a "
        "tournament's folder.",
    ),
]
RunFolder = Annotated[
    Path,
    typer.Option(metavar="DIR", help="Keep the run in this folder. Its path then serves as the trained agent's name."),
]
Config = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Read the trainer's settings, such as width or ent_coef, from this TOML file."),
]
Device = Annotated[
    str, typer.Option(metavar="NAME", help="Let the network learn on this device of torch, such as cpu, cuda or mps.")
]
Json = Annotated[bool, typer.Option("--json", help="Print the results as JSON, and nothing else on standard output.")]


def complain(message: str) -> None:
    """Print a message to standard error."""
    print(f"tricklab: {message}", file=sys.stderr)


def rule_set_of(game: str, rules: Path | None, rule: list[str] | None) -> Any:
    """Return the rule set that a verb's GAME, --rules and --rule name."""
    from tricklab.simulator.games.registry import game_class
    from tricklab.simulator.records.rule_files import read_options

    return game_class(game)(**read_options(game, rules, rule or ()))


@contextmanager
def resumable_run() -> Iterator[None]:
    """Train with the current folder on the import path, and keep standard output for the result."""
    sys.path.append("")  # for a model or a rival that is named as module:Class
    try:
        with redirect_stdout(sys.stderr):
            yield
    except KeyboardInterrupt:
        complain("stopped; the same command goes on from here")
        raise typer.Exit(INTERRUPTED) from None


@contextmanager
def ending_in_order() -> Iterator[None]:
    """Turn a closed terminal, a kill and Ctrl-Break into SystemExit, so that files are saved and closed."""
    numbers = [getattr(signal, name) for name in ("SIGHUP", "SIGTERM", "SIGBREAK") if hasattr(signal, name)]
    heeded = [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]  # as under nohup
    before = {number: signal.signal(number, lambda number, _: sys.exit(128 + number)) for number in heeded}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def check_report(report: Path | None, out: Path | None, source: Path | None) -> None:
    """Refuse a report that could not be written, or would replace the file `source`, before the run."""
    from tricklab.simulator import InvalidInput
    from tricklab.simulator.support.files import check_output

    if report is not None:
        check_output(report, source)
    if report is not None and report.suffix.lower() not in (".html", ".htm"):
        raise InvalidInput(f"the report's name must end in .html, and {report} doesn't")
    if report is not None and not report.parent.is_dir() and report.parent != out:
        raise InvalidInput(f"cannot write {report}: there is no folder {report.parent}")
