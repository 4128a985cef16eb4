"""The processes that train together. Started by `torchrun`, each plays its own tables and all share their gradients."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, TypeVar

import torch
import torch.distributed as dist

from tricklab.simulator import InvalidInput
from tricklab.simulator.support.errors import quoted

_Value = TypeVar("_Value")
_PATIENCE = timedelta(hours=12)  # the others wait while the leader evaluates, and NCCL's own limit is ten minutes


class ProcessGroup:
    """This process's place among those that train together. A lone process is a group of one."""

    def __init__(self, device: torch.device) -> None:
        self.device = device
        self.size, self.rank = (dist.get_world_size(), dist.get_rank()) if dist.is_initialized() else (1, 0)

    @property
    def is_leader(self) -> bool:
        """Whether this is the process that reads and writes the run's folder."""
        return self.rank == 0

    def average(self, tensors: Sequence[torch.Tensor]) -> None:
        """Replace each tensor by its mean over the processes."""
        if self.size > 1:
            flat = torch.cat([tensor.flatten() for tensor in tensors])
            dist.all_reduce(flat)
            for tensor, total in zip(tensors, torch.split(flat, [tensor.numel() for tensor in tensors]), strict=True):
                tensor.copy_(total.view_as(tensor) / self.size)

    def gather(self, value: _Value) -> list[_Value]:
        """Return every process's value, by rank."""
        if self.size == 1:
            return [value]
        values: list[Any] = [None] * self.size
        dist.all_gather_object(values, value)
        return values

    def from_leader(self, find: Callable[[], _Value]) -> _Value:
        """Call a function in the leader, and return its result in all. If it refuses its input, all do."""
        found: Any = None
        try:
            found = find() if self.is_leader else None
        except InvalidInput as error:
            found = error
        found = self.gather(found)[0]
        if isinstance(found, InvalidInput):
            raise found
        return found


def checked_device(name: str) -> torch.device:
    """Return the torch device of that name, once a tensor has been there and back.

    With "cuda" the processes of a machine take its GPUs in turn.
    """
    try:
        own_gpu = int(os.environ.get("LOCAL_RANK", "0")) % max(torch.cuda.device_count(), 1)
        device = torch.device("cuda", own_gpu) if name == "cuda" else torch.device(name)
        torch.ones(1, device=device).cpu()
    except (RuntimeError, AssertionError, TypeError, ImportError):
        raise InvalidInput(
            f"this torch has no device {quoted(name)}, or was built without it: the usual ones are cpu, cuda and mps"
        ) from None
    return device


@contextmanager
def joined(device: torch.device) -> Iterator[ProcessGroup]:
    """Join the group that `torchrun` has started, if any."""
    if device.type == "cuda":
        torch.cuda.set_device(device)
    joins = int(os.environ.get("WORLD_SIZE", "1")) > 1 and not dist.is_initialized()
    if joins:
        # NCCL is the quicker between GPUs, but refuses two processes on one.
        has_own_gpu = (
            device.type == "cuda" and int(os.environ.get("LOCAL_WORLD_SIZE", "1")) <= torch.cuda.device_count()
        )
        dist.init_process_group("nccl" if has_own_gpu else "gloo", timeout=_PATIENCE)
    try:
        yield ProcessGroup(device)
    finally:
        if joins:
            dist.destroy_process_group()
