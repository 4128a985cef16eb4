"""Work spread over workers."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any, TypeVar

from tricklab.simulator.errors import whole_number

MAX_WORKERS = 1024

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def checked_workers(workers: int | None) -> int:
    return available_cores() if workers is None else whole_number("workers", workers, 1, MAX_WORKERS)


def results_in_order(
    submit: Callable[[_Task], Any], tasks: Iterable[_Task], most: Callable[[], int]
) -> Generator[Any, None, None]:
    """The results of the futures that `submit` gives. Only `most()` are under way, which bounds the memory."""
    under_way: deque[Any] = deque()
    waiting = iter(tasks)
    try:
        while True:
            under_way.extend(map(submit, islice(waiting, max(most() - len(under_way), 0))))
            if not under_way:
                return
            yield under_way.popleft().result()
    finally:
        for future in under_way:
            if hasattr(future, "release"):  # Dask's; a pool is shut down as a whole
                future.cancel()


def in_order(
    work: Callable[[_Task], _Result],
    tasks: Iterable[_Task],
    workers: int,
    ahead: int,
    stop: Callable[[], None] = lambda: None,
) -> Iterator[_Result]:
    """The tasks' results from threads, with `ahead` tasks under way for each.

    `stop` is called at the end, also after a failure, before the wait for those that are running.
    """
    with ThreadPoolExecutor(workers) as pool:
        try:
            yield from results_in_order(lambda task: pool.submit(work, task), tasks, lambda: ahead * workers + 1)
        finally:
            stop()
            pool.shutdown(cancel_futures=True)
