"""Checks an environment's options, and turns them into what its compiled loop reads."""

import dataclasses
import inspect
import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
from gymnasium import spaces

from tricklab.agents import Agent, load_agent
from tricklab.agents.core.decisions import phases_of
from tricklab.agents.core.runner import AgentRunner
from tricklab.agents.heuristic.agents import NOT_INLINE, inline_policy_of
from tricklab.agents.loading import label_of
from tricklab.simulator import Game, InvalidInput
from tricklab.simulator.compiled.bits import set_of
from tricklab.simulator.core.encoding import FULL
from tricklab.simulator.games.registry import game_class
from tricklab.simulator.model.encoding import Encoding
from tricklab.simulator.model.internals import spec_of, statistics_of
from tricklab.simulator.model.spec import MatchEntry
from tricklab.simulator.support.errors import one_of, quoted, unknown, whole_number
from tricklab.simulator.support.options import UnknownOption

from .rewards import SCORE, WIN, Reward, is_by_matches, reward_code
from .state import DRAWN, EVERYONE, Setup

AgentSpec = str | Agent

_QUICK_TRIES, _SLOW_TRIES = 500_000, 10_000


def checked_game(game: Game | str, rules: Mapping[str, Any]) -> Game:
    """Return the rule set for a game or its name with some more options, or name the option that is unknown."""
    kind = type(game) if isinstance(game, Game) else game_class(game)
    known = [option.name for option in dataclasses.fields(kind)]
    for name in rules:
        if name not in known:
            own = (inspect.signature(settings).parameters.values() for settings in (LearnerSettings, Settings))
            known += [option.name for options in own for option in options if option.kind is option.KEYWORD_ONLY]
            if name in known:
                raise UnknownOption(
                    f"{name} is an option of the environments that have one learner; here you move every seat"
                )
            raise UnknownOption(unknown("option", name, known))
    return kind(**(game.options if isinstance(game, Game) else {}) | dict(rules))


class Settings:
    """The checked options of an environment where the caller moves every seat: see docs/reference/environments.md."""

    def __init__(
        self,
        game: Game | str,
        *,
        observation: str = "full",
        reward: Reward = "lead",
        episode: str = "deal",
        cards: int | None = None,
        standings: Sequence[int] | None = None,
        deals_left: int | None = None,
        skip_forced: bool = False,
        on_illegal: str = "end",
        illegal_reward: float | None = None,
        **rules: Any,
    ) -> None:
        self.game = game = checked_game(game, rules)
        self.encoding = Encoding(type(game), observation)
        self.by_matches = is_by_matches(episode)
        self.cards, self.place = cards, self.place_in_match(standings, deals_left)
        self.templates = spec_of(game).templates(self.by_matches, cards)
        first = spec_of(game).templates_at(self.place, cards)
        first_deal = int(first["number"][0])
        if not self.by_matches:
            self.templates = first
        elif self.place is not None:
            self.templates[first_deal : first_deal + 1] = first
        self.reward_function = reward if callable(reward) else None
        self.seat = EVERYONE
        self.agents: list[AgentRunner] = []

        self.setups = np.zeros(1, Setup.dtype)
        setup = self.setups[0]
        setup.reward = reward_code(reward)
        setup.by_matches, setup.first_deal, setup.encoding = self.by_matches, first_deal, self.encoding.code
        setup.is_strict = one_of("on_illegal", on_illegal, ("end", "raise")) == "raise"
        if skip_forced not in (True, False):
            raise InvalidInput(f"skip_forced must be true or false, not {quoted(skip_forced)}")
        setup.skips_forced, setup.phases, setup.situations, setup.most_tries = skip_forced, -1, -1, _QUICK_TRIES
        if illegal_reward is not None and not (isinstance(illegal_reward, Real) and math.isfinite(illegal_reward)):
            raise InvalidInput(f"illegal_reward must be a number, not {quoted(illegal_reward)}")
        self.illegal_reward = float(self._least_return(setup.reward) - 1 if illegal_reward is None else illegal_reward)
        setup.illegal_reward = self.illegal_reward

    @property
    def deals_each(self) -> int:
        """The number of deals in an episode."""
        return self.game.match_length if self.by_matches else 1

    @property
    def places(self) -> int:
        """How many take part in an episode."""
        return self.game.players if self.by_matches else self.game.seats

    def observation_space(self) -> "spaces.Box[Any]":
        """Return a new space of the observations."""
        low, high = (0, 1) if self.encoding.code != FULL else (-np.iinfo(np.int16).max, np.iinfo(np.int16).max)
        return spaces.Box(low, high, (self.encoding.length,), self.encoding.dtype)

    def action_space(self) -> spaces.Discrete[np.int64]:
        """Return a new space of the actions."""
        return spaces.Discrete(self.encoding.actions)

    def place_in_match(self, standings: Any, deals_left: Any) -> MatchEntry | None:
        """Check a user's standings. Without `deals_left` a match begins with its first deal."""
        if self.by_matches and standings is not None and deals_left is None:
            deals_left = self.game.match_length - 1
        return spec_of(self.game).place_in_match(standings, deals_left)

    def checked_seat(self, seat: Any) -> int:
        """Check a user's seat. None becomes DRAWN."""
        return DRAWN if seat is None else whole_number("seat", seat, 0, self.places - 1)

    def runner(self, spec: AgentSpec) -> AgentRunner:
        """Load an agent for this game."""
        return AgentRunner(label_of(spec), load_agent(spec, self.game))

    def _least_return(self, reward: int) -> int:
        lowest, highest = spec_of(self.game).score_bounds()
        return -1 if reward == WIN else self.deals_each * (lowest if reward == SCORE else lowest - highest)


