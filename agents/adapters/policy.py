"""A policy that was trained elsewhere, on our observations, as an agent."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tricklab.simulator import DiceBatch, Game, IllegalMove, InvalidInput, View, ViewBatch
from tricklab.simulator.compiled.rng import key_from
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.core.encoding import translated
from tricklab.simulator.model.encoding import ENCODINGS, Encoded, Encoding
from tricklab.simulator.model.internals import states_of
from tricklab.simulator.support.errors import one_of, quoted, whole_number, whole_numbers

from ..core.agent import Agent
from ..core.decisions import DECISIONS, phases_of
from ..loading import load_agent
from ..neural.agent import checked_temperature, drawn_by, require_worlds
from ..neural.inference import Manner
from ..neural.outside_evaluators import AgentEvaluator, by_move, checked_logits, finite_logits
from ..neural.search import MAX_WORLDS, MOST_SEARCHES, Search, usual_search
from ..neural.search_settings import SearchSettings


class PolicyAgent(Agent):
    """An agent that plays by a function of observations and masks, such as a policy trained in our environments.

    Args:
        policy: A function `policy(observations, masks)`, whose arguments have a row for each view. It returns either an
            action for each view, or logits as floats by [view, action]. The legal action with the highest logit is then
            played.
        observation: The encoding that the policy was trained on, such as "full" or "compact".
        decides: Which decisions the policy makes: "all", "bids" for those before the first card, or "cards" for the
            card play.
        helper: The agent that makes the other decisions.
        label: The agent's name in results.
        worlds: If it is above 0, the agent searches as `hard` does, in up to this many sampled deals for a move. The
            policy must return logits for that.
        temperature: If it is above 0, moves are drawn from the softmax of the logits divided by this number. It can't
            be combined with `worlds`.
        settings: The `SearchSettings` of the search.
        **changes: Fields of `SearchSettings`, such as `belief`. They override those in `settings`.

    Example:
        >>> from tricklab.simulator import Skat
        >>> agent = PolicyAgent(lambda observations, masks: masks.argmax(axis=1))
        >>> agent.act(Skat().deal(seed=1).view(1), 0)
        'pass'
    """

    _search: Search | None = None  # unless it is the usual one

    def __init__(
        self,
        policy: Callable[[Array, Array], Any],
        observation: str = "full",
        *,
        decides: str = "all",
        helper: str | Agent = "heuristic",
        label: str | None = None,
        worlds: int = 0,
        temperature: float = 0.0,
        settings: SearchSettings | None = None,
        **changes: Any,
    ) -> None:
        if not callable(policy):
            raise InvalidInput(f"policy must be a function of observations and masks, not {quoted(policy)}")
        self._policy, self._helper, self.label = policy, helper, label
        self._observation = one_of("observation", observation, ENCODINGS)
        self._decides = one_of("decides", decides, DECISIONS)
        self._worlds = whole_number("worlds", worlds, 0, MAX_WORLDS)
        self._temperature = checked_temperature(temperature, self._worlds)
        self._most_views = MOST_SEARCHES if self._worlds else None
        self._helpers: dict[Game, Agent] = {}
        if search := Search.given(settings, changes):
            require_worlds(self._worlds)
            self._search = search

    def prepare(self, game: Game) -> None:
        """Load the helper if it has decisions to make, and prepare any belief and opponent models of the search."""
        if self._search is not None:
            self._search.prepare_parts(game)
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
        own, others = self._share_out(game, states)
        if len(own):
            moves[own] = self._own_moves(game, states.take(own), dice.keys[own])
        if len(others):
            moves[others] = self._helpers_moves(game, states.take(others), dice.keys[others])
        return moves

    def logits(self, views: Sequence[View]) -> Array:
        """Return the policy's logits by [view, move code], with -inf for illegal moves.

        Where the helper decides, its move has the logit 0 and every other move has -inf.

        Raises:
            InvalidInput: The policy returns actions, and not logits.
        """
        game, states = (batch := ViewBatch.of(views)).game, states_of(batch)
        logits, (own, others) = np.full((len(states), len(game.move_words)), -np.inf), self._share_out(game, states)
        if len(own):
            encoded, answer = self._ask_policy(game, part := states.take(own))
            logits[own] = finite_logits(by_move(part, encoded, checked_logits(answer, encoded.masks.shape)))
        if len(others):
            logits[others, self._helpers_moves(game, states.take(others), np.zeros_like(others))] = 0
        return logits

    def probabilities(self, views: ViewBatch) -> Array | None:
        """Return each move's probability by [view, move code], or None if it has no temperature or uses a helper."""
        is_drawn = self._temperature > 0 and self._decides == "all"
        return drawn_by(self.logits(views), self._temperature) if is_drawn else None

    def _share_out(self, game: Game, views: Array) -> tuple[Array, Array]:
        """Return the rows that the policy decides, and those that are the helper's."""
        is_own = phases_of(game, self._decides) >> views["phase"].astype(np.int64) & 1 == 1
        return np.flatnonzero(is_own), np.flatnonzero(~is_own)

    def _helpers_moves(self, game: Game, views: Array, keys: Array) -> Array:
        return self._helper_for(game).act_codes(ViewBatch(game, views), DiceBatch(keys))

    def _helper_for(self, game: Game) -> Agent:
        if game not in self._helpers:
            self._helpers[game] = load_agent(self._helper, game)
        return self._helpers[game]

    def _ask_policy(self, game: Game, views: Array) -> tuple[Encoded, Any]:
        encoded = Encoding(type(game), self._observation).encode(views)
        return encoded, self._policy(encoded.observations, encoded.masks.copy())

    def _own_moves(self, game: Game, views: Array, keys: Array) -> Array:
        if self._worlds or self._temperature:
            evaluator = AgentEvaluator(game, self.logits)
            moves = evaluator.choose(views, keys, Manner(temperature=self._temperature))
            if self._worlds:
                (self._search or usual_search()).improve(evaluator, views, keys, self._worlds, moves)
            return moves
        (_, masks, orders), answer = self._ask_policy(game, views)
        if np.ndim(answer) == 2:
            answer = finite_logits(np.where(masks, checked_logits(answer, masks.shape), -np.inf)).argmax(axis=1)
        actions = whole_numbers("the policy's actions", answer)
        if len(actions) != len(views):
            raise IllegalMove(f"the policy must return {len(views)} actions, one for each row, not {len(actions)}")
        is_legal = (actions >= 0) & (actions < masks.shape[1])
        is_legal &= masks[np.arange(len(views)), actions * is_legal] == 1
        if not is_legal.all():
            row = is_legal.argmin()
            raise IllegalMove(f"action {actions[row]} is masked; the mask allows {masks[row].nonzero()[0].tolist()}")
        return translated(views, orders, actions, are_actions=True)
