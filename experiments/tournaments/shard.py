"""Plays one shard: every pair, at each of its tables, on the same cards."""

import threading
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from tricklab.simulator.compiled.struct import Array

from .entrants import Entrant, Side
from .plan import Plan


class Stopped(Exception):
    """Another shard failed, or the user interrupted."""


@dataclass
class Playings:
    """One deal of each observation of a shard, at all of one pair's tables."""

    shard: range
    pair: int
    number: int  # of the deal in its match
    players: Array  # by seat
    scores: Array  # by row and player
    facts: dict[str, Array]


@dataclass
class ShardResult:
    scores: Array  # [observation, pair, side]: the mean per player and deal
    wins: Array  # likewise: the share of the matches that the side won
    seconds: Array  # by agent
    moves: Array
    counts: list[Counter[str]]
    playings: list[Playings]


def play_shard(
    plan: Plan, entrants: Sequence[Entrant], shard: range, stop: threading.Event, advance: Callable[[int], None]
) -> ShardResult:
    shape, agents = (len(shard), len(plan.pairs), 2), len(entrants)
    result = ShardResult(
        np.zeros(shape), np.zeros(shape), np.zeros(agents), np.zeros(agents), [Counter() for _ in entrants], []
    )
    sides = np.stack([plan.tables == side for side in (0, 1)])  # [side, table, player]
    weights = sides.reshape(2, -1).T
    player_bits = np.tile(sides @ (1 << np.arange(plan.game.players)), len(shard))
    for pair, members in enumerate(plan.pairs):
        batch = plan.batch(shard)
        seated = [Side(entrants[agent], batch, bits) for agent, bits in zip(members, player_bits, strict=True)]
        totals = np.zeros((len(batch), plan.game.players), np.int64)
        for number in range(plan.deals_each):
            _play_deals(seated, stop)
            scores, facts = batch.scores, plan.game._facts(batch._states)
            totals += scores
            result.playings.append(Playings(shard, pair, number, batch.players, scores.astype(np.int32), facts))
            at_seats = sides[:, :, batch.players[: plan.game.seats]].transpose(0, 2, 1)  # [side, seat, table]
            _count(plan, facts, np.tile(at_seats, len(shard)), [result.counts[agent] for agent in members])
            advance(len(shard))
            batch.next_deals()
        result.scores[:, pair] = totals.reshape(len(shard), -1) @ weights / (sides[0].sum() * plan.deals_each)
        if plan.by_matches:
            winners = totals == totals.max(axis=1, keepdims=True)
            shares = winners / winners.sum(axis=1, keepdims=True)
            result.wins[:, pair] = (shares.reshape(len(shard), -1, 1) * weights).sum(axis=1) / len(plan.tables)
        for agent, side in zip(members, seated, strict=True):
            result.seconds[agent] += side.seconds
            result.moves[agent] += side.moves
    return result


def _play_deals(seated: Sequence[Side], stop: threading.Event) -> None:
    """The lockstep loop: on each tick every agent gets all the views that wait for it."""
    while sum(side.move() for side in seated):
        if stop.is_set():
            raise Stopped


def _count(plan: Plan, facts: dict[str, Array], at_seats: Array, counts: Sequence[Counter[str]]) -> None:
    for name, happened in {"deals": True, **plan.game._tally(facts)}.items():
        for side, counter in zip(at_seats, counts, strict=True):
            counter[name] += int(np.count_nonzero(side & happened))
