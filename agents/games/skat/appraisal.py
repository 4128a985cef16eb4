"""What a trainer's critic and labels are told of a Skat deal. It reads every card, so no agent may use it."""

from tricklab.simulator.compiled.bits import count, lowest, without_lowest
from tricklab.simulator.compiled.flags import FlagBits, places_in, put, put_row, thermometer
from tricklab.simulator.compiled.jit import implements, inlined, outlined
from tricklab.simulator.compiled.struct import Array, Struct, scratch
from tricklab.simulator.core.compact import flags
from tricklab.simulator.core.contract import legal_word
from tricklab.simulator.core.state import NOBODY
from tricklab.simulator.games.skat.cards import ALL_CARDS, GRAND, RAMSCH, UNDECIDED, is_null
from tricklab.simulator.games.skat.extended import RANK_FLAGS, relative_ranks
from tricklab.simulator.games.skat.scoring import card_points, declarer_matadors
from tricklab.simulator.games.skat.state import PLAYING, SKAT, SkatState
from tricklab.simulator.games.skat.values import game_value

from ...core.contract import appraise
from ...core.training_spec import Appraisal
from ...solver.transposition import SearchContext
from .open_cards import ByCard, charge_points, solve_cards

_UNCOUNTED_TRICKS = 2  # exact points take as long as the result does with so many tricks more
_CARD_POINT = 0.5  # in score, for the declarer
_LEAD_STEP = 25  # in score


class _Features(Struct):
    """Seats are counted from the mover."""

    ranks: Array = flags(3, RANK_FLAGS)
    lengths: Array = flags(2, RANK_FLAGS)
    declarer_points: Array = flags(32)
    value: Array = flags(16)
    is_overbid: Array = flags(1)
    is_solved: Array = flags(1)
    solved_points: Array = flags(16)
    solved_lead: Array = flags(1)  # no flag but the appraisal's `estimate`, in steps


_AT, CRITIC_FEATURES = places_in(_Features), _Features.dtype.itemsize


@inlined
def _describe(state: SkatState, order: int, seen: FlagBits) -> None:
    kind, live = GRAND if state.kind == UNDECIDED else state.kind & 15, ALL_CARDS & ~state.played & ~state.hands[SKAT]
    for step in range(3):
        hand = state.hands[(state.to_move + step) % 3]
        put_row(seen, _AT.ranks, step, relative_ranks(kind, order, hand, live))
        if step:
            put_row(seen, _AT.lengths, step - 1, relative_ranks(kind, order, hand, hand))
    if state.declarer != NOBODY and state.kind != UNDECIDED:
        value = game_value(state.rules, kind, state.terms, declarer_matadors(state, True))
        put(seen, _AT.declarer_points, thermometer(card_points(state, state.declarer) + 2 >> 2))
        put(seen, _AT.value, thermometer(min(value // 12, 16)))
        put(seen, _AT.is_overbid, value < state.bid)


@implements(appraise, SkatState)
@outlined
def _appraise(state: SkatState, order: int, most_tricks: int, search: SearchContext, appraisal: Appraisal) -> None:
    seen = appraisal.flags
    _describe(state, order, seen)
    tricks = count(state.hands[state.to_move]) - 2 * is_null(state.kind)  # a null is quickly solved
    if state.phase == PLAYING and state.kind != RAMSCH and tricks <= most_tricks:
        cards, leads = legal_word(state, 0), scratch(ByCard).leads
        best = solve_cards(search, state, cards, leads)
        put(seen, _AT.is_solved, 1)
        if tricks <= most_tricks - _UNCOUNTED_TRICKS and not is_null(state.kind):
            price = _CARD_POINT / (1 + (state.to_move != state.declarer))
            put(seen, _AT.solved_points, thermometer(charge_points(search, state, cards, price, leads) + 11 >> 3))
        while cards:
            appraisal.regrets[lowest(cards)] = best - leads[lowest(cards)]
            cards = without_lowest(cards)
        appraisal.estimate = max(-32, min(round(best / _LEAD_STEP), 32))
