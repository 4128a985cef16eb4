"""Reads any agent as a strategy on a tree, and as a table for people."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from tricklab.agents import Agent, load_agent
from tricklab.agents.core.agent import batch_limit_of
from tricklab.agents.core.runner import AgentRunner
from tricklab.agents.loading import label_of
from tricklab.simulator import DiceBatch, Game, InvalidInput, View, ViewBatch
from tricklab.simulator.compiled.rng import fold_in, root_key
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.model.batch import Waiting
from tricklab.simulator.model.game import checked_seed
from tricklab.simulator.model.internals import spec_of
from tricklab.simulator.support.errors import quoted, real_number

from ..support.terminal import progress_bar
from .tree import MAX_ENDINGS, Tree

if TYPE_CHECKING:
    import pandas as pd

Policy = str | Agent | Callable[[View], Mapping[str, float]]

MAX_ROWS = 1_000_000  # of a table
_AT_ONCE = 8192


class _FromFunction(Agent):
    """A function from a view to its moves' probabilities."""

    def __init__(self, function: Callable[[View], Mapping[str, float]]) -> None:
        self._function = function

    def probabilities(self, views: ViewBatch) -> Array:
        chances = np.zeros((len(views), len(views.game.move_words)))
        for row, view in enumerate(views):
            if not isinstance(told := self._function(view), Mapping):
                raise InvalidInput(f"a policy must return a dict from moves to probabilities, not {quoted(told)}")
            for move, chance in told.items():
                chances[row, views.game.move_code(move)] = real_number("a probability", chance, 0, 1)
        return chances


class Asked:
    """An agent or a function that is asked for its probabilities. One that has none is asked for its moves."""

    def __init__(self, policy: Policy, game: Game, seed: int | None) -> None:
        is_function = callable(policy) and not isinstance(policy, Agent | type)
        self.agent = _FromFunction(policy) if is_function else load_agent(policy, game)  # type: ignore[arg-type]
        self._runner = AgentRunner("policy" if is_function else label_of(policy, self.agent), self.agent)  # type: ignore[arg-type]
        self._has_seed, self._key = seed is not None, root_key(checked_seed(seed or 0), "fixed policy")
        if self.agent.needs_memory:
            raise InvalidInput(
                f"{self._runner.label} keeps notes (needs_memory), so a view alone doesn't determine its policy"
            )

    def probabilities(self, views: ViewBatch, keys: Array) -> Array:
        """Return the chances by [view, move]. `keys` are those of the information sets, and seed any random moves."""
        masks, offered = views.masks(), self.agent.probabilities(views)
        if offered is None:
            return np.eye(masks.shape[1])[self._moves(views, keys)]
        chances = np.asarray(offered, np.float64)
        is_fit = chances.shape == masks.shape and (chances >= 0).all() and not chances[masks == 0].any()
        if not is_fit or not np.allclose(chances.sum(axis=1), 1, 0, 1e-5):
            raise InvalidInput(
                f"the probabilities of {self._runner.label} must be of shape {masks.shape}, add up to 1 in each view, "
                "and be 0 for illegal moves"
            )
        return chances / chances.sum(axis=1, keepdims=True)

    def _moves(self, views: ViewBatch, keys: Array) -> Array:
        def answer(key: int) -> Array:
            dice = DiceBatch(fold_in(keys ^ key, 0))  # type: ignore[arg-type]
            self._runner.check(views, moves := self._runner.answer(Waiting(np.arange(len(views)), views, dice), None))
            return moves

        moves = answer(self._key)
        if not self._has_seed and (batch_limit_of(self.agent) or (moves != answer(~self._key)).any()):
            raise InvalidInput(
                f"{self._runner.label} draws random numbers and offers no probabilities: give a seed, and it is "
                "measured as the deterministic policy that it plays with that seed"
            )
        return moves


def _in_parts(tree: Tree, sets: Array, asked: Asked) -> Iterator[tuple[Array, Array]]:
    step = batch_limit_of(asked.agent) or _AT_ONCE
    for part in (sets[first : first + step] for first in range(0, len(sets), step)):
        yield part, asked.probabilities(tree.views_of(part), tree.sets["key"][part])


def strategy_of(tree: Tree, by_seat: list[Asked], progress: bool = False) -> Array:
    """Return the strategy that some agents play on a tree that is not symmetric."""
    strategy = np.ones(len(tree.sequences))
    with progress_bar("asking", len(tree.sets), progress) as advance:
        for seat, asked in enumerate(by_seat):
            for sets, chances in _in_parts(tree, np.flatnonzero(tree.sets["seat"] == seat), asked):
                firsts, counts = tree.sets["first"][sets], tree.sets["stop"][sets] - tree.sets["first"][sets]
                sequences = (firsts - (counts.cumsum() - counts)).repeat(counts) + np.arange(counts.sum())
                strategy[sequences] = chances[np.arange(len(sets)).repeat(counts), tree.sequences["move"][sequences]]
                advance(len(sets))
    return strategy


def policy_table(
    game: Game, policy: Policy, *, cards: int | None = None, seed: int | None = None, max_endings: int = MAX_ENDINGS
) -> pd.DataFrame:
    """Return what an agent does in a small game, with a row for each legal move of each decision.

    Decisions that differ only by a renaming of the suits are listed once. The arguments are as for `exploitability`.

    Returns:
        A DataFrame with the `seat`, the cards that it has seen, the `moves` so far, and the `move` with its
        `probability`. The columns for the cards are named like the keywords of `game.view`.

    Raises:
        InvalidInput: The game is too large, or the table would have over a million rows.
    """
    import pandas as pd

    tree, rows = Tree(game, cards, "lead", is_symmetric=True, limit=max_endings), list[dict[str, Any]]()
    if len(tree.sequences) > MAX_ROWS:
        raise InvalidInput(f"the table would have {len(tree.sequences):,} rows, and the limit is {MAX_ROWS:,}")
    for sets, chances in _in_parts(tree, np.arange(len(tree.sets)), Asked(policy, game, seed)):
        for view, own in zip(tree.views_of(sets), chances, strict=True):
            known = {"seat": view.seat, **spec_of(game).seen_cards(view), "moves": " ".join(view.moves)}
            rows += [known | {"move": move, "probability": own[game.move_code(move)]} for move in view.legal_moves]
    return pd.DataFrame(rows)
