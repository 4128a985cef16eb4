"""The outer loop of a run: it iterates the learner, logs, evaluates, and saves checkpoints."""

import dataclasses
import platform
import re
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch

from tricklab.agents.core.agent import Agent
from tricklab.agents.core.registry import heuristic_weights
from tricklab.agents.neural.agent import Learned
from tricklab.agents.neural.kinds import load_network
from tricklab.agents.neural.network import StoredNetwork, input_entries
from tricklab.simulator.model.encoding import Encoding
from tricklab.simulator.support.files import claimed

from ..support.terminal import status_line
from ..tournaments.run import lead_of
from .algorithm import Schedule
from .checkpoint import ACCURACY, CURVE, LOG, RunFolder, restore
from .config import RunConfig
from .decisions import Interface
from .demonstrations import Demonstrations, FromAgent, FromRecords
from .distributed import ProcessGroup
from .learner import Learner
from .model import Actor, Policy
from .own_model import OwnModel
from .parts import settings_of_agent

_SECONDS_BETWEEN_CHECKPOINTS = 20
_LONGEST_IMITATION = 0.25  # of a run
HELD_OUT = 2**63  # added to the seed of the evaluations; the tables' seeds lie below it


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
    return Schedule(done, 0.0 if config.start else max(1 - taught, 0.0))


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


def _interface(config: RunConfig) -> Interface:
    heuristic = config.start.heuristic if config.start else heuristic_weights(config.game.name)
    return Interface(config.game, Encoding(type(config.game), config.observation), heuristic, config.model is None)


def _first_policy(config: RunConfig) -> Actor:
    interface = _interface(config)
    policy = Policy(interface, config.settings) if config.model is None else OwnModel(config.model, interface)
    if config.start:
        policy.load_network(config.start)
    return policy


