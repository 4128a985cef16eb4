"""Compiled code that writes a decision into a buffer, and draws its move."""

import math
from typing import Any

import numpy as np

from tricklab.agents.core.contract import appraise, heuristic_move
from tricklab.agents.core.decisions import phases_of
from tricklab.agents.core.training_spec import Appraisal
from tricklab.agents.core.weights import Weights
from tricklab.agents.neural.choices import FEATURES, MAX_CHOICES, Choices, list_choices
from tricklab.agents.neural.forward import read_flags
from tricklab.agents.neural.inference import write_inputs
from tricklab.agents.neural.outlook import Outlook
from tricklab.envs.kernels import put_hidden_cards
from tricklab.envs.self_play import hidden_cards_shape
from tricklab.simulator.compiled.bits import has
from tricklab.simulator.compiled.flags import FlagBits, put_row
from tricklab.simulator.compiled.jit import inlined, outlined
from tricklab.simulator.compiled.rng import Rng, random_below, random_fraction
from tricklab.simulator.compiled.struct import Array, Struct, clone, field, reserve, scratch
from tricklab.simulator.core.contract import hide, typical_score
from tricklab.simulator.core.encoding import FULL, to_move
from tricklab.simulator.core.state import State

from .buffer import Decision, RolloutBuffer
from .interface import Interface


class Reading(Struct):
    """An `Interface` as compiled code takes it."""

    heuristic: Weights = field(Weights)
    flags_encoding: int = field(np.int64)
    observed: int = field(np.int64)  # the length of that encoding
    has_features: bool = field(np.bool_)
    hides_jumps: bool = field(np.bool_)
    shared_output: int = field(np.int64)
    outputs: int = field(np.int64)
    cards: int = field(np.int64)  # in the deck
    critic_features: int = field(np.int64)
    solved_tricks: int = field(np.int64)
    contract_phases: int = field(np.int64)


def reading_of(interface: Interface, solved_tricks: int = 0) -> Reading:
    """Return an interface's record."""
    reading: Any = Reading.zeroed()
    for name in ("heuristic", "has_features", "hides_jumps", "shared_output", "outputs", "critic_features"):
        reading[name] = getattr(interface, name)
    reading.flags_encoding, reading.cards = interface.encoding.flags.code, hidden_cards_shape(interface.game)[1]
    reading.observed = interface.encoding.flags.length
    reading.solved_tricks, reading.contract_phases = solved_tricks, phases_of(interface.game, "bids")
    return reading


@inlined
def _list_legal_moves(view: State, order: int, mask: Array, weights: Weights, choices: Choices) -> None:
    """Like `list_choices`, for a model that has an output for every action and reads no features."""
    choices.listed, default = 0, heuristic_move(view, weights)
    for action in range(len(mask)):
        if mask[action] and choices.listed < MAX_CHOICES:
            place = choices.listed
            choices.actions[place] = choices.outputs[place] = action
            choices.moves[place], choices.listed = to_move(view, order, action), place + 1
            choices.default = place if choices.moves[place] == default else choices.default
            for feature in range(FEATURES):
                choices.features[place, feature] = 0


@inlined
def _write_hidden(state: State, order: int, reading: Reading, appraisal: Appraisal, words: Array) -> None:
    flags = scratch(FlagBits)
    put_hidden_cards(state, order, reading.cards, flags)
    for half in range(reading.critic_features + 31 >> 5):
        bits = appraisal.flags.words[half >> 1] >> 32 * (half & 1)
        put_row(flags, (len(state.hands) * reading.cards, 32), half, bits)
    for word in range(len(words)):
        words[word] = flags.words[word]


@outlined
def note_decision(
    state: State,
    outlook: Outlook,
    reading: Reading,
    solver: Any,
    observation: Array,
    mask: Array,
    buffer: RolloutBuffer,
    row: int,
) -> None:
    """Write the mover's decision in a whole deal into a row of a buffer that has room for MAX_CHOICES more choices.

    The policy's inputs and choices come from the mover's view and outlook alone. The flags are left in `observation`.
    """
    view, choices, appraisal, decision = clone(state), reserve(Choices), scratch(Appraisal), buffer.decisions[row]
    hide(view, state.to_move)
    order = write_inputs(
        view, outlook, reading.flags_encoding, reading.hides_jumps, reading.observed, observation, mask
    )
    read_flags(observation, buffer.inputs[row])
    if reading.critic_features or reading.solved_tricks:
        appraise(state, order, reading.solved_tricks, solver, appraisal)
    if buffer.numbers.shape[1]:
        numbers = buffer.numbers[row]
        order = write_inputs(view, outlook, FULL, reading.hides_jumps, len(numbers), numbers, mask)
    _write_hidden(state, order, reading, appraisal, buffer.hidden[row])
    if reading.has_features:
        list_choices(view, order, mask, reading.shared_output, reading.outputs, reading.heuristic, choices)
    else:
        _list_legal_moves(view, order, mask, reading.heuristic, choices)

    decision.first = buffer.decisions[row - 1].first + buffer.decisions[row - 1].listed if row else 0
    decision.listed, decision.default = choices.listed, choices.default
    decision.is_contract, decision.is_explored = has(reading.contract_phases, state.phase), False
    decision.estimate = appraisal.estimate * (reading.critic_features > 0)
    decision.stake = decision.value = decision.advantage = decision.target = decision.log_prob = 0
    decision.weight, unit = 1, 1 / typical_score(state)
    for place in range(choices.listed):
        choice, move = buffer.choices[decision.first + place], choices.moves[place]
        choice.move, choice.action, choice.output = move, choices.actions[place], choices.outputs[place]
        choice.regret = appraisal.regrets[move & 63] * unit * (move < 64)
        decision.stake = max(decision.stake, choice.regret)
        for feature in range(FEATURES):
            choice.features[feature] = choices.features[place, feature]


@inlined
def draw_greedily(decision: Decision, logits: Array, epsilon: float, rng: Rng) -> None:
    """Take the choice with the highest logit, or with the chance `epsilon` any, and record its log_prob."""
    best = 0
    for place in range(decision.listed):
        best = place if logits[place] > logits[best] else best
    decision.sampled = random_below(rng, decision.listed) if random_fraction(rng) < epsilon else best
    decision.log_prob = math.log(epsilon / decision.listed + (1 - epsilon) * (decision.sampled == best))


@inlined
def draw_by_softmax(decision: Decision, logits: Array, rng: Rng) -> None:
    """Draw a choice from the softmax of the logits, and record its log_prob. The logits become probabilities."""
    top, total = logits[0], np.float32(0)
    for place in range(decision.listed):
        top = max(top, logits[place])
    for place in range(decision.listed):
        logits[place] = math.exp(max(logits[place] - top, np.float32(-60)))
        total += logits[place]
    left, decision.sampled = random_fraction(rng), 0
    for place in range(decision.listed):
        logits[place] /= total
        decision.sampled, left = (place if left >= 0 else decision.sampled), left - logits[place]
    decision.log_prob = math.log(logits[decision.sampled])
