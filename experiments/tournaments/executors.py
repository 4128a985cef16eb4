"""Who plays the shards: threads, processes of this machine, or a Dask cluster. All give the same results."""

import hashlib
import sys
import sysconfig
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import closing
from importlib.metadata import version
from types import ModuleType
from typing import Any

from tricklab.simulator import InvalidInput

from ..support.cluster import dask_client
from ..support.workers import in_order, process_pool, results_in_order
from .entrants import Entrant, enter
from .plan import Plan
from .shard import Played, play_shard
from .summary import Summary, summarise

Finished = tuple[Played, Summary]
_SECONDS_WORTH_PROCESSES = 6  # of work that is left; they take about two to start


def _finish(plan: Plan, *how: Any) -> Finished:
    played = play_shard(plan, *how)
    return played, summarise(plan, played)


def on_this_machine(
    plan: Plan,
    entrants: Sequence[Entrant],
    shards: Iterator[range],
    workers: int,
    processes: bool | None,
    advance: Callable[[int], None],
) -> Generator[Finished, None, None]:
    """Yield the shards in order, played on threads or processes.

    Agents that are not thread-safe gain nothing from threads. So if such a run looks long, it moves into processes.
    """
    stop, payload = threading.Event(), _payload(plan, entrants) if processes else None
    if processes is None and workers > 1 and not all(entrant.agent.thread_safe for entrant in entrants):
        for shard in shards:
            began = time.perf_counter()
            yield _finish(plan, entrants, shard, stop, advance)
            if (time.perf_counter() - began) / len(shard) * (plan.observations - shard.stop) > _SECONDS_WORTH_PROCESSES:
                try:
                    payload = _payload(plan, entrants)
                except InvalidInput:
                    payload = None
            break
    if payload is None:
        yield from in_order(lambda shard: _finish(plan, entrants, shard, stop, advance), shards, workers, 2, stop.set)
        return
    try:
        with process_pool(workers) as pool:
            yield from _in_turn(
                lambda shard: pool.submit(_play_payload, payload, shard), shards, lambda: workers, plan, advance
            )
    except BrokenExecutor:
        raise InvalidInput("a worker's process died, perhaps in an agent's code") from None


def on_cluster(
    plan: Plan, entrants: Sequence[Entrant], shards: Iterator[range], cluster: Any, advance: Callable[[int], None]
) -> Generator[Finished, None, None]:
    """Yield the shards in order, played on a Dask cluster."""
    with dask_client(cluster, "shard", resumes=plan.keeps_moves) as client:

        def submit(shard: range) -> Any:
            return client.submit(_play_payload, payload, shard, pure=False, priority=-shard.start)

        payload = client.submit(bytes, _payload(plan, entrants))  # a task, so it outlives the loss of a worker
        yield from _in_turn(submit, shards, lambda: sum(client.nthreads().values()), plan, advance)


def _in_turn(
    submit: Callable[[range], Any],
    shards: Iterable[range],
    workers: Callable[[], int],
    plan: Plan,
    advance: Callable[[int], None],
) -> Iterator[Finished]:
    """Yield submitted shards in order. `workers` is asked again and again, since a cluster grows and shrinks."""
    with closing(results_in_order(submit, shards, lambda: 2 * workers() + 1)) as results:
        for played, summary in results:
            advance(len(played.shard) * plan.deals_each * len(plan.groups))
            yield played, summary


def _users_modules(entrants: Sequence[Entrant]) -> list[ModuleType]:
    """Return the modules of the agents' classes that are not installed packages, and the like ones that they use."""
    installed = tuple(sysconfig.get_paths()[name] for name in ("stdlib", "purelib", "platlib"))
    found: dict[str, ModuleType] = {}
    things: list[Any] = [
        thing for entrant in entrants for thing in (*type(entrant.agent).__mro__, *vars(entrant.agent).values())
    ]
    while things:
        thing = things.pop()
        module = thing if isinstance(thing, ModuleType) else sys.modules.get(str(getattr(thing, "__module__", "")))
        file = getattr(module, "__file__", None) or ""
        if module is None or module.__name__ in found or module.__name__.partition(".")[0] == "tricklab":
            continue
        if file.endswith(".py") and not file.startswith(installed) and "-packages" not in file:
            found[module.__name__] = module
            things += vars(module).values()
    return [module for name, module in found.items() if name != "__main__" and name in sys.modules]


def _payload(plan: Plan, entrants: Sequence[Entrant]) -> bytes:
    """The plan and the agents, with their weights and the user's own code, for workers that share no disk."""
    import cloudpickle

    modules = _users_modules(entrants)
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return cloudpickle.dumps((version("tricklab"), plan, [entrant.agent for entrant in entrants]))
    except Exception as error:
        raise InvalidInput(f"the agents can't be sent to other processes: {error}") from None
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


_unpacked: dict[bytes, tuple[Plan, list[Entrant]]] = {}  # in a worker: the last payload
_unpacking = threading.Lock()


def _play_payload(payload: bytes, shard: range) -> Finished:
    import cloudpickle

    digest = hashlib.sha256(payload).digest()
    with _unpacking:
        if digest not in _unpacked:
            try:
                senders, plan, agents = cloudpickle.loads(payload)
            except Exception as error:
                raise InvalidInput(f"a worker can't unpack the agents: {type(error).__name__}: {error}") from None
            if senders != version("tricklab"):
                raise InvalidInput(
                    f"a worker has tricklab {version('tricklab')}, and this machine has {senders}: "
                    "install the same on both"
                )
            _unpacked.clear()
            _unpacked[digest] = plan, enter(agents, plan.game, labels=plan.labels)
        plan, entrants = _unpacked[digest]
    return _finish(plan, entrants, shard, threading.Event(), lambda steps: None)
