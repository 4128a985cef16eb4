"""`train` with the algorithm "belief": its settings, its loop and its folder."""

import json
import math
import sys
import time
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from tricklab.agents import External, LearnedBelief, families
from tricklab.agents.core.families import TRAINING
from tricklab.agents.core.registry import support_of
from tricklab.agents.neural.learned_belief import BELIEF_FILE, shipped_belief, tensors_of, write_belief
from tricklab.agents.neural.network import CHECKPOINT, read_tensors, write_tensors
from tricklab.simulator import InvalidInput
from tricklab.simulator.model.game import MAX_SEED
from tricklab.simulator.support.errors import real_number, switch, unknown, whole_number
from tricklab.simulator.support.files import as_path, claimed, read_toml, write_atomically
from tricklab.simulator.support.formats import Format, entry

from ..support.terminal import status_line
from ..support.workers import checked_workers
from .belief_data import Players, Records, Source
from .belief_model import BeliefModel
from .checkpoint import LOG, check_same_run, checkpoint_tensors, refuse_strays, restore
from .parts import is_recorded, name_of_agent
from .request import Request, checked_game_and_callback, checked_length

BELIEF_RUN_FORMAT = Format("tricklab-belief-run", 1)
COLUMNS = ["iteration", "deals", "positions", "seconds", "log_likelihood", "held_out"]
_SECONDS_BETWEEN_CHECKPOINTS, _REPORTS = 20, 10

# Each with its default and its range. docs/reference/training.md explains them.
_SETTINGS: dict[str, tuple[Any, Any, Any]] = {
    "width": (192, 8, 4096),
    "depth": (2, 1, 16),
    "minibatch_size": (2048, 16, 65_536),
    "muon_rate": (0.01, 0, 1),
    "adam_rate": (0.002, 0, 1),
    "clue_rate": (0.05, 0, 10),
    "other_tables": (0.3, 0, 0.5),
    "other_rules": (0.15, 0, 0.5),
}


def _start(asked: Request) -> LearnedBelief | None:
    if asked.start is None:
        return None
    belief = shipped_belief(asked.game) if asked.start == "net" else LearnedBelief(asked.start)  # type: ignore[arg-type]
    belief.prepare(asked.game)
    return belief


def _settings(asked: Request, start: LearnedBelief | None, has_families: bool) -> tuple[dict[str, Any], dict[str, str]]:
    """Return the settings, and where each comes from."""
    sizes = dict(zip(("depth", "width"), tensors_of(start)["biases"].shape, strict=True)) if start else {}
    layers = {
        "the default": {name: usual for name, (usual, _, _) in _SETTINGS.items()},
        "the default for other players": {} if has_families else {"other_tables": 0.0, "other_rules": 0.0},
        "the starting belief": sizes,
        "the file": {} if asked.config is None else read_toml(asked.config),
        "the argument": asked.settings,
    }
    values, sources = {}, {}
    for source, layer in layers.items():
        for name, value in layer.items():
            if name not in _SETTINGS:
                raise InvalidInput(unknown("setting of a belief", name, _SETTINGS))
            usual, low, high = _SETTINGS[name]
            values[name] = (whole_number if isinstance(usual, int) else real_number)(name, value, low, high)
            sources[name] = source
    if any(values[name] != size for name, size in sizes.items()):
        raise InvalidInput(f"the belief to start from has width {sizes['width']} and depth {sizes['depth']}")
    if not has_families and (values["other_tables"] or values["other_rules"]):
        raise InvalidInput(
            "other_tables and other_rules must be 0 unless the belief learns from the families of players"
        )
    return values, sources


def _shares(asked: Request) -> dict[Any, float]:
    """Return the agents whose games it learns from, with their shares of the seats."""
    given = asked.data if asked.opponents is None else asked.opponents
    known = support_of(asked.game.name).families
    if given is None and not (given := {f"family:{name}": x.share for name, x in known.items() if x.set == TRAINING}):
        raise InvalidInput(f"{asked.game.name} has no families of players to learn from: give opponents or data")
    if not isinstance(given, Mapping):
        given = dict.fromkeys(given if isinstance(given, list | tuple) else [given], 1)
    if not given:
        raise InvalidInput("opponents must name at least one agent")
    return {spec: real_number("an opponent's share", share, 1e-6, 1e6) for spec, share in given.items()}


def _check(asked: Request) -> None:
    checked_game_and_callback(asked)
    for name in ("model", "observation", "reward", "episode"):
        if getattr(asked, name) is not None:
            raise InvalidInput(f"a belief is trained without {name}: leave that argument out")
    if asked.data is not None and asked.opponents is not None:
        raise InvalidInput("a belief learns from data or from the games of opponents, not from both")
    if asked.device != "cpu":
        raise InvalidInput("a belief is trained on the device cpu, since most of that work is not the network's")


