"""What a game needs so that its cards can be valued: features, a small network, and the scores that it implies."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from tricklab.agents.neural.network import read_tensors
from tricklab.simulator import Game
from tricklab.simulator.compiled.jit import kernel
from tricklab.simulator.compiled.rng import fold_in
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.support.formats import Format

MODEL_FORMAT = Format("tricklab-card-values", 1)
LAYERS = 3


def softmax(logits: Array) -> Array:
    """Return the probabilities for logits, along the last axis."""
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def centred(by_seat: Array) -> Array:
    """Return values by [deal, seat], each less the mean of its table."""
    return by_seat - by_seat.mean(axis=1, keepdims=True)


@kernel
def _hash_hands(hands: Array, keys: Array) -> None:
    for deal in range(len(hands)):
        for place in range(hands.shape[1]):
            keys[deal] = fold_in(keys[deal], hands[deal, place])


def card_keys(starts: Array) -> Array:
    """Return a hash of each deal's cards."""
    _hash_hands(starts["hands"].copy(), keys := np.zeros(len(starts), np.int64))
    return keys


class CardModel(ABC):
    """Estimates what each seat will score with a deal's cards, from all of them and before the first move.

    A deal is described as several *items*, such as its seats, with a row of features for each. One network of ReLU
    layers turns every row into a few outputs. These say how the deal will go rather than what it will score, so one
    network serves every way of scoring. `python tools/fit_card_values.py` fits it.
    """

    name: ClassVar[str]

    @abstractmethod
    def features(self, game: Game, starts: Array, keys: Array) -> Array:
        """Return the features by [deal, item, feature]. `keys` seed the playouts."""

    @abstractmethod
    def scores(self, game: Game, starts: Array, features: Array, outputs: Array) -> Array:
        """Return by [deal, seat] the expected score less that of a player who sits out, given the network's outputs."""

    @abstractmethod
    def kinds(self, starts: Array) -> Array:
        """Return a number for each deal of one rule set. Deals with the same number differ only by their shuffles."""

    def recorded_scores(self, summary: Mapping[str, Any]) -> tuple[Game, Sequence[float]]:
        """Return the rules by which another program's record is rated, and its scores by seat under them."""
        raise NotImplementedError

    @property
    def file(self) -> Path:
        """Where its network is kept."""
        return Path(__file__).with_name("models") / f"{self.name}.safetensors"

    @cached_property
    def tensors(self) -> dict[str, Array]:
        """The network's "matrix 0", "biases 0" and so on, and whatever else has been fitted for the game."""
        return read_tensors(self.file, MODEL_FORMAT)[0]

    def values(self, game: Game, starts: Array) -> Array:
        """Return the `scores` of some deals before their first move. They depend on the cards and the rules alone."""
        features = self.features(game, starts, card_keys(starts))
        rows = features.reshape(-1, features.shape[2])
        for depth in range(LAYERS):
            rows = (rows.clip(min=0) if depth else rows) @ self.tensors[f"matrix {depth}"]
            rows += self.tensors[f"biases {depth}"]
        return self.scores(game, starts, features, rows.reshape(*features.shape[:2], -1).astype(np.float64))