class LearnerSettings(Settings):
    """The checked options of an environment with one learner among agents."""

    def __init__(
        self,
        game: Game | str,
        *,
        decides: str = "all",
        opponents: AgentSpec | Sequence[AgentSpec] = "heuristic",
        helper: AgentSpec | None = None,
        seat: int | None = None,
        role: str | Sequence[str] | None = None,
        kind: str | Sequence[str] | None = None,
        **options: Any,
    ) -> None:
        super().__init__(game, **options)
        setup = self.setups[0]
        self.seat = self.checked_seat(seat)
        setup.phases = phases_of(self.game, decides)
        if helper is not None and decides == "all":
            raise InvalidInput("helper has nothing to do here, since the learner makes every decision of its seat")
        if filters := {name: value for name, value in (("role", role), ("kind", kind)) if value is not None}:
            if decides != "cards" or self.by_matches or statistics_of(self.game).situations == {0: {}}:
                raise InvalidInput(f"{' and '.join(filters)} can only filter the lone deals of SkatPlay-v0")
            setup.situations = self._filtered(filters)

        specs: list[Any] = ["heuristic" if helper is None else helper, *self._listed(opponents)]
        loaded: list[Any] = []
        for steps, spec in enumerate(specs):
            if spec not in loaded:  # so that one call serves all of an agent's seats
                self.agents.append(self.runner(spec))
                setup.policies[len(loaded)] = inline_policy_of(self.agents[-1].agent)
                loaded.append(spec)
            setup.agents[steps] = loaded.index(spec)
        if NOT_INLINE in setup.policies[: len(loaded)]:
            setup.most_tries = _SLOW_TRIES
        setup.tells_agents = self.by_matches and any(runner.listens(self.game) for runner in self.agents)

    def _listed(self, opponents: Any) -> list[Any]:
        listed = list(opponents) if isinstance(opponents, list | tuple) else [opponents]
        if len(listed) not in (1, self.places - 1):
            raise InvalidInput(
                f"opponents must be one agent, or {self.places - 1} from the learner's left on, not {len(listed)}"
            )
        return listed * ((self.places - 1) // len(listed))

    def _filtered(self, filters: Mapping[str, Any]) -> int:
        situations = statistics_of(self.game).situations
        passing = set(situations)
        for name, wanted in filters.items():
            choices = list(dict.fromkeys(word for words in situations.values() for word in words[name]))
            asked = {one_of(name, word, choices) for word in (wanted if isinstance(wanted, list | tuple) else [wanted])}
            passing = {number for number in passing if asked.intersection(situations[number][name])}
        if not passing:
            raise InvalidInput(f"no deal fits {' and '.join(f'{name}={value!r}' for name, value in filters.items())}")
        return set_of(passing)
