"""The outer loop of a run: it iterates the learner, logs, evaluates, and saves checkpoints."""

import dataclasses
import math
import platform
import re
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from tricklab.agents.core.agent import Agent
from tricklab.agents.core.goal import MATCH, POINTS
from tricklab.agents.core.registry import heuristic_weights
from tricklab.agents.identity import as_before_play, code_of
from tricklab.agents.neural.kinds import load_network
from tricklab.agents.neural.network import StoredNetwork, input_entries
from tricklab.simulator.model.encoding import Encoding
from tricklab.simulator.support.files import claimed

from ..support.terminal import status_line
from .algorithm import Schedule
from .checkpoint import ACCURACY, CURVE, LEAGUE, LOG, LOG_COLUMNS, Checkpoint, RunFolder, restore
from .config import RunConfig
from .crew import Crew
from .demonstrations import Demonstrations, FromAgent, FromRecords
from .distributed import ProcessGroup
from .evaluation import Evaluation, in_words
from .interface import Interface
from .learner import Learner
from .objective import Objective, needs_standings
from .opponents import usual_opponents
from .own_model import OwnModel
from .parts import settings_of_agent
from .policy import Actor, Policy
from .roster import MOST_SNAPSHOTS, Roster
from .sources import Play, Source

_SECONDS_BETWEEN_CHECKPOINTS = 20
_LONGEST_IMITATION = 0.25  # of a run
_FIRST_STEPS = 500  # of the optimiser, after which a new critic can be trusted with the contracts


@dataclasses.dataclass
class Counts:
    """How much a run has done."""

    iteration: int = 0
    deals: int = 0
    decisions: int = 0
    seconds: float = 0.0
    position: int = 0  # in the recorded games that are imitated


def _schedule(config: RunConfig, counts: Counts) -> Schedule:
    """Return how far the run has come. One that starts from a network imitates nobody."""
    done = counts.deals / config.deals if config.deals else counts.seconds / (60 * (config.minutes or 1))
    taught = (
        max(counts.deals / config.settings.taught_deals, done / _LONGEST_IMITATION)
        if config.settings.taught_deals
        else 1
    )
    steps = max(counts.iteration, counts.decisions / config.settings.minibatch_size)
    return (
        Schedule(done, 0) if config.start else Schedule(done, max(1 - taught, 0), max(1 - steps / _FIRST_STEPS, 0) ** 2)
    )


