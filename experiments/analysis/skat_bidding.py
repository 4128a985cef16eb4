"""How high a Skat hand should bid, and for which game."""

from bisect import bisect_left
from typing import Any

import numpy as np

from tricklab.simulator import View
from tricklab.simulator.compiled.struct import Array, join_records
from tricklab.simulator.games.skat.moves import PASS
from tricklab.simulator.games.skat.position import SkatView
from tricklab.simulator.games.skat.state import FOREHAND, HOLDING, MIDDLEHAND
from tricklab.simulator.model.internals import spec_of, state_of

from .adviser import BiddingPlan
from .trials import Judge, batches, best_first, interval, is_clearly_better, try_moves, unseen_reach

_MISSES = 2  # in a row, after which no higher value is tried
_RARE = 0.02
_NEAR_BIDS = 3
_GLANCE_BATCHES, _GLANCE_WORLDS = 4, 16  # for the jumps beyond those


def is_yet_to_bid(view: View) -> bool:
    """Tell whether a view is of a Skat seat that has not yet spoken in the auction."""
    return isinstance(view, SkatView) and state_of(view).phase <= HOLDING and view.seat not in dict(view.history)


def is_to_name_a_bid(view: View) -> bool:
    """Tell whether a view is of a Skat seat that may pass, name the next value, or jump."""
    return isinstance(view, SkatView) and view.phase == "bid" and len(view.legal_moves) > 2


def try_bids(
    judge: Judge, drawn: list[Array], moves: Array, reach: float, with_far_jumps: bool
) -> tuple[Array, list[int]]:
    """Return `try_moves` for the pass and the rising bids, and their ranking.

    Of dozens of jumps some look better than the next bid by luck. So one stands above it only if its lead is clear even
    among them all (Bonferroni).
    """
    near, far = moves[: 1 + _NEAR_BIDS], moves[1 + _NEAR_BIDS :]
    found = try_moves(judge, drawn, near)
    if with_far_jumps and len(far):
        glanced = np.full((3, len(far), len(drawn)), np.nan)
        glances = [worlds[:_GLANCE_WORLDS] for worlds in drawn[:_GLANCE_BATCHES]]
        glanced[:, :, :_GLANCE_BATCHES] = try_moves(judge, glances, far)
        found = np.concatenate([found, glanced], axis=1)
    above = (order := best_first(found))[: order.index(1)]
    lucky = [at for at in above if at > 1 and not is_clearly_better(found, at, 1, reach, len(order) - 2)]
    return found, [*(at for at in above if at not in lucky), 1, *lucky, *order[len(above) + 1 :]]


def _after(view: SkatView, moves: list[int | str]) -> View:
    spec = spec_of(view.game)
    return spec.build_view(view.seat, spec.seen_cards(view), list(map(str, moves)), spec.match_entry(view))


def _facing(view: SkatView, below: int, value: int) -> tuple[View, int]:
    """The seat's view when one rival has driven it to this value, and the move that stays in."""
    if view.seat == FOREHAND:
        return _after(view, [value]), view.game.move_code("hold")
    before = [below, "hold" if view.seat == MIDDLEHAND else "pass"] if below else ["pass"] * (view.seat != MIDDLEHAND)
    return _after(view, list(before)), view.game.move_code(str(value))


def _games(judge: Judge, view: SkatView, bid: int, worlds: int, seed: int) -> list[dict[str, Any]]:
    held: list[int | str] = ["pass", "pass", bid] if bid == view.game.bid_ladder[0] else [bid, "hold", "pass", "pass"]
    auctions: list[list[int | str]] = [held, [bid, "pass", "pass"], ["pass", bid, "pass"]]
    drawn = join_records(list(batches(judge, _after(view, auctions[view.seat]), worlds, seed)))
    ends, _ = judge.roll_out(drawn, np.array([-1]))
    values, successes = judge.results_of(ends, view.seat)
    games = []
    for move in np.unique(ends["declaration"]):
        if (chosen := ends["declaration"] == move).mean() >= _RARE and chosen.sum() > 1:
            game = {"game": view.game.move_words[move], "share": float(chosen.mean())}
            game |= dict(
                zip(
                    ("value", "low", "high"),
                    interval(values[chosen], unseen_reach(view, int(chosen.sum()))),
                    strict=True,
                )
            )
            games.append(game | {"success": float(successes[chosen].mean())})
    return sorted(games, key=lambda game: -game["share"])


def plan_bidding(judge: Judge, view: Any, worlds: int, seed: int, is_quick: bool) -> BiddingPlan:
    """Work out how high to bid, from the hand and the seat alone.

    The limit is where the gains, added up from the lowest value, are greatest. They count by their lower bounds: a
    hopeless hand is mostly outbid, so its gains are near 0 and noisy. A quick plan bisects for the last value that
    gains, and so has only some of the rungs.
    """
    bids, steps = view.game.bid_ladder, dict[int, dict[str, Any]]()

    def step(rung: int) -> dict[str, Any]:
        if rung not in steps:
            facing, stay = _facing(view, bids[rung - 1] if rung else 0, bids[rung])
            values = try_moves(judge, list(batches(judge, facing, worlds, seed)), np.array([stay, PASS]))[0]
            gain = interval(values[0] - values[1], unseen_reach(view, worlds))
            steps[rung] = {"bid": bids[rung], **dict(zip(("gain", "low", "high"), gain, strict=True))}
        return steps[rung]

    if is_quick:
        rungs = (
            bisect_left(range(len(bids)), True, 1, key=lambda at: step(at)["gain"] <= 0) if step(0)["gain"] > 0 else 0
        )
        while rungs and step(rungs - 1)["low"] <= 0:  # back to the last that clearly gained
            rungs = max((rung + 1 for rung in steps if rung + 1 < rungs), default=0)
    else:
        for rung in range(len(bids)):
            if all(step(at)["gain"] <= 0 for at in range(rung, max(rung - _MISSES, -1), -1)) and rung + 1 >= _MISSES:
                break
        rungs = int(np.argmax(np.cumsum([0, *(found["low"] for found in steps.values())])))
    limit = bids[rungs - 1] if rungs else 0
    game = _games(judge, view, limit, worlds, seed)[0]["game"] if limit else None
    return BiddingPlan(limit, game, [steps[at] for at in sorted(steps)], _games(judge, view, bids[0], worlds, seed))
