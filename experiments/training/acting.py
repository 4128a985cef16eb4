"""Runs a policy and its critic while a rollout is played, without gradients."""

import numpy as np
import torch

from tricklab.agents.neural.choices import FEATURES
from tricklab.agents.neural.forward import Layers, Workspace, forward, new_workspace
from tricklab.simulator.compiled.jit import kernel
from tricklab.simulator.compiled.struct import Array

from .model import ActorCritic, Forward

_ROUND_SIZE = 32  # torch prepares a routine for each size of batch


@kernel
def run_layers(
    observations: Array,
    rows: Array,
    decisions: Array,
    choices: Array,
    layers: Layers,
    workspace: Workspace,
    heads: Array,
    embeddings: Array,
) -> None:
    """Write the last hidden layer for each of some rows, and as much of the head as its choices read."""
    for number in range(len(rows)):
        observation, decision = observations[rows[number]], decisions[rows[number]]
        for place in range(len(observation)):
            workspace.observation[place] = observation[place]
        outputs = FEATURES + choices[decision.first + decision.listed - 1].output + 1
        forward(layers, workspace, 0, outputs)
        for column in range(outputs):
            heads[number, column] = workspace.sums[column]
        for column in range(embeddings.shape[1]):
            embeddings[number, column] = workspace.activations[column]


class Acting:
    """A model for one thread's rollout.

    Args:
        layers: Our network in integers. Its compiled forward pass skips the zeros, which torch can't.
    """

    def __init__(self, model: ActorCritic, layers: Layers | None) -> None:
        self._model, self._layers = model, layers
        self._workspace = None if layers is None else new_workspace(layers, 0)

    def forward(self, observations: Array, rows: Array, decisions: Array, choices: Array) -> Forward:
        """Run the policy on some rows, and on `padded` ones after them."""
        if self._layers is None or self._workspace is None:
            return self._model.act(observations[padded(rows)])
        size, policy = len(padded(rows)), self._model.policy
        heads = np.zeros((size, FEATURES + len(policy.known_outputs)), np.float32)
        embeddings = np.zeros((size, policy.embedding_width), np.float32)
        run_layers(observations, rows, decisions, choices, self._layers, self._workspace, heads, embeddings)
        return Forward(torch.from_numpy(heads), torch.from_numpy(embeddings), {})


def padded(rows: Array) -> Array:
    """Return some rows, with the first ones again up to a round number."""
    return np.resize(rows, -(-len(rows) // _ROUND_SIZE) * _ROUND_SIZE)
