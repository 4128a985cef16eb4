"""Deals in which one agent plays every seat."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from tricklab.agents import Agent, load_agent
from tricklab.agents.core.runner import AgentRunner
from tricklab.simulator import DealBatch, Game, InvalidInput
from tricklab.simulator.compiled.struct import Array, join_records
from tricklab.simulator.model.internals import spec_of, states_of
from tricklab.simulator.model.position import MAX_BATCH
from tricklab.simulator.support.errors import quoted, whole_number


def checked_game(game: Any, kind: type[Game], usual: Game) -> Any:
    """Return a study's rule set: the user's if it is of the right game, or for None the usual one."""
    if game is not None and not isinstance(game, kind):
        raise InvalidInput(f"this study is of {kind.__name__}, not of {quoted(game)}")
    return game or usual


def checked_deals(deals: int) -> int:
    """Check a study's number of deals."""
    return whole_number("deals", deals, 2, MAX_BATCH)


def self_play(
    game: Game, deals: int, agent: str | Agent, seed: int, cards: int | None = None, phase: str | None = None
) -> tuple[DealBatch, Array, Array]:
    """Let an agent play every seat. Return the finished batch, and the rows and states wherever `phase` was due."""
    batch, runner = game.batch(checked_deals(deals), seed, cards), AgentRunner("under study", load_agent(agent, game))
    rows, states = [np.empty(0, np.int64)], [states_of(batch)[:0]]
    while len((waiting := batch.waiting()).rows):
        if phase is not None:
            rows.append(np.flatnonzero(states_of(batch)["phase"] == spec_of(game).phases.index(phase)))
            states.append(states_of(batch).take(rows[-1]))
        runner.submit(batch.play, waiting.rows, runner.answer(waiting, states_of(batch)["number"]))
    return batch, np.concatenate(rows), join_records(states)


def by_seat(batch: DealBatch, columns: Callable[[int], dict[str, Any]]) -> pd.DataFrame:
    """A row for each seat of each deal, with its score, its lead over the others' mean, and more `columns`."""
    scores = batch.scores[:, batch.players]
    leads = (scores * batch.game.players - scores.sum(axis=1, keepdims=True)) / (batch.game.players - 1)
    parts = [
        {"deal": np.arange(len(batch)), "seat": seat, **columns(seat), "score": scores[:, seat], "lead": leads[:, seat]}
        for seat in range(batch.game.seats)
    ]
    return pd.concat(map(pd.DataFrame, parts)).sort_values(["deal", "seat"], ignore_index=True)
