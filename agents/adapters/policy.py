"""A policy that was trained elsewhere, on our observations, as an agent."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tricklab.simulator import DiceBatch, Game, IllegalMove, InvalidInput, View, ViewBatch
from tricklab.simulator.compiled.rng import key_from
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.core.encoding import translated
from tricklab.simulator.model.encoding import ENCODINGS, Encoding
from tricklab.simulator.model.internals import states_of
from tricklab.simulator.support.errors import one_of, quoted, whole_numbers

from ..core.agent import Agent
from ..core.decisions import DECISIONS, phases_of
from ..loading import load_agent


class PolicyAgent(Agent):
    """An agent that plays by a function of observations and masks, such as a policy trained in our environments.

    Args:
        policy: `policy(observations, masks)` gets a row of each for every view, and returns their actions.
        observation: The encoding that it was trained on, "full" or "compact".
        decides: "all", or "bids" or "cards" to make only the decisions of the environments of that name.
        helper: The agent that makes the other decisions.
        label: What results call it.

    Example:
        >>> from tricklab.simulator import Skat
        >>> agent = PolicyAgent(lambda observations, masks: masks.argmax(axis=1))
        >>> agent.act(Skat().deal(seed=1).view(1), 0)
        'pass'
    """

    def __init__(
        self,
        policy: Callable[[Array, Array], Any],
        observation: str = "full",
        *,
        decides: str = "all",
        helper: str | Agent = "heuristic",
        label: str | None = None,
    ) -> None:
        if not callable(policy):
            raise InvalidInput(f"policy must be a function of observations and masks, not {quoted(policy)}")
        self._policy, self._helper, self.label = policy, helper, label
        self._observation = one_of("observation", observation, ENCODINGS)
        self._decides = one_of("decides", decides, DECISIONS)
        self._helpers: dict[Game, Agent] = {}

    def prepare(self, game: Game) -> None:
        """Load the helper, if there is work for one."""
        if self._decides != "all":
            self.needs_memory = self._helper_for(game).needs_memory

    def act_batch(self, views: Sequence[View], rngs: Sequence[np.random.Generator]) -> Sequence[str]:
        """Return the policy's or the helper's move for each view."""
        if not len(views):
            return []
        batch, keys = ViewBatch.of(views), np.array([key_from(rng) for rng in rngs], np.int64)
        return [batch.game.move_words[code] for code in self.act_codes(batch, DiceBatch(keys))]

    def act_codes(self, views: ViewBatch, dice: DiceBatch) -> Array:
        """Like `act_batch`, with moves as codes. A masked action raises IllegalMove."""
        game, states, moves = views.game, states_of(views), np.empty(len(views), np.int64)
        is_own = phases_of(game, self._decides) >> states["phase"].astype(np.int64) & 1 == 1
        if is_own.any():
            moves[is_own] = self._ask_policy(game, states if is_own.all() else states[is_own])
        if not is_own.all():
            others = ViewBatch(game, states[~is_own])
            moves[~is_own] = self._helper_for(game).act_codes(others, DiceBatch(dice.keys[~is_own]))
        return moves

    def _helper_for(self, game: Game) -> Agent:
        if game not in self._helpers:
            self._helpers[game] = load_agent(self._helper, game)
        return self._helpers[game]

    def _ask_policy(self, game: Game, views: Array) -> Array:
        observations, masks, orders = Encoding(type(game), self._observation).encode(views)
        actions = whole_numbers("the policy's actions", self._policy(observations, masks.copy()))
        if len(actions) != len(views):
            raise IllegalMove(f"the policy must return {len(views)} actions, one for each row, not {len(actions)}")
        is_legal = (actions >= 0) & (actions < masks.shape[1])
        is_legal &= masks[np.arange(len(views)), actions * is_legal] == 1
        if not is_legal.all():
            row = is_legal.argmin()
            raise IllegalMove(f"action {actions[row]} is masked; the mask allows {masks[row].nonzero()[0].tolist()}")
        return translated(views, orders, actions, are_actions=True)
