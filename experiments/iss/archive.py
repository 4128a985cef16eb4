"""The file to which finished games are appended."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from tricklab.simulator import InvalidInput, replay
from tricklab.simulator.support.files import claimed_file, explained, sync


@contextmanager
def appending(path: Path) -> Iterator[Callable[[str], None]]:
    """Give a function that puts a record at the end of a file, and on the disk. What the file has is never changed."""
    if path.suffix.lower() in (".gz", ".bz2"):
        raise InvalidInput(f"games can't be appended to a packed file such as {path}")
    with claimed_file(path):
        if path.is_file():
            next(replay(path), None)  # it refuses a file of another kind

        def append(text: str) -> None:
            with explained("write", path), path.open("a+b") as file:
                file.seek(max(file.tell() - 1, 0))
                is_cut = file.read() not in (b"", b"\n")  # as by a crash in mid-line
                file.write(b"\n" * is_cut + text.encode())
                file.flush()
                sync(file.fileno())

        append("")  # to fail before the first game, and not after it
        yield lambda record: append("".join(filter(str.isprintable, record)) + "\n")
