"""Files with an item on each line, such as records, among which there may be lines of something else."""

import os
from collections.abc import Callable, Iterator

from .errors import InvalidInput, quoted
from .files import MAX_LINE_LENGTH, DamagedFile, FilePath, read_lines

TOO_LONG = f"the line is longer than the limit of {MAX_LINE_LENGTH:,} characters"


def item_lines(path: FilePath, is_item: Callable[[str], bool], what: str) -> Iterator[tuple[int, str | InvalidInput]]:
    """Yield the numbered lines that look like items, and one complaint for each run of other lines.

    `what` says what an item is, as in "a position".

    Raises:
        InvalidInput: The file has lines, and none of them looks like an item: it is a file of another kind.
    """
    first, later, complaint, has_items = 0, 0, "", False

    def others() -> Iterator[tuple[int, InvalidInput]]:
        if first:
            yield first, InvalidInput(complaint + f"; the same goes for the next {later:,}" * bool(later))

    try:
        for number, line in read_lines(path):
            if line is not None and is_item(line):
                yield from others()
                first, has_items = 0, True
                yield number, line
            elif first:
                later += 1
            else:
                first, later, complaint = number, 0, TOO_LONG if line is None else f"{quoted(line)} is not {what}"
    except DamagedFile:
        yield from others()
        raise
    if first and not has_items:
        raise InvalidInput(f"{os.fspath(path)} is a file of another kind. Line {first}: {complaint}")
    yield from others()
