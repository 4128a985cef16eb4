"""Plays one shard: every group of agents, at each of its tables, on the same cards."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tricklab.simulator import DealBatch
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.model.internals import spec_of, states_of, statistics_of
from tricklab.simulator.records.texts import moves_as_text, piles_as_text

from .entrants import Entrant, Side
from .plan import Plan


class Stopped(Exception):
    """Another shard failed, the answer is known, or the user interrupted."""


@dataclass
class Played:
    """Columns with a row for each playing, by observation, then deal of the match, then group, then table."""

    shard: range
    numbers: dict[str, Array]
    seconds: Array  # by agent
    moves: Array
    texts: dict[str, Any] = field(default_factory=dict)  # the cards and the moves, as Arrow arrays


def play_shard(
    plan: Plan, entrants: Sequence[Entrant], shard: range, stop: threading.Event, advance: Callable[[int], None]
) -> Played:
    """Play some observations for every group. Raise Stopped if `stop` is set meanwhile."""
    played = Played(shard, {}, np.zeros(len(entrants)), np.zeros(len(entrants)))
    sides = np.stack([plan.tables == side for side in range(plan.sides)])  # [side, table, player]
    player_bits = np.tile(sides @ (1 << np.arange(plan.game.players)), len(shard))
    numbers, texts, caches = [], [], [entrant.new_cache() for entrant in entrants]
    for members in plan.groups:
        batch = plan.batch(shard)
        faults = np.zeros((len(batch), plan.game.players), np.bool_) if plan.forfeits else None
        seated = [
            Side(entrants[agent], batch, bits, faults, caches[agent])
            for agent, bits in zip(members, player_bits, strict=True)
        ]
        for _ in range(plan.deals_each):
            _play_deals(seated, stop)
            for side in seated if plan.by_matches else ():
                side.deals_ended()
            numbers.append(_numbers(plan, batch, faults))
            texts.append(_texts(batch) if plan.keeps_moves else {})
            advance(len(shard))
            batch.next_deals()
        for agent, side in zip(members, seated, strict=True):
            played.seconds[agent] += side.seconds
            played.moves[agent] += side.moves
    order: Array = np.arange(len(shard) * plan.rows_each).reshape(len(plan.groups), plan.deals_each, len(shard), -1)
    order = order.transpose(2, 1, 0, 3).ravel()
    played.numbers = {name: np.concatenate([part[name] for part in numbers])[order] for name in numbers[0]}
    if plan.keeps_moves:
        import pyarrow as pa

        played.texts = {name: pa.concat_arrays([part[name] for part in texts]).take(order) for name in texts[0]}
    return played


def _play_deals(seated: Sequence[Side], stop: threading.Event) -> None:
    """The lockstep loop: on each tick every agent gets all the views that wait for it."""
    while sum(side.move(stop) for side in seated) and not stop.is_set():
        pass
    if stop.is_set():
        raise Stopped


def forfeit_score(plan: Plan) -> int:
    """Return a forfeited seat's score: so low that no effect of the fault on the others' scores makes up for it."""
    lowest, highest = spec_of(plan.game).score_bounds()
    return lowest - (plan.game.players - 1) * (highest - lowest)


def _numbers(plan: Plan, batch: DealBatch, faults: Array | None) -> dict[str, Array]:
    """Return the numeric columns of a finished batch, and clear the faults for the next deal."""
    scores, players = batch.scores.astype(np.int32), batch.players.tolist()
    columns = {f"score_{seat}": scores[:, player] for seat, player in enumerate(players)}
    if faults is not None:
        scores[faults] = forfeit_score(plan)
        columns |= {f"fault_{seat}": faults[:, player].copy() for seat, player in enumerate(players)}
        faults[:] = False
    if plan.by_matches and plan.keeps_moves:
        columns |= {
            f"total_{seat}": states_of(batch)["totals"][:, player].copy() for seat, player in enumerate(players)
        }
    return columns | statistics_of(plan.game).facts(states_of(batch))


def _texts(batch: DealBatch) -> dict[str, Any]:
    import pyarrow as pa

    game, states = batch.game, states_of(batch)
    texts = {name: piles_as_text(game, piles) for name, piles in statistics_of(game).dealt_piles(states).items()}
    return {
        name: pa.LargeStringArray.from_buffers(len(states), *map(pa.py_buffer, parts))
        for name, parts in (texts | {"moves": moves_as_text(game, states)}).items()
    }
