"""The one table of what the built-in agents know of each game. A game's folder in `games` registers itself here."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np

from tricklab.simulator import Deal, Game, InvalidInput
from tricklab.simulator.compiled.struct import Array

from .agent import Agent, CompiledAgent
from .families import Family
from .search_spec import SearchSpec
from .training_spec import TrainingSpec
from .weights import Weights, weights_from


@dataclass(frozen=True)
class GameSupport:
    """What goes with a game's implementation of the agents' compiled `contract`."""

    weights: Callable[[], Weights] = lambda: weights_from(np.zeros(1), 1)
    """Returns the heuristic's current weights."""
    training: TrainingSpec = field(default_factory=TrainingSpec)
    search: SearchSpec = field(default_factory=SearchSpec)
    first_weights: Path | None = None
    """The heuristic's rows at version 1 as a NumPy file, once they differ from the current ones."""
    agents: Mapping[str, type[Agent]] = field(default_factory=dict)
    """Built-in agents for this game alone, by name."""
    open_card_leads: Callable[[Deal], Array | None] = lambda deal: None
    """Returns, by card, the mover's lead under perfect play with open cards; None where no solver can say."""
    compile_extras: Callable[[Game], object] = lambda game: None
    """Runs the kernels that are the game's own once, so that they are compiled."""
    families: Mapping[str, Family] = field(default_factory=dict)
    """Its families of players, by name."""


SUPPORTED: dict[str, GameSupport] = {}


def register_support(game: str, support: GameSupport) -> None:
    """Let the built-in agents play the game with this name."""
    SUPPORTED[game] = support


def support_of(game: str) -> GameSupport:
    """Return what has been registered for a game's name, or raise InvalidInput."""
    if game not in SUPPORTED:
        raise InvalidInput(f"the built-in agents have no support for {game}")
    return SUPPORTED[game]


def heuristic_weights(game: str) -> Weights:
    """Return the current weights of a game's heuristic."""
    return support_of(game).weights()


def training_spec_of(game: str) -> TrainingSpec:
    """Return what a trainer and a network need to know of a game, or raise InvalidInput."""
    return support_of(game).training


def search_spec_of(game: str) -> SearchSpec:
    """Return what a search with a network needs to know of a game, or raise InvalidInput."""
    return support_of(game).search


@cache
def first_weights(game: str) -> Weights:
    """Return the weights of a game's heuristic at version 1, which never change."""
    file = support_of(game).first_weights
    return heuristic_weights(game) if file is None else weights_from(np.load(file), 1)


class HeuristicBased(CompiledAgent):
    """An agent that plays by the heuristic's weights, or searches with them."""

    def _weights(self, game: Game) -> Weights:
        return heuristic_weights(game.name)


class AtVersion1(HeuristicBased):
    """Comes first among the bases of such an agent, and freezes it. A test holds its moves to what they were."""

    version = "1"

    def _weights(self, game: Game) -> Weights:
        return first_weights(game.name)
