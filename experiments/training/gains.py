"""Where a best response's gain comes from.

Every deal is played by the frozen agent alone, and then with the response in each seat, on the same cards and dice. The
two playings are the same until the response first makes another move, so that decision is credited with the difference.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from tricklab.agents import Agent
from tricklab.agents.core.registry import training_spec_of
from tricklab.agents.core.runner import AgentRunner
from tricklab.simulator import Deal, DealBatch, DiceBatch, Game, ViewBatch
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.model.batch import Waiting
from tricklab.simulator.model.internals import spec_of, states_of

from ..support.workers import in_order
from ..tournaments.ratings import lead_of_player, margins

_AT_ONCE, _EXAMPLES = 1024, 3  # deals; and those that are kept for each kind
_NONE = -1


class _Departures(NamedTuple):
    """The response's first departure in each of some deals from one seat, and what came of it."""

    batch: DealBatch
    seat: int
    kinds: Array  # a phase, the number after the phases for a jump, or _NONE
    moves: Array  # by [deal, who]: the response's, and the frozen agent's
    gains: Array


def _kinds(views: ViewBatch, moves: Array) -> Array:
    kinds = states_of(views)["phase"].astype(np.int64)
    if (first_bid := training_spec_of(views.game.name).first_bid) is not None:
        kinds[moves > first_bid + views.masks()[:, first_bid:].argmax(axis=1)] = len(spec_of(views.game).phases)
    return kinds


def _move(batch: DealBatch, runner: AgentRunner, players: int) -> tuple[Waiting, Array]:
    waiting = batch.waiting(np.full(len(batch), players))
    moves = runner.answer(waiting, np.zeros(len(batch))) if len(waiting.rows) else waiting.rows
    runner.submit(batch.play, waiting.rows, moves)
    return waiting, moves


def _departures(game: Game, response: Agent, frozen: Agent, deals: range, seed: int) -> Iterator[_Departures]:
    usual, runner = game.batch(deals, seed), AgentRunner("to exploit", frozen)
    while not usual.is_over:
        _move(usual, runner, -1)
    for seat, player in enumerate(usual.players[: game.seats].tolist()):
        batch, kinds, made = game.batch(deals, seed), np.full(len(deals), _NONE), np.zeros((len(deals), 2), np.int64)
        others, own = AgentRunner("to exploit", frozen), AgentRunner("that responds", response)
        while not batch.is_over:
            _move(batch, others, ~(1 << player))
            (rows, views, dice), moves = _move(batch, own, 1 << player)
            if len(alike := np.flatnonzero(kinds[rows] == _NONE)):
                asked = Waiting(rows[alike], ViewBatch(game, states_of(views).take(alike)), DiceBatch(dice.keys[alike]))
                made[asked.rows] = both = np.c_[moves[alike], others.answer(asked, np.zeros(len(batch)))]
                kinds[asked.rows] = np.where(both[:, 0] == both[:, 1], _NONE, _kinds(asked.views, both[:, 0]))
        gains = lead_of_player(batch.scores, player) - lead_of_player(usual.scores, player)
        yield _Departures(batch, seat, kinds, made, gains)


def gains_by_kind(
    game: Game, response: Agent, frozen: Agent, deals: int, seed: int, workers: int
) -> tuple[list[dict[str, Any]], list[Deal]]:
    """Return a row for each kind of decision in which the response departs, best first, and the deals they name."""
    names = [*spec_of(game).phases, "jump"]
    sums, best = np.zeros((3, len(names))), dict[int, list[dict[str, Any]]]()
    parts = (range(first, min(first + _AT_ONCE, deals)) for first in range(0, deals, _AT_ONCE))
    threads = workers if frozen.thread_safe else 1
    for seats in in_order(lambda part: list(_departures(game, response, frozen, part, seed)), parts, threads, 1):
        for kind in range(len(names)):
            by_deal = np.mean([x.gains * (x.kinds == kind) for x in seats], axis=0)
            sums[:, kind] += by_deal.sum(), by_deal @ by_deal, np.mean([(x.kinds == kind).sum() for x in seats])
            found = [*best.get(kind, ()), *(example for x in seats for example in _examples(x, kind))]
            best[kind] = sorted(found, key=lambda example: -example["gain"])[:_EXAMPLES]
    means, squares, shares = sums / deals
    margin, rows, kept = margins((squares - means**2).clip(0) * deals / (deals - 1), deals), [], list[Deal]()
    for kind in sorted(np.flatnonzero(shares).tolist(), key=lambda kind: -means[kind]):
        for example in best[kind]:
            kept.append(example["deal"])
            example["deal"] = len(kept)
        ends = {"share": shares, "gain": means, "low": means - margin, "high": means + margin}
        rows.append({"kind": names[kind], **{name: float(x[kind]) for name, x in ends.items()}, "examples": best[kind]})
    return rows, kept


def _examples(found: _Departures, kind: int) -> Iterator[dict[str, Any]]:
    rows = np.flatnonzero((found.kinds == kind) & (found.gains > 0))
    for row in rows[np.argsort(-found.gains[rows], kind="stable")[:_EXAMPLES]].tolist():
        move, usual = (found.batch.game.move_words[code] for code in found.moves[row])
        yield {
            "deal": found.batch[row],
            "seat": found.seat,
            "move": move,
            "usual": usual,
            "gain": float(found.gains[row]),
        }
