"""The threads of a run.

torch's own threads spin while they wait for each other, which makes a busy machine many times slower. So every thread
here runs torch alone, and nobody waits for a task that has not begun: whoever needs its result does it.
"""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

import torch

_Result = TypeVar("_Result")


def _set_up_thread() -> None:
    torch.set_num_threads(1)
    # The momentum of an input that is seldom on decays into subnormal numbers, which processors multiply very slowly.
    torch.set_flush_denormal(True)


class Crew:
    """The calling thread, and helpers that make up the number of `workers`."""

    def __init__(self, workers: int) -> None:
        self.workers = workers
        self._pool = ThreadPoolExecutor(max(workers - 1, 1), initializer=_set_up_thread)
        self._users_threads = torch.get_num_threads()
        _set_up_thread()

    def map(self, work: Callable[..., _Result], *arguments: Iterable[Any]) -> list[_Result]:
        """Work as the built-in `map` does, with any helpers that are free."""
        tasks = [partial(work, *each) for each in zip(*arguments, strict=True)]
        if self.workers == 1:
            return [task() for task in tasks]
        futures = {place: self._pool.submit(tasks[place]) for place in range(1, len(tasks))}
        own = {0: tasks[0]()} if tasks else {}
        own |= {place: tasks[place]() for place in reversed(futures) if futures[place].cancel()}
        return [own[place] if place in own else futures[place].result() for place in range(len(tasks))]

    def close(self) -> None:
        """End the helpers, and let the calling thread run torch as usual."""
        self._pool.shutdown(cancel_futures=True)
        torch.set_num_threads(self._users_threads)
        torch.set_flush_denormal(False)
