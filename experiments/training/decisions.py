"""A rollout's decisions as compact records: the legal moves with their features, and the action with its log_prob."""

import numpy as np

from tricklab.agents.core.weights import Weights
from tricklab.agents.neural.choices import FEATURES, Choices, list_choices, logit_of
from tricklab.simulator.compiled.jit import kernel
from tricklab.simulator.compiled.rng import Rng, random_fraction
from tricklab.simulator.compiled.struct import Array, Struct, field, reserve, scratch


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
def note_choices(
    views: Array,
    orders: Array,
    masks: Array,
    outputs: int,
    weights: Weights,
    decisions: Array,
    noted: Array,
    actions: Array,
) -> int:
    """Record the legal moves of some views, and fill in the heuristic's actions. Return the number of moves."""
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
