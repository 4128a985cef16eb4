"""Opening users' files, however they were saved, and writing files without losing the old ones."""

import bz2
import gzip
import io
import json
import os
import re
import secrets
import shutil
import tomllib
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import charset_normalizer

from .errors import InvalidInput

FilePath = str | os.PathLike[str]
MAX_LINE_LENGTH = MAX_TOML_BYTES = 100_000

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]  # among all, Windows-1252 is often misread
_MOST_DOTS = 32  # the parser's time and memory grow with the square of a key's depth
_DEEP_KEY = re.compile(rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{_MOST_DOTS + 1}}}""")
_UNPACKERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open}


class DamagedFile(InvalidInput):
    """A file that opens, but can't be read to its end."""


@contextmanager
def _explained(action: str, path: FilePath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InvalidInput(f"cannot {action} {os.fspath(path)}: {error.strerror or error}") from None


def as_path(path: FilePath) -> Path:
    """Return a user's path with any ~ at its start expanded, as pandas and a shell would take it."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's raises for a user who doesn't exist)


def read_bytes(path: FilePath, max_bytes: int) -> bytes:
    """Return a small file's content, or raise InvalidInput."""
    with _explained("read", path), as_path(path).open("rb") as file:
        content = file.read(max_bytes + 1)
    if len(content) > max_bytes:
        raise InvalidInput(f"{os.fspath(path)} is larger than the limit of {max_bytes:,} bytes")
    return content


def as_text(content: bytes, path: FilePath) -> str:
    """Decode a small file from UTF-8, UTF-16 or Windows-1252."""
    # A table is mostly punctuation, which the default threshold would take for noise.
    matches = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=1.0)
    # The library ranks by likeness to prose, and so puts "âœ“" in Windows-1252 above "✓" in UTF-8.
    best = next((match for match in matches if match.encoding == "utf_8" and not str(match).isascii()), matches.best())
    if best is None or "\0" in str(best):
        raise InvalidInput(f"{os.fspath(path)} is not a text file; from a spreadsheet, save it as CSV")
    return str(best)


def read_text(path: FilePath, max_bytes: int) -> str:
    """Return a small text file's content, or raise InvalidInput."""
    return as_text(read_bytes(path, max_bytes), path)


def read_toml(path: FilePath, example: str = "") -> dict[str, Any]:
    """Parse a small TOML file. `example` is added to the message if it is not valid."""
    text = read_text(path, MAX_TOML_BYTES).replace("\r\n", "\n").replace("\r", "\n")
    if _DEEP_KEY.search(text):
        raise InvalidInput(f"{os.fspath(path)} has a key with more than the limit of {_MOST_DOTS} dots")
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InvalidInput(f"{os.fspath(path)} is not valid TOML: {error}{example and f'; {example}'}") from None
    except ValueError:  # from Python's own limit on the digits of an int
        raise InvalidInput(f"{os.fspath(path)} has a number of thousands of digits") from None


def read_lines(path: FilePath) -> Iterator[tuple[int, str | None]]:
    """The numbered lines of a plain, gzip or bzip2 file that are not blank. One that is too long is None."""
    with ExitStack() as stack:
        with _explained("read", path):
            stream: Any = stack.enter_context(as_path(path).open("rb"))
        number = 0
        try:
            for magic, unpack in _UNPACKERS.items():
                if stream.peek(4).startswith(magic):
                    stream = stack.enter_context(unpack(stream))
                    break
            text = stack.enter_context(io.TextIOWrapper(stream, json.detect_encoding(stream.peek(4)), errors="replace"))
            while line := text.readline(MAX_LINE_LENGTH):
                number += 1
                if len(line) == MAX_LINE_LENGTH and not line.endswith("\n"):
                    yield number, None
                    while line and not line.endswith("\n"):
                        line = text.readline(MAX_LINE_LENGTH)
                elif line := line.strip().lstrip("\ufeff"):  # files that were joined keep their marks
                    yield number, line
        except (OSError, EOFError, zlib.error) as error:
            raise DamagedFile(f"{os.fspath(path)} is damaged after line {number}: {error}") from None


def write_atomically(path: FilePath, chunks: Iterable[bytes]) -> None:
    """Write a file whole or not at all; packed, if its name ends in .gz or .bz2. An old one keeps its mode."""
    target = Path(os.path.realpath(path := as_path(path)))
    opener: Any = {".gz": gzip.open, ".bz2": bz2.open}.get(target.suffix, open)
    with _explained("write", path):
        if path.exists() and not path.is_file():  # a device or a pipe must not be replaced
            with opener(path, "wb") as file:
                file.writelines(chunks)
            return
        draft = target.with_name(f".{secrets.token_hex(6)}.tmp")
        try:
            with opener(draft, "wb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                file.writelines(chunks)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def _locked(lock_file: Path, what: Path) -> Iterator[None]:
    """The lock ends with this process, however that ends."""
    from filelock import FileLock, Timeout

    lock = FileLock(lock_file, blocking=False)
    with _explained("write", what):
        try:
            lock.acquire()
        except Timeout:
            raise InvalidInput(f"another process is at work in {what}") from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Make a folder, and lock other processes out of it."""
    with _explained("write", folder):
        folder.mkdir(parents=True, exist_ok=True)
    with _locked(folder / ".lock", folder):
        yield


@contextmanager
def claimed_file(file: Path) -> Iterator[None]:
    """Keep others who claim a file from doing so meanwhile. The lock is a file beside it, since saving replaces it."""
    target = Path(os.path.realpath(as_path(file)))
    lock_file = target.with_name(f".{target.name[:200]}.lock")
    with _explained("write", file):
        target.parent.stat()  # the lock would make a folder that is missing
    with _locked(lock_file, file):
        try:
            yield
        finally:
            lock_file.unlink(missing_ok=True)
