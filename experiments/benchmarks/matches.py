"""What a bot gains from playing for first place, and what its adapting can lose to a player who changes style."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from tricklab.agents import Agent, load_agent
from tricklab.agents.core.agent import CompiledAgent
from tricklab.agents.core.names import with_options
from tricklab.simulator import Ascenseur, DealBatch, DiceBatch, Game, Skat, ViewBatch
from tricklab.simulator.compiled.struct import Array

from ..tournaments.ratings import lead_of_player
from .strength import LONG_MATCHES, SEED, Trial, blocks_of, scores_in
from .timing import Row

DEALS = 100_000
_SHORT_MATCHES = {Skat.name: Skat(scoring="seeger", length=9), Ascenseur.name: Ascenseur(max_cards=7)}
_TIMID, _BOLD = (f"family:expert:temperature=0,boldness={boldness}" for boldness in (-1, 1))
_MATCHES_AT_ONCE = 100


class _Turncoat(CompiledAgent):
    """A strong player who is timid in the first half of a match, and bold in the second."""

    def __init__(self, game: Game) -> None:
        self._styles = load_agent(_TIMID, game), load_agent(_BOLD, game)

    def _choose(self, game: Game, views: Array, keys: Array, moves: Array) -> None:
        for is_late, style in enumerate(self._styles):
            rows = np.flatnonzero((2 * views["number"] >= views["length"]) == is_late)
            moves[rows] = style.act_codes(ViewBatch(game, views[rows]), DiceBatch(keys[rows]))


def _alone(batch: DealBatch, agent: Agent, others: Agent, player: int) -> Array:
    return scores_in(batch, [agent if other == player else others for other in range(batch.game.players)])


def _wins(game: Game, aiming: Agent, plain: Agent, seed: int, matches: range) -> Array:
    """Return the percentage of each match that the lone agent wins, averaged over the chairs. A tie is shared."""
    shares = []
    for player in range(game.players):
        totals = _alone(game.match_batch(matches, seed), aiming, plain, player).sum(axis=0)
        is_first = totals == totals.max(axis=1, keepdims=True)
        shares.append(is_first[:, player] / is_first.sum(axis=1))
    return 100 * np.mean(shares, axis=0)[:, None]


def _switch_gains(game: Game, adapting: Agent, fixed: Agent, seed: int, matches: range) -> Array:
    """Return what the turncoat gains from the bot's adapting in each match, and in its second half."""
    leads = [
        lead_of_player(_alone(game.match_batch(matches, seed), _Turncoat(game), x, 0), 0) for x in (adapting, fixed)
    ]
    gains = leads[0] - leads[1]
    return np.column_stack([gains.mean(axis=0), gains[len(gains) // 2 :].mean(axis=0)])


def bench_matches(
    scale: float = 1.0,
    agents: Sequence[str] = ("net",),
    game: str | None = None,
    deals: int = DEALS,
    seed: int = SEED,
    workers: int | None = None,
) -> list[Row]:
    """A scale below 1 shortens the run. Each measure takes whole matches that have about so many `deals` in all."""
    trial, rows = Trial.checked(scale, game, deals, seed, workers), list[Row]()
    for name, spec in ((table.name, spec) for table in trial.tables for spec in agents):
        short, long = _SHORT_MATCHES[name], LONG_MATCHES[name]
        options = {"adapt": "false", "goal": "match"}, {"adapt": "false", "goal": "points"}, {"adapt": "true"}
        aiming, fixed, adapting = bots = [load_agent(with_options(spec, given), long) for given in options]
        for table, work, measures in (
            (short, partial(_wins, short, aiming, fixed), ["% of matches won with goal=match"]),
            (long, partial(_switch_gains, long, adapting, fixed), ["a turncoat's gain", "the same, once it is bold"]),
        ):
            matches = max(math.ceil(trial.deals / table.match_length), 2)
            found = trial.moments(name, partial(work, trial.seed), blocks_of(matches, _MATCHES_AT_ONCE), bots)
            rows += [
                {"name": f"{name}-{spec}", "measure": measure, "value": mean, "low": low, "high": high}
                | {"matches": matches}
                for measure, (mean, low, high) in zip(measures, found.intervals(), strict=True)
            ]
    return rows
