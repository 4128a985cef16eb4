"""The cards that make an Ascenseur bet whatever the others play."""

from tricklab.simulator.compiled.bits import count, lowest, without_lowest
from tricklab.simulator.compiled.jit import kernel, outlined
from tricklab.simulator.compiled.struct import Array, clone
from tricklab.simulator.core.contract import apply, legal_word
from tricklab.simulator.core.state import NOBODY
from tricklab.simulator.games.ascenseur.state import PLAYING, AscenseurState

_MOST_CARDS = 16  # in all hands


@outlined
def _makes_bet(before: AscenseurState, card: int, seat: int) -> bool:
    """Tell whether a seat can force its bet after a card, with open cards and against all the others."""
    state = clone(before)
    apply(state, card)
    need = state.bets[seat] - state.tricks[seat]
    if state.to_move == NOBODY or not 0 <= need <= state.cards - count(state.played_by[seat] & ~state.trick):
        return bool(need == 0)
    cards, is_own = legal_word(state, 0), state.to_move == seat
    while cards:
        if _makes_bet(state, lowest(cards), seat) == is_own:
            return is_own
        cards = without_lowest(cards)
    return not is_own


@kernel
def sure_cards(layouts: Array) -> int:
    """Return the set of the cards that make the mover's bet in every layout. Before the last few tricks, none."""
    first = layouts[0]
    if first.phase != PLAYING or first.cards * first.seats - count(first.played) > _MOST_CARDS:
        return 0
    sure = legal_word(first, 0)
    for row in range(len(layouts)):
        cards = sure
        while cards:
            sure ^= (cards & -cards) * (not _makes_bet(layouts[row], lowest(cards), first.to_move))
            cards = without_lowest(cards)
    return sure
