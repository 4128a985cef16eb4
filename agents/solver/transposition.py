"""The solver's transposition table, which holds the bounds that searches have proved."""

from typing import Any

import numpy as np

from tricklab.simulator.compiled.jit import inlined
from tricklab.simulator.compiled.struct import Array, Struct, field, overlay

_BUCKET_BITS = 16
_MIX = np.uint64(0x9E3779B97F4A7C15)
CONTEXTS, FEATURES = 144, 194


class Entry(Struct):
    """A position's bounds. `key` and `tag` hold the whole position and question, so a collision never confuses two."""

    key: int = field(np.int64)
    tag: int = field(np.int32)
    low: int = field(np.int8)
    high: int = field(np.int8)
    tricks: int = field(np.int8)


class SearchContext(Struct):
    """What one thread's searches share: the transposition table, the current question, and the move ordering."""

    entries: Array = field(np.int64, 4 << _BUCKET_BITS, 2)  # four to a bucket, which is one line of the cache
    trumps: int = field(np.int64)
    counting: int = field(np.int64)
    spitze: int = field(np.int64)  # the set of the card that has to take the last trick
    tag: int = field(np.int64)  # the question and the era; its last two bits are free for the declarer's place
    generation: int = field(np.int64)  # entries of an earlier one count as empty
    nodes: int = field(np.int64)
    merits: Array = field(np.int8, CONTEXTS, FEATURES)  # see ordering.py


QUESTION_BITS = 7
LAST_GENERATION = (1 << 31 - QUESTION_BITS) - 1


def new_search(merits: Array) -> SearchContext:
    """Allocate a context. It is about 4 MB, which the system hands over as it is touched."""
    memory = np.zeros(SearchContext.dtype.itemsize + 64, np.uint8)
    search: Any = np.ndarray(1, SearchContext.dtype, memory, -memory.ctypes.data % 64)[0]
    search["generation"], search["merits"] = 1, merits
    return search


@inlined
def bucket_of(key: int, place: int) -> int:
    """Return the first of the four slots in which a position may be stored."""
    mixed: Any = np.uint64(key ^ key >> 29 ^ place) * _MIX
    bucket: Any = np.int64(mixed >> np.uint64(64 - _BUCKET_BITS))
    return 4 * bucket


@inlined
def entry_at(search: SearchContext, slot: int) -> Entry:
    """Return the entry in a slot."""
    return overlay(Entry, search.entries[slot & (4 << _BUCKET_BITS) - 1])


@inlined
def find(search: SearchContext, key: int, place: int) -> int:
    """The slot of a position, or -1."""
    first, found = bucket_of(key, place), -1
    for slot in range(first, first + 4):
        entry = entry_at(search, slot)
        found = slot if (entry.key == key) & (entry.tag == search.tag | place) else found
    return found


@inlined
def store(search: SearchContext, key: int, place: int, tricks: int, low: int, high: int) -> None:
    """Store a position's bounds over its own entry, or else over the bucket's that is cheapest to work out again."""
    first, chosen, least = bucket_of(key, place), 0, 99
    for slot in range(first, first + 4):
        entry = entry_at(search, slot)
        value = entry.tricks * (entry.tag >> QUESTION_BITS == search.generation)
        value = -1 if (entry.key == key) & (entry.tag == search.tag | place) else value
        chosen, least = (slot if value < least else chosen), min(value, least)
    entry = entry_at(search, chosen)
    entry.key, entry.tag, entry.tricks = key, search.tag | place, tricks
    entry.low, entry.high = low, high
