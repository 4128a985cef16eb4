"""How high a Skat hand should bid, and for which game."""

from typing import Any, NamedTuple

import numpy as np

from tricklab.agents.neural.evaluator import NetworkEvaluator, results_of
from tricklab.simulator import View
from tricklab.simulator.compiled.struct import join_records
from tricklab.simulator.games.skat.moves import PASS
from tricklab.simulator.games.skat.position import SkatView
from tricklab.simulator.games.skat.state import FOREHAND, HOLDING, MIDDLEHAND
from tricklab.simulator.model.internals import spec_of, state_of

from .trials import batches, interval, try_moves

_MISSES = 2  # in a row, after which no higher value is tried
_RARE = 0.02


class BiddingPlan(NamedTuple):
    """How a Skat hand should bid."""

    limit: int
    """The highest value to name or hold, or 0."""
    game: str | None
    """The likeliest, if the auction goes that high."""
    ladder: list[dict[str, Any]]
    """For each value that was tried, the gain from staying in the auction."""
    games: list[dict[str, Any]]
    """What the seat declares if it wins the auction at the lowest value."""


def is_yet_to_bid(view: View) -> bool:
    """Tell whether a view is of a Skat seat that has not yet spoken in the auction."""
    return isinstance(view, SkatView) and state_of(view).phase <= HOLDING and view.seat not in dict(view.history)


def _after(view: SkatView, moves: list[int | str]) -> View:
    return spec_of(view.game).build_view(
        view.seat, spec_of(view.game).seen_cards(view), moves, spec_of(view.game).match_entry(view)
    )


def _facing(view: SkatView, below: int, value: int) -> tuple[View, int]:
    """The seat's view when one rival has driven it to this value, and the move that stays in."""
    if view.seat == FOREHAND:
        return _after(view, [value]), view.game.move_code("hold")
    before = [below, "hold" if view.seat == MIDDLEHAND else "pass"] if below else ["pass"] * (view.seat != MIDDLEHAND)
    return _after(view, list(before)), view.game.move_code(value)


def _games(evaluator: NetworkEvaluator, view: SkatView, bid: int, worlds: int, seed: int) -> list[dict[str, Any]]:
    held: list[int | str] = ["pass", "pass", bid] if bid == view.game.bid_ladder[0] else [bid, "hold", "pass", "pass"]
    auctions: list[list[int | str]] = [held, [bid, "pass", "pass"], ["pass", bid, "pass"]]
    drawn = join_records(list(batches(evaluator, _after(view, auctions[view.seat]), worlds, seed)))
    ends, _ = evaluator.roll_out(drawn, np.array([-1]))
    values, successes = results_of(ends, view.seat)
    games = []
    for move in np.unique(ends["declaration"]):
        if (chosen := ends["declaration"] == move).mean() >= _RARE and chosen.sum() > 1:
            game = {"game": view.game.move_words[move], "share": float(chosen.mean())}
            game |= dict(zip(("value", "low", "high"), interval(values[chosen]), strict=True))
            games.append(game | {"success": float(successes[chosen].mean())})
    return sorted(games, key=lambda game: -game["share"])


def plan_bidding(evaluator: NetworkEvaluator, view: Any, worlds: int, seed: int) -> BiddingPlan:
    """Work out how high to bid, from the hand and the seat alone.

    The limit is where the gains, added up from the lowest value, are greatest. They count by their lower bounds: a
    hopeless hand is mostly outbid, so its gains are near 0 and noisy.
    """
    ladder: list[dict[str, Any]] = []
    for below, value in zip([0, *view.game.bid_ladder], view.game.bid_ladder, strict=False):
        facing, stay = _facing(view, below, value)
        values = try_moves(evaluator, list(batches(evaluator, facing, worlds, seed)), np.array([stay, PASS]))[0]
        ladder.append(
            {"bid": value, **dict(zip(("gain", "low", "high"), interval(values[0] - values[1]), strict=True))}
        )
        if len(ladder) >= _MISSES and all(step["gain"] <= 0 for step in ladder[-_MISSES:]):
            break
    rungs = int(np.argmax(np.cumsum([0, *(step["low"] for step in ladder)])))
    limit = ladder[rungs - 1]["bid"] if rungs else 0
    game = _games(evaluator, view, limit, worlds, seed)[0]["game"] if limit else None
    return BiddingPlan(limit, game, ladder, _games(evaluator, view, ladder[0]["bid"], worlds, seed))
