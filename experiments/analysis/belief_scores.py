"""Scores beliefs on recorded games, by the chances that they gave to the places where the cards really lay."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from tricklab.agents.loading import build_belief, label_of
from tricklab.agents.search.belief import DEFAULT_WORLDS, MAX_SAMPLE, Belief, believed_chances, prepare_belief
from tricklab.simulator import Deal, Game, InvalidInput, ViewBatch
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.model.game import MAX_SEED
from tricklab.simulator.model.internals import spec_of, statistics_of
from tricklab.simulator.model.script import script_of
from tricklab.simulator.model.worlds import places_in
from tricklab.simulator.support.errors import one_of, quoted, whole_number
from tricklab.simulator.support.files import FilePath

from ..data.sources import Recorded
from ..data.unrolling import Unrolled, unroll, unrolled, warn_of_skipped
from ..support.terminal import status_line
from ..tournaments.ratings import ratio_intervals

if TYPE_CHECKING:
    import pandas as pd

BREAKDOWNS = "trick", "role", "chance"
MOST_BELIEFS = 32
_BINS = 10
_LEAST_CHANCE = 1e-6  # for a true place, so that one card that a belief rules out doesn't hide all else
_CARDS = 3  # the row of their number, after the log-likelihood, its gain and the Brier score


class _Ratios:
    """Running means over cards. A deal is one observation, since its positions hang together."""

    def __init__(self) -> None:
        self.deals, self._sums = 0, np.zeros(1)

    def add(self, tops: Array, bottoms: Array) -> None:
        tops, bottoms = np.broadcast_arrays(tops, bottoms)
        self.deals += 1
        self._sums = self._sums + np.stack([tops, bottoms, tops**2, tops * bottoms, bottoms**2, bottoms > 0])

    @property
    def bottoms(self) -> Array:
        return self._sums[1]

    def intervals(self) -> Array:
        """Return the means, and the low and high ends of their intervals, along the last axis."""
        return np.moveaxis(ratio_intervals(self._sums), 0, -1)


class BeliefScores:
    """The scores of some beliefs on the same positions."""

    def __init__(self, beliefs: Sequence[str | Belief], worlds: int, seed: int) -> None:
        if not isinstance(beliefs, list | tuple) or not 0 < len(beliefs) <= MOST_BELIEFS:
            raise InvalidInput(f"beliefs must be a list of 1 to {MOST_BELIEFS} names or Beliefs, not {quoted(beliefs)}")
        self._beliefs = [build_belief(spec) for spec in beliefs]
        labels = [label_of(*pair) for pair in zip(beliefs, self._beliefs, strict=True)]
        self._labels = [x + f"#{labels[: at + 1].count(x)}" * (x in labels[:at]) for at, x in enumerate(labels)]
        self._worlds, self._seed = (
            whole_number("worlds", worlds, 1, MAX_SAMPLE),
            whole_number("seed", seed, 0, MAX_SEED),
        )
        self._prepared: set[Game] = set()
        self._groups: dict[tuple[str | None, Any], _Ratios] = defaultdict(_Ratios)
        self._calibration = _Ratios()

    @property
    def deals(self) -> int:
        """How many deals have been scored."""
        return self._calibration.deals

    def add(self, game: Game, number: int, states: Array, views: Array, positions: int | None) -> None:
        """Score a deal, given it and the mover's view before each move. With `positions`, only so many of those."""
        if game not in self._prepared:
            self._prepared.add(game)
            for belief in self._beliefs:
                prepare_belief(belief, game)
        rng, statistics = np.random.default_rng([self._seed, number]), statistics_of(game)
        truths, are_seen = places_in(game, states), places_in(game, views) >= 0
        rows = rng.permutation(np.flatnonzero(((truths >= 0) & ~are_seen).any(axis=1)))[:positions]
        tricks = (views["tricks"].sum(axis=1) + 1) * (views["phase"] == spec_of(game).phases.index("play"))
        sums: dict[tuple[str | None, Any], Any] = defaultdict(float)
        bins = np.zeros((3, len(self._beliefs), _BINS))
        for row, role in zip(rows.tolist(), statistics.roles(views)[rows].tolist(), strict=True):
            view, hidden, seed = (
                ViewBatch(game, views)[row],
                (truths[row] >= 0) & ~are_seen[row],
                int(rng.integers(2**62)),
            )
            chances = np.stack([believed_chances(belief, view, self._worlds, seed, hidden) for belief in self._beliefs])
            is_true = np.arange(game.seats + 1)[:, None] == truths[row, hidden]
            logs = np.log(chances[:, is_true].clip(_LEAST_CHANCE)).sum(axis=1)
            found = [
                logs,
                logs - logs[0],
                ((chances - is_true) ** 2).sum(axis=(1, 2)),
                np.full_like(logs, hidden.sum()),
            ]
            for group in (None, None), ("trick", int(tricks[row])), ("role", statistics.role_names[role]):
                sums[group] += np.stack(found)
            for own, counts in zip(chances, bins.transpose(1, 0, 2), strict=True):
                is_open = (own > 1e-12) & (own < 1 - 1e-12)  # what is certain would flatter any belief
                at = (own[is_open] * _BINS).astype(np.int64)
                counts += [np.bincount(at, x, _BINS) for x in (own[is_open], is_true[is_open], None)]
        for name, totals in sums.items():
            self._groups[name].add(totals[:_CARDS], totals[_CARDS])
        if len(rows):
            self._calibration.add(bins[:2], bins[2])

    def rows(self, by: str | None = None) -> list[dict[str, Any]]:
        """Return the rows of `rate_beliefs`."""
        if by == "chance":
            return self._calibration_rows()
        (said, happened), cases = self._calibration.intervals()[..., 0], self._calibration.bottoms[0]
        errors = np.nansum(abs(said - happened) * cases, axis=1) / cases.sum(axis=1).clip(1)
        found = []
        for (_, group), ratios in sorted(
            (item for item in self._groups.items() if item[0][0] == by), key=lambda x: x[0][1]
        ):
            logs, gains, briers = ratios.intervals().tolist()
            for at, label in enumerate(self._labels):
                row = {"belief": label} | ({by: group} if by else {})
                row |= dict(
                    zip(
                        ("log_likelihood", "low", "high", "gain", "gain_low", "gain_high"),
                        logs[at] + gains[at],
                        strict=True,
                    )
                )
                row |= {"brier": briers[at][0]} | ({} if by else {"calibration_error": float(errors[at])})
                found.append(row | {"cards": int(ratios.bottoms[0, at]), "deals": ratios.deals})
        return found

    def _calibration_rows(self) -> list[dict[str, Any]]:
        (said, happened), cases = self._calibration.intervals(), self._calibration.bottoms[0]
        return [
            {"belief": self._labels[at], "chance": float(said[at, place, 0])}
            | dict(zip(("observed", "low", "high"), happened[at, place].clip(0, 1).tolist(), strict=True))
            | {"cases": int(cases[at, place])}
            for at, place in np.argwhere(cases)
        ]