class _Run:
    """A run in progress, begun anew or from its checkpoint."""

    def __init__(
        self, config: RunConfig, policy: Actor, folder: RunFolder, group: ProcessGroup, progress: bool
    ) -> None:
        self.config, self.folder, self.group, self.progress = config, folder, group, progress and group.is_leader
        checkpoint = group.from_leader(folder.open)
        self.counts = Counts(**checkpoint.counts) if checkpoint else Counts()
        self._met_random_jumps = any(origin.met_random_jumps for origin in (checkpoint, config.start) if origin)
        interface = _interface(config)._replace(heuristic=checkpoint.heuristic) if checkpoint else _interface(config)
        rng = np.random.default_rng([config.seed, self.counts.iteration, group.rank])
        source: Demonstrations | Agent | None = config.opponent
        if isinstance(config.data, Agent):
            source = FromAgent(interface, config.settings, config.data, rng)
        elif config.data is not None:
            source = FromRecords(interface, config.data, self.counts.position, group.rank, group.size)
        algorithm = config.algorithm(config.settings)
        self.learner = Learner(algorithm, interface, policy, group, rng, config.threads, source)
        if checkpoint:
            restore(self.learner, checkpoint.tensors)
        elif config.start:
            self.learner.model.load_training_tensors(config.start)
        torch.manual_seed(rng.spawn(1)[0].integers(2**62))  # for a model's dropout
        if group.is_leader:
            self._save()
            folder.begin_logs(self.counts.iteration)

    def finish(self) -> None:
        """Iterate until the run has its length, or is interrupted."""
        config, counts, group, learner = self.config, self.counts, self.group, self.learner
        with status_line(self.progress) as show, _deferred_interrupt() as interrupt:
            while (schedule := _schedule(config, counts)).progress < 1:
                began = time.perf_counter()
                if config.data is None and config.opponent is None:
                    learner.seat_past(group.from_leader(self._earlier_network))
                found = learner.iterate(schedule)
                seconds = max(group.gather(time.perf_counter() - began))
                counts.iteration += 1
                counts.deals += int(found["deals"])
                counts.decisions += int(found["decisions"])
                counts.seconds += seconds
                counts.position = learner.demonstrations.position if learner.demonstrations else 0
                done, must_stop = min(_schedule(config, counts).progress, 1), any(group.gather(interrupt.is_set()))
                show(done, f"{counts.deals:,} deals, {found['deals'] / seconds:,.0f} a second")
                if group.is_leader:
                    self.folder.log(LOG, found | dataclasses.asdict(counts))
                    points = config.settings.evaluations
                    if is_due := int(done * points) > int(schedule.progress * points):
                        self._evaluate()
                    if is_due or must_stop or time.perf_counter() - self._saved_at > _SECONDS_BETWEEN_CHECKPOINTS:
                        self._save()
                if must_stop:
                    raise KeyboardInterrupt

    def _network(self) -> StoredNetwork:
        config, start = self.config, self.config.start
        trained = dataclasses.asdict(self.counts) | {
            "seed": config.seed,
            "settings": dataclasses.asdict(config.settings),
        }
        trained |= {"processor": _processor(self.group.device), "threads": config.threads, "processes": self.group.size}
        trained |= {"from": start and {"sha256": start.sha256, "deals": start.facts["trained"].get("deals")}}
        tensors, facts = input_entries(self.learner.interface.heuristic)
        facts |= {"rules": config.game.options, "encoding": config.observation, "trained": trained | dict(config.names)}
        facts |= {"random_jumps": self._met_random_jumps}
        tensors |= self.learner.model.training_tensors()
        return self.learner.model.policy.network(config.game.name, tensors, facts)

    def _earlier_network(self) -> StoredNetwork:
        """Draw an opponent from the history."""
        files = self.folder.history()
        return load_network(files[self.learner.rng.integers(len(files))]) if files else self._network()

    def _save(self) -> None:
        self.folder.save(self.learner, dataclasses.asdict(self.counts), self._network())
        self._saved_at = time.perf_counter()

    def _evaluate(self) -> None:
        """Keep the network in the history, and add its duplicate match against each rival to the learning curve."""
        config, counts = self.config, self.counts
        agent = Learned(self.folder.keep(self._network(), counts.iteration))
        where = {"iteration": counts.iteration, "deals": counts.deals, "seconds": round(counts.seconds, 1)}
        match: dict[str, Any] = {"game": config.game, "deals": config.settings.evaluation_deals, "progress": False}
        match |= {"seed": HELD_OUT + config.seed % HELD_OUT, "workers": config.threads}
        rivals: dict[str, Any] = {rival: rival for rival in config.settings.rivals}
        told = []
        for name, rival in ({config.names["opponent"]: config.opponent} if config.opponent else rivals).items():
            found = lead_of(agent, rival, is_alone=config.opponent is not None, **match)
            self.folder.log(CURVE, where | {"rival": name} | found)
            told.append(f"{found['lead']:+z.2f} over {name} ({found['low']:+z.2f} to {found['high']:+z.2f})")
        for row in (accuracy := self.learner.accuracy()):
            self.folder.log(ACCURACY, where | row)
        if accuracy:
            told.append("held out: " + ", ".join(f"{row['kind']} {row['accuracy']:.0%}" for row in accuracy))
        if self.progress:
            print(f"{counts.deals:>13,} deals, {counts.seconds / 60:5.1f} min: {'; '.join(told)}", file=sys.stderr)


def run(config: RunConfig, out: Path, group: ProcessGroup, progress: bool) -> None:
    """Train in a folder, or go on with the run that is there."""
    identity = {"game": config.game.name, "rules": config.game.options, "seed": config.seed}
    identity |= {"from": config.start and config.start.sha256, **config.names, **dataclasses.asdict(config.settings)}
    identity |= {"agent": settings_of_agent(config.opponent or config.data)}
    with ExitStack() as stack:
        stack.enter_context(torch.random.fork_rng(devices=[]))
        torch.manual_seed(config.seed)
        policy = _first_policy(config)
        group.from_leader(lambda: stack.enter_context(claimed(out)))
        _Run(config, policy, stack.enter_context(closing(RunFolder(out, identity))), group, progress).finish()
