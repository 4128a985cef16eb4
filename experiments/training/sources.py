"""Where a learner's decisions come from. Here it plays for them; `demonstrations` has the other way."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial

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
_WORKERS_PER_THREAD = 2  # so that the learner's thread can take some over when it is done


class Source(ABC):
    """A supply of rollouts. The learner calls `take`, learns from those, and calls `finish`.

    Attributes:
        works_ahead: Whether other threads collect the next rollouts in between.
    """

    works_ahead = False

    @abstractmethod
    def compile(self, model: ActorCritic) -> None:
        """Run each kernel once, so that compiling doesn't count as training time."""

    @abstractmethod
    def take(self, model: ActorCritic, schedule: Schedule) -> list[Rollout]:
        """Return the rollouts of an iteration."""

    def finish(self, rollouts: Sequence[Rollout]) -> dict[str, float]:
        """End the iteration, so that no thread is at work. Return any figures of its rollouts to log."""
        return {}


class Play(Source):
    """The learner's own play, among its opponents.

    With several threads the tables play the next rollout while the learner learns from the last. They run on the
    processor, with a copy of the network from before that, wherever the learner is.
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
        self.works_ahead = crew.workers > 1 and objective.function is None and all(x.thread_safe for x in agents)
        count = max(min(_WORKERS_PER_THREAD * crew.workers, settings.num_envs // _FEWEST_ENVS) * self.works_ahead, 1)
        shares = [opponent.share for opponent in roster.opponents]
        self.workers = [
            RolloutWorker(
                interface, settings, objective, shares, algorithm.uses_critic, settings.num_envs // count, own
            )
            for own in rng.spawn(count)
        ]
        self._copies: list[ActorCritic] = []  # of a user's model, one for each worker
        self._ready: list[Rollout] = []
        self._coming: Callable[[], list[Rollout]] = list

    def compile(self, model: ActorCritic) -> None:
        """Run each kernel once, so that compiling doesn't count as training time."""
        if not model.policy.interface.has_features:
            self._copies = [copy.deepcopy(model).eval() for _ in self.workers]
        self.workers[0].compile(self._behaviours(model, Schedule(0, 0))[0])

    def take(self, model: ActorCritic, schedule: Schedule) -> list[Rollout]:
        """Return the rollouts that are ready, or play them now. Set any other threads to work on the next."""
        rollouts = self._ready or self._learned_from(self._begin(model, schedule)())
        if self.works_ahead:
            self._coming = self._begin(model, schedule)
        return rollouts

    def finish(self, rollouts: Sequence[Rollout]) -> dict[str, float]:
        """Help to finish the next rollouts. Return the learner's mean `reward` for a deal in the last."""
        self._ready = self._learned_from(self._coming())
        results = join_records([rollout.results for rollout in rollouts if rollout.results is not None])
        return {"reward": float(results["payout"]["rewards"][results["occupants"] == LEARNER].mean())}

    def _behaviours(self, model: ActorCritic, schedule: Schedule) -> list[Behaviour]:
        shaping = self._algorithm.settings.shaping * (1 - schedule.progress)
        usual = Behaviour(model.in_integers(), None, shaping, self._algorithm.epsilon(schedule))
        for own in self._copies:
            own.load_state_dict(model.state_dict())
        return [usual._replace(own_model=own) for own in self._copies] or [usual] * len(self.workers)

    def _begin(self, model: ActorCritic, schedule: Schedule) -> Callable[[], list[Rollout]]:
        tasks = [
            partial(worker.collect, behaviour, self._roster.draw(self._rng, float(behaviour.epsilon is None)))
            for worker, behaviour in zip(self.workers, self._behaviours(model, schedule), strict=True)
        ]
        return self._crew.begin(tasks) if self.works_ahead else lambda: [task() for task in tasks]

    def _learned_from(self, rollouts: list[Rollout]) -> list[Rollout]:
        """Let the objective and the leagues learn from some rollouts, and return those."""
        for rollout in rollouts:
            assert rollout.results is not None
            assert rollout.payments is not None
            self._objective.learn(rollout.results)
            self._roster.record(rollout.seated, rollout.results["occupants"], rollout.payments)
        return rollouts
