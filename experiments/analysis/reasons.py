"""Why a move is advised, in a sentence from the numbers."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tricklab.simulator import View
from tricklab.simulator.compiled.struct import Array, copy_records, join_records
from tricklab.simulator.core import kernels
from tricklab.simulator.model.internals import narrator_of, state_of

from .trials import Judge

_BATCHES, _WORTH_TELLING = 4, 0.05


def _trick_chances(judge: Judge, view: View, drawn: list[Array], card: int) -> tuple[float, float]:
    """Return the chances that a card takes its trick, and that a later seat ruffs."""
    worlds, state = join_records(drawn[:_BATCHES]), state_of(view)
    ends, _ = judge.roll_out(worlds, np.array([card]))
    cards = ends["moves"][:, state.logged : state.logged + view.game.seats - state.on_table].astype(np.int64)
    worlds = copy_records(worlds)
    for column in cards.T:
        kernels.play(worlds, np.arange(len(worlds)), np.ascontiguousarray(column))
    trumps, lead = narrator_of(view.game).trumps(view), view.game.move_code(view.trick[0]) if view.trick else card
    is_ruffed = (trumps >> cards[:, 1:] & 1).any(axis=1) & (not trumps >> lead & 1)
    return float((worlds["tricks"][:, view.seat] > state.tricks[view.seat]).mean()), float(is_ruffed.mean())


class Reason(NamedTuple):
    """Why a move is advised. `str` says so in English. Moves are in words, and discards as "C7 C8 away and grand"."""

    aim: str  # what counts as a success
    best: str
    success: float
    second: str | None = None
    second_success: float = 0.0
    cost: float | None = None  # of the second, unless it is too close to tell
    takes: float | None = None  # the chance that a card takes its trick, if that is worth telling
    ruffed: float | None = None  # likewise, that a later seat ruffs

    def __str__(self) -> str:
        text = f"With {self.best}, {self.aim} {self.success:.0%} of the time"
        if self.second is not None:
            gap = "is too close to tell from it" if self.cost is None else f"costs {self.cost:.1f} points"
            text += f"; {self.second} ({self.second_success:.0%}) {gap}"
        if self.takes is not None:
            text += f". It takes this trick {self.takes:.0%} of the time"
        if self.ruffed is not None:
            text += f". The chance of a ruff is {self.ruffed:.0%}"
        return f"{text}."


def reason_for(judge: Judge, view: View, drawn: list[Array], rows: Sequence[Mapping[str, Any]]) -> Reason:
    """Return why the first of some ranked moves, or of some discards, is advised."""
    names = [row.get("move") or " and ".join(filter(None, [f"{row['discard']} away", row["game"]])) for row in rows[:2]]
    reason = Reason(narrator_of(view.game).success(view), names[0], rows[0]["success"])
    if len(rows) > 1:
        cost = -rows[1]["gap"] if rows[1]["gap_high"] < 0 else None
        reason = reason._replace(second=names[1], second_success=rows[1]["success"], cost=cost)
    if view.phase == "play":
        chances = _trick_chances(judge, view, drawn, view.game.move_code(names[0]))
        takes, ruffed = (chance if chance >= _WORTH_TELLING else None for chance in chances)
        reason = reason._replace(takes=takes, ruffed=ruffed)
    return reason
