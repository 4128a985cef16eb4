"""A connection to a Dask cluster, whose failures become messages."""

import asyncio
import logging
import sys
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from typing import Any

from tricklab.simulator import InvalidInput
from tricklab.simulator.support.errors import quoted

_SECONDS_TO_CONNECT = 15


@contextmanager
def dask_client(cluster: Any, task: str, resumes: bool) -> Iterator[Any]:
    """Give the client for a client or a scheduler's address.

    `task` is the word for a piece of the work, and `resumes` whether the same command goes on from those that are done.
    """
    if find_spec("distributed") is None:
        raise InvalidInput("a cluster needs Dask: install tricklab with its extra [cluster]")
    from distributed import Client, KilledWorker

    with ExitStack() as stack:
        if isinstance(cluster, str):
            # These would print tracebacks for a scheduler that has gone.
            for quiet in (logging.getLogger(f"distributed.{name}") for name in ("client", "batched")):
                stack.callback(quiet.setLevel, quiet.level)
                quiet.setLevel(logging.CRITICAL)
            try:
                cluster = stack.enter_context(Client(cluster, timeout=_SECONDS_TO_CONNECT, set_as_default=False))
            except (OSError, ValueError) as error:
                raise InvalidInput(f"cannot reach a Dask scheduler at {quoted(cluster)}: {error}") from None
        elif not isinstance(cluster, Client):
            raise InvalidInput(f"cluster must be a scheduler's address or a Dask client, not {quoted(cluster)}")

        try:
            if not cluster.nthreads():
                print("tricklab: waiting for the cluster's first worker", file=sys.stderr)
            yield cluster
        except KilledWorker as error:
            raise InvalidInput(
                f"several workers died while running one {task}, perhaps in an agent's code: {error}"
            ) from None
        except (Exception, asyncio.CancelledError) as error:
            is_lost = (
                isinstance(error, OSError | CancelledError | asyncio.CancelledError) or cluster.status != "running"
            )
            if isinstance(error, InvalidInput) or not is_lost:
                raise
            remedy = f"; the same command goes on from the {task}s that are done" * resumes
            raise InvalidInput(f"the Dask scheduler has gone away{remedy}") from None
