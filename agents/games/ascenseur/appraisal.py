"""What a trainer's critic is told of an Ascenseur round. It reads every card, so no agent may use it."""

import numpy as np

from tricklab.simulator.compiled.bits import count, squeezed
from tricklab.simulator.compiled.flags import FlagBits, places_in, put_row, spread, thermometer
from tricklab.simulator.compiled.jit import inlined, kernel
from tricklab.simulator.compiled.struct import Array, Struct, scratch
from tricklab.simulator.core.compact import flags, slot_of, steps_left
from tricklab.simulator.core.state import MAX_PLAYERS
from tricklab.simulator.games.ascenseur.compact import in_suit
from tricklab.simulator.games.ascenseur.state import AscenseurState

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


@kernel
def _appraise(states: Array, orders: Array, features: Array) -> None:
    for row in range(len(states)):
        state, seen, held = states[row], scratch(FlagBits), 0
        for seat in range(state.seats):
            held |= state.hands[seat]
        for seat in range(state.seats):
            _describe_seat(state, orders[row], seat, held, seen)
        spread(seen, CRITIC_FEATURES, features[row])


def appraise(states: Array, orders: Array, most_tricks: int) -> Appraisal:
    """Describe each hand. There is no solver for Ascenseur, so no card has a regret."""
    features = np.empty((len(states), CRITIC_FEATURES), np.int8)
    _appraise(states, orders, features)
    return Appraisal(features, np.zeros((len(states), 1), np.float32))
