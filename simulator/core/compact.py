"""What the games' compact encodings share. They are flags of one byte, with the suits in a canonical order.

Hands that differ only in the names of their suits then look alike, which a network would otherwise have to learn.
"""

import numpy as np

from ..compiled.jit import inlined
from ..compiled.struct import Array, field

TRUMP_KEY = 1 << 58  # sorts after any side suit


def flags(*shape: int) -> Array:
    """Declare a field of one-byte flags."""
    return field(np.int8, *shape)


@inlined
def pack_order(first: int, second: int, third: int, fourth: int) -> int:
    """Sort the suits by a key for each, and return their slots in two bits a suit. Ties keep their order."""
    slots = (first > second) + (first > third) + (first > fourth)
    slots |= (second >= first) + (second > third) + (second > fourth) << 2
    slots |= (third >= first) + (third >= second) + (third > fourth) << 4
    return slots | (fourth >= first) + (fourth >= second) + (fourth >= third) << 6


@inlined
def slot_of(order: int, suit: int) -> int:
    """Return where a suit stands in a packed order."""
    return order >> 2 * suit & 3


@inlined
def suit_in(order: int, slot: int) -> int:
    """Return the suit that stands in a slot of a packed order."""
    return (slot_of(order, 1) == slot) + 2 * (slot_of(order, 2) == slot) + 3 * (slot_of(order, 3) == slot)


@inlined
def steps_left(seats: int, viewer: int, seat: int) -> int:
    """How far a seat is to the viewer's left."""
    return seat - viewer + seats * (seat < viewer)
