"""What each card is worth to the seat that is to move, under perfect play with open cards."""

from typing import Any

import numpy as np

from tricklab.simulator import Deal, Skat
from tricklab.simulator.compiled.bits import lowest, set_of, without_lowest
from tricklab.simulator.compiled.jit import inner, kernel
from tricklab.simulator.compiled.struct import Array, Struct, clone, field, reserve, scratch
from tricklab.simulator.core.contract import apply, legal_word
from tricklab.simulator.games.skat.cards import RAMSCH, TOTAL_POINTS, is_null
from tricklab.simulator.games.skat.scoring import doublings_of
from tricklab.simulator.games.skat.state import HAND_SIZE, PLAYING, SkatState
from tricklab.simulator.games.skat.values import POINTS_TO_WIN, table_score
from tricklab.simulator.model.internals import states_of

from ...solver.api import own_search
from ...solver.questions import exact_points
from ...solver.results import Results, best_result, first_win, list_results
from ...solver.transposition import SearchContext

CARD_POINT = 0.25  # in score: it breaks ties where every world is won, or lost
_MOST_TRICKS_COUNTED, _MOST_TRICKS_PROVED = 5, 7


class ByCard(Struct):
    """Scratch space for `solve_cards`."""

    leads: Array = field(np.float64, 32)


def are_solvable(states: Array) -> Array:
    """Tell for each of some deals or views whether it is in the card play of a game with a declarer."""
    return (states["phase"] == PLAYING) & (states["kind"] != RAMSCH)


@inner
def _lead_with(world: SkatState, classic: int) -> float:
    """The mover's `lead_over_table` after a game with that score."""
    doublings = doublings_of(world)
    lead = table_score(world.rules, classic, doublings, True) - table_score(world.rules, classic, doublings, False)
    return lead if world.to_move == world.declarer else -lead / (world.players - 1)


@inner
def solve_cards(search: SearchContext, world: SkatState, cards: int, sums: Array) -> float:
    """Add the mover's lead after each of some cards to `sums`, and return that of the position itself.

    The position's own result bounds the cards', which saves questions.
    """
    results = reserve(Results)
    list_results(world, results)
    best = best_result(search, world, results, 0, results.listed - 1, first_win(results))
    low, high = (0, best) if world.to_move == world.declarer else (best, results.listed - 1)
    while cards:
        after = clone(world)
        apply(after, lowest(cards))
        result = best_result(search, after, results, low, high, best)
        sums[lowest(cards)] += _lead_with(world, results.scores[result])
        cards = without_lowest(cards)
    return _lead_with(world, results.scores[best])


@inner
def charge_points(search: SearchContext, world: SkatState, cards: int, price: float, sums: Array) -> int:
    """Take `price` from a card's sum for each card point that it gives away. Return the declarer's final points."""
    best = exact_points(search, world, 0, TOTAL_POINTS, POINTS_TO_WIN)
    low, high = (0, best) if world.to_move == world.declarer else (best, TOTAL_POINTS)
    while cards:
        after = clone(world)
        apply(after, lowest(cards))
        sums[lowest(cards)] -= price * abs(exact_points(search, after, low, high, best) - best)
        cards = without_lowest(cards)
    return best


@kernel
def _solve_legal_cards(deals: Array, search: SearchContext, leads: Array) -> None:
    solve_cards(search, deals[0], legal_word(deals[0], 0), leads)


def open_card_leads(deal: Deal) -> Array | None:
    """By card, the mover's lead over the table under perfect play with open cards. None where the solver can't say."""
    if not isinstance(deal.game, Skat) or not are_solvable(states_of(deal))[0]:
        return None
    _solve_legal_cards(states_of(deal), own_search(), leads := np.zeros(32))
    return leads


@kernel
def _solve_worlds(worlds: Array, cards: int, price: float, search: SearchContext, leads: Array) -> None:
    for row in range(len(worlds)):
        solve_cards(search, worlds[row], cards, leads[row])
        if price and not is_null(worlds[row].kind):
            charge_points(search, worlds[row], cards, price, leads[row])


def solved_payoffs(worlds: Array, cards: Array) -> Array:
    """Return the mover's lead by [card, world] under perfect play. Near the end, card points break ties."""
    is_counted = len(worlds) > 0 and _tricks_to_come(worlds[0]) <= _MOST_TRICKS_COUNTED
    leads = np.zeros((len(worlds), 32))
    _solve_worlds(worlds, set_of(cards.tolist()), CARD_POINT * is_counted, own_search(), leads)
    return leads[:, cards].T


def _tricks_to_come(state: Any) -> int:
    """Return how many tricks are not yet finished. A null is quickly solved, so there it is two less."""
    return HAND_SIZE - int(state["tricks"].sum()) - 2 * is_null(state["kind"])


@kernel
def _sure_cards(layouts: Array, search: SearchContext) -> int:
    sure = legal_word(layouts[0], 0) if len(layouts) else 0
    for row in range(len(layouts)):
        leads, cards = scratch(ByCard).leads, sure
        best = solve_cards(search, layouts[row], cards, leads)
        while cards:
            falls_short = leads[lowest(cards)] < best if len(layouts) == 1 else leads[lowest(cards)] <= 0
            sure ^= (cards & -cards) * falls_short
            cards = without_lowest(cards)
        if sure == 0:
            break
    return sure


def sure_cards(layouts: Array) -> int:
    """Return the set of the cards that win in every layout. If there is just one, of those with the best result."""
    is_quick = len(layouts) == 1 or _tricks_to_come(layouts[0]) <= _MOST_TRICKS_PROVED
    return _sure_cards(layouts if is_quick and are_solvable(layouts[:1])[0] else layouts[:0], own_search())
