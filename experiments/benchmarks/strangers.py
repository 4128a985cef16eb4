"""How agents fare against a set of strangers. Each sits alone among one family, on the same deals from every seat."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from tricklab.agents import Agent, families, load_agent, play_out
from tricklab.agents.core.families import SETS, VALIDATION
from tricklab.agents.loading import label_of
from tricklab.simulator import Ascenseur, Game, InvalidInput, Skat
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.games.registry import game_class
from tricklab.simulator.model.game import MAX_SEED
from tricklab.simulator.support.errors import one_of, whole_number

from ..support.terminal import progress_bar
from ..support.workers import checked_workers, in_order
from ..tournaments.ratings import RunningMoments, margins
from .timing import Row, scaled

TABLES = {Skat(scoring="seeger"): None, Ascenseur(): 10}  # with the size of the hands
DEALS, SEED, DEALS_AT_ONCE = 1000, 1229, 25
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
        leads.append(scores[:, seat] - np.delete(scores, seat, axis=1).mean(axis=1))
    return np.mean(leads, axis=0)


def blocks_of(number: int, deals: int) -> list[range]:
    """Return the deals that are played against the rival with this number. No two rivals share any."""
    own = range(number * deals, (number + 1) * deals)
    return [own[first : first + DEALS_AT_ONCE] for first in range(0, deals, DEALS_AT_ONCE)]


def _leads(game: Game, bots: Sequence[Agent], rival: str, seed: int, deals: range) -> Array:
    """Return a column for each bot, and then for each later one its lead less the first's."""
    leads = np.column_stack([leads_at(game, bot, rival, deals, seed) for bot in bots])
    return np.hstack([leads, leads[:, 1:] - leads[:, :1]])


def _rows(game: Game, specs: Sequence[str], rivals: Sequence[str], deals: int, seed: int, workers: int) -> list[Row]:
    bots, moments = [load_agent(spec, game) for spec in specs], []
    first, *others = (label_of(*pair) for pair in zip(specs, bots, strict=True))
    names, threads = (
        [first, *others, *(f"{x} over {first}" for x in others)],
        workers if all(x.thread_safe for x in bots) else 1,
    )
    with progress_bar(game.name, deals * len(rivals), True) as advance:
        for number, rival in enumerate(rivals):
            moments.append(RunningMoments(len(names)))
            for leads in in_order(partial(_leads, game, bots, rival, seed), blocks_of(number, deals), threads, 2):
                moments[-1].add(leads)
                advance(len(leads))
    rows: list[Row] = []
    for at, name in enumerate(names):
        found = {rival: own.intervals()[at] for rival, own in zip(rivals, moments, strict=True)}
        mean, worst = float(np.mean([x.means[at] for x in moments])), min(found, key=lambda rival: found[rival][0])
        margin = float(margins(np.mean([x.variances[at] for x in moments]), deals * len(rivals)))
        found |= {"mean": [mean, mean - margin, mean + margin], f"worst: {worst}": found[worst]}
        rows += [
            {"name": f"{game.name}-{name}", "rival": rival, "value": lead, "low": low, "high": high}
            | {"deals": deals * (len(rivals) if rival == "mean" else 1)}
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
) -> list[Row]:
    """A scale below 1 shortens the run. `deals` are played against each family."""
    one_of("set", which, [*SETS, "yardsticks"])
    games = [table for table in TABLES if game is None or type(table) is game_class(game)]
    if not games:
        raise InvalidInput(f"this benchmark has no table for {game}")
    how = (
        scaled(whole_number("deals", deals, 2, 10**7), scale),
        whole_number("seed", seed, 0, MAX_SEED),
        checked_workers(workers),
    )
    rivals = {table: list(families(table, which)) if which in SETS else _YARDSTICKS for table in games}
    return [row for table in games for row in _rows(table, agents, rivals[table], *how)]
