"""The Skat cards that no level plays without a reason."""

from tricklab.simulator.compiled.jit import implements, inner
from tricklab.simulator.core.contract import legal_word
from tricklab.simulator.games.skat.cards import ACES, JACKS, RAMSCH, TENS, is_null
from tricklab.simulator.games.skat.state import PLAYING, SkatState

from ...core.contract import foolish_moves
from .reading import cards_out, may_hold


@implements(foolish_moves, SkatState)
@inner
def _tens_for_nothing(view: SkatState) -> int:
    """Tens and aces on a trick that the other side is sure of, while a small card or a winning one would do."""
    if view.phase != PLAYING or view.on_table == 0 or view.kind == RAMSCH or is_null(view.kind):
        return 0
    if view.to_move != view.declarer:
        partner, is_theirs = 3 - view.to_move - view.declarer, view.best_seat == view.declarer
        if not is_theirs or (view.on_table == 1 and may_hold(view, partner, cards_out(view)) & view.beaters):
            return 0
    cards = legal_word(view, 0)
    gifts = cards & (TENS | ACES) & ~view.beaters
    return gifts if cards & ~gifts & (view.beaters | ~JACKS) else 0
