"""The families of players as agents."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from tricklab.simulator import DiceBatch, Game, InvalidInput, ViewBatch
from tricklab.simulator.compiled.bits import has
from tricklab.simulator.compiled.jit import kernel
from tricklab.simulator.compiled.rng import Rng, random_fraction
from tricklab.simulator.compiled.struct import Array, clone, scratch
from tricklab.simulator.core.generic import uniform_move
from tricklab.simulator.core.sampling import Sampler, new_sampler
from tricklab.simulator.model.internals import spec_of
from tricklab.simulator.model.worlds import drawn_worlds
from tricklab.simulator.support.errors import one_of, quoted, real_number, unknown, whole_number

from .core.agent import Agent, CompiledAgent
from .core.contract import book_move
from .core.decisions import phases_of
from .core.families import BOOK, RANGES, SAMPLER, SETS, SOLVER, Family, Habits
from .core.registry import AtVersion1, first_weights, search_spec_of, support_of
from .core.weights import Weights
from .neural.inference import Manner, forced_move, misremember
from .neural.network import SHIPPED, Network
from .neural.policies import MannerPlayer
from .search.monte_carlo import MonteCarlo

MAX_MEMBER = 2**31 - 1
_LOGITS_PER_TRICK = 4.0  # how a network's boldness is measured


def families(game: Game, which: str | None = None) -> dict[str, str]:
    """Return a game's families of opponents, as a dict from each name to a few words on how the family plays.

    A family is a kind of player, whose members differ in their habits. Each name loads as an agent.

    Args:
        game: A rule set.
        which: "training", "validation" or "test", to list only the families of that set. By default all are listed.

    Example:
        >>> from tricklab.simulator import Skat
        >>> list(families(Skat(), "validation"))
        ['family:pointer', 'family:gambler', 'family:novice', 'family:dmc']
    """
    if not isinstance(game, Game):
        raise InvalidInput(f"game must be a rule set such as Skat() or Ascenseur(), not {quoted(game)}")
    wanted = SETS if which is None else [one_of("the set of families", which, SETS)]
    known = support_of(game.name).families
    return {f"family:{name}": x.about for one in wanted for name, x in known.items() if x.set == one}


@kernel
def _choose_by_habit(
    views: Array, keys: Array, habits: Habits, playing: int, sampler: Sampler, weights: Weights, moves: Array
) -> None:
    for row in range(len(views)):
        view, rng = clone(views[row]), scratch(Rng)
        rng.key, moves[row] = keys[row], forced_move(view)
        if moves[row] < 0 and has(playing, view.phase) and random_fraction(rng) < habits.slips:
            moves[row] = uniform_move(view, rng)
        if moves[row] < 0:
            if habits.forgetting > 0:
                misremember(view, sampler, habits.forgetting, rng)
            moves[row] = book_move(view, habits, rng, weights)


class _BookPlayer(CompiledAgent):
    def __init__(self, habits: Habits) -> None:
        self._habits = habits

    def _choose(self, game: Game, views: Array, keys: Array, moves: Array) -> None:
        how = phases_of(game, "cards"), new_sampler(), first_weights(game.name)
        _choose_by_habit(views, keys, self._habits, *how, moves)


class _Voter(_BookPlayer):
    """Samples deals uniformly. In each, the cards that do best with open cards get a vote. Its book breaks ties."""

    def _choose(self, game: Game, views: Array, keys: Array, moves: Array) -> None:
        super()._choose(game, views, keys, moves)
        batch, cards = ViewBatch(game, views), np.arange(len(spec_of(game).deck.names))
        has_choice = (views["phase"] == spec_of(game).phases.index("play")) & (batch.masks().sum(axis=1) > 1)
        for row in np.flatnonzero(has_choice).tolist():
            worlds = drawn_worlds(batch[row], None, int(keys[row]), round(self._habits.worlds))
            best = [search_spec_of(game.name).sure_cards(worlds[at : at + 1]) for at in range(len(worlds))]
            votes = (np.array(best)[:, None] >> cards & 1).sum(axis=0)
            moves[row] = np.argmax(votes + 0.5 * (cards == moves[row]))


class _Sampler(AtVersion1, MonteCarlo):
    pass


@cache
def _network(game: str, name: str) -> Network:
    return Network.load(SHIPPED / game / (f"{name}.safetensors" if "@" in name else f"family-{name}.safetensors"))


def _player(game: Game, family: Family, habits: Habits) -> Agent:
    if family.player in (BOOK, SOLVER):
        return (_BookPlayer if family.player == BOOK else _Voter)(habits)
    if family.player == SAMPLER:
        return _Sampler(round(habits.worlds))
    manner = Manner(habits.forgetting, habits.temperature, timidity=-_LOGITS_PER_TRICK * habits.boldness)
    return MannerPlayer(_network(game.name, family.player), manner)


class Stranger(CompiledAgent):
    """A member of one of the `families`, as the name "family:bluffer:member=3" gives it.

    Args:
        family: The family's name.
        member: A number, from which the member's habits are drawn. Member 0 is the typical one.
        **habits: Values in place of the member's own, such as `boldness=1`.
    """

    version = "1"

    def __init__(self, family: str, member: int = 0, **habits: Any) -> None:
        for name in habits.keys() - RANGES.keys():
            raise InvalidInput(unknown(f"option of family:{family}", name, ["member", *RANGES]))
        self.family, self.member = str(family).lower(), whole_number("member", member, 0, MAX_MEMBER)
        self._changes: Mapping[str, float] = {x: real_number(x, value, *RANGES[x]) for x, value in habits.items()}
        self._helpers: dict[str, Agent] = {}

    def _player_for(self, game: Game) -> Agent:
        if game.name not in self._helpers:
            if self.family not in (known := support_of(game.name).families):
                raise InvalidInput(unknown(f"family of {game.name}", self.family, known))
            habits = known[self.family].habits_of(self.family, self.member)._replace(**self._changes)
            self._helpers[game.name] = _player(game, known[self.family], habits)
        return self._helpers[game.name]

    def _choose(self, game: Game, views: Array, keys: Array, moves: Array) -> None:
        moves[:] = self._player_for(game).act_codes(ViewBatch(game, views), DiceBatch(keys))
