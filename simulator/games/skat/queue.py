"""The queue of Bock and Schieberamsch rounds, kept as one number: the special deals that are owed."""

from ...compiled.jit import inner
from .cards import GRAND, is_null
from .moves import HAND
from .state import Rules


@inner
def _cycle(rules: Rules) -> int:
    return int(rules.players) * (2 if rules.bock_ramsch else 1)


@inner
def is_schieberamsch(rules: Rules, queue: int) -> bool:
    """Tell whether the deal at the head of the queue is a Schieberamsch."""
    return queue > 0 and rules.bock_ramsch and (queue - 1) % _cycle(rules) < rules.players


@inner
def is_bock(rules: Rules, queue: int) -> bool:
    """Tell whether the deal at the head of the queue is a Bock deal."""
    return queue > 0 and not is_schieberamsch(rules, queue)


@inner
def starts_bock(kind: int, terms: int, kontras: int, points: int, classic: int) -> bool:
    """Whether a declared game queues a Bock round."""
    split = points == 60 and not is_null(kind)
    return split or (kontras == 1 and classic < 0) or kontras == 2 or (kind == GRAND and terms & HAND != 0)


@inner
def next_queue(rules: Rules, queue: int, started: bool) -> int:
    """Return the queue for the next deal. `started` is whether this one has queued a Bock round."""
    return max(queue - 1, 0) + (_cycle(rules) if rules.bock and started else 0)
