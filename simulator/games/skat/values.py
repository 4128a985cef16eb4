"""What games are worth: functions of plain numbers, shared by the engine, the ladder and the score keeper."""

from ...compiled.bits import count
from ...compiled.jit import inner
from .cards import CLUBS, GRAND, NULL, REVOLUTION, SAXON, TOTAL_POINTS, is_null
from .moves import HAND, NULL_VALUE, OUVERT, SCHNEIDER, SCHWARZ, SPITZE
from .state import Rules

# The levels of a game are its terms, and these two.
SCHNEIDER_REACHED, SCHWARZ_REACHED = 1 << 6, 1 << 7
REACHED = SCHNEIDER_REACHED | SCHWARZ_REACHED

POINTS_TO_WIN = 61
SCHNEIDER_POINTS = 30  # a declarer with no more is schneider
ALL_TRICKS = 10
DURCHMARSCH_SCORE = 120
_SAXON_BASE = 20
_SEEGER_GAME, _SEEGER_DEFENCE = 50, 120


@inner
def full_terms(rules: Rules, kind: int, spoken: int) -> int:
    """The terms of a declaration, with those that it implies."""
    if kind == REVOLUTION:
        return spoken | HAND | OUVERT
    terms = spoken
    if terms & OUVERT and kind != NULL and not rules.free_announcements:
        terms |= HAND | SCHWARZ
    return terms | SCHNEIDER if terms & SCHWARZ else terms


@inner
def points_for_schneider(rules: Rules) -> int:
    """Return the card points with which a declarer makes the defenders schneider."""
    return 91 if rules.out_of_schneider_at_30 else 90


@inner
def null_value(kind: int, terms: int) -> int:
    """Return the fixed value of a null or a Revolution."""
    place = 4 if kind == REVOLUTION else (terms & HAND != 0) + 2 * (terms & OUVERT != 0)
    return int(NULL_VALUE[place])


@inner
def _has_own_base(rules: Rules, kind: int, terms: int) -> bool:
    return rules.grand_ouvert_36 and kind == GRAND and terms & OUVERT != 0


@inner
def base_value(rules: Rules, kind: int, terms: int) -> int:
    """Return the number that a game's multiplier is multiplied by."""
    if kind <= CLUBS:
        return 9 + kind
    if kind == SAXON:
        return _SAXON_BASE
    return rules.grand_base * 3 // 2 if _has_own_base(rules, kind, terms) else int(rules.grand_base)


@inner
def levels_reached(rules: Rules, terms: int, points: int, tricks: int) -> int:
    """Schneider and schwarz, by either side or by announcement."""
    schneider = terms & SCHNEIDER != 0 or points >= points_for_schneider(rules) or points <= SCHNEIDER_POINTS
    schwarz = terms & SCHWARZ != 0 or tricks == ALL_TRICKS or tricks == 0
    return SCHNEIDER_REACHED * schneider | SCHWARZ_REACHED * schwarz


@inner
def counted_levels(rules: Rules, kind: int, levels: int) -> int:
    """Return those of a game's levels that each add one to its multiplier."""
    counted = levels & ~OUVERT if _has_own_base(rules, kind, levels) else levels
    return counted & ~REACHED if rules.schneider_doubles else counted


@inner
def counted_matadors(rules: Rules, matadors: int) -> int:
    """Return what the matadors add to the multiplier."""
    return min(abs(matadors), 4) if rules.jack_matadors else abs(matadors)


@inner
def game_value(rules: Rules, kind: int, levels: int, matadors: int) -> int:
    """Return a game's value: what it must cover the bid with, and what it scores if it is won."""
    if is_null(kind):
        return null_value(kind, levels)
    multiplier = counted_matadors(rules, matadors) + 1 + count(counted_levels(rules, kind, levels))
    doublings = count(levels & REACHED) if rules.schneider_doubles else 0
    return base_value(rules, kind, levels) * multiplier << doublings


@inner
def matadors_in_force(rules: Rules, kind: int, levels: int, matadors: int, hand_matadors: int, bid: int) -> int:
    """Return the matadors that count: those on twelve cards, unless the house lets those on ten save a hand game."""
    may_fall_back = rules.hand_no_overbid and levels & HAND != 0
    if may_fall_back and game_value(rules, kind, levels, matadors) < bid:
        return hand_matadors if game_value(rules, kind, levels, hand_matadors) >= bid else matadors
    return matadors


@inner
def is_made(rules: Rules, kind: int, terms: int, points: int, tricks: int, spitze_made: bool) -> bool:
    """Whether the declarer did what was declared, the bid aside."""
    if is_null(kind):
        return tricks == 0
    if terms & SPITZE and not spitze_made:
        return False
    if terms & SCHWARZ:
        return tricks == ALL_TRICKS
    return points >= (points_for_schneider(rules) if terms & SCHNEIDER else POINTS_TO_WIN)


@inner
def loss_factor(rules: Rules, terms: int) -> int:
    """Return how many times its value a lost game costs."""
    return 1 if rules.hand_not_doubled and terms & HAND else 2


@inner
def overbid_value(rules: Rules, kind: int, terms: int, bid: int) -> int:
    """Return the value at which an overbid game is lost: the first multiple of its base that covers the bid."""
    base = base_value(rules, kind, terms)
    return base * ((bid + base - 1) // base)


@inner
def classic_score(
    rules: Rules,
    kind: int,
    terms: int,
    matadors: int,
    hand_matadors: int,
    bid: int,
    points: int,
    tricks: int,
    spitze_made: bool,
) -> int:
    """The declarer's score for a game that was played, before Kontra and Bock."""
    levels = terms | levels_reached(rules, terms, points, tricks)
    value = game_value(rules, kind, levels, matadors_in_force(rules, kind, levels, matadors, hand_matadors, bid))
    if value < bid:
        return -loss_factor(rules, terms) * overbid_value(rules, kind, terms, bid)
    return value if is_made(rules, kind, terms, points, tricks, spitze_made) else -loss_factor(rules, terms) * value


@inner
def table_score(rules: Rules, classic: int, doublings: int, is_declarer: bool) -> int:
    """What a game with that classic score writes on the list, for the declarer or for anyone else."""
    if is_declarer:
        bonus = (_SEEGER_GAME if classic > 0 else -_SEEGER_GAME) if rules.seeger else 0
        return classic * (1 << doublings) + bonus
    return _SEEGER_DEFENCE // rules.players if rules.seeger and classic < 0 else 0


@inner
def ramsch_score(rules: Rules, most_points: int, tricks: int, someone_took_none: bool, doublings: int) -> int:
    """The score of a player with the most points, who took `tricks`."""
    if rules.durchmarsch and tricks == ALL_TRICKS:
        return DURCHMARSCH_SCORE << doublings
    if most_points == 40:  # all three tie
        return 0
    return -(most_points << doublings + someone_took_none)


def score_bounds(rules: Rules, top_bid: int) -> tuple[int, int]:
    """The least and the most that one deal can write for a player, given the highest value of a game."""
    doublings = 2 * rules.kontra + rules.bock
    worst_game = -2 * max(overbid_value(rules, kind, terms, top_bid) for kind in range(NULL) for terms in (0, OUVERT))
    scores = [table_score(rules, classic, doublings, True) for classic in (worst_game, top_bid)]
    if rules.ramsch or rules.bock_ramsch:
        doublings = 3 if rules.bock_ramsch else rules.bock  # three pushes
        scores += [ramsch_score(rules, TOTAL_POINTS, tricks, True, doublings) for tricks in (9, ALL_TRICKS)]
    return min(scores), max(scores)
