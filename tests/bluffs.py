"""What a jump in the auction gains against a Skat bot. `python tests/bluffs.py AGENT DEALS` tries every one."""

import sys

import numpy as np

from tricklab.agents import load_agent
from tricklab.simulator import Skat

GAME = Skat(scoring="seeger")
PASS = GAME.move_code("pass")


def _leads(bot, deals, seed, seat, value=None, always=False):
    """The seat says `value` at its first chance to pass, or `always` at its first turn, and passes from then on."""
    batch, has_jumped = GAME.batch(deals, seed), np.zeros(deals, bool)
    jump = GAME.move_code(str(value or 18))
    while not batch.is_over:
        rows, views, dice = batch.waiting()
        moves = bot.act_codes(views, dice)
        if value:
            masks, is_own = views.masks(), views._states["viewer"] == seat
            jumps = is_own & ~has_jumped[rows] & (masks[:, jump] > 0) & (always | (moves == PASS))
            moves[is_own & has_jumped[rows] & (masks[:, PASS] > 0)] = PASS
            moves[jumps], has_jumped[rows[jumps]] = jump, True
        batch.play(rows, moves)
    return batch.scores @ np.where(np.arange(3) == seat, 1, -0.5)


def gains(name, deals, seed, seat, values, always=False):
    """Yield each value, with the bluff's gain over honest play on the same deals and that gain's 95% margin."""
    bot = load_agent(name, GAME)
    honest = _leads(bot, deals, seed, seat)
    for value in values:
        gain = _leads(bot, deals, seed, seat, value, always) - honest
        yield value, gain.mean(), 1.96 * gain.std(ddof=1) / deals**0.5


if __name__ == "__main__":
    for seat in (1, 2):  # forehand only ever names 18
        for value, gain, margin in gains(sys.argv[1], int(sys.argv[2]), 2026, seat, GAME.bid_ladder[1:]):
            print(f"seat {seat}, {value}: {gain:+.2f} ({gain - margin:+.2f} to {gain + margin:+.2f})", flush=True)