def _processor(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    facts = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", facts.read_text()) if facts.exists() else None
    return named[1] if named else platform.processor()


@contextmanager
def _deferred_interrupt() -> Iterator[threading.Event]:
    """The first Ctrl-C sets the event, so that the iteration can end and be saved. A second one stops at once."""
    pressed = threading.Event()
    if threading.current_thread() is not threading.main_thread():
        yield pressed
        return

    def note(*_: Any) -> None:
        pressed.set()
        signal.signal(signal.SIGINT, usual)

    usual = signal.signal(signal.SIGINT, note)
    try:
        yield pressed
    finally:
        signal.signal(signal.SIGINT, usual)


def _interface(config: RunConfig, checkpoint: Checkpoint | None = None) -> Interface:
    """A network that has met random jumps is shown none, unless it is ours and is now to learn them anew."""
    origin, has_features, jumps = checkpoint or config.start, config.model is None, config.settings.jumps
    heuristic = origin.heuristic if origin else heuristic_weights(config.game.name)
    hides_jumps = origin is not None and origin.met_random_jumps and not (has_features and jumps)
    encoding = Encoding(type(config.game), config.observation)
    has_context = config.settings.need_context or (config.start is not None and config.start.has_context)
    return Interface(config.game, encoding, heuristic, has_features, jumps, hides_jumps, has_context and has_features)


def _first_policy(config: RunConfig) -> Actor:
    interface = _interface(config)
    policy = Policy(interface, config.settings) if config.model is None else OwnModel(config.model, interface)
    if config.start:
        policy.load_network(config.start)
    return policy


class _Run:
    """A run in progress, begun anew or from its checkpoint."""

    def __init__(
        self, config: RunConfig, policy: Actor, folder: RunFolder, group: ProcessGroup, crew: Crew, progress: bool
    ) -> None:
        self.config, self.folder, self.group, self.progress = config, folder, group, progress and group.is_leader
        checkpoint = group.from_leader(folder.open)
        self.counts, self._lead = Counts(**checkpoint.counts) if checkpoint else Counts(), math.nan
        policy.interface = _interface(config, checkpoint)
        rng = np.random.default_rng([config.seed, self.counts.iteration, group.rank])
        self.objective, self._evaluation = Objective(config.game, config.reward, config.episode), Evaluation(config)
        self.roster = Roster([] if config.data else [*config.opponents, *usual_opponents(config.settings, config.game)])
        algorithm = config.algorithm(config.settings)
        source = self._demonstrations(policy.interface, rng) or Play(
            algorithm, policy.interface, self.objective, self.roster, crew, rng
        )
        self.learner = Learner(algorithm, policy, source, group, crew, rng)
        if checkpoint:
            restore(self.learner, checkpoint.tensors)
            if checkpoint.learned:
                self.objective.restore(checkpoint.learned["objective"])
                self.roster.results = checkpoint.learned["league"]
        elif config.start:
            self.learner.model.load_training_tensors(config.start)
        torch.manual_seed(rng.spawn(1)[0].integers(2**62))  # for a model's dropout
        if group.is_leader:
            self._save()
            folder.begin_logs(self.counts.iteration)
        for name, network in group.from_leader(self._stored_snapshots):
            self.roster.add_snapshot(name, network)

    def finish(self) -> None:
        """Iterate until the run has its length, its callback ends it, or it is interrupted."""
        config, counts, group = self.config, self.counts, self.group
        with status_line(self.progress) as show, _deferred_interrupt() as interrupt:
            while (schedule := _schedule(config, counts)).progress < 1:
                figures, speed = self._iterate(schedule)
                done, must_stop = min(_schedule(config, counts).progress, 1), any(group.gather(interrupt.is_set()))
                show(done, f"{counts.deals:,} deals, {speed:,.0f} a second")
                points = config.settings.evaluations
                if is_due := int(done * points) > int(schedule.progress * points):
                    self.roster.add_snapshot(f"iteration {counts.iteration}", self._network())
                is_ended = group.from_leader(partial(self._report, figures, is_due, must_stop))
                if must_stop:
                    raise KeyboardInterrupt
                if is_ended:
                    return

    def _iterate(self, schedule: Schedule) -> tuple[dict[str, float], float]:
        """Run an iteration and count it. Return its figures, and its deals a second."""
        began, counts, source = time.perf_counter(), self.counts, self.learner.source
        found = self.learner.iterate(schedule)
        seconds = max(self.group.gather(time.perf_counter() - began))
        counts.iteration += 1
        counts.deals += int(found["deals"])
        counts.decisions += int(found["decisions"])
        counts.seconds += seconds
        counts.position = source.position if isinstance(source, Demonstrations) else 0
        return found | dataclasses.asdict(counts), found["deals"] / seconds

    def _report(self, figures: dict[str, float], is_due: bool, must_save: bool) -> bool:
        """Evaluate if that is due, log an iteration, and save. Tell whether the callback has ended the run."""
        if is_due:
            self._evaluate()
        self.folder.log(LOG, row := figures | {"lead": self._lead})
        try:
            answer = self.config.callback and self.config.callback({x: row.get(x, math.nan) for x in LOG_COLUMNS})
        except BaseException:  # as when Optuna prunes a trial
            self._save()
            raise
        if (is_ended := answer is True or answer is np.True_) and not is_due:
            self._evaluate()
        if is_due or is_ended or must_save or time.perf_counter() - self._saved_at > _SECONDS_BETWEEN_CHECKPOINTS:
            self._save()
        return is_ended

    def _demonstrations(self, interface: Interface, rng: np.random.Generator) -> Source | None:
        data, settings, group = self.config.data, self.config.settings, self.group
        if isinstance(data, Agent):
            return FromAgent(interface, settings, data, rng)
        return data and FromRecords(interface, settings, data, self.counts.position, group.rank, group.size)

    def _network(self) -> StoredNetwork:
        config, start, policy = self.config, self.config.start, self.learner.model.policy
        trained = dataclasses.asdict(self.counts) | {
            "seed": config.seed,
            "settings": dataclasses.asdict(config.settings),
        }
        trained |= {"processor": _processor(self.group.device), "threads": config.threads, "processes": self.group.size}
        trained |= {"from": start and {"sha256": start.sha256, "deals": start.facts["trained"].get("deals")}}
        tensors, facts = input_entries(policy.interface.heuristic)
        facts |= {"rules": config.game.options, "encoding": config.observation, "trained": trained | dict(config.names)}
        facts |= {"random_jumps": policy.interface.hides_jumps}
        if policy.interface.has_context:
            knew_all = start is not None and start.has_context and start.facts["any_scoring"]
            facts |= {"context": True, "any_scoring": knew_all or config.settings.other_scoring > 0}
            facts |= {"adapts": config.settings.adapt_share > 0, "daring": config.settings.daring}
            facts["goal"] = MATCH if needs_standings(config.reward, config.episode) else POINTS
        return policy.network(config.game.name, tensors | self.learner.model.training_tensors(), facts)

    def _stored_snapshots(self) -> list[tuple[str, StoredNetwork]]:
        """Return the network that the run began from, and some of its history, if any league needs them."""
        files = self.folder.history() if any(opponent.league for opponent in self.roster.opponents) else []
        spread = files[:: -(len(files) // MOST_SNAPSHOTS + 1)][::-1]
        first = [("start", self.config.start)] if self.config.start else []
        return first + [(f"iteration {int(file.stem)}", load_network(file)) for file in spread]

    def _save(self) -> None:
        learned = {"objective": self.objective.state(), "league": self.roster.results}
        self.folder.save(self.learner, dataclasses.asdict(self.counts), learned, self._network())
        self._saved_at = time.perf_counter()

    def _evaluate(self) -> None:
        """Keep the network in the history, and add its duplicate match against each rival to the learning curve."""
        counts, source = self.counts, self.learner.source
        leads = self._evaluation.of(self.folder.keep(self._network(), counts.iteration))
        where = {"iteration": counts.iteration, "deals": counts.deals, "seconds": round(counts.seconds, 1)}
        self._lead, told = next(iter(leads.values()))["lead"], [in_words(*found) for found in leads.items()]
        for name, found in leads.items():
            self.folder.log(CURVE, where | {"rival": name} | found)
        for member in self.roster.rows():
            self.folder.log(LEAGUE, {**where, **member})
        if isinstance(source, Demonstrations):
            for row in (accuracy := source.accuracy(self.learner.model)):
                self.folder.log(ACCURACY, where | row)
            told.append("held out: " + ", ".join(f"{row['kind']} {row['accuracy']:.0%}" for row in accuracy))
        if self.progress:
            print(f"{counts.deals:>13,} deals, {counts.seconds / 60:5.1f} min: {'; '.join(told)}", file=sys.stderr)


def _identity(config: RunConfig, stack: ExitStack) -> dict[str, Any]:
    """Return what a run must be given again in order to go on."""
    identity = {"game": config.game.name, "rules": config.game.options, "seed": config.seed}
    identity |= {"from": config.start and config.start.sha256, **config.names, **dataclasses.asdict(config.settings)}
    agents = [config.data, *(agent for opponent in config.opponents for agent in opponent.agents.values())]
    identity["agents"] = [
        stack.enter_context(as_before_play(partial(settings_of_agent, x))) for x in agents if isinstance(x, Agent)
    ]
    if callable(config.reward):
        identity["a reward function with"] = stack.enter_context(as_before_play(partial(code_of, config.reward)))
    return identity


def check(config: RunConfig, out: Path, group: ProcessGroup) -> None:
    """Refuse what `run` would refuse before its first iteration, and write nothing."""
    with ExitStack() as stack, torch.random.fork_rng(devices=[]):
        _first_policy(config)
        folder = RunFolder(out, _identity(config, stack))
        group.from_leader(lambda: out.is_dir() and bool(folder.open()))


def run(config: RunConfig, out: Path, group: ProcessGroup, progress: bool) -> None:
    """Train in a folder, or go on with the run that is there."""
    with ExitStack() as stack:
        identity, crew = _identity(config, stack), stack.enter_context(closing(Crew(config.threads)))
        stack.enter_context(torch.random.fork_rng(devices=[]))
        torch.manual_seed(config.seed)
        policy = _first_policy(config)
        group.from_leader(lambda: stack.enter_context(claimed(out)))
        _Run(config, policy, stack.enter_context(closing(RunFolder(out, identity))), group, crew, progress).finish()
