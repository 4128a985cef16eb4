"""Fits a learned belief by maximum likelihood.

A layout's probability is in proportion to the product of its weights. So the gradient of the true layout's
log-probability by a card's logit for a place is 1 if the card lies there, less its chance of lying there. Those chances
are exact where few cards are unseen. Elsewhere Sinkhorn's scaling approximates them, which is a hundred times quicker.
"""

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from tricklab.agents.neural.clues import TABLE_LENGTH, Clues, list_clues
from tricklab.agents.neural.forward import read_flags, words_for
from tricklab.agents.neural.learned_belief import output_of, sizes_of, write_weights
from tricklab.simulator import Game
from tricklab.simulator.compiled.bits import count, has, lowest, without_lowest
from tricklab.simulator.compiled.jit import inlined, kernel
from tricklab.simulator.compiled.struct import Array, Struct, empty_records, field, reserve
from tricklab.simulator.core.contract import constrain
from tricklab.simulator.core.encoding import EXTENDED, encode, fill
from tricklab.simulator.core.generic import take_view
from tricklab.simulator.core.sampling import MAX_PLACES, Sampler, new_sampler
from tricklab.simulator.core.state import State
from tricklab.simulator.core.weighted_sampling import Weighting, add_chances, weigh_layouts
from tricklab.simulator.model.worlds import weights_shape

from .muon import Muon
from .sparse import from_flags, stored_by_input

_MOST_POSITIONS = 1000  # of the table from which exact chances come
_SCALINGS = 10
_SHRINKAGE = 1e-4  # Adagrad's first sum of squares: a clue that is seldom met stays near 0


class Positions(NamedTuple):
    """Whole deals in mid-play, and for each the seat whose belief is wanted."""

    states: Array
    viewers: Array

    def take(self, rows: Array) -> "Positions":
        """Return some of them."""
        return Positions(self.states.take(rows), self.viewers[rows])


class _Scratch(NamedTuple):
    weighting: Weighting
    flows: Array
    weights: Array
    chances: Array


class _Totals(Struct):
    by_card: Array = field(np.float64, 64)


@kernel
def _observe(
    states: Array, viewers: Array, views: Array, orders: Array, words: Array, observation: Array, mask: Array
) -> None:
    for row in range(len(states)):
        take_view(views[row], states[row], viewers[row])
        orders[row] = encode(views[row], EXTENDED, observation, mask)[0]
        read_flags(observation, words[row])


@inlined
def _scale(view: State, sampler: Sampler, weights: Array, chances: Array) -> None:
    """Scale the places to their numbers of cards and the cards to 1, in turn."""
    totals, cards = reserve(_Totals).by_card, weights.shape[1]
    for row in range(view.seats + 1):
        place = row if row < view.seats else len(view.hands) - 1
        possible = sampler.unseen & sampler.allowed[place]
        for card in range(cards):
            chances[row, card] = weights[row, card] * has(possible, card)
    for _ in range(_SCALINGS):
        fill(totals, 0)
        for row in range(view.seats + 1):
            held = 1e-300
            for card in range(cards):
                held += chances[row, card]
            factor = sampler.capacity[row if row < view.seats else len(view.hands) - 1] / held
            for card in range(cards):
                chances[row, card] *= factor
                totals[card] += chances[row, card]
        for card in range(cards):
            totals[card] = 1 / (totals[card] + 1e-300)
        for row in range(view.seats + 1):
            for card in range(cards):
                chances[row, card] *= totals[card]


@inlined
def _write_chances(view: State, sampler: Sampler, scratch: _Scratch) -> None:
    positions = 1
    for place in range(MAX_PLACES):
        positions *= sampler.capacity[place] + 1
    if positions > len(scratch.flows) or not weigh_layouts(
        sampler, scratch.weighting, scratch.weights[: view.seats + 1], len(view.hands)
    ):
        _scale(view, sampler, scratch.weights, scratch.chances)
        return
    for row in range(view.seats + 1):
        fill(scratch.chances[row], 0)
    add_chances(sampler, scratch.weighting, len(view.hands), scratch.flows, scratch.chances[: view.seats + 1])


@inlined
def _to_outputs(view: State, order: int, unseen: int, by_place: Array, outputs: Array) -> None:
    while unseen:
        card, unseen = lowest(unseen), without_lowest(unseen)
        for place in range(view.seats + 1):
            outputs[output_of(view, order, place, card, by_place.shape[1])] = by_place[place, card]


