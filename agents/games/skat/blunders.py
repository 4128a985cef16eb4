"""The Skat cards that no level plays without a reason."""

from tricklab.simulator.compiled.bits import without_lowest
from tricklab.simulator.compiled.jit import implements, inner
from tricklab.simulator.core.contract import legal_word
from tricklab.simulator.games.skat.cards import ACES, JACKS, RAMSCH, TENS, is_null, points_of
from tricklab.simulator.games.skat.state import PLAYING, SKAT, SkatState

from ...core.contract import foolish_moves, risky_moves
from .reading import cards_out, may_hold

_HALF = 60  # points, which are enough for the defenders and one short for the declarer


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


@implements(risky_moves, SkatState)
@inner
def _cards_that_leave_it_open(view: SkatState, is_strict: bool) -> int:
    """A trick's last card can settle a game. Passing that up may serve a Schneider, so it is only strictly risky."""
    if view.phase != PLAYING or view.on_table != 2 or view.kind == RAMSCH:
        return 0
    legal, declares = legal_word(view, 0), view.to_move == view.declarer
    if is_null(view.kind):  # the declarer must stay below, and so must a defender if the declarer has the trick
        return legal & view.beaters if legal & ~view.beaters and (declares or view.best_seat == view.declarer) else 0
    own = view.points[view.declarer] + points_of(view.hands[SKAT])
    own = own - 1 if declares else view.points[0] + view.points[1] + view.points[2] - view.points[view.declarer]
    cards, sure = legal & view.beaters if declares or view.best_seat == view.declarer else legal, 0
    while cards and is_strict and own < _HALF:
        sure |= (cards & -cards) * (own + points_of(view.trick | cards & -cards) >= _HALF)
        cards = without_lowest(cards)
    return legal ^ sure if sure else 0
