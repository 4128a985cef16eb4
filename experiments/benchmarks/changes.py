"""What one simple rule gains against a network. The changed network sits alone among unchanged copies.

The best of a game's twenty changes is picked on some deals, and measured on others.
"""

import re
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from tricklab.agents import Agent, load_agent, play_out
from tricklab.agents.core.agent import CompiledAgent
from tricklab.simulator import Ascenseur, DiceBatch, Game, InvalidInput, Skat, ViewBatch
from tricklab.simulator.compiled.struct import Array

from ..tournaments.ratings import lead_of_player
from .strength import SEED, TABLES, Trial, blocks_of
from .timing import Row

DEALS = 100_000
_PICKING_SHARE, _AT_ONCE = 0.06, 1000  # of the deals, which each change plays before the best is measured

Change = Callable[[ViewBatch, Callable[[], Array], Array], Array]
"""Takes some views, a function that gives the network's logits, and its moves. Returns the changed moves."""


def _leaning(pattern: str, by: float) -> Change:
    """Add to the logit of each move whose words match a pattern."""

    def change(views: ViewBatch, logits: Callable[[], Array], moves: Array) -> Array:
        shifts = by * np.array([re.fullmatch(pattern, word) is not None for word in views.game.move_words])
        usual = logits()
        changed = (usual + shifts).argmax(axis=1)
        return np.where(changed == usual.argmax(axis=1), moves, changed)

    return change


def _swapping(swaps: dict[str, str]) -> Change:
    """Make one move in place of another, wherever it is legal."""

    def change(views: ViewBatch, logits: Callable[[], Array], moves: Array) -> Array:
        codes = np.arange(len(views.game.move_words))
        for usual, other in swaps.items():
            codes[views.game.move_code(usual)] = views.game.move_code(other)
        return np.where(views.masks()[np.arange(len(moves)), codes[moves]] > 0, codes[moves], moves)

    return change


def _leanings(patterns: dict[str, str], by: float) -> dict[str, Change]:
    return {f"{name} {x:+g}": _leaning(pattern, x) for name, pattern in patterns.items() for x in (by, -by)}


CHANGES: dict[str, dict[str, Change]] = {
    Skat.name: {
        **{f"bluffs {bid} for a pass": _swapping({"pass": bid}) for bid in ("18", "20", "24", "30", "36")},
        **{f"jumps to {bid} for 18": _swapping({"18": bid}) for bid in ("24", "30")},
        **_leanings({"pass": "pass"}, 5),
        **_leanings({"pass": "pass", "pickup": "pickup", "grand": "grand.*", "aces": ".A", "jacks": ".J"}, 2),
        "null +2": _leaning("null.*", 2),
    },
    Ascenseur.name: {
        **{f"bluffs {bet} for 0": _swapping({"0": bet}) for bet in ("1", "3")},
        "bets 0 for 1": _swapping({"1": "0"}),
        "bets one less from 4": _swapping({str(bet): str(bet - 1) for bet in range(4, 11)}),
        **_leanings({"bet 0": "0", "bets to 1": "[01]", "bets to 2": "[0-2]", "bets to 3": "[0-3]"}, 2),
        **_leanings({"aces": ".A", "court cards": ".[JQK]", "middling cards": ".[6-9T]", "low cards": ".[2-5]"}, 2),
    },
}


class _Changed(CompiledAgent):
    def __init__(self, bot: Agent, change: Change) -> None:
        self._bot, self._change = bot, change

    def _choose(self, game: Game, views: Array, keys: Array, moves: Array) -> None:
        batch = ViewBatch(game, views)
        logits = partial(self._bot.logits, batch)  # type: ignore[attr-defined]
        moves[:] = self._change(batch, logits, self._bot.act_codes(batch, DiceBatch(keys)))


def _gains(game: Game, bot: Agent, changes: Sequence[Change], seed: int, deals: range) -> Array:
    """Return by [deal, change] the lead with the change less that without. The seats take the deals in turn."""
    gains = np.empty((len(deals), len(changes)))
    for seat in range(min(game.seats, len(deals))):
        batch, leads = game.batch(deals[seat :: game.seats], seed, TABLES[game]), []
        for agent in (bot, *(_Changed(bot, change) for change in changes)):
            seated = [agent if other == seat else bot for other in range(game.seats)]
            leads.append(lead_of_player(play_out(batch, seated, seed, common=True), seat))
        gains[seat :: game.seats] = (np.array(leads[1:]) - leads[0]).T
    return gains


def _rows(game: Game, spec: str, trial: Trial) -> list[Row]:
    if not hasattr(bot := load_agent(spec, game), "logits"):
        raise InvalidInput(f"{spec} has no logits for a rule to change")

    def measured(names: list[str], deals: int, first: int, purpose: str) -> list[Row]:
        work = partial(_gains, game, bot, [CHANGES[game.name][name] for name in names], trial.seed)
        found = trial.moments(game.name, work, blocks_of(deals, _AT_ONCE, first), [bot]).intervals()
        return [
            {"name": f"{game.name}-{spec}", "change": purpose + name, "value": mean, "low": low, "high": high}
            | {"deals": deals}
            for name, (mean, low, high) in zip(names, found, strict=True)
        ]

    rows = measured(list(CHANGES[game.name]), max(round(_PICKING_SHARE * trial.deals), 2), trial.deals, "")
    return rows + measured([max(rows, key=lambda row: row["value"])["change"]], trial.deals, 0, "best: ")


def bench_changes(
    scale: float = 1.0,
    agents: Sequence[str] = ("net",),
    game: str | None = None,
    deals: int = DEALS,
    seed: int = SEED,
    workers: int | None = None,
) -> list[Row]:
    """A scale below 1 shortens the run. The best change is measured on so many `deals`."""
    trial = Trial.checked(scale, game, deals, seed, workers)
    return [row for table in trial.tables for spec in agents for row in _rows(table, spec, trial)]
