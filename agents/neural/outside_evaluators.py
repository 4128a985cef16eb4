"""The evaluators of policies that run outside compiled code: an ONNX graph, and any agent that gives logits."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tricklab.simulator import Game, InvalidInput, ViewBatch
from tricklab.simulator.compiled.jit import kernel
from tricklab.simulator.compiled.struct import Array, copy_records, reserve
from tricklab.simulator.core.encoding import translated
from tricklab.simulator.model.encoding import Encoded, Encoding
from tricklab.simulator.model.moves import legal_masks

from ..core.contract import hide_jumps, is_out_of_distribution
from ..core.registry import heuristic_weights
from ..core.weights import Weights
from .choices import FEATURE_UNIT, FEATURES, Choices, is_offered, list_choices
from .evaluator import Evaluator
from .onnx_network import OnnxNetwork

_ROWS_AT_ONCE = 512  # more would not stay in the processor's cache


@kernel
def _write_features(
    views: Array,
    orders: Array,
    masks: Array,
    shared: int,
    known_outputs: Array,
    answers_jumps: bool,
    weights: Weights,
    features: Array,
) -> None:
    choices = reserve(Choices)
    for row in range(len(views)):
        list_choices(views[row], orders[row], masks[row], shared, len(known_outputs), weights, choices)
        is_bound = not answers_jumps and is_out_of_distribution(views[row])
        for place in range(choices.listed):
            own = features[row, choices.actions[place]]
            for feature in range(FEATURES):
                own[feature] = choices.features[place, feature] * FEATURE_UNIT
            own[FEATURES] = not is_offered(choices, place, known_outputs, is_bound)


@kernel
def _hide_jumps(views: Array) -> None:
    for row in range(len(views)):
        hide_jumps(views[row])


class Feed(NamedTuple):
    """Some views as an ONNX network takes them."""

    inputs: dict[str, Array]
    encoded: Encoded
    """Its masks lack the legal actions that the network doesn't choose among."""


def feed_of(network: OnnxNetwork, game: Game, views: Array) -> Feed:
    """Return the inputs of an ONNX network for some views, in each of which the viewer is to move."""
    shown = views
    if network.met_random_jumps:
        _hide_jumps(shown := copy_records(views))
    observations, masks, orders = encoded = Encoding(type(game), network.encoding).encode(shown)
    inputs = {"observations": observations.astype(np.float32)}
    if network.has_features:
        features = inputs["features"] = np.zeros((*masks.shape, FEATURES + 1), np.float32)
        features[:, :, FEATURES] = 1
        known = network.shared_output, network.tensors["known_outputs"], network.answers_jumps
        _write_features(views, orders, masks, *known, network.heuristic, features)
        masks[features[:, :, FEATURES] == 1] = 0
    else:
        masks[:, network.tensors["known_outputs"] == 0] = 0
    return Feed(inputs, encoded)


def by_move(views: Array, encoded: Encoded, logits: Array) -> Array:
    """Turn logits by [view, action] into logits by [view, move], with -inf for all that is masked."""
    rows, actions = np.divmod(np.flatnonzero(encoded.masks), logits.shape[1])
    moves = translated(views.take(rows), encoded.orders[rows], actions, are_actions=True)
    found = np.full(logits.shape, -np.inf)
    found[rows, moves] = logits[rows, actions]
    return found


class OnnxEvaluator(Evaluator):
    """A network that onnxruntime runs."""

    def __init__(self, game: Game, network: OnnxNetwork) -> None:
        super().__init__(game, network.heuristic)
        self._network = network

    def logits(self, views: Array) -> Array:
        """Return the logits by [view, move]. There are none in a kind of decision that the network has never met."""
        network, found = self._network, np.empty((len(views), len(self.game.move_words)))
        for first in range(0, len(views), _ROWS_AT_ONCE):
            part = views[(rows := slice(first, first + _ROWS_AT_ONCE))]
            inputs, encoded = feed_of(network, self.game, part)
            if len(network.untrained_inputs):
                flags = Encoding(type(self.game), "compact").encode(part).observations
                encoded.masks[flags[:, network.untrained_inputs].any(axis=1)] = 0
            found[rows] = by_move(part, encoded, network.run(inputs))
        return finite_logits(found)


class AgentEvaluator(Evaluator):
    """An agent's method `logits`, which takes a `ViewBatch` and returns floats by [view, move]."""

    def __init__(self, game: Game, logits: Callable[[ViewBatch], Any]) -> None:
        super().__init__(game, heuristic_weights(game.name))
        self._logits = logits

    def logits(self, views: Array) -> Array:
        """Return the agent's logits for the legal moves."""
        shape = len(views), len(self.game.move_words)
        if not len(views):
            return np.empty(shape)
        found = checked_logits(self._logits(ViewBatch(self.game, views)), shape)
        return finite_logits(np.where(legal_masks(self.game, views), found, -np.inf))


def checked_logits(logits: Any, shape: tuple[int, ...]) -> Array:
    """Return a user's logits as float64, or raise InvalidInput if they are not of a shape."""
    found = np.asarray(logits)
    if found.shape != shape or found.dtype.kind != "f":
        raise InvalidInput(f"logits must be floats of shape {shape}, and are {found.dtype} of shape {found.shape}")
    return found.astype(np.float64)


def finite_logits(logits: Array) -> Array:
    """Return masked logits, or raise InvalidInput if any is NaN or +inf."""
    if not (logits < np.inf).all():
        raise InvalidInput("the logit of a legal move is NaN or infinite")
    return logits
