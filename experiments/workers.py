"""Work spread over threads."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from tricklab.simulator.errors import whole_number

MAX_WORKERS = 1024

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def checked_workers(workers: int | None) -> int:
    return available_cores() if workers is None else whole_number("workers", workers, 1, MAX_WORKERS)


def in_order(
    work: Callable[[_Task], _Result],
    tasks: Iterable[_Task],
    workers: int,
    ahead: int,
    stop: Callable[[], None] = lambda: None,
) -> Iterator[_Result]:
    """The tasks' results. Only `ahead` for each worker are under way, so memory doesn't grow with their number.

    `stop` is called at the end, also after a failure, before the wait for those that are running.
    """
    under_way: deque[Future[_Result]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        try:
            for task in tasks:
                under_way.append(pool.submit(work, task))
                if len(under_way) > ahead * workers:
                    yield under_way.popleft().result()
            while under_way:
                yield under_way.popleft().result()
        finally:
            stop()
            pool.shutdown(cancel_futures=True)
