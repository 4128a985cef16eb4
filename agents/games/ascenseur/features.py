"""What the Ascenseur heuristic looks at. Each struct names the numbers of some rows of weights.json."""

from pathlib import Path

from tricklab.simulator.compiled.jit import inlined
from tricklab.simulator.compiled.struct import Struct
from tricklab.simulator.games.ascenseur.state import AscenseurState

from ...core.weights import WeightsFile, number


class BetFeatures(Struct):
    """The features of a bet. Most are multiplied by it, so the best bet is a weighted count of tricks."""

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
    burden: float = number()
    below_burden: float = number()


class CardFeatures(Struct):
    """The features of a card. Short and over are the tricks by which the rest of the hand would then miss the bet."""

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
    burden_shed: float = number()  # how much less the suit can then be forced to win
    burden_shed_when_lost: float = number()
    burden_left_when_taken: float = number()
    burden_left_when_lost: float = number()


_NEEDS = ("needs none", "has tricks to spare", "is on course", "is short of tricks")
_ROLES = ("leads", "follows", "follows last", "cannot follow")
_SIZES = ("1 card", "2 or 3 cards", "4 to 6 cards", "7 or more cards")
_LAYOUT: dict[str, type[Struct]] = {
    **{f"{need}, {role}": CardFeatures for need in _NEEDS for role in _ROLES},
    **{f"{players} players bet on {size}": BetFeatures for players in range(3, 8) for size in _SIZES},
}
_FIRST_BET_ROW, _ROLE_COUNT, _SIZE_COUNT = len(_NEEDS) * len(_ROLES), len(_ROLES), len(_SIZES)
WEIGHTS_FILE = WeightsFile(Path(__file__).with_name("weights.json"), _LAYOUT, version=1)


@inlined
def card_row(state: AscenseurState, need: int, surplus: float) -> int:
    """Return the row of weights for playing a card, by the tricks that the seat needs and its place in the trick."""
    outlook = 0 if need == 0 else 1 + (surplus < 0.25) + (surplus < -0.35)
    is_void = state.on_table > 0 and state.hands[state.to_move] & state.led == 0
    return _ROLE_COUNT * outlook + (3 if is_void else (state.on_table > 0) + (state.on_table == state.seats - 1))


@inlined
def bet_row(seats: int, cards: int) -> int:
    """Return the row of weights for a bet, by the sizes of the table and of the hands. Two bet as three do."""
    return _FIRST_BET_ROW + _SIZE_COUNT * max(seats - 3, 0) + (cards > 1) + (cards > 3) + (cards > 6)
