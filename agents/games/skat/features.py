"""What the Skat heuristic looks at. Each struct names the numbers of some rows of weights.json."""

from pathlib import Path

from tricklab.simulator.compiled.jit import inlined
from tricklab.simulator.compiled.struct import Array, Struct
from tricklab.simulator.games.skat.cards import CLUBS, GRAND

from ...core.weights import WeightsFile, number, numbers


class HandWeights(Struct):
    """The terms of a logistic model for ten cards in a game with trumps. They add up to an outcome's log-odds."""

    jacks: Array = numbers(16)  # by the set of jacks
    trumps: Array = numbers(11)  # by their number
    trump_honours: Array = numbers(4)  # neither, ten, ace, both
    side_suit: Array = numbers(8, 5)  # by the set of its top three cards, and the number of small ones
    aces_by_jacks: Array = numbers(5)  # for each top card of a side suit, by the number of jacks
    seat: Array = numbers(3)
    points_in_skat: float = number()


class NullWeights(Struct):
    """The terms of a logistic model for winning a null."""

    hole: Array = numbers(4, 8)  # for a suit's nth lowest card, by how many cards too many lie below it
    length: Array = numbers(9)  # for each suit
    unsafe_suits: Array = numbers(5)  # by the number of suits with a hole
    seat: Array = numbers(3)


class LeadFeatures(Struct):
    """The features of a card that is led, in a game with trumps. A master is the highest card left in its suit."""

    holds: float = number()  # the chance that the other side can't beat it
    points_home: float = number()
    points_at_risk: float = number()
    clinches: float = number()  # it would decide the game
    trump: float = number()
    master_trump: float = number()
    jack: float = number()
    trump_majority: float = number()
    trump_with_none_out: float = number()
    last_trump: float = number()
    trump_points_exposed: float = number()
    trump_rank: float = number()
    trump_with_side_masters: float = number()
    master: float = number()
    master_with_trumps_out: float = number()
    master_with_next: float = number()
    rank: float = number()
    length: float = number()
    singleton: float = number()
    under_own_master: float = number()
    from_guarded_ten: float = number()
    cards_out: float = number()
    enemy_void: float = number()
    enemy_void_points: float = number()
    partner_void: float = number()
    declarer_behind_length: float = number()
    declarer_behind_holds: float = number()
    declarer_behind_void: float = number()
    declarer_behind_trump: float = number()


class FollowFeatures(Struct):
    """The features of a card that is played to another's lead, in a game with trumps."""

    ours: float = number()  # the chance that our side takes the trick
    table_points_won: float = number()
    points_given: float = number()  # to our own side
    points_lost: float = number()
    clinches: float = number()
    concedes: float = number()
    takes_over: float = number()
    takes_from_partner: float = number()
    takes_as_last: float = number()
    takes_with_declarer_next: float = number()
    ruffs: float = number()
    ruffs_with_majority: float = number()
    ruffs_with_last_trump: float = number()
    jack: float = number()
    master_trump: float = number()
    trump_rank: float = number()
    trump_points_saved: float = number()
    master: float = number()
    master_thrown: float = number()
    rank: float = number()
    second_best_saved: float = number()
    bares_second_best: float = number()
    discard_length: float = number()
    discard_voids_suit: float = number()
    discard_voids_with_trumps: float = number()
    discard_cards_out: float = number()
    discard_enemy_void: float = number()
    discard_dead_points: float = number()


class NullFeatures(Struct):
    """The features of any card in a null."""

    declarer_ahead: float = number()  # the declarer would be winning the trick after it
    ahead_at_the_end: float = number()
    rank_before_declarer: float = number()  # how many unseen cards lie below it, while that matters
    rank_when_free: float = number()
    rank_when_ahead: float = number()
    lowest_left: float = number()
    highest_left: float = number()
    closes_holes: float = number()
    length: float = number()
    singleton: float = number()
    cards_out: float = number()
    declarer_void: float = number()
    partner_void: float = number()
    declarer_cannot_duck: float = number()
    declarer_holes: float = number()
    declarer_behind_length: float = number()
    keeps_lowest: float = number()


class RamschFeatures(Struct):
    """The features of any card in a Ramsch."""

    takes: float = number()  # the chance of being stuck with the trick
    points_taken: float = number()
    points_shed: float = number()
    first_trick: float = number()
    takes_when_leading_on_points: float = number()
    takes_early: float = number()
    takes_all_so_far: float = number()
    rank: float = number()
    rank_when_taking: float = number()
    jack: float = number()
    jack_rank: float = number()
    voids_suit: float = number()
    length: float = number()
    cards_out: float = number()
    gives_up_lowest: float = number()


ORDERS = ("suit", "grand", "saxon")
STAGES = ("before pickup", "after discard", "hand", "schneider", "defence", "defence escapes schneider")
BEFORE_PICKUP, AFTER_DISCARD, FROM_HAND, MAKES_SCHNEIDER, DEFENCE_WINS, DEFENCE_ESCAPES = range(len(STAGES))
_ROLES: dict[str, type[Struct]] = {
    "declarer leads": LeadFeatures,
    "defender leads": LeadFeatures,
    "declarer follows": FollowFeatures,
    "defender follows declarer": FollowFeatures,
    "defender precedes declarer": FollowFeatures,
}
DECLARER_LEADS, DEFENDER_LEADS, DECLARER_FOLLOWS, AFTER_DECLARER, BEFORE_DECLARER = range(len(_ROLES))

_LAYOUT: dict[str, type[Struct]] = {
    **{f"{order}: {role}": features for role, features in _ROLES.items() for order in ORDERS},
    **{f"null: {role}": NullFeatures for role in _ROLES},
    **{f"ramsch: {role}": RamschFeatures for role in ("leads", "follows")},
    **{f"{order} {stage}": HandWeights for stage in STAGES for order in ORDERS},
    **{f"null {stage}": NullWeights for stage in STAGES[:MAKES_SCHNEIDER]},
}
NULL_PLAY, RAMSCH_PLAY, HAND_VALUES, NULL_VALUES = (
    list(_LAYOUT).index(name)
    for name in ("null: declarer leads", "ramsch: leads", "suit before pickup", "null before pickup")
)
WEIGHTS_FILE = WeightsFile(Path(__file__).with_name("weights.json"), _LAYOUT, version=1)


@inlined
def row_for(kind: int, group: int) -> int:
    """The place of a game with trumps in rows that come in threes: suit, grand, Saxon."""
    return 3 * group + (0 if kind <= CLUBS else 1 if kind == GRAND else 2)
