"""Quick playouts of an Ascenseur round, by players who are much like the bots.

The heuristic alone would be a poor stand-in for them: whether a bet is made turns on small choices. So `net@2` is asked
once for each seat's bet, and the cards are drawn by a tiny network that has learned to imitate a mix of bots.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from tricklab.agents.core.contract import describe_moves, heuristic_move
from tricklab.agents.core.move_list import MAX_FEATURES, MoveList
from tricklab.agents.core.weights import Weights
from tricklab.agents.yardsticks import SecondNet
from tricklab.simulator import Game, ViewBatch
from tricklab.simulator.compiled.bits import lowest, without_lowest
from tricklab.simulator.compiled.jit import handwritten, inner
from tricklab.simulator.compiled.numba_internals import Block, Site
from tricklab.simulator.compiled.rng import Rng, random_below, random_fraction
from tricklab.simulator.compiled.struct import Array, copy_records, reserve
from tricklab.simulator.core.contract import apply, legal_word
from tricklab.simulator.core.kernels import turn_into_views
from tricklab.simulator.core.state import NOBODY
from tricklab.simulator.games.ascenseur.engine import hook_bet
from tricklab.simulator.games.ascenseur.state import FIRST_BET, MOST_CARDS, AscenseurState
from tricklab.simulator.model.batch import play_rows

SITUATIONS = 16  # the heuristic's rows of weights for a card
UNITS = MAX_FEATURES
_BETTOR, _NEVER = SecondNet(), -100.0
_HEURISTIC_BETS, _BET_TEMPERATURE, _CARD_TEMPERATURE = 0.25, 0.8, 0.7
_QUANTILES = 256
_GUMBEL = -np.log(-np.log((np.arange(_QUANTILES) + 0.5) / _QUANTILES))  # logits plus this have a softmax's maximum


def bet_logits(game: Game, starts: Array) -> Array:
    """Return the bettor's logits by [deal, seat, bet], where each seat before has made its likeliest bet."""
    states, rows = copy_records(starts), np.arange(len(starts))
    states["totals"], states["number"], states["length"] = 0, 0, 1  # only the cards may count
    logits = np.empty((len(starts), game.seats, MOST_CARDS + 1), np.float32)
    for seat in range(game.seats):
        turn_into_views(views := copy_records(states), seat)
        logits[:, seat] = _BETTOR.logits(ViewBatch(game, views))[:, FIRST_BET:]
        play_rows(game, states, rows, FIRST_BET + logits[:, seat].argmax(axis=1))
    return logits.clip(min=_NEVER)


@inner
def drawn_bet(state: AscenseurState, logits: Array, temperature: float, rng: Rng) -> int:
    """Return the move of a legal bet, drawn by a softmax of its logits."""
    forbidden = hook_bet(state.hooked and state.to_move == state.seats - 1, state.cards, state.bet_total)
    best, best_logit = 0, -np.inf
    for bet in range(state.cards + 1):
        logit = logits[bet] + temperature * _GUMBEL[random_below(rng, _QUANTILES)]
        if bet != forbidden and logit > best_logit:
            best, best_logit = bet, logit
    return FIRST_BET + best


def _emit_logit(site: Site, features: Block, imitator: Block) -> Any:
    builder, index, vector = site.builder, ir.IntType(64), ir.VectorType(ir.FloatType(), UNITS)

    def row(block: Block, number: int) -> Any:
        return builder.load(site.pointer(block, index(UNITS * number), vector, UNITS), align=1)

    sums = [row(imitator, UNITS), vector(None)]  # two of them, so that additions overlap
    for feature in range(MAX_FEATURES):
        value = site.repeated(builder.load(site.pointer(features, index(feature), ir.FloatType(), 1)), UNITS)
        sums[feature % 2] = builder.fadd(sums[feature % 2], builder.fmul(value, row(imitator, feature)))
    units = builder.fadd(*sums)
    units = builder.select(builder.fcmp_ordered(">", units, vector(None)), units, vector(None))
    parts = builder.fmul(units, row(imitator, UNITS + 1)), builder.fmul(row(features, 0), row(imitator, UNITS + 2))
    return site.sum_of_lanes(builder.fadd(*parts))


@handwritten(lambda features, imitator: types.float32(features, imitator), _emit_logit)
def _logit_of(features: Array, imitator: Array) -> float:
    """A card's logit, from the heuristic's features of it.

    An *imitator* is a network with one hidden layer of ReLUs. It has a row of UNITS numbers for each feature, then the
    units' biases, the weights of the units in the logit, and those of the features.
    """
    raise NotImplementedError


@inner
def _drawn_card(state: AscenseurState, imitators: Array, rng: Rng) -> int:
    cards = legal_word(state, 0)
    if not without_lowest(cards):
        return lowest(cards)
    move_list = reserve(MoveList)
    move_list.listed = 0
    describe_moves(state, move_list)
    best, best_logit = 0, -np.inf
    for place in range(move_list.listed):
        logit = _logit_of(move_list.features[place], imitators[move_list.row])
        logit += _CARD_TEMPERATURE * _GUMBEL[random_below(rng, _QUANTILES)]
        best, best_logit = (place if logit > best_logit else best), max(logit, best_logit)
    return move_list.moves[best]


@inner
def play_round(state: AscenseurState, logits: Array, imitators: Array, weights: Weights, rng: Rng) -> None:
    """Play a round from its first bet to its end. `logits` are its `bet_logits`."""
    for seat in range(state.seats):
        if random_fraction(rng) < _HEURISTIC_BETS:
            apply(state, heuristic_move(state, weights))
        else:
            apply(state, drawn_bet(state, logits[seat], _BET_TEMPERATURE, rng))
    while state.to_move != NOBODY:
        apply(state, _drawn_card(state, imitators, rng))