def _parts(games: FilePath | Iterable[Deal], skipped: Counter[str]) -> Iterator[Unrolled]:
    if isinstance(games, str | os.PathLike):
        yield from unrolled(games, skipped)
        return
    for number, deal in enumerate(games if isinstance(games, Iterable) else [games]):
        if not isinstance(deal, Deal):
            raise InvalidInput(f"games must be a file of records, a tournament's folder or deals, not {quoted(games)}")
        yield unroll([Recorded(number, deal.game, script_of(deal), [], [], [])], number)


def _deals(games: FilePath | Iterable[Deal], skipped: Counter[str]) -> Iterator[tuple[Game, int, Array, Array]]:
    for part in _parts(games, skipped):
        for owner, recorded in enumerate(part.games):
            if not part.is_legal[rows := np.flatnonzero(part.owners == owner)].all():
                skipped["games with a move that the rules don't allow"] += 1
            elif len(rows):
                yield recorded.game, int(part.deals[rows[0]]), part.states.take(rows), part.views.take(rows)


def score_beliefs(
    games: FilePath | Iterable[Deal],
    beliefs: Sequence[str | Belief],
    deals: int | None,
    positions: int | None,
    worlds: int,
    seed: int,
    progress: bool,
) -> BeliefScores:
    """Do the work of `rate_beliefs`, for all its breakdowns at once."""
    scores, skipped = BeliefScores(beliefs, worlds, seed), Counter[str]()
    deals, positions = (
        x if x is None else whole_number(name, x, 1, 10**12) for name, x in (("deals", deals), ("positions", positions))
    )
    with status_line(progress) as show:
        for deal in islice(_deals(games, skipped), deals):
            scores.add(*deal, positions)
            show(scores.deals / deals if deals else 0, f"{scores.deals:,} deals")
    if not scores.deals:
        raise InvalidInput("these games have no position with a hidden card")
    warn_of_skipped(games if isinstance(games, str | os.PathLike) else "the deals", skipped)
    return scores


def rate_beliefs(
    games: FilePath | Iterable[Deal],
    beliefs: Sequence[str | Belief],
    *,
    by: str | None = None,
    deals: int | None = None,
    positions: int | None = None,
    worlds: int = DEFAULT_WORLDS,
    seed: int = 0,
    progress: bool = True,
) -> pd.DataFrame:
    """Measure how well some beliefs predict the hidden cards of recorded games.

    Before each move, every belief gives the probabilities of where the cards lie that the player to move has not seen.
    These are scored against where the cards really lay.

    Args:
        games: A file of ISS or tricklab records, a tournament's folder, or deals, such as a `DealBatch`.
        beliefs: A list of `Belief` objects or their names.
        by: "trick" or "role" splits the scores by the number of the trick or by the player's role. Trick 0 stands for
            all decisions before the first lead. "chance" returns a calibration table instead. That sorts the
            probabilities into ten bins, and gives each bin's mean `chance` and the share that was `observed` to come
            true.
        deals: Use only this many deals, from the start. By default all are used.
        positions: Use only this many positions of each deal, chosen at random. More deals then fit into the same time,
            which gives narrower intervals. By default all are used.
        worlds: For a belief with a `log_likelihood`, the number of sampled deals from which its probabilities are
            estimated.
        seed: The seed of the sampling. The same seed gives the same result.
        progress: Whether to show the progress.

    Returns:
        A row for each `belief`. `log_likelihood` is the mean natural log of the probability given to a hidden card's
        true place, with a 95% interval from `low` to `high`. `gain` is that figure less the first belief's on the same
        cards. `brier` is the mean Brier score of a card, and `calibration_error` the mean distance between a
        probability and the share that came true.

    Example:
        >>> from tricklab.agents import play_on
        >>> from tricklab.simulator import Skat
        >>> play_on(games := Skat().batch(20, seed=1), "heuristic")
        >>> bool(rate_beliefs(games, ["uniform", "net"], progress=False).gain_low[1] > 0)
        True
    """
    import pandas as pd

    if by is not None:
        one_of("by", by, BREAKDOWNS)
    return pd.DataFrame(score_beliefs(games, beliefs, deals, positions, worlds, seed, progress).rows(by))
