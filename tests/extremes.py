"""Runs the soak test, the samplers, every agent and the environments at the extremes of all options.

It is meant for NUMBA_BOUNDSCHECK=1, under which an index past the end of any table raises IndexError.
"""

import random
import sys

import numpy as np
from soak import soak

from support import EVERY_HOUSE_RULE, EVERY_VARIANT, positions, random_actions
from tricklab.agents import load_agent
from tricklab.envs import SelfPlay
from tricklab.simulator import Ascenseur, Skat
from tricklab.simulator.compiled.flags import spread_word
from tricklab.simulator.compiled.jit import kernel
from tricklab.simulator.compiled.struct import scratch
from tricklab.simulator.core.sampling import Sampler

AGENTS = "uniform random heuristic mc:worlds=4 ismcts:simulations=100 easy hard:worlds=4"
GAMES = [
    Skat(),
    *(Skat(players=players, **EVERY_HOUSE_RULE) for players in (3, 6)),
    Skat(**EVERY_HOUSE_RULE | {"free_announcements": False, "grand_base": 24, "scoring": "seeger"}),
    *(
        Ascenseur(players=players, order="down-up", **options)
        for players in range(2, 8)
        for options in ({}, {"no_trump_at_max": True, "must_trump": True, "miss_penalty": 10, "hook": "never"})
    ),
    *(Ascenseur(players=players, **EVERY_VARIANT) for players in (3, 7)),
    Ascenseur(players=7, max_cards=6, no_trump_at_max=True, order="down-up"),
    Ascenseur(players=7, max_cards=1, indian=True),
    Ascenseur(players=2, suits=1, ranks=2, indian=True),
    Ascenseur(players=2, suits=1),
    Ascenseur(players=3, ranks=1),
    Ascenseur(players=3, order=[17, 1], exact_bonus=1000, per_trick=100, miss_penalty=100, per_trick_on_miss=100),
    Ascenseur(players=7, order="down", exact_bonus=0, per_trick=0),
]


@kernel
def overrun(kind, row, place):
    if kind == 0:
        row[place] = 1
    elif kind == 1:
        scratch(Sampler).capacity[place] = 1
    else:
        spread_word(row, place - 63, 0)


def check_that_bounds_are_checked():
    for kind in range(3):
        try:
            overrun(kind, np.zeros(200, np.int8)[:100], 100)
        except IndexError:
            continue
        raise AssertionError(f"overrun {kind} went unnoticed")


def check(game, deals):
    rng, views = random.Random(0), []
    for deal in positions(game, 1, deals):
        view = deal.view(rng.randrange(game.seats))
        view.sample(0)
        if len(deal.moves) < 2 or rng.random() < 0.1:
            view.sample(0, np.ones((game.seats + 1, 32 if game.name == "skat" else 52)))
        views += [] if deal.is_over else [deal.view(deal.seat_to_move)]
    for name in AGENTS.split() + ["pimc:worlds=1"] * (game.name == "skat"):
        moves = load_agent(name, game).act_batch(views, range(len(views)))
        assert all(move in view.legal_moves for move, view in zip(moves, views, strict=True))
    for observation in ("full", "compact", "extended"):
        tables, dice = SelfPlay(game, 64, observation=observation, episode="match"), np.random.default_rng(0)
        step = tables.reset(seed=0)
        for _ in range(400):
            tables.hidden_cards()
            step = tables.step(random_actions(step.masks, dice))
    return len(views)


if __name__ == "__main__":
    check_that_bounds_are_checked()
    games = [game for game in GAMES if game.name == sys.argv[1]]
    decisions = sum(check(game, 14 if game.name == "skat" else 2) for game in games)
    print(decisions, soak(6000, 0, 50, lambda rng: rng.choice(games))[0])