class _Run:
    """A run in progress, begun anew or from its checkpoint. The folder gets the best belief on held-out deals."""

    def __init__(self, out: Path, identity: dict[str, Any], model: BeliefModel, source: Source) -> None:
        self._out, self._identity, self._model, self._source = out, identity, model, source
        self.rows: list[dict[str, float]] = []
        self._held_out, self._saved_at = source.held_out(np.random.default_rng(identity["seed"])), time.perf_counter()
        if (out / CHECKPOINT).exists():
            tensors, header = read_tensors(out / CHECKPOINT, BELIEF_RUN_FORMAT)
            check_same_run(out, entry(header, "run", dict), identity)
            self.rows = [dict(zip(COLUMNS, row, strict=True)) for row in tensors.pop("log").tolist()]
            self._best = {x.removeprefix("best/"): tensors.pop(x) for x in list(tensors) if x.startswith("best/")}
            restore(model, tensors)
        else:
            refuse_strays(out)
            self._note(dict.fromkeys(COLUMNS, 0) | {"log_likelihood": math.nan})

    def _note(self, row: dict[str, float]) -> None:
        row["held_out"] = float(np.divide(*self._model.score(self._held_out)))
        if not math.isfinite(row["held_out"]):
            raise InvalidInput("the belief's numbers are no longer finite: lower muon_rate, adam_rate or clue_rate")
        if all(row["held_out"] > earlier["held_out"] for earlier in self.rows):
            self._best = {name: tensor.copy() for name, tensor in self._model.tensors().items()}
        self.rows.append(row)

    def iterate(self, progress: float, most_deals: int) -> None:
        """Learn from the positions of some more deals."""
        last, began, settings = self.rows[-1], time.perf_counter(), self._identity
        rng = np.random.default_rng([settings["seed"], int(last["iteration"]) + 1])
        positions, deals = self._source.take(rng, int(last["deals"]), most_deals)
        rates: Any = [settings[name] * (1 - progress) for name in ("muon_rate", "adam_rate", "clue_rate")]
        batches = np.array_split(rows := np.arange(len(positions.viewers)), -(-len(rows) // settings["minibatch_size"]))
        total, cards = sum(self._model.score(positions.take(batch), rates) for batch in batches)  # type: ignore[misc]
        added = {"iteration": 1, "deals": deals, "positions": len(rows), "seconds": time.perf_counter() - began}
        self._note({name: last[name] + more for name, more in added.items()} | {"log_likelihood": total / cards})
        if time.perf_counter() - self._saved_at > _SECONDS_BETWEEN_CHECKPOINTS:
            self.save()

    @property
    def curve(self) -> pd.DataFrame:
        """A row for each iteration."""
        return pd.DataFrame(self.rows, columns=COLUMNS).astype(dict.fromkeys(COLUMNS[:3], int))

    def save(self) -> None:
        """Write the checkpoint, the belief and the log."""
        tensors = checkpoint_tensors(self._model) | {f"best/{name}": tensor for name, tensor in self._best.items()}
        tensors["log"] = self.curve.to_numpy(float)
        write_tensors(self._out / CHECKPOINT, BELIEF_RUN_FORMAT, tensors, {"run": self._identity})
        trained = self._identity | {name: self.rows[-1][name] for name in ("deals", "positions", "seconds")}
        write_belief(self._out / BELIEF_FILE, self._identity["game"], self._best, trained)
        write_atomically(self._out / LOG, [self.curve.to_csv(index=False).encode()])
        self._saved_at = time.perf_counter()


def _finish(run: _Run, asked: Request, deals: int | None, minutes: float | None) -> None:
    def progress() -> float:
        return run.rows[-1]["deals"] / deals if deals else run.rows[-1]["seconds"] / (60 * (minutes or 1))

    with status_line(asked.progress) as show:
        while (before := progress()) < 1:
            run.iterate(before, deals - int(run.rows[-1]["deals"]) if deals else 10**9)
            row = run.rows[-1]
            show(min(progress(), 1), f"{row['deals']:,.0f} deals")
            if asked.progress and int(progress() * _REPORTS) > int(before * _REPORTS):
                told = f"log-likelihood {row['held_out']:.4f} for a hidden card, on held-out deals"
                print(f"{row['deals']:>13,.0f} deals, {row['seconds'] / 60:5.1f} min: {told}", file=sys.stderr)
            if asked.callback and ((answer := asked.callback(dict(row))) is True or answer is np.True_):
                return


def train_belief(asked: Request) -> pd.DataFrame:
    """Do the work of `train` for a belief."""
    _check(asked)
    game, out, start = asked.game, as_path(asked.out), _start(asked)
    (deals, minutes), seed = checked_length(asked.minutes, asked.deals), whole_number("seed", asked.seed, 0, MAX_SEED)
    shares = {} if isinstance(asked.data, str | Path) and is_recorded(str(asked.data)) else _shares(asked)
    settings, sources = _settings(asked, start, bool(shares) and all(x in families(game) for x in shares))
    with ExitStack() as stack:
        source: Source = Records(game, asked.data)
        names: Any = shares or as_path(asked.data).name
        if shares:
            source = players = Players(game, shares, settings["other_tables"], settings["other_rules"])
            names = [[name_of_agent(spec, agent), shares[spec]] for spec, agent in players.agents.items()]
            for program in (agent for agent in players.agents.values() if isinstance(agent, External)):
                stack.callback(program.close)
        if switch("dry_run", asked.dry_run):
            rows = [(name, value, sources[name]) for name, value in settings.items()]
            return pd.DataFrame(rows, None, ["setting", "value", "source"])
        identity = {
            "game": game.name,
            "rules": game.options,
            "seed": seed,
            "from": start and start.version,
            "data": names,
        }
        stack.enter_context(torch.random.fork_rng(devices=[]))
        stack.callback(torch.set_num_threads, torch.get_num_threads())
        torch.set_num_threads(checked_workers(asked.workers))
        torch.manual_seed(seed)
        model = BeliefModel(game, settings["width"], settings["depth"])
        if start:
            model.load_tensors(tensors_of(start))
        stack.enter_context(claimed(out))
        run = _Run(out, json.loads(json.dumps(identity | settings)), model, source)
        run.save()
        _finish(run, asked, deals, minutes)
        run.save()
        return run.curve
