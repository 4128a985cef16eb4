"""The outer loop of a run: it iterates PPO, logs, evaluates, and saves checkpoints."""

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

import torch

from tricklab.agents.core.registry import heuristic_weights
from tricklab.agents.neural.agent import Learned
from tricklab.agents.neural.network import Network, input_entries
from tricklab.simulator.support.files import claimed

from ..support.terminal import status_line
from ..tournaments.run import tournament
from .checkpoint import CURVE, LOG, RunFolder, restore
from .config import RunConfig
from .distributed import ProcessGroup
from .ppo import PPO, Schedule

_SECONDS_BETWEEN_CHECKPOINTS = 20
_LONGEST_IMITATION = 0.25  # of a run
_HELD_OUT = 2**63  # added to the seed of the evaluations; the tables' seeds lie below it


@dataclasses.dataclass
class Counts:
    """How much a run has done."""

    iteration: int = 0
    deals: int = 0
    decisions: int = 0
    seconds: float = 0.0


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


class _Run:
    """A run in progress, begun anew or from its checkpoint."""

    def __init__(self, config: RunConfig, folder: RunFolder, group: ProcessGroup, progress: bool) -> None:
        self.config, self.folder, self.group, self.progress = config, folder, group, progress and group.is_leader
        checkpoint = group.from_leader(folder.open)
        self.counts = Counts(**checkpoint.counts) if checkpoint else Counts()
        heuristic = config.start.heuristic if config.start else heuristic_weights(config.game.name)
        heuristic = checkpoint.heuristic if checkpoint else heuristic
        self.ppo = PPO(
            config.game, config.settings, heuristic, config.seed, self.counts.iteration, group, config.threads
        )
        if checkpoint:
            restore(self.ppo, checkpoint.tensors)
        elif config.start:
            self.ppo.model.policy.load_network(config.start)
        if group.is_leader:
            self._save()
            folder.begin_logs(self.counts.iteration)

    def finish(self) -> None:
        """Iterate until the run has its length, or is interrupted."""
        config, counts, group, ppo = self.config, self.counts, self.group, self.ppo
        with status_line(self.progress) as show, _deferred_interrupt() as interrupt:
            while (schedule := _schedule(config, counts)).progress < 1:
                began = time.perf_counter()
                ppo.past.policy.load_network(group.from_leader(self._earlier_network))
                found = ppo.iterate(schedule)
                seconds = max(group.gather(time.perf_counter() - began))
                counts.iteration += 1
                counts.deals += int(found["deals"])
                counts.decisions += int(found["decisions"])
                counts.seconds += seconds
                done, must_stop = min(_schedule(config, counts).progress, 1), any(group.gather(interrupt.is_set()))
                show(f"{done:.0%}: {counts.deals:,} deals, {found['deals'] / seconds:,.0f} a second")
                if group.is_leader:
                    self.folder.log(LOG, found | dataclasses.asdict(counts))
                    is_due = int(done * config.settings.evaluations) > int(
                        schedule.progress * config.settings.evaluations
                    )
                    if is_due:
                        self._evaluate()
                    if is_due or must_stop or time.perf_counter() - self._saved_at > _SECONDS_BETWEEN_CHECKPOINTS:
                        self._save()
                if must_stop:
                    raise KeyboardInterrupt

    def _network(self) -> Network:
        config, start = self.config, self.config.start
        trained = dataclasses.asdict(self.counts) | {"seed": config.seed, "settings": config.settings.stored()}
        trained |= {"processor": _processor(self.group.device), "threads": config.threads, "processes": self.group.size}
        trained |= {"from": start and {"sha256": start.sha256, "deals": start.facts["trained"].get("deals")}}
        tensors, facts = input_entries(self.ppo.heuristic)
        facts |= {"rules": config.game.options, "trained": trained}
        return Network(config.game.name, self.ppo.model.policy.tensors() | tensors, facts)

    def _earlier_network(self) -> Network:
        """Draw an opponent from the history."""
        files = self.folder.history()
        return Network.load(files[self.ppo.rng.integers(len(files))]) if files else self._network()

    def _save(self) -> None:
        self.folder.save(self.ppo, dataclasses.asdict(self.counts), self._network())
        self._saved_at = time.perf_counter()

    def _evaluate(self) -> None:
        """Keep the network in the history, and add its duplicate match against each rival to the learning curve."""
        config, counts = self.config, self.counts
        agent, seed = Learned(self.folder.keep(self._network(), counts.iteration)), _HELD_OUT + config.seed % _HELD_OUT
        for rival in config.settings.rivals:
            deals = config.settings.evaluation_deals
            result = tournament(config.game, [agent, rival], deals, seed, workers=config.threads, progress=False)
            lead, low, high = (result.to_dict()["pairs"][0][name] for name in ("diff", "low", "high"))
            where = {"iteration": counts.iteration, "deals": counts.deals, "seconds": round(counts.seconds, 1)}
            self.folder.log(CURVE, where | {"rival": rival, "lead": lead, "low": low, "high": high})
            if self.progress:
                when = f"{counts.deals:>13,} deals, {counts.seconds / 60:5.1f} min"
                print(f"{when}: {lead:+z.2f} over {rival} ({low:+z.2f} to {high:+z.2f})", file=sys.stderr)


def run(config: RunConfig, out: Path, group: ProcessGroup, progress: bool) -> None:
    """Train in a folder, or go on with the run that is there."""
    identity = {"game": config.game.name, "rules": config.game.options, "seed": config.seed}
    identity |= {"from": config.start and config.start.sha256, **config.settings.stored()}
    with ExitStack() as stack:
        group.from_leader(lambda: stack.enter_context(claimed(out)))
        _Run(config, stack.enter_context(closing(RunFolder(out, identity))), group, progress).finish()
