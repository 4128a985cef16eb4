"""A rollout's decisions as compact records: the legal moves with their features, and the action with its log_prob."""

from typing import NamedTuple

import numpy as np

from tricklab.agents.core.contract import heuristic_move
from tricklab.agents.core.registry import training_spec_of
from tricklab.agents.core.weights import Weights
from tricklab.agents.neural.choices import FEATURES, Choices, list_choices, logit_of
from tricklab.simulator import Game
from tricklab.simulator.compiled.jit import kernel
from tricklab.simulator.compiled.rng import Rng, random_below, random_fraction
from tricklab.simulator.compiled.struct import Array, Struct, field, reserve, scratch
from tricklab.simulator.core.encoding import to_action
from tricklab.simulator.model.encoding import Encoded, Encoding


class _Choice(Struct):
    """One legal move of a decision."""

    action: int = field(np.int16)
    output: int = field(np.int16)
    features: Array = field(np.int8, FEATURES)


class _Decision(Struct):
    """Where a decision's legal moves lie, and which of them was sampled."""

    first: int = field(np.int64)  # the place of its first choice
    listed: int = field(np.int64)
    default: int = field(np.int64)  # the heuristic's, counted from the first
    sampled: int = field(np.int64)
    log_prob: float = field(np.float32)


CHOICE, DECISION = _Choice.dtype, _Decision.dtype


@kernel
def _note_choices(
    views: Array,
    orders: Array,
    masks: Array,
    outputs: int,
    weights: Weights,
    decisions: Array,
    noted: Array,
    actions: Array,
) -> int:
    """Record the moves that our network chooses among, with their features. Return their number."""
    choices, total = reserve(Choices), 0
    for row in range(len(views)):
        list_choices(views[row], orders[row], masks[row], outputs, weights, choices)
        decision, actions[row] = decisions[row], choices.actions[choices.default]
        decision.first, decision.listed, decision.default = total, choices.listed, choices.default
        for place in range(choices.listed):
            choice = noted[total + place]
            choice.action, choice.output = choices.actions[place], choices.outputs[place]
            for feature in range(FEATURES):
                choice.features[feature] = choices.features[place, feature]
        total += choices.listed
    return total


@kernel
def _note_legal_moves(
    views: Array, orders: Array, masks: Array, weights: Weights, decisions: Array, noted: Array, actions: Array
) -> int:
    """Like `_note_choices`, for every legal move and without features."""
    total = 0
    for row in range(len(views)):
        view, decision = views[row], decisions[row]
        decision.first, actions[row] = total, to_action(view, orders[row], heuristic_move(view, weights))
        for action in range(masks.shape[1]):
            if masks[row, action]:
                decision.default = total - decision.first if action == actions[row] else decision.default
                noted[total].action = noted[total].output = action
                total += 1
        decision.listed = total - decision.first
    return total


class Interface(NamedTuple):
    """How a model meets a game. Ours reads the heuristic's features, and never jumps; a user's gets the plain mask."""

    game: Game
    encoding: Encoding
    heuristic: Weights
    has_features: bool

    @property
    def outputs(self) -> int:
        """The model's number of outputs. Actions from the last one's number on share that output."""
        return training_spec_of(self.game.name).outputs if self.has_features else self.encoding.actions

    @property
    def critic_features(self) -> int:
        """How many features of the hidden cards the critic reads. They come with the extended encoding."""
        return training_spec_of(self.game.name).critic_features * (self.encoding.name == "extended")

    def note_choices(self, views: Array, encoded: Encoded, decisions: Array, actions: Array) -> Array:
        """Return the choices of some decisions. Fill in `decisions`, and the heuristic's `actions`."""
        tables, noted = (views, encoded.orders, encoded.masks), np.zeros(np.count_nonzero(encoded.masks), CHOICE)
        if self.has_features:
            return noted[: _note_choices(*tables, self.outputs, self.heuristic, decisions, noted, actions)]
        return noted[: _note_legal_moves(*tables, self.heuristic, decisions, noted, actions)]

    def met_inputs(self, views: Array, observations: Array) -> Array:
        """Tell which of the encoding's `flags` are on in any of some views. They show the kinds of decision."""
        if (flags := self.encoding.flags) is not self.encoding:
            observations = flags.encode(views).observations
        return observations.max(axis=0, initial=0)


@kernel
def greedy_actions(
    rows: Array, heads: Array, key: int, epsilon: float, decisions: Array, choices: Array, actions: Array
) -> None:
    """Like `sample_actions`: take the highest logit, or with the chance `epsilon` any choice."""
    rng = scratch(Rng)
    rng.key = key
    for number in range(len(rows)):
        decision, top, best = decisions[rows[number]], -np.inf, 0
        for place in range(decision.listed):
            choice = choices[decision.first + place]
            logit = logit_of(choice.output, choice.features, heads[number])
            top, best = (logit, place) if logit > top else (top, best)
        decision.sampled = random_below(rng, decision.listed) if random_fraction(rng) < epsilon else best
        decision.log_prob = np.log(epsilon / decision.listed + (1 - epsilon) * (decision.sampled == best))
        actions[rows[number]] = choices[decision.first + decision.sampled].action


@kernel
def sample_actions(rows: Array, heads: Array, key: int, decisions: Array, choices: Array, actions: Array) -> None:
    """Sample an action in each of some rows from the softmax of its logits, and record its log_prob.

    `heads` are the policy's outputs for those rows. It takes one pass: an online softmax, with reservoir sampling.
    """
    rng = scratch(Rng)
    rng.key = key
    for number in range(len(rows)):
        decision, top, total, sampled_logit = decisions[rows[number]], -np.inf, 0.0, 0.0
        for place in range(decision.listed):
            choice = choices[decision.first + place]
            logit = logit_of(choice.output, choice.features, heads[number])
            total, top = (total * np.exp(top - logit), logit) if logit > top else (total, top)
            odds = np.exp(logit - top)
            total += odds
            if random_fraction(rng) * total <= odds:
                decision.sampled, sampled_logit, actions[rows[number]] = place, logit, choice.action
        decision.log_prob = sampled_logit - top - np.log(total)
