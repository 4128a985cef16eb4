"""Reads the result of a finished deal off its cards."""

from ...compiled.bits import count, has, highest, lowest
from ...compiled.jit import implements, inlined, inner, outlined
from ...core.contract import score, typical_score
from ...core.state import NOBODY
from .cards import BEATERS, LOWEST_TRUMP, RAMSCH, SAXON, TOTAL_POINTS, TRUMPS, TRUMPS_DESCENDING, points_of
from .moves import SCHNEIDER, SCHWARZ
from .queue import is_bock
from .state import ACCEPTED, GIVEN_UP, SKAT, SkatState, first_defender, second_defender
from .values import SCHNEIDER_POINTS, classic_score, game_value, points_for_schneider, ramsch_score, table_score


@inlined
def matadors_of(kind: int, cards: int) -> int:
    """The unbroken run of top trumps: positive with them, negative without, 0 in a null."""
    trumps = TRUMPS[kind & 15]
    holds_top = has(cards, TRUMPS_DESCENDING[kind & 15, 0])
    breaks = trumps & (cards ^ -holds_top)
    first_break = (lowest(breaks) if kind == SAXON else highest(breaks)) & 31
    run = count(trumps & BEATERS[kind & 15, first_break] if breaks else trumps)
    return run if holds_top else -run


@inner
def declarer_matadors(state: SkatState, with_skat: bool) -> int:
    """Return the declarer's matadors, counted on twelve cards or on the ten that were played with."""
    ten = state.hands[state.declarer] | state.played_by[state.declarer]
    return matadors_of(state.kind, ten | state.hands[SKAT] if with_skat else ten)


@inner
def card_points(state: SkatState, seat: int) -> int:
    """A seat's points with the skat, which is the declarer's, or in a Ramsch goes with the last trick."""
    owner = state.best_seat if state.kind == RAMSCH else state.declarer
    return int(state.points[seat]) + (points_of(state.hands[SKAT]) if seat == owner else 0)


@inner
def spitze_made(state: SkatState) -> bool:
    """Tell whether the lowest trump took the latest trick."""
    return bool(state.best_card == LOWEST_TRUMP[state.kind])


@inner
def announcement_has_failed(state: SkatState) -> bool:
    """Tell whether an announced schneider or schwarz can no longer be made."""
    if state.terms & SCHWARZ:
        return bool(state.tricks[first_defender(state)] + state.tricks[second_defender(state)] > 0)
    return bool(state.terms & SCHNEIDER != 0 and _within_reach(state) < points_for_schneider(state.rules))


@inner
def _within_reach(state: SkatState) -> int:
    return TOTAL_POINTS - int(state.points[first_defender(state)]) - int(state.points[second_defender(state)])


@inner
def counted_points(state: SkatState) -> int:
    """Return the declarer's card points. One who gave up has lost, and is schneider only if that was certain."""
    if state.offer == GIVEN_UP:
        return min(_within_reach(state), SCHNEIDER_POINTS + 1)
    return card_points(state, state.declarer)


@inner
def counted_tricks(state: SkatState) -> int:
    """Return the declarer's tricks. One who gave up counts as having one, which loses a null and is never schwarz."""
    return 1 if state.offer == GIVEN_UP else int(state.tricks[state.declarer])


@inner
def score_with_tricks(state: SkatState, tricks: int) -> int:
    """The declarer's classic score, before Kontra and Bock, had they taken that many tricks."""
    matadors = declarer_matadors(state, True)
    if state.offer == ACCEPTED:
        return game_value(state.rules, state.kind, state.terms, matadors)
    return classic_score(
        state.rules,
        state.kind,
        state.terms,
        matadors,
        declarer_matadors(state, False),
        state.bid,
        counted_points(state),
        tricks,
        spitze_made(state),
    )


@inner
def declarer_score(state: SkatState) -> int:
    """Return the declarer's classic score in a finished deal, before Kontra and Bock."""
    return score_with_tricks(state, counted_tricks(state))


@inner
def _ramsch_score(state: SkatState, seat: int, doublings: int) -> int:
    most = max(card_points(state, 0), card_points(state, 1), card_points(state, 2))
    if seat >= state.seats or card_points(state, seat) < most:
        return 0
    someone_took_none = min(state.tricks[0], state.tricks[1], state.tricks[2]) == 0
    return ramsch_score(state.rules, most, state.tricks[seat], someone_took_none, doublings)


@inlined
def doublings_of(state: SkatState) -> int:
    """Return how often a deal's score is doubled: by Kontra, Re, pushes and Bock."""
    return state.kontras + state.pushes + is_bock(state.rules, state.queue)


@implements(score, SkatState)
@outlined
def _score(state: SkatState, seat: int) -> int:
    doublings = doublings_of(state)
    if state.kind == RAMSCH:
        return _ramsch_score(state, seat, doublings)
    if state.declarer == NOBODY:
        return 0
    return table_score(state.rules, declarer_score(state), doublings, seat == state.declarer)


@implements(typical_score, SkatState)
@inner
def _typical_score(state: SkatState) -> float:
    return 100.0 * (1 + (state.queue > 0)) * (1 + 0.5 * state.rules.kontra)
