"""What a game implements in compiled code so that its whole tree can be walked. Its moves must lie below 64.

A seat's knowledge is summed up as a *signature* for each suit. Their sum is the key of its information set. With
`is_symmetric` a signature doesn't say which suit it is, so views that differ only in the suits' names have one key.
Stored policies go by these keys, which therefore must never change.
"""

import numpy as np

from ..compiled.bits import lowest, without_lowest
from ..compiled.jit import kernel, per_game
from ..compiled.struct import Array, Struct, field, reserve
from .contract import legal_word
from .state import State


class Signatures(Struct):
    """What a seat knows, as hashes."""

    by_suit: Array = field(np.int64, 4)
    key: int = field(np.int64)  # of the information set


@per_game
def deal_numbered(state: State, number: int, is_symmetric: bool) -> int:
    """Deal the cards with this number into a template, and return how many deals they stand for.

    That is 1, or with `is_symmetric` the size of their orbit under the suits' permutations for one of each, and else 0.
    """
    raise NotImplementedError


@per_game
def sign_view(state: State, is_symmetric: bool, signatures: Signatures) -> None:
    """Fill in the signatures of what the mover knows, from a whole deal or from the mover's view."""
    raise NotImplementedError


@per_game
def move_key(state: State, signatures: Signatures, move: int) -> int:
    """Return the key of a move in an information set. Moves that symmetry makes alike have the same."""
    raise NotImplementedError


@kernel
def write_move_keys(views: Array, is_symmetric: bool, keys: Array) -> None:
    """Write the key of each legal move, by [view, move]."""
    signatures = reserve(Signatures)
    for row in range(len(views)):
        sign_view(views[row], is_symmetric, signatures)
        moves = legal_word(views[row], 0)
        while moves:
            keys[row, lowest(moves)] = move_key(views[row], signatures, lowest(moves))
            moves = without_lowest(moves)
