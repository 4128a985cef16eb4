"""The Ascenseur bets that no level makes."""

from tricklab.simulator.compiled.bits import bit, count, highest, span
from tricklab.simulator.compiled.jit import implements, inner
from tricklab.simulator.core.contract import legal_word
from tricklab.simulator.games.ascenseur.knowledge import unseen_cards
from tricklab.simulator.games.ascenseur.state import BETTING, FIRST_BET, AscenseurState

from ...core.contract import foolish_moves


@implements(foolish_moves, AscenseurState)
@inner
def _bets_below_the_sure_tricks(view: AscenseurState) -> int:
    """The sure tricks are the unbroken run of top trumps, in which the turned card counts as gone."""
    if view.phase != BETTING:
        return 0
    rivals = unseen_cards(view, view.to_move) & view.trumps
    sure = count(view.hands[view.to_move] & view.trumps & -bit(highest(rivals | 1)))
    bets = legal_word(view, 0)
    too_low = bets & span(0, FIRST_BET, FIRST_BET + sure)
    return too_low if bets != too_low or view.cards > sure else 0
