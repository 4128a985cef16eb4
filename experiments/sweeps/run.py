"""The `sweep` function: trains a sweep's runs, each on one core, here or on a cluster."""

import io
import shutil
import sys
import tempfile
import threading
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor
from pathlib import Path
from typing import Any, NamedTuple

from tricklab.simulator import InvalidInput
from tricklab.simulator.support.files import FilePath, as_path, claimed

from ..support.cluster import dask_client
from ..support.workers import as_they_end, checked_workers, process_pool
from ..training.request import checked_length
from ..training.start import train
from .files import read_sweep
from .result import SweepResult

_one_at_a_time = threading.Lock()  # torch's seed belongs to the process, and a Dask worker may have several threads


class _Run(NamedTuple):
    label: str
    folder: Path
    arguments: Mapping[str, Any]


def sweep(
    path: FilePath, out: FilePath, *, workers: int | None = None, cluster: Any = None, progress: bool = True
) -> SweepResult:
    """Train every combination of the settings in a TOML file, once for each seed, and compare the results.

    If the sweep is interrupted, the same call continues it.

    Args:
        path: The file, as docs/how-to/sweeps.md describes it. It may name programs and modules, so it must be trusted.
        out: The folder for the results. It gets a subfolder for each run, and the plot `curves.png`.
        workers: How many runs train at once; by default one for each core.
        cluster: A Dask client, or its scheduler's address, to train on.
        progress: Whether to print a line for each run that ends.

    Raises:
        InvalidInput: Any of the runs would be refused. None is trained then.
    """
    folder, workers = as_path(out), checked_workers(workers)
    combinations = read_sweep(path, folder)
    runs = [
        _Run(f"{combination.label}, seed {seed}", own, {**combination.arguments, "seed": seed})
        for combination in combinations
        for seed, own in combination.folders.items()
    ]
    with claimed(folder):
        due = [run for run in runs if not _is_finished(run)]
        if progress and due:
            print(f"Training {len(due)} of {len(runs)} runs.", file=sys.stderr)
        trained = _on_this_machine(due, workers) if cluster is None else _on_cluster(due, cluster)
        for number, run in enumerate(trained, len(runs) - len(due) + 1):
            if progress:
                print(f"{number}/{len(runs)}: {run.label}", file=sys.stderr)
        result = SweepResult(combinations, workers, progress)
        result.plot().savefig(folder / "curves.png", dpi=150)
    return result


def _is_finished(run: _Run) -> bool:
    from ..training.checkpoint import stored_counts

    (deals, minutes), counts = checked_length(*map(run.arguments.get, ("minutes", "deals"))), stored_counts(run.folder)
    return bool(counts) and (counts["deals"] >= deals if deals else counts["seconds"] >= 60 * (minutes or 0))


def _train(run: _Run) -> _Run:
    run.folder.parent.mkdir(exist_ok=True)
    try:
        with _one_at_a_time:
            train(**run.arguments, out=run.folder, workers=1, progress=False)
    except InvalidInput as error:
        raise InvalidInput(f"{run.label}: {error}") from None
    return run


def _on_this_machine(runs: Sequence[_Run], workers: int) -> Iterator[_Run]:
    if min(workers, len(runs)) <= 1:
        yield from map(_train, runs)
        return
    try:
        with process_pool(min(workers, len(runs))) as pool:
            yield from as_they_end([pool.submit(_train, run) for run in runs])
    except BrokenExecutor:
        raise InvalidInput(
            "a worker's process died, perhaps for lack of memory; run the same command to continue"
        ) from None


def _packed(folder: Path) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for file in filter(Path.is_file, folder.rglob("*")):
            archive.write(file, file.relative_to(folder))
    return packed.getvalue()


def _unpack(packed: bytes, folder: Path) -> None:
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        archive.extractall(folder)


def _train_elsewhere(label: str, arguments: Mapping[str, Any], so_far: bytes) -> bytes:
    """Train on a worker that shares no disk: the run's folder travels there and back."""
    with tempfile.TemporaryDirectory() as place:
        _unpack(so_far, folder := Path(place, "run"))
        _train(_Run(label, folder, arguments))
        return _packed(folder)


def _on_cluster(runs: Sequence[_Run], cluster: Any) -> Iterator[_Run]:
    with dask_client(cluster, "run", resumes=True) as client:
        from distributed import as_completed

        futures = {
            client.submit(_train_elsewhere, x.label, x.arguments, _packed(x.folder), pure=False): x for x in runs
        }
        for future in as_completed(list(futures), loop=client.loop):
            run = futures.pop(future)
            shutil.rmtree(draft := run.folder.with_name(f".{run.folder.name}"), ignore_errors=True)
            _unpack(future.result(), draft)
            shutil.rmtree(run.folder, ignore_errors=True)
            draft.rename(run.folder)
            yield run
