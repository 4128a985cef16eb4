"""Tells the user what is being compiled, since a first run would otherwise seem to hang."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

listeners: list[Callable[[], None]] = []
"""Each is called whenever a kernel is about to be compiled into the cache."""
_is_quiet = ContextVar("is_quiet", default=False)

# By the start of a kernel's module, after "tricklab."; the first that fits counts.
_TOPICS = (
    ("simulator", "the rules"),
    ("agents.solver", "the solver"),
    ("agents.neural", "the network"),
    ("agents.heuristic", "the heuristic"),
    ("agents", "the search"),
    ("envs", "the environments"),
    ("experiments.training", "the trainer"),
    ("experiments.benchmarks", "the benchmark"),
)
_announced: set[tuple[str, str | None]] = set()


@contextmanager
def silenced() -> Iterator[None]:
    """For a caller that shows its own progress."""
    token = _is_quiet.set(True)
    try:
        yield
    finally:
        _is_quiet.reset(token)


def announce(module: str, game: str | None, is_kept: bool) -> None:
    """Say, once for each topic and game, that a kernel of this module is being compiled."""
    for listener in list(listeners) if is_kept else ():
        listener()
    topic = next((words for start, words in _TOPICS if module.startswith(f"tricklab.{start}")), module)
    is_news = (topic, game) not in _announced and (game or topic not in dict(_announced))
    if is_news and not _is_quiet.get() and sys.stderr:
        outlook = "later runs skip this" if is_kept else "every run will, since the cache can't be written"
        remark = f" ({outlook})" * (not _announced)
        print(f"tricklab: compiling {topic}{f' for {game}' if game else ''}{remark}", file=sys.stderr)
    _announced.add((topic, game))
