"""A trained belief, its file, and the ones that come with tricklab.

Its weight for a card in a place is the exponential of a logit. That is the output of a network, which reads the
extended observation, plus the entries of the view's `clues`.
"""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from tricklab.simulator import Game, InvalidInput, View
from tricklab.simulator.compiled.bits import lowest, without_lowest
from tricklab.simulator.compiled.jit import inlined, kernel
from tricklab.simulator.compiled.struct import Array, reserve
from tricklab.simulator.core.compact import steps_left
from tricklab.simulator.core.contract import action_of, constrain
from tricklab.simulator.core.encoding import EXTENDED, encode
from tricklab.simulator.core.sampling import Sampler, new_sampler
from tricklab.simulator.core.state import State
from tricklab.simulator.games.registry import game_class
from tricklab.simulator.model.encoding import Encoding
from tricklab.simulator.model.internals import spec_type_of, states_of
from tricklab.simulator.model.worlds import weights_shape
from tricklab.simulator.support.errors import one_of
from tricklab.simulator.support.files import FilePath, as_path
from tricklab.simulator.support.formats import Format

from ..core.registry import SUPPORTED, heuristic_weights
from ..search.belief import Belief, checked_view
from .clues import TABLE_LENGTH, Clues, list_clues
from .forward import Layers, Workspace, bare_layers, forward, new_workspace, quantised_stack
from .network import SHIPPED, check_shapes, digest_of, read_tensors, stack_shapes, write_tensors

BELIEF_FORMAT = Format("tricklab-belief", 1)
BELIEF_FILE = "belief.safetensors"  # in a run's folder
ENCODING = "extended"
_LARGEST_LOGIT = 30.0  # so that no weight is 0, whatever a file holds


def sizes_of(game: type[Game]) -> tuple[int, int]:
    """Return the numbers of inputs and outputs of a belief's network."""
    spec = spec_type_of(game)
    return Encoding(game, ENCODING).length, spec.state_type.dtype["hands"].shape[0] * len(spec.deck.names)


@inlined
def output_of(view: State, order: int, place: int, card: int, cards: int) -> int:
    """Return the output for a card in a row of the weights. Seats count from the viewer, and cards as actions do."""
    step = steps_left(view.seats, view.viewer, place) if place < view.seats else len(view.hands) - 1
    return step * cards + action_of(view, order, card)


@inlined
def write_weights(
    view: State, order: int, unseen: int, head: Array, table: Array, clues: Clues, weights: Array
) -> None:
    """Write the weights of the unseen cards, from the network's outputs and the clues."""
    rest = unseen
    while rest:
        card, rest = lowest(rest), without_lowest(rest)
        for place in range(view.seats + 1):
            weights[place, card] = head[output_of(view, order, place, card, weights.shape[1])]
    for clue in range(clues.listed):
        weights[clues.seats[clue], clues.cards[clue]] += table[clues.entries[clue]]
    rest = unseen
    while rest:
        card, rest = lowest(rest), without_lowest(rest)
        for place in range(view.seats + 1):
            weights[place, card] = np.exp(max(-_LARGEST_LOGIT, min(weights[place, card], _LARGEST_LOGIT)))


@kernel
def _infer(views: Array, layers: Layers, workspace: Workspace, table: Array, sampler: Sampler, weights: Array) -> None:
    view, clues = views[0], reserve(Clues)
    order = encode(view, EXTENDED, workspace.observation, workspace.mask)[0]
    forward(layers, workspace, view.viewer, len(view.hands) * weights.shape[1])
    constrain(view, sampler)
    list_clues(view, sampler, weights.shape[1], clues)
    write_weights(view, order, sampler.unseen, workspace.sums, table, clues, weights)


def write_belief(path: FilePath, game: str, tensors: Mapping[str, Array], trained: Mapping[str, Any]) -> None:
    """Store `first`, `hidden`, `biases`, `head`, `head_bias` and `clues`, in 16 bits. Matrices go by input."""
    halves = {name: tensor.astype(np.float16) for name, tensor in tensors.items()}
    write_tensors(path, BELIEF_FORMAT, halves, {"game": game, "trained": trained})


class LearnedBelief(Belief):
    """A belief that `train` has made with `algorithm="belief"`.

    Args:
        path: The folder of the training run, or the file `belief.safetensors` in it.

    Raises:
        InvalidInput: The file is missing or damaged.
    """

    thread_safe = needs_reading = True

    def __init__(self, path: FilePath) -> None:
        file = as_path(path) / BELIEF_FILE if as_path(path).is_dir() else as_path(path)
        self._tensors, header = read_tensors(file, BELIEF_FORMAT)
        try:
            self._game = one_of("game", header.get("game"), list(SUPPORTED))
            shapes = stack_shapes(self._tensors, *sizes_of(game_class(self._game))) | {"clues": (TABLE_LENGTH,)}
            check_shapes(self._game, self._tensors, shapes, np.float16)
        except InvalidInput as error:
            raise InvalidInput(f"cannot use {file}: {error}") from None
        self.version, self._table = digest_of(self._tensors)[:12], self._tensors["clues"].astype(np.float32)
        self._layers = bare_layers(quantised_stack(self._tensors), heuristic_weights(self._game))

    def prepare(self, game: Game) -> None:
        """Compile the belief's code, or raise InvalidInput if it is for another game."""
        (deal,) = game.batch(1, seed=0)
        deal.play(deal.legal_moves()[0])
        self.sample(deal.view(0), 1, 0)

    def weights(self, view: View) -> Array | None:
        """Return the weights by [place, card] as `View.sample` takes them, or None before the deal's first move."""
        if (game := checked_view(view).game).name != self._game:
            raise InvalidInput(f"this belief is for {self._game}, not for {game.name}")
        if states_of(view)["turn"].item() == 0:
            return None
        workspace, weights = new_workspace(self._layers, len(game.move_words)), np.ones(weights_shape(game))
        _infer(states_of(view), self._layers, workspace, self._table, new_sampler(), weights)
        return weights


def tensors_of(belief: LearnedBelief) -> Mapping[str, Array]:
    """Return what `write_belief` has stored, for a run that starts from it."""
    return belief._tensors  # noqa: SLF001


@cache
def _shipped(game: str) -> LearnedBelief | None:
    return LearnedBelief(SHIPPED / game) if (SHIPPED / game / BELIEF_FILE).exists() else None


def usual_belief(game: Game) -> LearnedBelief | None:
    """Return the belief that comes with a game, if one does."""
    return _shipped(game.name)


def shipped_belief(game: Game) -> LearnedBelief:
    """Return the belief that comes with a game, or raise InvalidInput."""
    if (belief := usual_belief(game)) is None:
        raise InvalidInput(f"tricklab comes with no learned belief for {game.name}")
    return belief


class ShippedBelief(Belief):
    """The learned belief that comes with tricklab, for whichever game it is asked about."""

    thread_safe = needs_reading = True

    def prepare(self, game: Game) -> None:
        """Load the game's belief, and compile its kernels."""
        shipped_belief(game).prepare(game)
        self.version = shipped_belief(game).version

    def weights(self, view: View) -> Array | None:
        """Return the weights by [place, card], or None before the first move."""
        return shipped_belief(checked_view(view).game).weights(view)
