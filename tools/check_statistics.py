"""Repeats tournaments with a known gap, to check the intervals and the early stop: `python tools/check_statistics.py`.

A repeat draws its deals from a large real tournament, which is thereby the whole population: its mean is the true gap,
and its tails are the real ones. For the early stop, the population is shifted to a gap of 0 or to the gap of interest.
"""

import sys
from dataclasses import replace

import numpy as np

from tricklab.agents import Agent, load_agent
from tricklab.experiments import tournament
from tricklab.experiments.tournaments.ratings import RunningMoments, share_intervals, unseen_variances
from tricklab.experiments.tournaments.stopping import A_LEADS, LEVEL, SequentialTest, Stopping
from tricklab.experiments.tournaments.summary import summarise
from tricklab.simulator import Ascenseur, Skat


class Slipping(Agent):
    """The heuristic, with a random move now and then. The rarer that is, the heavier are the tails of its diffs."""

    thread_safe = True

    def __init__(self, one_in):
        self.one_in = one_in

    def prepare(self, game):
        self.usual, self.slip = (load_agent(name, game) for name in ("heuristic", "random"))

    def act_codes(self, views, dice):
        slips = dice.keys % self.one_in == 0
        return np.where(slips, self.slip.act_codes(views, dice), self.usual.act_codes(views, dice))


CASES = {  # the game, its cards, how rarely the weaker agent slips, and the gap of interest
    "Skat, 1 slip in 10": (Skat(scoring="seeger"), None, 10, 3.0),
    "Skat with Kontra, 1 in 100": (Skat(scoring="seeger", kontra=True), None, 100, 1.0),
    "Skat, 1 in 2,000": (Skat(scoring="seeger"), None, 2000, 1.0),
    "Ascenseur, 1 in 10": (Ascenseur(), 10, 10, 0.3),
}


def population(game, cards, one_in, deals):
    """The plan, each deal's diff, and the variance of a diff without duplicate seating."""
    result = tournament(game, ["heuristic", Slipping(one_in)], deals, cards=cards, progress=False)
    parts = np.concatenate([summarise(result._plan, played).parts for played in result._standings.kept])
    return replace(result._plan, observations=10**7), parts.sum(axis=2), parts.var(axis=0).sum(axis=1)


def holding(moments, unpaired, truth, widening=1.0):
    """Whether each column's interval, as a tournament reports it, holds the truth."""
    unseen = unseen_variances(moments, unpaired)
    return [low <= truth <= high for _, low, high in moments.intervals(unseen=unseen, widening=widening)]


def coverage(diffs, unpaired, deals, repeats, rng):
    moments = RunningMoments(repeats)
    moments.add(rng.choice(diffs[:, 0], (deals, repeats)))
    return np.mean(holding(moments, unpaired, diffs.mean()))


def share_coverage(rival, repeats, population=2000):
    """By a small number of matches, how often the interval holds the true share that `heuristic` wins."""
    result = tournament(Skat(length=12), ["heuristic", rival], matches=population, progress=False)
    wins = np.concatenate([summarise(result._plan, played).wins[:, 0, 0] for played in result._standings.kept])
    found = {}
    for matches in (3, 10, 100):
        drawn = np.random.default_rng(0).choice(wins, (matches, repeats))
        low, high = share_intervals(drawn.mean(axis=0), drawn.var(axis=0, ddof=1), matches)
        found[matches] = float(np.mean((low <= wins.mean()) & (wins.mean() <= high)))
    return found


def early_stops(plan, diffs, unpaired, stopping, repeats, rng, shift=0.0):
    """Each repeat's verdict, its deals, and whether its last interval holds the true gap.

    The test sees the diffs with a `shift`. The interval is worked out without it, since it counts the diffs that are 0.
    """
    found, truth = [], diffs.mean()
    for _ in range(repeats):
        moments, shifted, test = RunningMoments(1), RunningMoments(1), SequentialTest(stopping, 1)
        for shard in plan.shards():
            moments.add(drawn := diffs[rng.integers(len(diffs), size=len(shard))])
            shifted.add(drawn + shift)
            test.update(shifted, unpaired)
            if test.is_done:
                break
        holds = holding(moments, unpaired, truth, test.widening(moments, unpaired))
        found.append((test.verdicts[0], moments.observations, *holds))
    return np.array(found).T


def figures(case, repeats, deals):
    game, cards, one_in, gap = CASES[case]
    (plan, diffs, unpaired), rng = population(game, cards, one_in, deals), np.random.default_rng(0)
    level, apart = (
        early_stops(plan, diffs, unpaired, Stopping(gap), repeats, rng, truth - diffs.mean()) for truth in (0, gap)
    )
    return {
        "covered at 1,000 deals": coverage(diffs, unpaired, 1000, repeats, rng),
        "covered after --precision": early_stops(plan, diffs, unpaired, Stopping(precision=gap), repeats, rng)[
            2
        ].mean(),
        "covered after --until-decided": min(level[2].mean(), apart[2].mean()),
        "false winner": np.mean(level[0] != LEVEL),
        "missed gap": np.mean(apart[0] != A_LEADS),
        "deals at the gap": np.median(apart[1]),
        "saving": unpaired[0] / diffs.var(),
    }


if __name__ == "__main__":
    repeats = int(sys.argv[1]) if len(sys.argv) > 1 else 2000
    for name, rival in (("random", "random"), ("1 slip in 10", Slipping(10))):
        print(f"Shares of matches against {name}, covered by their number: {share_coverage(rival, repeats)}")
    for name in CASES:
        found = figures(name, repeats, 50_000)
        print(f"{name}: {', '.join(f'{figure} {value:.4g}' for figure, value in found.items())}", flush=True)
