"""Plays matches under random rules and checks every deal: `python tests/soak.py DEALS [SEED]`.

The test suite runs a short stretch of this.
"""

import json
import random
import sys
from collections import Counter

import numpy as np

from support import random_rules
from tricklab.agents import load_agent
from tricklab.simulator import DiceBatch, Skat, ViewBatch
from tricklab.simulator.core import kernels
from tricklab.simulator.core.sampling import new_sampler
from tricklab.simulator.games.skat.cards import TOTAL_POINTS, points_of
from tricklab.simulator.model.internals import spec_of, states_of
from tricklab.simulator.records.jsonl import RecordReader, record_lines

MOST_MOVES = 400
RESHUFFLED_SHARE = 0.05  # of all moves, which makes about two a deal
CARD_POINTS = np.array([points_of(1 << card) for card in range(32)])


def raw(states):
    return np.frombuffer(states.tobytes(), np.uint8).reshape(len(states), states.itemsize)


def check_conservation(game, states):
    piles = [*states["hands"].T, *states["played_by"].T]
    if isinstance(game, Skat):
        deck, gone = 2**32 - 1, states["played"] & ~states["trick"]
        taken = (gone[:, None] >> np.arange(32) & 1) @ CARD_POINTS
        assert CARD_POINTS.sum() == TOTAL_POINTS
        assert (states["points"].sum(axis=1) == taken).all(), "points were lost"
    else:
        deck = states["deck"]
        piles.append(np.where(states["turned"] >= 0, 1 << states["turned"].astype(np.int64).clip(0), 0))
    assert (np.bitwise_or.reduce(piles) == deck).all(), "a card was lost"
    assert (np.sum(piles, axis=0) == deck).all(), "a card lies in two places"
    assert (states["tricks"].sum(axis=1) == np.bitwise_count(states["played"]) // game.seats).all()


def check_reshuffle(game, states, seat, heuristic, rng):
    """With the hidden cards dealt anew, a seat's view, its observation and the heuristic's move stay the same."""
    views, worlds, sampler = states.copy(), np.empty_like(states), new_sampler()
    kernels.turn_into_views(views, seat)
    for row in range(len(views)):
        assert kernels.draw_worlds(views[row : row + 1], sampler, rng.getrandbits(63), worlds[row : row + 1])
    check_conservation(game, worlds)
    again = worlds.copy()
    kernels.turn_into_views(again, seat)
    assert (raw(again) == raw(views)).all(), "a view changed with the hidden cards"
    assert (ViewBatch(game, again).observations() == ViewBatch(game, views).observations()).all()
    moving = states["to_move"] == seat
    dice = DiceBatch(np.zeros(moving.sum(), np.int64))
    moves = [heuristic.act_codes(ViewBatch(game, seen[moving]), dice) for seen in (views, states, worlds)]
    assert (np.array(moves) == moves[0]).all(), "the heuristic read a hidden card"


def check_records(batch):
    reader = RecordReader()
    for deal in batch:
        (line,) = record_lines(deal)
        stored = json.loads(json.dumps(line))
        assert reader.read(stored) == deal, line


def soak(deals, seed, matches_at_once=500, draw_rules=random_rules):
    """Gives the number of deals checked, and how often each phase came up."""
    rng, dice, done, phases = random.Random(seed), np.random.default_rng(seed), 0, Counter()
    while done < deals:
        game = draw_rules(rng)
        batch = game.match_batch(matches_at_once, rng.getrandbits(32))
        agents = [load_agent(name, game) for name in ("random", "uniform", "heuristic")]
        mix = dice.dirichlet([2, 1, 1])
        while True:
            for _ in range(MOST_MOVES):
                rows, views, keys = batch.waiting()
                if not len(rows):
                    break
                assert views.masks().any(axis=1).all(), "there is no legal move"
                phases.update(
                    {spec_of(game).phases[p]: int(n) for p, n in enumerate(np.bincount(states_of(views)["phase"])) if n}
                )
                chosen = rows[dice.random(len(rows)) < RESHUFFLED_SHARE]
                check_reshuffle(game, states_of(batch)[chosen], rng.randrange(game.seats), agents[-1], rng)
                moves = np.array([agent.act_codes(views, keys) for agent in agents])
                batch.play(rows, moves[dice.choice(3, len(rows), p=mix), np.arange(len(rows))])
            assert batch.is_over, "a deal did not end"
            check_conservation(game, states_of(batch))
            check_reshuffle(game, states_of(batch), rng.randrange(game.seats), agents[-1], rng)
            check_records(batch)
            done += len(batch)
            if not batch.next_deals():
                break
    return done, phases


if __name__ == "__main__":
    checked, seen = soak(int(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 0)
    print(f"{checked:,} deals checked, nothing found. Decisions by phase: {dict(seen)}")
