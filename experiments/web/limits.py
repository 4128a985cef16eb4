"""How much the server takes on, and how it refuses more."""

import json
import time
from collections import OrderedDict
from typing import Any, NamedTuple

from tricklab.simulator import InvalidInput
from tricklab.simulator.model.ledger import RefusedEntry
from tricklab.simulator.support.phrases import Phrase

USUAL_PACE = 0.8  # seconds before a bot's move
MAX_NAME_LENGTH = 24
MAX_DEALS = 500
DAY = 24 * 3600
_MOST_BUCKETS = 50_000


class Refusal(InvalidInput):
    """Something that the server won't do. The pages have a text for each `code`, in each language."""

    def __init__(self, code: str, message: str, status: int = 400, **values: Any) -> None:
        super().__init__(Phrase(message, code, **values))
        self.code, self.status = code, status


def refusal_of(error: InvalidInput) -> dict[str, Any]:
    """Return the JSON that tells a client why it was refused, and for an entry of a counter which one."""
    why = (error.cause if isinstance(error, RefusedEntry) else error).args[0]
    why = why if isinstance(why, Phrase) else Phrase(why, "invalid")
    found: dict[str, Any] = {"error": str(error), "code": why.code} | ({"values": why.values} if why.values else {})
    if isinstance(error, RefusedEntry):
        found["entry"] = {"index": error.index, "number": error.due and error.due.number}
    return json.loads(
        json.dumps(found, ensure_ascii=False).encode(errors="replace")
    )  # it may quote half of a surrogate pair


class Rate(NamedTuple):
    """So many at once, and then so many a second."""

    burst: int
    per_second: float


class Limits(NamedTuple):
    """The server's limits. docs/reference/web.md lists them."""

    rooms: int = 20_000  # that somebody is in, or in which nothing has been played or entered
    connections: int = 2000
    connections_per_address: int = 500
    connections_per_room: int = 50
    message_bytes: int = 65_536
    messages: Rate = Rate(300, 30)  # on one connection
    requests: Rate = Rate(2000, 100)  # from one address
    new_rooms: Rate = Rate(300, 0.1)  # likewise
    waiting_jobs: int = 32  # for one bot of the API, or for advice and reviews
    unused_seconds: float = DAY  # after which a room is deleted, if nothing has been played or entered in it


class RateLimiter:
    """A token bucket for each sender."""

    def __init__(self, rate: Rate, what: str) -> None:
        self._rate, self._what = rate, what
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()

    def spend(self, sender: str = "") -> None:
        """Take a token, or raise a Refusal."""
        (burst, per_second), now = self._rate, time.monotonic()
        tokens, then = self._buckets.pop(sender, (burst, now))
        tokens = min(tokens + (now - then) * per_second, burst)
        self._buckets[sender] = tokens - (tokens >= 1), now
        if len(self._buckets) > _MOST_BUCKETS:
            self._buckets.popitem(last=False)
        if tokens < 1:
            raise Refusal(
                "rate", f"too many {self._what}: the limit is {burst} at once and {per_second:g} a second", 429
            )
