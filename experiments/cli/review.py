"""The command `tricklab review`."""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import typer

from .common import BAD_INPUT, CHECK_FAILED, BeliefName, Json, Network, RecordFile, Workers, complain

_HINDSIGHTS_SHOWN = 1


def review(
    file: RecordFile,
    player: Annotated[
        str | None, typer.Option(metavar="NAME", help="Review only the decisions of the player with this name.")
    ] = None,
    top: Annotated[int, typer.Option(metavar="N", min=1, help="Show up to this many mistakes for each game.")] = 3,
    pages: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Also write a web page for each game into this folder, which steps through it with the remarks at "
            "their tricks.",
        ),
    ] = None,
    worlds: Annotated[
        int, typer.Option(metavar="N", help="Judge each doubtful move in this many sampled deals.")
    ] = 1024,
    network: Network = None,
    belief: BeliefName = None,
    seed: Annotated[int, typer.Option(metavar="S", help="Seed the sampling. The same seed gives the same review.")] = 0,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Find the costliest decisions in recorded games.

    A mistake is a move that was clearly worse than another, given what the player knew. Moves that were wrong only with
    all cards open are marked apart. If any record is broken, the others are still reviewed and the exit status is 1.
    """
    from tricklab.simulator import BrokenRecord
    from tricklab.simulator.model.scenes import heading, page_of
    from tricklab.simulator.support.errors import quoted
    from tricklab.simulator.support.files import check_output, write_atomically

    from ..analysis.review import Reviewer, Subject
    from ..data.archive import recorded_deals
    from ..support.workers import in_order

    sys.path.append("")  # for module:Class
    reviewer, counts = Reviewer(player, worlds, seed, network, belief), Counter[str]()

    def work(found: Any) -> tuple[Any, Any, list[dict[str, Any]]]:
        if isinstance(found, BrokenRecord):
            return found, None, []
        subject = Subject.recorded(*found)
        return found[0], subject, reviewer.decisions(subject)

    for game, subject, rows in in_order(work, recorded_deals(file), reviewer.threads(workers), 2):
        if subject is None:
            counts["broken"] += 1
            complain(str(game))
        elif reviewer.seats_in(subject):
            counts.update(["games", *(row["verdict"] or "sound" for row in rows)])
            if as_json:
                print(json.dumps({"id": subject.id, "line": game.line, "decisions": rows}), flush=True)
            else:
                place = f"Line {game.line}" + f", game {quoted(subject.id)}" * (subject.id != game.line)
                lines = [f"{place}. {heading(subject.deal)}", *map(_in_words, _costliest(rows, top))]
                print("\n  ".join(lines if lines[1:] else [*lines, "nothing to remark on"]), flush=True)
            if pages is not None:
                pages.mkdir(parents=True, exist_ok=True)
                notes = {row["number"]: _in_words(row) for row in rows if row["verdict"]}
                page = page_of(subject.deal, subject.names, notes).encode(errors="replace")
                check_output(out := pages / f"line-{game.line}.html", file)
                write_atomically(out, [page])
    if not counts["games"]:
        complain(f"{file} holds no games" + ("" if player is None else f" of anyone named {quoted(player)}"))
        raise typer.Exit(BAD_INPUT)
    if not as_json:
        verdicts = f"{counts['mistake']:,} mistaken, {counts['hindsight']:,} wrong only with open cards"
        print(f"\n{counts['games']:,} reviewed. Decisions: {counts['sound']:,} sound, {verdicts}")
    if counts["broken"]:
        raise typer.Exit(CHECK_FAILED)


def _costliest(rows: list[dict[str, Any]], top: int) -> list[dict[str, Any]]:
    chosen = []
    for verdict, cost, most in (("mistake", "loss", top), ("hindsight", "open_loss", _HINDSIGHTS_SHOWN)):
        chosen += sorted((row for row in rows if row["verdict"] == verdict), key=lambda row: -row[cost])[:most]
    return sorted(chosen, key=lambda row: row["number"])


def _in_words(row: dict[str, Any]) -> str:
    name = "".join(letter if letter.isprintable() else "?" for letter in row["player"][:40])
    start = f"move {row['number']}, {name}, {'discard ' * (row['phase'] == 'discard')}{row['move']}"
    if row["verdict"] == "hindsight":
        return f"{start}: wrong only with open cards, where {row['open_best']} gains {row['open_loss']:.0f}"
    gain = f"{row['loss']:.1f} ({row['low']:z.1f} to {row['high']:.1f})"
    luck = ", though not as the cards lay" * (not row["open_loss"])
    return f"{start}: mistake; {row['better']} gains {gain}{luck}"