@kernel
def _score(
    states: Array,
    views: Array,
    orders: Array,
    heads: Array,
    table: Array,
    sampler: Sampler,
    scratch: _Scratch,
    head_gradients: Array,
    table_gradients: Array,
    sums: Array,
) -> None:
    """Add the gradients of the negative log-likelihood. `sums` is as `BeliefModel.score` returns it."""
    clues, errors = reserve(Clues), scratch.chances
    for row in range(len(views)):
        view = views[row]
        constrain(view, sampler)
        list_clues(view, sampler, errors.shape[1], clues)
        write_weights(view, orders[row], sampler.unseen, heads[row], table, clues, scratch.weights)
        _write_chances(view, sampler, scratch)
        for place in range(len(view.hands)):
            held = states[row].hands[place] & sampler.unseen
            while held:
                sums[0] += np.log(max(errors[min(place, view.seats), lowest(held)], 1e-9))
                errors[min(place, view.seats), lowest(held)] -= 1
                held = without_lowest(held)
        sums[1] += count(sampler.unseen)
        _to_outputs(view, orders[row], sampler.unseen, errors, head_gradients[row])
        for clue in range(clues.listed):
            table_gradients[clues.entries[clue]] += errors[clues.seats[clue], clues.cards[clue]]


class BeliefModel(nn.Module):
    """A belief's network and its table of clues, with their optimisers."""

    def __init__(self, game: Game, width: int, depth: int) -> None:
        super().__init__()
        inputs, outputs = sizes_of(type(game))
        sizes = [inputs, *[width] * depth, outputs]
        self.layers = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(sizes))
        self.clues = nn.Parameter(torch.zeros(TABLE_LENGTH))
        *body, head = self._linears = [layer for layer in self.layers if isinstance(layer, nn.Linear)]
        nn.init.normal_(stored_by_input(body[0]).weight, std=0.1)
        for part in head.parameters():
            nn.init.zeros_(part)
        self.optimisers = [
            Muon([layer.weight for layer in body], torch.float32),
            torch.optim.Adam([head.weight, *(layer.bias for layer in self._linears)], 0.0, (0.9, 0.99)),
            torch.optim.Adagrad([self.clues], 0.0, initial_accumulator_value=_SHRINKAGE),
        ]
        self._mask, shape = np.empty(len(game.move_words), np.int8), (MAX_PLACES, weights_shape(game)[1])
        weighting = Weighting(np.empty((64, MAX_PLACES)), np.empty(MAX_PLACES, np.int64), np.empty(_MOST_POSITIONS))
        self._scratch = _Scratch(weighting, np.empty(_MOST_POSITIONS), np.ones(shape), np.zeros(shape))

    @property
    def model(self) -> "BeliefModel":
        """Itself, so that a checkpoint is made of it as of a learner."""
        return self

    def score(self, positions: Positions, rates: tuple[float, float, float] | None = None) -> Array:
        """Return the sum of the logs of the true places' chances, and their number. Given rates, learn too."""
        states, rows = positions.states, len(positions.viewers)
        views, orders = empty_records(rows, states.dtype), np.empty(rows, np.int64)
        observation = np.empty(self._linears[0].in_features, np.int8)
        words = np.empty((rows, words_for(len(observation))), np.int64)
        _observe(states, positions.viewers, views, orders, words, observation, self._mask)
        with torch.set_grad_enabled(rates is not None):
            heads = from_flags(self._linears[0].weight, words) + self._linears[0].bias
            for layer in self._linears[1:]:
                heads = layer(heads.relu())
        gradients, sums = (torch.zeros_like(heads), torch.zeros_like(self.clues)), np.zeros(2)
        given = heads.detach().numpy(), self.clues.detach().numpy(), new_sampler(), self._scratch
        _score(states, views, orders, *given, gradients[0].numpy(), gradients[1].numpy(), sums)
        if rates is not None:
            self.zero_grad()
            torch.autograd.backward(heads, gradients[0] / rows)
            self.clues.grad = gradients[1] / rows
            for optimiser, rate in zip(self.optimisers, rates, strict=True):
                optimiser.param_groups[0]["lr"] = rate
                optimiser.step()
        return sums

    def tensors(self) -> dict[str, Array]:
        """Return what a belief's file holds."""
        (first, *hidden, head), biases = zip(
            *((x.weight.detach().numpy().T, x.bias.detach().numpy()) for x in self._linears), strict=True
        )
        found = {"first": first, "hidden": np.array(hidden).reshape(-1, len(head), len(head)), "head": head}
        return found | {"biases": np.array(biases[:-1]), "head_bias": biases[-1], "clues": self.clues.detach().numpy()}

    @torch.no_grad()
    def load_tensors(self, tensors: Mapping[str, Array]) -> None:
        """Take over what `tensors` has returned for a model of the same size."""
        matrices, biases = (
            [tensors["first"], *tensors["hidden"], tensors["head"]],
            [*tensors["biases"], tensors["head_bias"]],
        )
        for layer, matrix, bias in zip(self._linears, matrices, biases, strict=True):
            layer.weight.copy_(torch.tensor(matrix.T))
            layer.bias.copy_(torch.tensor(bias))
        self.clues.copy_(torch.tensor(tensors["clues"]))
