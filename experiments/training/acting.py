"""Our network and its critic as the tables run them: compiled, in integers, and without gradients."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tricklab.agents.core.move_list import MAX_FEATURES, dot
from tricklab.agents.neural.choices import FEATURES, logit_of
from tricklab.agents.neural.forward import (
    Layers,
    Workspace,
    bare_layers,
    first_layer,
    forward,
    new_workspace,
    next_layer,
    quantised,
)
from tricklab.simulator.compiled.jit import inlined, outlined
from tricklab.simulator.compiled.struct import Array

from .buffer import RolloutBuffer
from .interface import Interface

Stack = tuple[Sequence[Array], Sequence[Array]]
"""Some matrices, each by input and output, and their biases."""


class Networks(NamedTuple):
    """The policy and the critic in integers, which threads may share."""

    policy: Layers
    critic: Layers  # its matrices are those from the hidden cards and from the policy's last layer, and the hidden one
    value_head: Array  # the critic's last weights as floats, with zeros up to its `width`, and then their bias

    @classmethod
    def of(cls, interface: Interface, policy: Stack | None, critic: Stack | None) -> "Networks":
        """None gives a blank, which is never run. The critic's head is its last matrix."""
        layers = _in_integers(interface, critic and (critic[0][:-1], critic[1][:-1]), 1)
        head = np.zeros(layers.width + 1, np.float32)
        if critic:
            head[: len(critic[0][-1])], head[-1:] = critic[0][-1].ravel(), critic[1][-1]
        own = _in_integers(interface, policy, interface.inputs)._replace(
            known_outputs=np.ones(interface.outputs, np.float32),
            shared_output=interface.shared_output,
            encoding=interface.encoding.flags.code,
            answers_jumps=interface.jumps,
            hides_jumps=interface.hides_jumps,
            observed=interface.encoding.flags.length,
        )
        return cls(own, layers, head)


class Compiled(NamedTuple):
    """The fields of `Networks`, and workspaces for one thread."""

    policy: Layers
    critic: Layers
    value_head: Array
    workspace: Workspace
    critic_workspace: Workspace

    @classmethod
    def of(cls, interface: Interface, networks: Networks) -> "Compiled":
        """Give the networks new workspaces."""
        return cls(
            *networks, new_workspace(networks.policy, interface.encoding.actions), new_workspace(networks.critic, 0)
        )


def _in_integers(interface: Interface, stack: Stack | None, inputs: int) -> Layers:
    matrices, biases = stack or ([np.zeros((inputs, 1)), np.zeros((1, 1))], [np.zeros(1)] * 2)
    return bare_layers(quantised(matrices, biases), interface.heuristic)


@outlined
def _value(
    critic: Layers, head: Array, workspace: Workspace, embedding: Array, hidden: Array, estimate: int, seat: int
) -> float:
    sums, kept = workspace.sums, workspace.activations
    for column in range(critic.width):
        sums[column] = embedding[column] if column < len(embedding) else 0
    next_layer(critic, workspace, 1, critic.width)
    for column in range(critic.width):
        kept[column] = sums[column]
    for word in range(len(hidden)):
        workspace.inputs[word] = hidden[word]
    first_layer(critic, workspace, seat)
    for column in range(critic.width):
        sums[column] += kept[column]
    for column in range(critic.width if estimate else 0):
        sums[column] += estimate * critic.scales[0, column] * critic.first[len(critic.first) - 1, column]
    next_layer(critic, workspace, 2, critic.width)
    for column in range(critic.width):
        sums[column] = max(sums[column], np.float32(0))
    value = head[len(head) - 1]
    for column in range(0, critic.width, MAX_FEATURES):
        value += dot(sums[column:], head[column:])
    return value


@inlined
def judge(compiled: Compiled, buffer: RolloutBuffer, row: int, seat: int, has_values: bool, logits: Array) -> None:
    """Write the logits of the decision that was just noted, and record its value."""
    decision, workspace = buffer.decisions[row], compiled.workspace
    last = buffer.choices[decision.first + decision.listed - 1]
    forward(compiled.policy, workspace, seat, FEATURES + last.output + 1)
    for place in range(decision.listed):
        choice = buffer.choices[decision.first + place]
        logits[place] = logit_of(choice.output, choice.features, workspace.sums)
    if has_values:
        embedding, critic = workspace.activations[: compiled.policy.width], compiled.critic
        hidden, own = buffer.hidden[row], compiled.critic_workspace
        decision.value = _value(critic, compiled.value_head, own, embedding, hidden, decision.estimate, seat)
