"""The solver's questions about a Skat deal in play, for compiled code. The deal's cards must all be known."""

import numpy as np

from tricklab.simulator.compiled.bits import bit, count, has
from tricklab.simulator.compiled.jit import inner
from tricklab.simulator.compiled.struct import Array, Struct, field, reserve
from tricklab.simulator.core.state import NOBODY
from tricklab.simulator.games.skat.cards import CLUBS, LOWEST_TRUMP, SAXON, is_null
from tricklab.simulator.games.skat.scoring import card_points, spitze_made
from tricklab.simulator.games.skat.state import HAND_SIZE, SkatState

from .cards import BY_POINTS, BY_SAXON_POINTS, BY_TRICKS, renumbered, trumps_of, worth_of
from .null_search import survives
from .transposition import QUESTION_BITS, SearchContext
from .trump_search import ANY_CARDS, bound

_NULL = 3  # in place of a way of counting


class Root(Struct):
    """A deal as a search takes it: the cards on the table are back in the hands, and have to be played again."""

    hands: Array = field(np.int64, 3)
    place: int = field(np.int64)
    only: int = field(np.int64)
    left: int = field(np.int64)


@inner
def pose(search: SearchContext, state: SkatState, by_tricks: bool, with_spitze: bool, root: Root) -> None:
    """Set up a search of a deal: write its `Root`, and the question into the context."""
    kind, leader = state.kind, (state.to_move - state.on_table + 3) % 3
    root.place, root.only = (state.declarer - leader + 3) % 3, ANY_CARDS
    for turn in range(3):
        seat = (leader + turn) % 3
        root.hands[turn] = renumbered(state.hands[seat] | state.played_by[seat] & state.trick, kind)
        if turn < state.on_table:
            root.only &= ~renumbered(state.hands[seat], kind)
    search.trumps = trumps_of(kind)
    search.counting = BY_TRICKS if by_tricks else BY_SAXON_POINTS if kind == SAXON else BY_POINTS
    search.spitze = renumbered(bit(LOWEST_TRUMP[kind]), kind) if with_spitze else 0
    question = _NULL if is_null(kind) else search.counting | (kind <= CLUBS) << 2 | with_spitze << 3
    search.tag = search.generation << QUESTION_BITS | question << 2
    root.left = worth_of(root.hands[0] | root.hands[1] | root.hands[2], search.counting)


@inner
def final_bound(search: SearchContext, state: SkatState, goal: int, by_tricks: bool, with_spitze: bool) -> int:
    """A bound on the declarer's points at the end: from below if it is at least `goal`, and otherwise from above.

    `by_tricks` counts cards in place of points. `with_spitze`, the bound is negative where that can't be made.
    """
    taken = 3 * state.tricks[state.declarer] if by_tricks else card_points(state, state.declarer)
    if state.to_move == NOBODY:
        return -1 if with_spitze and not spitze_made(state) else taken
    is_last_trick = count(state.played ^ state.trick) == 3 * (HAND_SIZE - 1)
    if with_spitze and has(state.played ^ state.trick * is_last_trick, LOWEST_TRUMP[state.kind]):
        return -1
    root = reserve(Root)
    pose(search, state, by_tricks, with_spitze, root)
    hands = root.hands
    return taken + bound(search, hands[0], hands[1], hands[2], root.place, goal - taken, root.left, root.only)


@inner
def exact_points(search: SearchContext, state: SkatState, low: int, high: int, guess: int) -> int:
    """Return the declarer's final points, given that they lie from `low` to `high`.

    This is MTD(f) (Plaat and others, 1996): each null-window search begins where the last one's bound ended.
    """
    while low < high:
        goal = max(low + 1, min(guess, high))
        guess = final_bound(search, state, goal, False, False)
        low, high = (guess, high) if guess >= goal else (low, guess)
    return low


@inner
def loses_every_trick(search: SearchContext, state: SkatState) -> bool:
    """Tell whether the declarer of a null can avoid every trick."""
    if state.to_move == NOBODY:
        return bool(state.tricks[state.declarer] == 0)
    root = reserve(Root)
    pose(search, state, False, False, root)
    return survives(search, root.hands[0], root.hands[1], root.hands[2], root.place, root.only)
