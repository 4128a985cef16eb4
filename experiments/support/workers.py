"""Work spread over workers."""

import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any, TypeVar

from tricklab.simulator.support.errors import whole_number
from tricklab.simulator.support.system import LONGEST_WAIT

MAX_WORKERS = 1024
_MOST_PROCESSES_ON_WINDOWS = 61  # Python's pool refuses more

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")


def available_cores() -> int:
    """The cores that this process may use, within its affinity and its container's CPU quota."""
    from loky import cpu_count

    return cpu_count()


def checked_workers(workers: int | None) -> int:
    """Check a user's number of workers. None means one for each core."""
    return available_cores() if workers is None else whole_number("workers", workers, 1, MAX_WORKERS)


def _end_with_parent(lifeline: Any) -> None:
    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to answer
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def process_pool(workers: int) -> Iterator[Executor]:
    """Worker processes that end at once with this context, or with this process, even in the middle of a task.

    loky starts them, since it doesn't run the user's script again. Its own pool needs psutil or pgrep to stop them.
    """
    from loky.backend import get_context

    if sys.platform == "win32":
        workers = min(workers, _MOST_PROCESSES_ON_WINDOWS)
    context = get_context("loky")
    lifeline, own_end = context.Pipe(duplex=False)
    with lifeline, ProcessPoolExecutor(workers, context, _end_with_parent, (lifeline,)) as pool, own_end:
        yield pool


def as_they_end(futures: Iterable[Future[_Result]]) -> Iterator[_Result]:
    """The results of futures, each as soon as it is there. Ctrl-C ends the wait, on Windows too."""
    under_way = set(futures)
    while under_way:
        ended, under_way = wait(under_way, LONGEST_WAIT, FIRST_COMPLETED)
        yield from (future.result() for future in ended)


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
            future = under_way.popleft()
            yield from as_they_end([future]) if isinstance(future, Future) else [future.result()]  # or Dask's
    finally:
        for future in under_way:
            if hasattr(future, "release"):  # Dask's; a pool is shut down as a whole
                future.release()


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
