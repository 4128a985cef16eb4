"""A run's folder: its checkpoint, its weights and its logs."""

import csv
import io
import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import torch
from torch.utils.tensorboard import SummaryWriter

from tricklab.agents.core.weights import Weights
from tricklab.agents.neural.network import (
    CHECKPOINT,
    StoredNetwork,
    input_entries,
    read_tensors,
    stored_heuristic,
    write_tensors,
)
from tricklab.simulator import InvalidInput
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.support.files import read_lines, write_atomically
from tricklab.simulator.support.formats import Format, entry

from .learner import Learner
from .migration import migrated_run

RUN_FORMAT = Format("tricklab-run", 3)
HISTORY = "history"
LOG, CURVE, ACCURACY, LEAGUE = "log.csv", "curve.csv", "accuracy.csv", "league.csv"
_WHEN = "iteration", "deals", "seconds"
LOG_COLUMNS: tuple[str, ...] = ("iteration", "deals", "decisions", "seconds", "value_loss", "entropy", "clipped")
LOG_COLUMNS += ("approx_kl", "explained_variance", "reward", "lead")


class Checkpoint(NamedTuple):
    """All that a run needs to go on."""

    tensors: dict[str, Array]  # of the model and the optimisers
    counts: dict[str, Any]
    heuristic: Weights
    met_random_jumps: bool
    learned: dict[str, Any]  # what the `objective` and the `league` have found out


class Trainee(Protocol):
    """A model with its optimisers."""

    @property
    def model(self) -> torch.nn.Module: ...
    @property
    def optimisers(self) -> Sequence[torch.optim.Optimizer]: ...


def checkpoint_tensors(learner: Trainee) -> dict[str, Array]:
    """Return the model's weights and the optimisers' states, by name."""
    found = {f"model/{name}": values for name, values in learner.model.state_dict().items()}
    for number, optimiser in enumerate(learner.optimisers):
        for place, state in optimiser.state_dict()["state"].items():
            found |= {f"{number}/{place}/{name}": values for name, values in state.items()}
    return {name: values.cpu().numpy() for name, values in found.items()}


def restore(learner: Trainee, tensors: Mapping[str, Array]) -> None:
    """Load what `checkpoint_tensors` returned."""
    states: list[Any] = [{} for _ in learner.optimisers]
    model: dict[str, torch.Tensor] = {}
    for path, values in tensors.items():
        owner, *place, name = path.split("/")
        (model if owner == "model" else states[int(owner)].setdefault(int(*place), {}))[name] = torch.tensor(values)
    own = learner.model.state_dict()
    if differing := [
        x for x in sorted({*own, *model}) if x not in own or x not in model or own[x].shape != model[x].shape
    ]:
        raise InvalidInput(
            f"the model has changed since this run began: its tensor {differing[0]} is new, gone or of another shape"
        )
    learner.model.load_state_dict(model)
    for optimiser, state in zip(learner.optimisers, states, strict=True):
        optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
        for weights, moments in optimiser.state.items():  # fused Adam walks them and the weights as plain memory
            moments.update({name: torch.empty_like(weights).copy_(x) for name, x in moments.items() if x.ndim})


def _read_checkpoint(folder: Path) -> tuple[dict[str, Array], dict[str, Any]]:
    """Return a checkpoint's tensors and header. A run of version 1 or 2 gets the entries that it lacks."""
    tensors, header = read_tensors(folder / CHECKPOINT, RUN_FORMAT)
    if header["version"] < 3:
        header |= migrated_run(entry(header, "run", dict))
    return tensors, header


def stored_run(folder: Path) -> dict[str, Any]:
    """Return what the run in a folder was begun with, or nothing if there is none."""
    return entry(_read_checkpoint(folder)[1], "run", dict) if (folder / CHECKPOINT).exists() else {}


def stored_counts(folder: Path) -> dict[str, Any]:
    """Return how much the run in a folder has done, or nothing if there is none."""
    return entry(_read_checkpoint(folder)[1], "counts", dict) if (folder / CHECKPOINT).exists() else {}


def refuse_strays(folder: Path) -> None:
    """Refuse a folder for a new run unless it is empty."""
    if strays := sorted(file.name for file in folder.iterdir() if not file.name.startswith(".")):
        raise InvalidInput(f"{folder} holds {strays[0]} and no run to go on with: choose another folder")


def check_same_run(folder: Path, stored: Mapping[str, Any], identity: Mapping[str, Any]) -> None:
    """Refuse to go on with a run that was begun with something else."""
    for name, value in identity.items():
        if stored.get(name, value) != value:
            raise InvalidInput(
                f"the run in {folder} has {name} {stored[name]}, not {value}: "
                "repeat its command to go on with it, or start from it in another folder"
            )


