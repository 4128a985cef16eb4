"""A run from its beginning, or its checkpoint, to its end."""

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

from tricklab.agents.neural.agent import Learned
from tricklab.agents.neural.network import Network
from tricklab.simulator import Game
from tricklab.simulator.support.files import claimed

from ..support.terminal import status_line
from ..tournaments.run import tournament
from .checkpoint import CURVE, LOG, Folder, restore
from .config import Settings
from .distributed import ProcessGroup
from .ppo import Learner, Stage

_SECONDS_BETWEEN_CHECKPOINTS = 20
_MOST_TAUGHT = 0.25  # of a run
_HELD_OUT = 2**63  # added to the seed of the evaluations; the tables' seeds lie below it


@dataclasses.dataclass(frozen=True)
class Plan:
    game: Game
    settings: Settings
    seed: int
    deals: int | None
    minutes: float | None
    start: Network | None
    threads: int


@dataclasses.dataclass
class Counts:
    iteration: int = 0
    deals: int = 0
    decisions: int = 0
    seconds: float = 0.0


def _stage(plan: Plan, counts: Counts) -> Stage:
    done = counts.deals / plan.deals if plan.deals else counts.seconds / (60 * (plan.minutes or 1))
    taught = max(counts.deals / plan.settings.taught_deals, done / _MOST_TAUGHT) if plan.settings.taught_deals else 1
    return Stage(done, 0.0 if plan.start else max(1 - taught, 0.0))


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
    def __init__(self, plan: Plan, folder: Folder, group: ProcessGroup, progress: bool) -> None:
        self.plan, self.folder, self.group, self.progress = plan, folder, group, progress and group.is_leader
        checkpoint = group.from_leader(folder.open)
        self.counts = Counts(**checkpoint[1]) if checkpoint else Counts()
        self.learner = Learner(plan.game, plan.settings, plan.seed, self.counts.iteration, group, plan.threads)
        if checkpoint:
            restore(self.learner, checkpoint[0])
        elif plan.start:
            self.learner.model.policy.take_over(plan.start)
        if group.is_leader:
            self._save()
            folder.begin_logs(self.counts.iteration)

    def finish(self) -> None:
        plan, counts, group, learner = self.plan, self.counts, self.group, self.learner
        with status_line(self.progress) as show, _deferred_interrupt() as interrupt:
            while (stage := _stage(plan, counts)).done < 1:
                began = time.perf_counter()
                learner.past.policy.take_over(group.from_leader(self._earlier_network))
                found = learner.iterate(stage)
                seconds = max(group.gather(time.perf_counter() - began))
                counts.iteration += 1
                counts.deals += int(found["deals"])
                counts.decisions += int(found["decisions"])
                counts.seconds += seconds
                done, must_stop = min(_stage(plan, counts).done, 1), any(group.gather(interrupt.is_set()))
                show(f"{done:.0%}: {counts.deals:,} deals, {found['deals'] / seconds:,.0f} a second")
                if group.is_leader:
                    self.folder.log(LOG, found | dataclasses.asdict(counts))
                    is_due = int(done * plan.settings.evaluations) > int(stage.done * plan.settings.evaluations)
                    if is_due:
                        self._evaluate()
                    if is_due or must_stop or time.perf_counter() - self._saved_at > _SECONDS_BETWEEN_CHECKPOINTS:
                        self._save()
                if must_stop:
                    raise KeyboardInterrupt

    def _network(self) -> Network:
        plan, start = self.plan, self.plan.start
        trained = dataclasses.asdict(self.counts) | {"seed": plan.seed, "settings": dataclasses.asdict(plan.settings)}
        trained |= {"processor": _processor(self.group.device), "threads": plan.threads, "processes": self.group.size}
        trained |= {"from": start and {"sha256": start.sha256, "deals": start.facts["trained"].get("deals")}}
        facts = {"rules": plan.game.options, "trained": trained}
        return Network(plan.game.name, self.learner.model.policy.tensors(), facts)

    def _earlier_network(self) -> Network:
        files = self.folder.history()
        return Network.load(files[self.learner.rng.integers(len(files))]) if files else self._network()

    def _save(self) -> None:
        self.folder.save(self.learner, dataclasses.asdict(self.counts), self._network())
        self._saved_at = time.perf_counter()

    def _evaluate(self) -> None:
        plan, counts = self.plan, self.counts
        agent, seed = Learned(self.folder.keep(self._network(), counts.iteration)), _HELD_OUT + plan.seed % _HELD_OUT
        for rival in plan.settings.rivals:
            deals = plan.settings.evaluation_deals
            result = tournament(plan.game, [agent, rival], deals, seed, workers=plan.threads, progress=False)
            lead, low, high = (result.to_dict()["pairs"][0][name] for name in ("diff", "low", "high"))
            where = {"iteration": counts.iteration, "deals": counts.deals, "seconds": round(counts.seconds, 1)}
            self.folder.log(CURVE, where | {"rival": rival, "lead": lead, "low": low, "high": high})
            if self.progress:
                when = f"{counts.deals:>13,} deals, {counts.seconds / 60:5.1f} min"
                print(f"{when}: {lead:+.2f} over {rival} ({low:+.2f} to {high:+.2f})", file=sys.stderr)


def run(plan: Plan, out: Path, group: ProcessGroup, progress: bool) -> None:
    identity = {"game": plan.game.name, "rules": plan.game.options, "seed": plan.seed}
    identity |= {"from": plan.start and plan.start.sha256, **dataclasses.asdict(plan.settings)}
    with ExitStack() as stack:
        group.from_leader(lambda: stack.enter_context(claimed(out)))
        _Run(plan, stack.enter_context(closing(Folder(out, identity))), group, progress).finish()
