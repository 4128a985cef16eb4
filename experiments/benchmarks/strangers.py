"""How agents fare against a set of strangers. Each sits alone among one family, on the same deals from every seat."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from tricklab.agents import Agent, families, load_agent, play_out
from tricklab.agents.core.families import SETS, VALIDATION
from tricklab.agents.loading import label_of
from tricklab.simulator import Game
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.support.errors import one_of, switch

from ..tournaments.ratings import lead_of_player, margins
from .strength import LONG_MATCHES, SEED, TABLES, Trial, blocks_of, scores_in
from .timing import Row

DEALS, DEALS_AT_ONCE, _MATCHES_AT_ONCE = 1000, 25, 25
_YARDSTICKS = "net@1", "dmc@1", "timid@1"


def members_for(game: Game, rival: str, deals: range) -> list[Agent]:
    """Return a rival for each seat. A family sends other members to each range of deals."""
    members = range(deals.start + 1, deals.start + 1 + game.seats)
    return [load_agent(rival + f":member={member}" * rival.startswith("family:"), game) for member in members]


def leads_at(game: Game, bot: Agent, rival: str, deals: range, seed: int) -> Array:
    """Return for each deal the bot's score less the others' mean, averaged over its seats."""
    batch, rivals = game.batch(deals, seed, TABLES[game]), members_for(game, rival, deals)
    leads = []
    for seat in range(game.seats):
        scores = play_out(batch, [*rivals[:seat], bot, *rivals[seat + 1 :]], seed, common=True)
        leads.append(lead_of_player(scores, seat))
    return np.mean(leads, axis=0)


def _leads_in_matches(game: Game, bot: Agent, rival: str, matches: range, seed: int) -> Array:
    """Return for each match the bot's mean lead a deal. The deal goes round, so one chair is as good as another."""
    batch = LONG_MATCHES[game.name].match_batch(matches, seed)
    return lead_of_player(scores_in(batch, [bot, *members_for(game, rival, matches)[1:]]), 0).mean(axis=0)


def _leads(game: Game, bots: Sequence[Agent], rival: str, seed: int, in_matches: bool, block: range) -> Array:
    """Return a column for each bot, and then for each later one its lead less the first's."""
    leads = np.column_stack(
        [(_leads_in_matches if in_matches else leads_at)(game, x, rival, block, seed) for x in bots]
    )
    return np.hstack([leads, leads[:, 1:] - leads[:, :1]])


def _rows(game: Game, specs: Sequence[str], rivals: Sequence[str], trial: Trial, in_matches: bool) -> list[Row]:
    bots = [load_agent(spec, game) for spec in specs]
    first, *others = (label_of(*pair) for pair in zip(specs, bots, strict=True))
    length, at_once = (LONG_MATCHES[game.name].match_length, _MATCHES_AT_ONCE) if in_matches else (1, DEALS_AT_ONCE)
    each, rows = max(math.ceil(trial.deals / length), 2), list[Row]()
    moments = [
        trial.moments(
            f"{game.name}, {rival}",
            partial(_leads, game, bots, rival, trial.seed, in_matches),
            blocks_of(each, at_once, number * each),  # no two rivals share any cards
            bots,
        )
        for number, rival in enumerate(rivals)
    ]
    for at, name in enumerate([first, *others, *(f"{x} over {first}" for x in others)]):
        found = {rival: own.intervals()[at] for rival, own in zip(rivals, moments, strict=True)}
        mean, worst = float(np.mean([x.means[at] for x in moments])), min(found, key=lambda rival: found[rival][0])
        margin = float(margins(np.mean([x.variances[at] for x in moments]), each * len(rivals)))
        found |= {"mean": [mean, mean - margin, mean + margin], f"worst: {worst}": found[worst]}
        rows += [
            {"name": f"{game.name}-{name}", "rival": rival, "value": lead, "low": low, "high": high}
            | {"deals": each * length * (len(rivals) if rival == "mean" else 1)}
            for rival, (lead, low, high) in found.items()
        ]
    return rows


def bench_strangers(
    scale: float = 1.0,
    which: str = VALIDATION,
    agents: Sequence[str] = ("net", "hard"),
    game: str | None = None,
    deals: int = DEALS,
    seed: int = SEED,
    workers: int | None = None,
    in_matches: bool = False,
) -> list[Row]:
    """A scale below 1 shortens the run. `deals` are played against each family, alone or in matches of 36."""
    one_of("set", which, [*SETS, "yardsticks"])
    trial, in_matches = Trial.checked(scale, game, deals, seed, workers), switch("in_matches", in_matches)
    rivals = {table: list(families(table, which)) if which in SETS else _YARDSTICKS for table in trial.tables}
    return [row for table in trial.tables for row in _rows(table, agents, rivals[table], trial, in_matches)]
