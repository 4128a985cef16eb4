"""What a learned belief reads from the order of play.

Each earlier move of another seat says something about each unseen card: had the seat held that card, it might have
moved otherwise. A *clue* is the index of such a pair's entry in a learned table. It goes by what the seat wanted, what
it did, and how the unseen card compares with the one that it played. The entries add up to a logit for that card in
that seat's hand, as the log-likelihood ratios of naive Bayes do, but they are fitted together with the network.
"""

import numpy as np

from tricklab.simulator.compiled.bits import bit, count, has, lowest, without_lowest
from tricklab.simulator.compiled.jit import inlined, outlined
from tricklab.simulator.compiled.struct import Array, Struct, clone, field
from tricklab.simulator.core.contract import apply, rewind
from tricklab.simulator.core.sampling import Sampler
from tricklab.simulator.core.state import State

from ..core.contract import card_class, cards_beating, stance, suit_with

_STANCES, _CLASSES, _TRUMP = 32, 16, 8
_POSITIONS, _DEEDS, _STAGES, _RELATIONS, _CALLS = 3, 4, 4, 24, 8
_BY_CLASS = _STANCES * _POSITIONS * _DEEDS * _STAGES * _RELATIONS  # where each of the later tables begins
_BY_CALL = _BY_CLASS + _STANCES * 2 * _DEEDS * _CLASSES * 2 * _CLASSES
TABLE_LENGTH = _BY_CALL + _STANCES * _POSITIONS * _CALLS * _CLASSES
_MOST_CLUES = 2 * 64 * 64


class Clues(Struct):
    """A view's clues, each with the seat and the card that it bears on."""

    listed: int = field(np.int64)
    entries: Array = field(np.int32, _MOST_CLUES)
    seats: Array = field(np.int8, _MOST_CLUES)
    cards: Array = field(np.int8, _MOST_CLUES)


@inlined
def _add(clues: Clues, seat: int, card: int, entry: int) -> None:
    place = clues.listed & _MOST_CLUES - 1
    clues.entries[place], clues.seats[place], clues.cards[place] = entry, seat, card
    clues.listed += 1


@inlined
def _higher(state: State, card: int) -> int:
    """The cards of its suit that beat a card, and have not been played."""
    return cards_beating(state, card) & suit_with(state, card) & ~state.played


@inlined
def _read_card(state: State, played: int, candidates: int, clues: Clues) -> None:
    leads, own_suit, above = state.on_table == 0, suit_with(state, played), _higher(state, played)
    position, tricks = (not leads) + (state.on_table == state.seats - 1), count(state.played) // state.seats
    if leads:
        deed = 2 * (card_class(state, played) >= _TRUMP) + (above == 0)
    else:
        deed = 2 * has(state.led, played) + has(state.beaters, played)
    stage = (tricks > 0) + (tricks > 2) + (tricks > 5)
    by_relation = (((stance(state) * _POSITIONS + position) * _DEEDS + deed) * _STAGES + stage) * _RELATIONS
    by_class = (
        _BY_CLASS
        + (((stance(state) * 2 + leads) * _DEEDS + deed) * _CLASSES + card_class(state, played)) * 2 * _CLASSES
    )
    while candidates:
        card, candidates = lowest(candidates), without_lowest(candidates)
        its_class, higher, is_akin = card_class(state, card), _higher(state, card), has(own_suit, card)
        is_next = count((higher ^ above) & ~bit(card) & ~bit(played)) == 0
        kinship = 2 + 2 * has(above, card) + is_next if is_akin else its_class >= _TRUMP
        # On the lead, whether its suit has been played; otherwise, whether it would take the trick.
        prospect = suit_with(state, card) & state.played != 0 if leads else has(state.beaters, card) == 1
        _add(clues, state.to_move, card, by_relation + (kinship * 2 + prospect) * 2 + (higher == 0))
        _add(clues, state.to_move, card, by_class + is_akin * _CLASSES + its_class)


@inlined
def _read_call(state: State, call: int, candidates: int, clues: Clues) -> None:
    position = (state.to_move > 0) + (state.to_move == state.seats - 1)
    start = _BY_CALL + ((stance(state) * _POSITIONS + position) * _CALLS + min(call, _CALLS - 1)) * _CLASSES
    while candidates:
        _add(clues, state.to_move, lowest(candidates), start + card_class(state, lowest(candidates)))
        candidates = without_lowest(candidates)


@outlined
def list_clues(view: State, sampler: Sampler, cards: int, clues: Clues) -> None:
    """List the clues of a view in a game of so many cards. The sampler has been filled from that view."""
    state, clues.listed = clone(view), 0
    rewind(state)
    for entry in range(state.logged, view.logged):
        seat, move = state.to_move & 7, view.moves[entry]
        candidates = sampler.unseen & sampler.allowed[seat] if seat != view.viewer and sampler.capacity[seat] else 0
        if move < cards:
            _read_card(state, move, candidates, clues)
        else:
            _read_call(state, move - cards, candidates, clues)
        apply(state, move)
