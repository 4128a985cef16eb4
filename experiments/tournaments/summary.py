"""What the figures need of a shard. It comes from the stored columns alone, so a run that is read back agrees."""

from dataclasses import dataclass

import numpy as np

from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.model.internals import statistics_of

from .plan import Plan
from .shard import Played


@dataclass
class Summary:
    """A shard, reduced to what the figures need."""

    scores: Array  # [observation, pair, side]: the mean per player and deal
    wins: Array  # likewise: the share of the matches that the side won
    parts: Array  # [observation, pair, table]: what each table adds to the pair's diff
    line_ups: Array  # [observation, pair, line-up]: the diff at those tables alone
    counts: dict[str, Array]  # by agent
    groups: dict[str, Array]  # by way of breaking down: `Ratios` sums, by [sum, agent, group]


def summarise(plan: Plan, played: Played) -> Summary:
    """Reduce a shard's columns to its summary."""
    game, observations = plan.game, len(played.shard)
    scores = np.stack([played.numbers[f"score_{seat}"] for seat in range(game.players)])
    faults = np.stack([played.numbers.get(f"fault_{seat}", scores[0] & 0) for seat in range(game.players)]) > 0
    sides = np.stack([plan.tables == side for side in range(plan.sides)], axis=2)  # [table, player, side]
    totals = _by_player(plan, scores)
    by_table = _by_pair(plan, np.einsum("optk,tks->opts", totals, sides / (sides[..., 0].sum() * plan.deals_each)))
    line_ups = np.zeros((observations, len(plan.pairs), 0))
    if plan.line_ups:
        sizes = sides.sum(axis=1)  # [table, side]
        at_table = np.einsum("optk,tk->opt", totals, (sides / sizes[:, None]) @ [1, -1] / plan.deals_each)
        line_ups = np.stack([at_table[..., sizes[:, 0] == size].mean(axis=2) for size in plan.line_ups], axis=2)
    wins = np.zeros((observations, len(plan.pairs), 2))
    if plan.by_matches:
        has_faulted = np.einsum("optk,tks,tjs->optj", _by_player(plan, faults), sides, sides) > 0
        standing = np.where(has_faulted, -np.inf, totals)
        winners = standing == standing.max(axis=3, keepdims=True)
        shares = winners / winners.sum(axis=3, keepdims=True)
        wins = _by_pair(plan, np.einsum("optk,tks->ops", shares, sides / len(plan.tables)))

    agents, facts = np.tile(plan.agents[: game.seats], observations), played.numbers
    counts = {
        name: np.bincount(agents[np.broadcast_to(happened, agents.shape)], minlength=len(plan.labels))
        for name, happened in {
            "deals": agents >= 0,
            "faults": faults[: game.seats],
            **statistics_of(game).tally(facts),
        }.items()
    }
    leads = ((scores * game.players - scores.sum(axis=0)) / (game.players - 1))[: game.seats]
    owners = np.arange(observations).repeat(plan.rows_each) * len(plan.labels) + agents
    groups = {
        way: _ratio_sums(leads, owners * len(names) + codes, (observations, len(plan.labels), len(names)))
        for way, codes in statistics_of(game).groups(facts).items()
        for names in [statistics_of(game).group_names[way]]
    }
    return Summary(by_table.sum(axis=2), wins, by_table[..., 0] - by_table[..., 1], line_ups, counts, groups)


def _by_pair(plan: Plan, by_group: Array) -> Array:
    """From [observation, group, ..., side] to [observation, pair, ..., side]: the mean over the groups with both."""
    if plan.seating == "pairs":
        return by_group
    found = []
    for pair in plan.pairs:
        together = [(number, group) for number, group in enumerate(plan.groups) if set(pair) <= set(group)]
        found.append(np.mean([by_group[:, x][..., [*map(group.index, pair)]] for x, group in together], axis=0))
    return np.stack(found, axis=1)


def _by_player(plan: Plan, by_seat: Array) -> Array:
    """From [seat, row] to the sums over each match, by [observation, group, table, player]."""
    values = by_seat.reshape(len(by_seat), -1, plan.deals_each, len(plan.groups), len(plan.tables))
    seats = np.argsort(plan.players, axis=1)
    return np.moveaxis(sum(values[seats[deal], :, deal].astype(np.float64) for deal in range(len(seats))), 0, 3)  # type: ignore[arg-type]


def _ratio_sums(values: Array, cells: Array, shape: tuple[int, ...]) -> Array:
    size = int(np.prod(shape))
    sums, counts = (np.bincount(cells.ravel(), w, size).reshape(shape) for w in (values.ravel(), None))
    return np.stack([part.sum(axis=0) for part in (sums, counts, sums**2, sums * counts, counts**2, counts > 0)])
