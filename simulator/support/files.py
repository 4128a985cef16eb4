"""Opening users' files, however they were saved, and writing files without losing the old ones."""

import bz2
import codecs
import gzip
import io
import os
import re
import secrets
import shutil
import sys
import time
import tomllib
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from .errors import InvalidInput

FilePath = str | os.PathLike[str]
MAX_LINE_LENGTH = MAX_TOML_BYTES = 100_000

_BLANKS = " \t\n\f\v\xa0\ufeff"
_MOST_DOTS = 32  # the parser's time and memory grow with the square of a key's depth
_DEEP_KEY = re.compile(rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{_MOST_DOTS + 1}}}""")
_PAUSES_FOR_READERS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8)  # seconds
_UNPACKERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open}
_PACKERS: dict[str, Callable[[Any], Any]] = {
    ".gz": lambda file: gzip.GzipFile("", "wb", fileobj=file, mtime=0),  # or its header would name the draft
    ".bz2": lambda file: bz2.BZ2File(file, "wb"),
}


class DamagedFile(InvalidInput):
    """A file that opens, but can't be read to its end."""


@contextmanager
def explained(action: str, path: FilePath) -> Iterator[None]:
    """Turn an OSError within a block into InvalidInput that names the file."""
    try:
        yield
    except OSError as error:
        raise InvalidInput(f"cannot {action} {os.fspath(path)}: {error.strerror or error}") from None


def as_path(path: FilePath) -> Path:
    """Return a user's path with any ~ at its start expanded, as pandas and a shell would take it."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's raises for a user who doesn't exist)


def read_bytes(path: FilePath, max_bytes: int) -> bytes:
    """Return a small file's content, or raise InvalidInput."""
    with explained("read", path), as_path(path).open("rb") as file:
        content = file.read(max_bytes + 1)
    if len(content) > max_bytes:
        raise InvalidInput(f"{os.fspath(path)} is larger than the limit of {max_bytes:,} bytes")
    return content


def as_text(content: bytes) -> str:
    """Decode UTF-8, Windows-1252, or UTF-16 with its byte order mark. Every reader of users' text calls this."""
    from bs4.dammit import UnicodeDammit  # slow to import, and most runs read no file

    if content in (b"", codecs.BOM_UTF8):  # the library would log that it can't decode these
        return ""
    return UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def file_as_text(content: bytes, path: FilePath) -> str:
    """Return a file's content as text, or raise InvalidInput if it is none."""
    if "\0" in (text := as_text(content)):
        raise InvalidInput(f"{os.fspath(path)} is not a text file in UTF-8, Windows-1252, or UTF-16 with its mark")
    return text


def read_text(path: FilePath, max_bytes: int) -> str:
    """Return a small text file's content, or raise InvalidInput."""
    return file_as_text(read_bytes(path, max_bytes), path)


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
    from bs4.dammit import EncodingDetector

    with ExitStack() as stack:
        with explained("read", path):
            stream: Any = stack.enter_context(as_path(path).open("rb"))
        number = 0
        try:
            for magic, unpack in _UNPACKERS.items():
                if stream.peek(4).startswith(magic):
                    stream = stack.enter_context(unpack(stream))
                    break
            # Without a byte order mark each line is decoded alone, since archives are joined from many files.
            marked = EncodingDetector.strip_byte_order_mark(stream.peek(4)[:4])[1]
            text = stack.enter_context(io.TextIOWrapper(stream, marked or "latin-1", errors="replace"))
            while line := text.readline(MAX_LINE_LENGTH):
                number += 1
                if len(line) == MAX_LINE_LENGTH and not line.endswith("\n"):
                    yield number, None
                    while line and not line.endswith("\n"):
                        line = text.readline(MAX_LINE_LENGTH)
                elif line := (line if marked or line.isascii() else as_text(line.encode("latin-1"))).strip(_BLANKS):
                    yield number, line
        except (OSError, EOFError, zlib.error) as error:
            raise DamagedFile(f"{os.fspath(path)} is damaged after line {number}: {error}") from None


def check_output(out: FilePath, *inputs: FilePath | None) -> None:
    """Refuse to write a file that is one of a command's own inputs, under whatever name."""
    for source in filter(None, inputs):
        with suppress(OSError):  # one of them doesn't exist
            if as_path(out).samefile(as_path(source)):
                raise InvalidInput(
                    f"writing {os.fspath(out)} would replace what this command reads: choose another name"
                )


def write_atomically(path: FilePath, chunks: Iterable[bytes]) -> None:
    """Write a file whole or not at all, and return once it is on the disk.

    It is packed if its name ends in .gz or .bz2. An old file keeps its mode.
    """
    target = Path(os.path.realpath(path := as_path(path)))
    pack = _PACKERS.get(target.suffix, nullcontext)
    with explained("write", path):
        if path.exists() and not path.is_file():  # a device or a pipe must not be replaced
            with path.open("wb") as file, pack(file) as packed:
                packed.writelines(chunks)
            return
        draft = target.with_name(f".{secrets.token_hex(6)}.tmp")
        try:
            with draft.open("wb") as file:
                if target.exists() and sys.platform != "win32":  # where a read-only draft could not be removed
                    shutil.copymode(target, draft)
                with pack(file) as packed:
                    packed.writelines(chunks)
                file.flush()
                sync(file.fileno())
            replace_file(draft, target)
        finally:
            draft.unlink(missing_ok=True)
    _sync_folder(target.parent)


def replace_file(draft: Path, target: Path) -> None:
    """Rename a file over another.

    Windows refuses that while any program has either open, as a reader or a virus scanner does for a moment.
    """
    for pause in _PAUSES_FOR_READERS if sys.platform == "win32" else ():
        with suppress(PermissionError):
            draft.replace(target)
            return
        time.sleep(pause)
    draft.replace(target)


def sync(descriptor: int) -> None:
    """Return once an open file is on the disk. On a Mac, `fsync` alone leaves it in the drive's own cache."""
    if sys.platform == "darwin":
        import fcntl

        with suppress(OSError):  # some external and network drives can't
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def _sync_folder(folder: Path) -> None:
    """Make a renaming last. Windows and some network drives can't, and the file is whole under either name."""
    with suppress(OSError), ExitStack() as stack:
        stack.callback(os.close, descriptor := os.open(folder, os.O_RDONLY))
        sync(descriptor)


@contextmanager
def _locked(lock_file: Path, what: Path) -> Iterator[None]:
    """The lock ends with this process, however that ends."""
    from filelock import FileLock, Timeout

    lock = FileLock(lock_file, blocking=False)
    with explained("write", what):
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
    with explained("write", folder):
        folder.mkdir(parents=True, exist_ok=True)
    with _locked(folder / ".lock", folder):
        yield


@contextmanager
def claimed_file(file: Path) -> Iterator[None]:
    """Keep others who claim a file from doing so meanwhile. The lock is a file beside it, since saving replaces it."""
    target = Path(os.path.realpath(as_path(file)))
    lock_file = target.with_name(f".{target.name[:200]}.lock")
    with explained("write", file):
        target.parent.stat()  # the lock would make a folder that is missing
    with _locked(lock_file, file):
        try:
            yield
        finally:
            with suppress(OSError):  # Windows can't remove an open file, and there the lock does so as it ends
                lock_file.unlink()
