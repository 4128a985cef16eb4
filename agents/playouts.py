"""Plays a batch of deals on with any agents: the rollouts of a search of your own."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from tricklab.simulator import DealBatch, Game, InvalidInput, View, ViewBatch
from tricklab.simulator.compiled.rng import key_from
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.core import kernels
from tricklab.simulator.core.state import NOBODY
from tricklab.simulator.model.internals import addresses_of, lock_of, states_of
from tricklab.simulator.support.errors import quoted, switch

from .core.agent import Agent
from .core.registry import heuristic_weights
from .loading import label_of, load_agent
from .neural import rollouts
from .neural.policies import movers_for
from .neural.rollouts import STOPS, Mover
from .programs.external import External

Seating = str | Agent | Sequence[str | Agent | None]
Seed = np.random.Generator | int | None

_INLINE = "uniform", "random", "heuristic"
_ROWS_AT_ONCE = 1024  # more copies would not stay in the processor's cache


@lru_cache(256)
def _inline_movers(name: str, game: Game) -> list[Mover]:
    """A search asks for these thousands of times a second."""
    return movers_for(load_agent(name, game), game, name)


class _Players:
    """The agents of one call. As a context it ends the programs that it has started."""

    def __init__(self, worlds: DealBatch, agents: Seating, seed: Seed, common: bool, may_stop: bool = False) -> None:
        if not isinstance(worlds, DealBatch):
            raise InvalidInput(f"worlds must be a DealBatch, as from view.sample_batch, not {quoted(worlds)}")
        game, self._started = worlds.game, list[External]()
        seated: list[Any] = list(agents) if isinstance(agents, list | tuple) else [agents] * game.seats
        if len(seated) != game.seats or (None in seated and not may_stop):
            raise InvalidInput(f"give one agent, or one for each of the {game.seats} seats, not {quoted(agents)}")
        loaded: dict[int, list[Mover]] = {}
        for spec in seated:
            if (first := seated.index(spec)) not in loaded:
                loaded[first] = self._load(spec, game)
        self._movers = [loaded[seated.index(spec)][seat] for seat, spec in enumerate(seated)]
        self._key, self._weights = key_from(seed), heuristic_weights(game.name)
        self._indices = addresses_of(worlds)[1] if switch("common", common) else np.arange(len(worlds))
        self.are_compiled = all(mover.ask is None or mover.network for mover in self._movers)

    def _load(self, spec: str | Agent | None, game: Game) -> list[Mover]:
        if spec is None:
            return [Mover(STOPS)] * game.seats
        if isinstance(spec, str) and spec in _INLINE:
            return _inline_movers(spec, game)
        agent = load_agent(spec, game)
        self._started += [agent] if isinstance(agent, External) and isinstance(spec, str) else []
        return movers_for(agent, game, label_of(spec, agent))

    def __enter__(self) -> "_Players":
        return self

    def __exit__(self, *_: object) -> None:
        for program in self._started:
            program.close()

    def play(self, states: Array, rows: slice, settling: int = NOBODY) -> None:
        """Play some states on in place. They stand for these rows of the batch."""
        how = {"key": self._key, "indices": self._indices[rows], "settling": settling}
        rollouts.play_on(states, self._movers, self._weights, **how)  # type: ignore[arg-type]

    def endings(self, worlds: DealBatch, settling: int = NOBODY) -> Iterator[tuple[slice, Array]]:
        """Yield some rows at a time, with copies of their deals that have been played to the end."""
        step = _ROWS_AT_ONCE if self.are_compiled else max(len(worlds), 1)
        for first in range(0, len(worlds), step):
            rows = slice(first, first + step)
            with lock_of(worlds):
                ends = states_of(worlds).take(np.arange(*rows.indices(len(worlds))))
            self.play(ends, rows, settling)
            yield rows, ends


def play_out(worlds: DealBatch, agents: Seating, seed: Seed = 0, *, common: bool = False) -> Array:
    """Play copies of some deals to their end, and return the scores by [deal, seat]. The batch is left as it was.

    Each seat moves on what it can see in its deal. `uniform`, `random`, `heuristic` and a network without search, such
    as `net`, play inside compiled code. Any other agent is called once a step, with all the views in which it is to
    move.

    Args:
        worlds: The deals, at any point of their play, such as those from `view.sample_batch`.
        agents: An agent or its name, or a list with one for each seat.
        seed: The seed of the agents' random numbers, or a NumPy generator.
        common: Whether to use common random numbers. All copies that `repeat` or indexing has made of one deal then get
            the same random numbers, so two moves can be compared with less noise.

    Raises:
        AgentError: An agent has failed, or made an illegal move.

    Example:
        >>> from tricklab.simulator import Skat
        >>> worlds = Skat().deal(seed=1).view(0).sample_batch(1000, rng=1)
        >>> play_out(worlds, ["net", "heuristic", "random"], seed=1).shape
        (1000, 3)
    """
    with _Players(worlds, agents, seed, common) as players:
        scores = np.empty((len(worlds), worlds.game.seats), np.int64)
        for rows, ends in players.endings(worlds):
            kernels.write_scores(ends, scores[rows])
        return scores


def playout_payoffs(worlds: DealBatch, agents: Seating, view: View, seed: Seed = 0, *, common: bool = False) -> Array:
    """Play deals out as `play_out` does, and return for each the payoff that `mc` and `ismcts` maximise.

    The payoff is that of the seat that is to move in `view`. At Ascenseur it is the seat's score. At Skat it is the
    seat's score less the mean of the others'. If `view` is in the card play of any game but a null, a quarter of the
    declarer's card points is added for the declarer and subtracted for a defender. In a Ramsch a quarter of the seat's
    own is subtracted. A deal is played only until its payoff is known.
    """
    with _Players(worlds, agents, seed, common) as players:
        if (searcher := ViewBatch.of([view])).game != worlds.game:
            raise InvalidInput(f"the view is of {view.game!r}, and the worlds are of {worlds.game!r}")
        payoffs = np.empty(len(worlds))
        for rows, ends in players.endings(worlds, view.seat):
            payoffs[rows] = rollouts.payoffs_of(ends, states_of(searcher))
        return payoffs


def play_on(worlds: DealBatch, agents: Seating, seed: Seed = 0, *, common: bool = False) -> None:
    """Play the deals of a batch on in place. The arguments are those of `play_out`, which plays copies.

    A seat's agent may also be None. Each deal then stops when it is that seat's turn.
    """
    with _Players(worlds, agents, seed, common, may_stop=True) as players, lock_of(worlds):
        players.play(states_of(worlds), slice(None))
