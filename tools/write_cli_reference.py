"""Writes docs/reference/cli.md from the texts of `--help`: `python tools/write_cli_reference.py`."""

import inspect
import re
from pathlib import Path

import typer

from tricklab.experiments.cli import app

PAGE = Path(__file__).parents[1] / "docs/reference/cli.md"
# A quotation, which stays as it is; a flag, with its value if that is a rule; or a name such as mc:worlds=200.
CODE = re.compile(r"""("[^"]*")|--[a-z][a-z-]*( \w+=\w+)?|\b\w+[:=@_][\w=:@]*\w""")
OPENING = """\
<!-- Written by tools/write_cli_reference.py. To change it, edit the help texts in experiments/cli. -->

# The command line

This page has the same texts as `tricklab COMMAND --help`. Wherever a command takes an `AGENT`, give any
[agent's name](agents.md#names). `tricklab --version` prints the version.

The exit status of every command is 0 for success, 1 where a check fails, and 2 for bad input.
"""


def marked_up(text):
    """Return a help text on one line, with its flags and names as code."""
    return CODE.sub(lambda found: found[1] or f"`{found[0]}`", " ".join(text.split()))


def row_of(parameter):
    """Return the cells for an argument or a flag: how it is written, its default, and what it does."""
    text, _, default = parameter.help.partition("  [default: ")
    written = parameter.metavar or ""
    if parameter.param_type_name == "option":
        written = f"{parameter.opts[0]} {written}".strip()
    if parameter.required:
        default = "required"
    elif not default and parameter.default not in (None, "") and parameter.default is not False:
        default = str(parameter.default)
    return [f"`{written}`".replace("|", r"\|"), marked_up(default.removesuffix("]")), marked_up(text)]


def page():
    """Return the text of the page."""
    parts = [OPENING]
    for name, command in typer.main.get_command(app).commands.items():
        shown = [parameter for parameter in command.params if not parameter.hidden]
        arguments = [parameter.metavar for parameter in shown if parameter.param_type_name == "argument"]
        parts += [f"## {name}\n", f"`{' '.join(['tricklab', name, *arguments, '[OPTIONS]'])}`\n"]
        parts += [marked_up(paragraph) + "\n" for paragraph in inspect.cleandoc(command.help).split("\n\n")]
        rows = "".join(f"| {' | '.join(row_of(parameter))} |\n" for parameter in shown)
        parts.append(f"| Argument | Default | Meaning |\n|---|---|---|\n{rows}")
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
