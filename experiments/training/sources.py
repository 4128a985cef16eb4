"""Where a learner's decisions come from. Here it plays for them; `demonstrations` has the other way."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from tricklab.simulator.compiled.struct import join_records

from .algorithm import Algorithm, Schedule
from .crew import Crew
from .interface import Interface
from .model import ActorCritic
from .objective import Objective
from .rollout import Behaviour, Rollout, RolloutWorker
from .roster import Roster
from .tables import LEARNER

_FEWEST_ENVS = 128  # of a worker. With fewer, it would mostly run Python


class Source(ABC):
    """A supply of rollouts."""

    @abstractmethod
    def compile(self, model: ActorCritic) -> None:
        """Run each kernel once, so that compiling doesn't count as training time."""

    @abstractmethod
    def take(self, model: ActorCritic, schedule: Schedule) -> list[Rollout]:
        """Return the rollouts of an iteration."""

    def figures(self, rollouts: Sequence[Rollout]) -> dict[str, float]:
        """Return any figures of an iteration's rollouts to log."""
        return {}


class Play(Source):
    """The learner's own play, among its opponents.

    The threads share the tables, which run on the processor wherever the learner is. None plays while another learns:
    with a network that is one iteration old, the policy overshoots and swings, and learns half as much from a deal.
    """

    def __init__(
        self,
        algorithm: Algorithm,
        interface: Interface,
        objective: Objective,
        roster: Roster,
        crew: Crew,
        rng: np.random.Generator,
    ) -> None:
        self._algorithm, self._objective, self._roster, self._crew, self._rng = algorithm, objective, roster, crew, rng
        settings, agents = algorithm.settings, [x for opponent in roster.opponents for x in opponent.agents.values()]
        # Threads gain nothing where a user's Python takes the time, and that may not bear them.
        bears_threads = objective.function is None and all(x.thread_safe for x in agents)
        count = max(min(crew.workers, settings.num_envs // _FEWEST_ENVS), 1) if bears_threads else 1
        shares = [opponent.share for opponent in roster.opponents]
        self.workers = [
            RolloutWorker(
                interface, settings, objective, shares, algorithm.uses_critic, settings.num_envs // count, own
            )
            for own in rng.spawn(count)
        ]
        self._copies: list[ActorCritic] = []  # of a user's model, one for each worker

    def compile(self, model: ActorCritic) -> None:
        """Run each kernel once, so that compiling doesn't count as training time."""
        if not model.policy.interface.has_features:
            self._copies = [copy.deepcopy(model).eval() for _ in self.workers]
        self.workers[0].compile(self._behaviours(model, Schedule(0, 0))[0])

    def take(self, model: ActorCritic, schedule: Schedule) -> list[Rollout]:
        """Play a rollout in each thread, and let the objective and the leagues learn from those."""
        behaviours = self._behaviours(model, schedule)
        seated = [self._roster.draw(self._rng, float(behaviour.epsilon is None)) for behaviour in behaviours]
        rollouts = self._crew.map(RolloutWorker.collect, self.workers, behaviours, seated)
        for rollout in rollouts:
            assert rollout.results is not None
            assert rollout.payments is not None
            self._objective.learn(rollout.results)
            self._roster.record(rollout.seated, rollout.results["occupants"], rollout.payments)
        return rollouts

    def figures(self, rollouts: Sequence[Rollout]) -> dict[str, float]:
        """Return the learner's mean `reward` for a deal."""
        results = join_records([rollout.results for rollout in rollouts if rollout.results is not None])
        return {"reward": float(results["payout"]["rewards"][results["occupants"] == LEARNER].mean())}

    def _behaviours(self, model: ActorCritic, schedule: Schedule) -> list[Behaviour]:
        shaping = self._algorithm.settings.shaping * (1 - schedule.progress)
        usual = Behaviour(model.in_integers(), None, shaping, self._algorithm.epsilon(schedule))
        for own in self._copies:
            own.load_state_dict(model.state_dict())
        return [usual._replace(own_model=own) for own in self._copies] or [usual] * len(self.workers)
