"""Why a move is advised, in a sentence from the numbers."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tricklab.agents.neural.evaluator import Evaluator
from tricklab.simulator import View
from tricklab.simulator.compiled.struct import Array, copy_records, join_records
from tricklab.simulator.core import kernels
from tricklab.simulator.model.internals import narrator_of, state_of

_BATCHES, _WORTH_TELLING = 4, 0.05


def _trick_chances(evaluator: Evaluator, view: View, drawn: list[Array], card: int) -> tuple[float, float]:
    """Return the chances that a card takes its trick, and that a later seat ruffs."""
    worlds, state = join_records(drawn[:_BATCHES]), state_of(view)
    ends, _ = evaluator.roll_out(worlds, np.array([card]))
    cards = ends["moves"][:, state.logged : state.logged + view.game.seats - state.on_table].astype(np.int64)
    worlds = copy_records(worlds)
    for column in cards.T:
        kernels.play(worlds, np.arange(len(worlds)), np.ascontiguousarray(column))
    trumps, lead = narrator_of(view.game).trumps(view), view.game.move_code(view.trick[0]) if view.trick else card
    is_ruffed = (trumps >> cards[:, 1:] & 1).any(axis=1) & (not trumps >> lead & 1)
    return float((worlds["tricks"][:, view.seat] > state.tricks[view.seat]).mean()), float(is_ruffed.mean())


def reason_for(evaluator: Evaluator, view: View, drawn: list[Array], rows: Sequence[Mapping[str, Any]]) -> str:
    """Return why the first of some ranked moves, or of some discards, is advised."""
    names = [row.get("move") or f"{row['discard']} away and {row['game']}" for row in rows[:2]]
    text = f"With {names[0]}, {narrator_of(view.game).success(view)} {rows[0]['success']:.0%} of the time"
    if len(rows) > 1:
        gap = f"costs {-rows[1]['gap']:.1f} points" if rows[1]["gap_high"] < 0 else "is too close to tell from it"
        text += f"; {names[1]} ({rows[1]['success']:.0%}) {gap}"
    if view.phase == "play":
        takes, ruffed = _trick_chances(evaluator, view, drawn, view.game.move_code(names[0]))
        text += f". It takes this trick {takes:.0%} of the time" * (takes >= _WORTH_TELLING)
        text += f". The chance of a ruff is {ruffed:.0%}" * (ruffed >= _WORTH_TELLING)
    return f"{text}."
