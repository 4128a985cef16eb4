"""What the Ascenseur heuristic looks at. Each struct names the numbers of some rows of weights.json."""

from pathlib import Path

from tricklab.simulator.compiled.jit import inlined
from tricklab.simulator.compiled.struct import Struct

from ..weights import WeightsFile, number


class BetCues(Struct):
    """Of a bet. All but the first two are multiplied by it, so the best bet is a weighted count of tricks."""

    squared: float = number()
    zero: float = number()
    tricks: float = number()
    fair_share: float = number()
    trumps: float = number()
    top_trumps: float = number()
    trump_ranks: float = number()
    ruffs: float = number()
    side_winners: float = number()
    side_winners_on_lead: float = number()
    side_ranks: float = number()
    winners_without_trumps: float = number()
    ranks_without_trumps: float = number()
    share_without_trumps: float = number()
    earlier_bets: float = number()  # above their share
    on_lead: float = number()


class CardCues(Struct):
    """Of a card. Short and over are the tricks by which the rest of the hand would then miss the bet."""

    takes: float = number()  # the chance of taking this trick
    ahead: float = number()
    short_if_taken: float = number()
    over_if_taken: float = number()
    short_if_lost: float = number()
    over_if_lost: float = number()
    squared_miss: float = number()
    takes_last_needed: float = number()
    takes_when_all_needed: float = number()
    takes_when_heavy: float = number()
    takes_early: float = number()
    strength: float = number()  # the chance that it would take a later trick
    strength_when_lost: float = number()
    strength_when_heavy: float = number()
    rank: float = number()
    rank_when_taken: float = number()
    rank_with_surplus: float = number()
    face: float = number()
    trump: float = number()
    trump_when_taken: float = number()
    trump_with_surplus: float = number()
    master_trump: float = number()
    length: float = number()
    voids_suit: float = number()
    voids_suit_with_trumps: float = number()
    gives_up_lowest: float = number()
    middling: float = number()
    cards_out: float = number()


_NEEDS = ("needs none", "needs one", "needs more")
_SIZES = ("1 card", "2 or 3 cards", "4 to 6 cards", "7 or more cards")
_LAYOUT: dict[str, type[Struct]] = {
    **{f"{need}, {role}": CardCues for need in _NEEDS for role in ("leads", "follows", "plays last")},
    **{f"{players} players bet on {size}": BetCues for players in range(3, 8) for size in _SIZES},
}
_FIRST_BET_ROW, _SIZE_COUNT = 3 * len(_NEEDS), len(_SIZES)
WEIGHTS_FILE = WeightsFile(Path(__file__).with_name("weights.json"), _LAYOUT)


@inlined
def card_row(need: int, on_table: int, seats: int) -> int:
    return 3 * min(need, 2) + (on_table > 0) + (on_table == seats - 1)


@inlined
def bet_row(seats: int, cards: int) -> int:
    return _FIRST_BET_ROW + _SIZE_COUNT * (seats - 3) + (cards > 1) + (cards > 3) + (cards > 6)
