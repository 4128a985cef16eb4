"""What differs between operating systems, apart from files: command lines, and waiting."""

import shlex
import subprocess
import sys
from collections.abc import Iterable

from .errors import InvalidInput, quoted

LONGEST_WAIT = 0.2
"""The seconds for which to wait for a lock at a time. Windows heeds Ctrl-C only between such waits."""


def split_command(command: str) -> list[str]:
    """Split a command into words as a POSIX shell would. On Windows, whose paths have it, a backslash is a letter."""
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if sys.platform == "win32":
        words.escape = ""
    try:
        return list(words)
    except ValueError as error:
        raise InvalidInput(f"cannot read the command {quoted(command)}: {error}") from None


def join_command(words: Iterable[str]) -> str:
    """Return words as a user would type them into this system's shell. That of Windows knows no single quotes."""
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)
