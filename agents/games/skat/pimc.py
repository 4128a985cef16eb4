"""Perfect-information Monte Carlo (Ginsberg, 2001; for Skat, Buro and others, 2009).

It draws determinizations, solves each with open cards, and chooses by the real score.
"""

import numpy as np

from tricklab.simulator import DiceBatch, Game, InvalidInput, Skat, ViewBatch
from tricklab.simulator.compiled.bits import bit, count, has, lowest, without_lowest
from tricklab.simulator.compiled.jit import inner, kernel
from tricklab.simulator.compiled.struct import Array, Struct, clone, field, scratch
from tricklab.simulator.core.contract import legal_word
from tricklab.simulator.model.internals import states_of
from tricklab.simulator.model.moves import legal_masks, play_all
from tricklab.simulator.support.errors import whole_number

from ...core.contract import heuristic_move, payoff
from ...core.registry import AtVersion1
from ...core.weights import Weights
from ...heuristic.rollouts import play_out
from ...search.belief import Belief
from ...search.believer import Believer
from ...search.monte_carlo import MonteCarlo
from ...search.pools import MAX_WORLDS
from ...solver.api import own_search, warm_up
from ...solver.transposition import SearchContext
from .open_cards import are_solvable, open_card_leads, solve_cards

MAX_FIRST_WORLDS = 1000

_GROWTH = (1, 2, 4, 8, 12, 12, 12, 12, 12, 12)  # worlds that are solved at each trick, for each one at the first
_ROLLOUT_WORLDS, _BIDDING_WORLDS = 32, 32  # likewise
_BIDDING_CAUTION = 1.5  # in standard errors; twice `mc`'s, since these are smaller and the rollouts' bias is not
_MOST_CARDS_SOLVED = (3, 4, 6, 10, 10, 10, 10, 10, 10, 10)

# The solver's share of a card's value, by trick, for a defender and a declarer; the rest is the rollouts'. From a
# regression of real outcomes on both. With open cards the declarer never errs, which tells a defender little at first.
_TRUST = ((0.05, 0.1, 0.15, 0.25, 0.4, 0.5, 0.5, 0.5, 0.5, 0.5), (0.25, 0.3, 0.35, 0.4, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5))
_PURE = 0.999  # rollouts only break ties


class _Sums(Struct):
    """By card."""

    rolled: Array = field(np.float64, 32)
    solved: Array = field(np.float64, 32)


@inner
def _best_of(cards: int, values: Array, default: int) -> int:
    best = default if has(cards, default) else lowest(cards)
    while cards:
        best = lowest(cards) if values[lowest(cards)] > values[best] else best
        cards = without_lowest(cards)
    return best


@kernel
def _choose_card(
    views: Array, worlds: Array, solved: int, most_cards: int, trust: float, search: SearchContext, weights: Weights
) -> int:
    """Rollouts in all the worlds pick the cards that are worth solving in the first `solved` of them."""
    view, sums = views[0], scratch(_Sums)
    legal, default = legal_word(view, 0), heuristic_move(view, weights)
    for place in range(len(worlds)):
        cards = legal
        while cards:
            trial = clone(worlds[place])
            play_out(trial, lowest(cards), weights)
            sums.rolled[lowest(cards)] += payoff(trial, view)
            cards = without_lowest(cards)
    chosen = 0
    for _ in range(min(most_cards, count(legal))):
        chosen |= bit(_best_of(legal ^ chosen, sums.rolled, default))
    for place in range(solved):
        solve_cards(search, worlds[place], chosen, sums.solved)
    for card in range(32):
        sums.solved[card] = trust * sums.solved[card] / max(solved, 1) + (1 - trust) * sums.rolled[card] / len(worlds)
    return _best_of(chosen, sums.solved, default)


class _Bidder(MonteCarlo):
    """`mc` with a wider margin, for the decisions that the solver is not asked about."""

    standard_errors = _BIDDING_CAUTION


def _check_game(game: Game) -> None:
    if not isinstance(game, Skat):
        raise InvalidInput("pimc's solver is for Skat; ismcts plays both games")


class PIMC(Believer):
    """Perfect-information Monte Carlo for Skat: it solves sampled deals with open cards.

    A game looks worse with open cards than it is against real opponents. So bids, discards and the cards of a Ramsch
    are chosen as `mc` chooses them, by rollouts in which `heuristic` finishes each sampled deal.

    Args:
        worlds: How many deals it solves at the first trick, up to 1,000. Later it solves up to twelve times as many.
        pure: If true, cards are valued by the solver alone, which is the textbook method and plays worse. Otherwise the
            solver's value is blended with that of rollouts.
        belief: The `Belief` from which deals are sampled, or its name. By default it is "heuristic" in the card play
            and "auction" before it.
    """

    _bidder_type: type[MonteCarlo] = _Bidder

    def __init__(self, worlds: int = 24, pure: bool = False, belief: str | Belief | None = None) -> None:
        self.worlds = whole_number("worlds", worlds, 1, MAX_FIRST_WORLDS)
        self.pure = bool(whole_number("pure", int(pure) if isinstance(pure, bool) else pure, 0, 1))
        self._most_views = 16
        self._believe(belief)
        self._bidder = self._bidder_type(_BIDDING_WORLDS * self.worlds, self.belief)

    def prepare(self, game: Game) -> None:
        """Compile the agent's code, or raise ValueError for any game but Skat."""
        _check_game(game)
        deal = Skat().deal(seed=0)
        play_all(deal, ["18", "pass", "pass", "grand hand"])
        view = states_of(deal.view(0))
        legal_masks(game, view)
        _choose_card(
            view,
            self._worlds(game, view, 0, 1, is_own=True),
            0,
            1,
            _PURE,
            own_search(),
            self._weights(game),
        )
        super().prepare(game)

    def _choose(self, game: Game, views: Array, keys: Array, moves: Array) -> None:
        _check_game(game)
        is_solvable = are_solvable(views)
        moves[~is_solvable] = self._bidder.act_codes(
            ViewBatch(game, views[~is_solvable]), DiceBatch(keys[~is_solvable])
        )
        for row in np.flatnonzero(is_solvable).tolist():
            moves[row] = self._card(game, views[row : row + 1], keys[row])

    def _card(self, game: Game, view: Array, key: int) -> int:
        (legal,) = legal_masks(game, view)[0].nonzero()
        if len(legal) == 1:
            return legal[0]
        trick = int(view["tricks"].sum())
        worlds = self._worlds(game, view, key, min(_ROLLOUT_WORLDS * self.worlds, MAX_WORLDS))
        solved = min(_GROWTH[trick] * self.worlds, len(worlds))
        declares = int(view[0]["declarer"] == view[0]["to_move"])
        cards, trust = (len(legal), _PURE) if self.pure else (_MOST_CARDS_SOLVED[trick], _TRUST[declares][trick])
        return _choose_card(view, worlds, solved, cards, trust, own_search(), self._weights(game))


class _FirstBidder(AtVersion1, _Bidder):
    pass


class FirstPIMC(AtVersion1, PIMC):
    """`pimc@1`."""

    _bidder_type = _FirstBidder


def compile_solver(game: Game) -> None:
    """Run every kernel of the solver and of `pimc` once."""
    PIMC().prepare(game)
    open_card_leads(warm_up())
