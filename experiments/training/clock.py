"""Where a run's time goes."""

import time
from collections import defaultdict


class Clock:
    """Adds up the seconds that each part of an iteration takes."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = defaultdict(float)
        self._last = time.perf_counter()

    def book(self, part: str) -> None:
        """Charge a part with the time since the last booking."""
        now = time.perf_counter()
        self.seconds[part] += now - self._last
        self._last = now