def _cell(value: Any) -> Any:
    return "" if value is None or (isinstance(value, float) and math.isnan(value)) else value


class RunFolder:
    """A run's files. The checkpoint is what counts: all that a killed run wrote after it is written again.

    `identity` is what a run must be given again in order to go on.
    """

    def __init__(self, path: Path, identity: Mapping[str, Any]) -> None:
        self.path, self._identity = path, json.loads(json.dumps(identity))
        self._board: Any = None
        self._columns: dict[str, tuple[str, ...]] = {LOG: LOG_COLUMNS, CURVE: (*_WHEN, "rival", "lead", "low", "high")}
        self._columns[CURVE] += ("match_wins",) * (identity["episode"] == "match")
        self._columns[CURVE] += ("nash_conv",) * identity["nash_conv"]
        if identity["data"] is not None:
            self._columns[ACCURACY] = *_WHEN, "kind", "decisions", "accuracy"
        if any(name.startswith("league") for name in identity["opponents"] or ()):
            self._columns[LEAGUE] = *_WHEN, "member", "lead", "chance"

    def open(self) -> Checkpoint | None:
        """Return the checkpoint if this run has begun before, or None. Refuse a folder that holds anything else."""
        if not (self.path / CHECKPOINT).exists():
            refuse_strays(self.path)
            return None
        tensors, header = _read_checkpoint(self.path)
        check_same_run(self.path, entry(header, "run", dict), self._identity)
        heuristic = stored_heuristic(self._identity["game"], tensors, header)
        tensors.pop("heuristic", None)
        counts, learned = entry(header, "counts", dict), header.get("learned", {})
        return Checkpoint(tensors, counts, heuristic, bool(header.get("random_jumps")), learned)

    def begin_logs(self, iteration: int) -> None:
        """Open the logs, and drop from them and from the history all that came after an iteration.

        The rows of a log that has fewer columns than today's get empty cells.
        """
        (self.path / HISTORY).mkdir(exist_ok=True)
        for name, columns in self._columns.items():
            kept = io.StringIO()
            lines = [line for _, line in read_lines(self.path / name) if line] if (self.path / name).exists() else []
            header, *rows = csv.reader(lines or [""])
            whole = (row for row in rows if len(row) == len(header) and row[0].isdecimal())
            named = (dict(zip(header, row, strict=True)) for row in whole if int(row[0]) <= iteration)
            csv.writer(kept).writerows([columns, *([row.get(column, "") for column in columns] for row in named)])
            write_atomically(self.path / name, [kept.getvalue().encode()])
        for file in self.history():
            if int(file.stem) > iteration:
                file.unlink()
        self._board = SummaryWriter(str(self.path / "tensorboard"), purge_step=iteration + 1)

    def history(self) -> list[Path]:
        """Return the files of the networks that were evaluated, oldest first."""
        return sorted(file for file in (self.path / HISTORY).glob("*.*") if file.stem.isdecimal())

    def log(self, name: str, row: Mapping[str, Any]) -> None:
        """Append a row to one of the logs, and to TensorBoard."""
        with (self.path / name).open("a", newline="", encoding="utf-8") as file:
            csv.writer(file).writerow(_cell(row.get(column)) for column in self._columns[name])
        group = row.get("rival") or row.get("kind") or row.get("member") or "training"
        for column, value in row.items():
            if column != "iteration" and not isinstance(value, str) and not math.isnan(value):
                self._board.add_scalar(f"{'league/' * (name == LEAGUE)}{group}/{column}", value, row["iteration"])

    def keep(self, network: StoredNetwork, iteration: int) -> Path:
        """Add a network to the history, and return its file."""
        file = self.path / HISTORY / f"{iteration:07}{Path(network.newest).suffix}"
        network.save(file)
        return file

    def save(
        self, learner: Learner, counts: Mapping[str, Any], learned: Mapping[str, Any], network: StoredNetwork
    ) -> None:
        """Write the checkpoint, and the network that the folder plays by."""
        tensors, facts = input_entries(network.heuristic)
        facts |= {"run": self._identity, "counts": counts, "learned": learned, "random_jumps": network.met_random_jumps}
        write_tensors(self.path / CHECKPOINT, RUN_FORMAT, checkpoint_tensors(learner) | tensors, facts)
        network.save(self.path / network.newest)

    def close(self) -> None:
        """Flush TensorBoard's log."""
        if self._board is not None:
            self._board.close()
