"""A trained network as an agent, and the bots that come with tricklab."""

from functools import cache
from pathlib import Path
from typing import ClassVar

import numpy as np

from tricklab.simulator import Game, InvalidInput
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.errors import one_of, real_number
from tricklab.simulator.files import FilePath
from tricklab.simulator.position import new_sampler

from ..base import CompiledAgent
from ..monte_carlo import MonteCarlo
from .inference import NOT_LEARNED, Layers, Room, choose_moves
from .levels import LEVELS, blur_of
from .network import SYLLABUSES, Network

_SHIPPED = Path(__file__).with_name("bots")
_KINDS_OF_DECISION = ("phase", "kind", "betting")  # parts of the compact observation


class Learned(CompiledAgent):
    """Plays the likeliest move of the network in a file, or of the newest in a run's folder.

    `level` is one that `calibrate` has measured. `blur`, from 0 to 1, sets the same weakness directly. A kind of
    decision that the network never met in training is left to `mc`.
    """

    def __init__(self, path: FilePath, level: str | None = None, blur: float | None = None) -> None:
        if level is not None and blur is not None:
            raise InvalidInput("give a level or a blur, not both")
        self.network, self._path = Network.load(path), path
        self.blur = 0.0 if blur is None else real_number("blur", blur, 0, 1)
        if level is not None:
            self.blur = blur_of(one_of("level", level, LEVELS), Path(path), self.network)
        self.version = self.network.sha256[:12] + f"+blur{self.blur:g}" * (self.blur > 0)
        self._sha256 = self.network.sha256
        tensors, layout = self.network.tensors, self.network.rules.observation_layout("compact")
        places = np.r_[tuple(layout[part] for part in _KINDS_OF_DECISION if part in layout)]
        self._layers = Layers(
            **{name: tensors[name] for name in Layers._fields[:-2]},
            strange_inputs=places[tensors["known_inputs"][places] == 0],
            caution=SYLLABUSES[self.network.game].caution,
        )

    def _room(self, game: Game) -> Room:
        observation, mask = (np.empty(size, np.int8) for size in (len(self._layers.first), len(game.move_words)))
        return Room(observation, mask, np.empty_like(self._layers.biases), np.empty_like(self._layers.head_bias))

    def _choose(self, game: Game, views: Array, keys: Array, moves: Array) -> None:
        if game.name != self.network.game:
            raise InvalidInput(f"the network in {self._path} is for {self.network.game}, not for {game.name}")
        choose_moves(views, keys, self._layers, self.blur, new_sampler(), self._room(game), moves)
        if len(rows := np.flatnonzero(moves == NOT_LEARNED)):
            searched = np.empty(len(rows), np.int64)
            MonteCarlo()._choose(game, views[rows], keys[rows], searched)
            moves[rows] = searched


@cache
def _shipped(game: str, level: str | None) -> Learned:
    return Learned(_SHIPPED / game, level)


def network_named(name: FilePath, game: Game) -> Network:
    network = Network.load(_SHIPPED / game.name if name == "net" else name)
    if network.game != game.name:
        raise InvalidInput(f"the network in {name} is for {network.game}, not for {game.name}")
    return network


class _Shipped(CompiledAgent):
    _level: ClassVar[str | None]

    def _choose(self, game: Game, views: Array, keys: Array, moves: Array) -> None:
        bot = _shipped(game.name, self._level)
        self.version, self._sha256 = bot.version, bot._sha256
        bot._choose(game, views, keys, moves)


class Net(_Shipped):
    _level = None


class Easy(_Shipped):
    _level = "easy"


class Medium(_Shipped):
    _level = "medium"


class Hard(_Shipped):
    _level = "hard"
