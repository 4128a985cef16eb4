"""What a trainer's critic is told of an Ascenseur round. It reads every card, so no agent may use it."""

from typing import Any

from tricklab.simulator.compiled.bits import count, squeezed
from tricklab.simulator.compiled.flags import FlagBits, places_in, put_row, thermometer
from tricklab.simulator.compiled.jit import implements, inlined, outlined
from tricklab.simulator.compiled.struct import Array, Struct
from tricklab.simulator.core.compact import flags, slot_of, steps_left
from tricklab.simulator.core.state import MAX_PLAYERS
from tricklab.simulator.games.ascenseur.compact import in_suit
from tricklab.simulator.games.ascenseur.state import AscenseurState

from ...core.contract import appraise
from ...core.training_spec import Appraisal


class _Features(Struct):
    """Seats are counted from the mover. The stock is left out of all ranks."""

    lengths: Array = flags(MAX_PLAYERS - 1, 4 * 4)
    tops: Array = flags(MAX_PLAYERS, 4 * 3)  # which of a suit's three highest cards the seat holds
    bottoms: Array = flags(MAX_PLAYERS, 4 * 2)


_AT, CRITIC_FEATURES = places_in(_Features), _Features.dtype.itemsize


@inlined
def _describe_seat(state: AscenseurState, order: int, seat: int, held: int, seen: FlagBits) -> None:
    step, lengths, tops, bottoms = steps_left(state.seats, state.to_move, seat), 0, 0, 0
    for suit in range(4):
        slot, out = slot_of(order, suit), in_suit(held, suit)
        ranks = squeezed(in_suit(state.hands[seat], suit), out)
        lengths |= (thermometer(count(ranks)) & 15) << 4 * slot
        tops |= (ranks << 3 >> count(out) & 7) << 3 * slot
        bottoms |= (ranks & 3) << 2 * slot
    put_row(seen, _AT.lengths, max(step - 1, 0), lengths * (step > 0))
    put_row(seen, _AT.tops, step, tops)
    put_row(seen, _AT.bottoms, step, bottoms)


@implements(appraise, AscenseurState)
@outlined
def _appraise(state: AscenseurState, order: int, most_tricks: int, solver: Any, appraisal: Appraisal) -> None:
    """Describe each hand. There is no solver for Ascenseur, so no card has a regret."""
    held = 0
    for seat in range(state.seats):
        held |= state.hands[seat]
    for seat in range(state.seats):
        _describe_seat(state, order, seat, held, appraisal.flags)
