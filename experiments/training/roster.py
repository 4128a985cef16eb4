"""Who takes each opponent's seats in a rollout: a league draws one of its members, by how well they have done."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from tricklab.agents import Agent
from tricklab.agents.neural.inference import Manner
from tricklab.agents.neural.network import StoredNetwork
from tricklab.agents.neural.policies import MannerPlayer
from tricklab.simulator.compiled.struct import Array

from .opponents import Opponent
from .tables import LEARNER

MOST_SNAPSHOTS = 32
_LEAD_UNIT = 0.05  # in typical payments: a member that leads by so much more is drawn e times as often
_EQUAL_SHARE = 0.2  # of the draws, so that nobody is forgotten
_PRIOR_DEALS = 300  # a member counts as level with the learner until it has played about so many
_MEMORY = 20_000  # in deals against any member. The learner changes, so older results fade


class Seated(NamedTuple):
    """The agent that takes an opponent's seats. While a league has no member, they are the learner's."""

    name: str
    agent: Agent | None


class Roster:
    """A run's opponents, its snapshots, and the results of its leagues' members.

    Attributes:
        results: By member: how many deals it has played against the learner, and its leads in them added up.
    """

    def __init__(self, opponents: Sequence[Opponent]) -> None:
        self.opponents, self.results = opponents, dict[str, list[float]]()
        self._snapshots: dict[str, StoredNetwork] = {}

    def add_snapshot(self, name: str, network: StoredNetwork) -> None:
        """Let a network join every league. When they are too many, every other one leaves."""
        if any(opponent.league for opponent in self.opponents):
            if len(self._snapshots) == MOST_SNAPSHOTS:
                self._snapshots = dict(list(self._snapshots.items())[::2])
            self._snapshots[name] = network

    def chances(self, opponent: Opponent) -> dict[str, float]:
        """Return how likely each member of a league is to be drawn."""
        names = [*opponent.agents, *self._snapshots]
        if not names:
            return {}
        leads = np.array([self.lead(name) for name in names]) * (
            opponent.league is not None and opponent.league.by_results
        )
        chances = (1 - _EQUAL_SHARE) * softmax(leads / _LEAD_UNIT) + _EQUAL_SHARE / len(names)
        return dict(zip(names, chances.tolist(), strict=True))

    def lead(self, name: str) -> float:
        """Return the estimate of a member's lead over the learner, in typical payments."""
        deals, total = self.results.get(name, (0, 0))
        return total / (deals + _PRIOR_DEALS)

    def draw(self, rng: np.random.Generator, temperature: float) -> list[Seated]:
        """Return who plays for each opponent. The snapshots draw their moves at this temperature."""
        seated = []
        for opponent in self.opponents:
            if opponent.is_family:
                seated.append(Seated(*list(opponent.agents.items())[rng.integers(len(opponent.agents))]))
            elif opponent.league is None:
                seated.append(Seated(opponent.name, *opponent.agents.values()))
            elif not (chances := self.chances(opponent)):
                seated.append(Seated(opponent.name, None))
            elif (name := list(chances)[rng.choice(len(chances), p=list(chances.values()))]) in opponent.agents:
                seated.append(Seated(name, opponent.agents[name]))
            else:
                manner = Manner(temperature=temperature, oddness=opponent.league.oddness)
                seated.append(Seated(name, MannerPlayer(self._snapshots[name], manner)))
        return seated

    def record(self, seated: Sequence[Seated], occupants: Array, payments: Array) -> None:
        """Add a rollout to the results. Both arrays go by [deal, player]."""

        def mean_payments(occupant: int, deals: Array) -> Array:
            return (payments[deals] * (seats := occupants[deals] == occupant)).sum(axis=1) / seats.sum(axis=1)

        for number, (opponent, (name, _)) in enumerate(zip(self.opponents, seated, strict=True)):
            if opponent.league and opponent.league.by_results and (deals := (occupants == number).any(axis=1)).any():
                leads = mean_payments(number, deals) - mean_payments(LEARNER, deals)
                kept = float(np.exp(-len(leads) / _MEMORY))
                self.results = {other: [kept * x for x in sums] for other, sums in self.results.items()}
                played, total = self.results.get(name, (0, 0))
                self.results[name] = [played + len(leads), total + float(leads.sum())]

    def rows(self) -> list[Mapping[str, Any]]:
        """Return a row for each member of a league that goes by results."""
        return [
            {"member": name, "lead": round(self.lead(name), 4), "chance": round(chance, 4)}
            for opponent in self.opponents
            if opponent.league and opponent.league.by_results
            for name, chance in self.chances(opponent).items()
        ]
