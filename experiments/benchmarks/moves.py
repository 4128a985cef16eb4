"""How long a program that embeds a bot waits for `act`: one view at a time, in the bot's own self-play."""

import sys
import time
from statistics import mean

import numpy as np

from tricklab.agents import Agent, load_agent

from .timing import SETTINGS, Row, Setting, scaled

_DEALS = 100


def _milliseconds(bot: Agent, setting: Setting, seed: int) -> list[float]:
    """Play a deal, and return the time of each move, the forced ones too."""
    (deal,), rng = setting.game.batch(1, seed, setting.cards), np.random.default_rng(seed)
    times = []
    while (seat := deal.seat_to_move) is not None:
        view, start = deal.view(seat), time.perf_counter()
        move = bot.act(view, rng)
        times.append(1000 * (time.perf_counter() - start))
        deal.play(move)
    return times


def _row(name: str, setting: Setting, deals: int) -> Row:
    label, bot = f"{setting.game.name}-{name}", load_agent(name, setting.game)
    print(f"timing {label}", file=sys.stderr)
    bot.prepare(setting.game)
    _milliseconds(bot, setting, seed=deals)  # warms up
    times = [one for seed in range(deals) for one in _milliseconds(bot, setting, seed)]
    return {"name": label, "moves": len(times), "mean_ms": mean(times), "worst_ms": max(times)}


def bench_moves(scale: float = 1.0) -> list[Row]:
    """A scale below 1 shortens the run."""
    return [_row(name, setting, scaled(_DEALS, scale)) for setting in SETTINGS for name in ("net", "hard")]
