"""Both games as PettingZoo environments, in which the caller moves every seat. Needs `tricklab[pettingzoo]`."""

import math
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from pettingzoo import AECEnv

from tricklab.simulator import Game, View
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.model.internals import spec_of
from tricklab.simulator.support.errors import switch

from .rendering import METADATA, checked_render_mode, render
from .self_play import hidden_cards_shape
from .settings import Settings
from .tables import Frame, Tables, checked_action

__all__ = ["TrickAECEnv"]


class TrickAECEnv(AECEnv):  # type: ignore[misc]
    """A PettingZoo AEC environment. Its agents are "player_0" and so on, and the mask is `info["action_mask"]`.

    Args:
        game: A rule set, or a game's name.
        render_mode: "ansi", "human" or "rgb_array".
        mask_in_observation: Observe a dict of `observation` and `action_mask`, as PettingZoo's own card games do. Its
            utilities and Tianshou look for the mask there.
        **options: The options of the game's rules, and those in docs/reference/environments.md except the ones that
            choose an agent or a seat.
    """

    metadata: ClassVar = METADATA | {"name": "tricklab_v0", "is_parallelizable": False}

    def __init__(
        self, game: Game | str, render_mode: str | None = None, *, mask_in_observation: bool = False, **options: Any
    ) -> None:
        super().__init__()
        settings = Settings(game, **options)
        self.game, self.illegal_reward = settings.game, settings.illegal_reward
        self.render_mode = checked_render_mode(render_mode)
        self._players = {
            f"player_{player}": player for player in sorted(spec_of(self.game).players_in(0)[: settings.places])
        }
        self.possible_agents = list(self._players)
        self._has_masks = switch("mask_in_observation", mask_in_observation)
        self.observation_spaces = {agent: self._new_space(settings) for agent in self._players}
        self.action_spaces = {agent: settings.action_space() for agent in self._players}
        self.state_space = self._new_state_space(settings)
        self._tables = Tables(settings, 1)

    def observation_space(self, agent: str) -> "spaces.Space[Any]":
        """Return an agent's observation space, which is the same for all."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Discrete[np.int64]:
        """Return an agent's action space, which is the same for all."""
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Begin an episode. `options` may give its cards and first moves."""
        if isinstance(options, dict):  # PettingZoo's api_test makes this one up
            options = {name: value for name, value in options.items() if name != "options"}
        frame = self._tables.reset([seed], options)
        self.agents = list(self._players)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self._take_in(frame)

    def step(self, action: Any) -> None:
        """Take an action for `agent_selection`. Once the episode has ended, each agent steps with None."""
        self._tables.check_ready()
        if not self.agents:
            raise ResetNeeded("every agent has left the episode: call reset()")
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._was_dead_step(action)
            return
        frame = self._tables.step(np.array([checked_action(action)]))
        self._cumulative_rewards[self.agent_selection] = 0.0
        self._take_in(frame)
        self._accumulate_rewards()

    def observe(self, agent: str) -> Array | dict[str, Array]:
        """Return an agent's observation: all zeros while it sits a deal out."""
        seen = self._observation(agent)
        return {"observation": seen, "action_mask": self._masks[agent].copy()} if self._has_masks else seen

    def state(self) -> Array:
        """Return the whole table as one row, for a central critic and never for a policy.

        It has each agent's observation in the order of `possible_agents`. Then comes a row of flags for each seat's
        hand, with the last for the skat or the stock, and with the cards in the order of `game.move_words`.
        """
        self._tables.check_ready()
        cards = self._tables.states["hands"][0, :, None] >> np.arange(hidden_cards_shape(self.game)[1]) & 1
        return np.concatenate([*map(self._observation, self._players), cards.ravel()], dtype=self.state_space.dtype)

    def view(self, agent: str) -> View | None:
        """Return what an agent knows as a `View`, or None while it sits a deal out."""
        return self._tables.view(0, self._players[agent])

    def legal_actions(self) -> dict[str, int]:
        """Return a dict from each legal move of the agent to move, in words, to its action."""
        return self._tables.legal_actions(0)

    def render(self) -> Any:
        """Return or print the table as the mover sees it."""
        return render(self._tables.view(0), self.render_mode)

    def close(self) -> None:
        """Do nothing, since the environment holds no resource."""

    def _observation(self, agent: str) -> Array:
        view, encoding = self.view(agent), self._tables.settings.encoding
        return np.zeros(encoding.length, encoding.dtype) if view is None else view.observation(encoding.name)

    def _new_state_space(self, settings: Settings) -> spaces.Box:
        seen, cards = settings.observation_space(), np.ones(math.prod(hidden_cards_shape(self.game)), np.int8)
        low, high = (np.tile(bound, len(self._players)) for bound in (seen.low, seen.high))
        return spaces.Box(np.r_[low, 0 * cards], np.r_[high, cards], dtype=settings.encoding.dtype.type)

    def _new_space(self, settings: Settings) -> "spaces.Space[Any]":
        seen, mask = settings.observation_space(), spaces.Box(0, 1, (settings.encoding.actions,), np.int8)
        return spaces.Dict({"observation": seen, "action_mask": mask}) if self._has_masks else seen

    def _take_in(self, frame: Frame) -> None:
        table, has_ended = self._tables.rows[0], bool(self._tables.ended()[0])
        self.agent_selection = f"player_{table['player']}"
        self.rewards = {agent: float(frame.rewards[0, player]) for agent, player in self._players.items()}
        self.terminations, self.truncations = dict.fromkeys(self.agents, has_ended), dict.fromkeys(self.agents, False)
        self.infos = {
            agent: {
                "action_mask": np.ones_like(frame.masks[0]) if has_ended else frame.masks[0] * is_mover,
                "illegal_action": bool(table["was_illegal"]) and is_mover,
                "score": int(table["scores"][player]),
            }
            for agent, player in self._players.items()
            for is_mover in [agent == self.agent_selection]
        }
        self._masks: dict[str, Any] = {agent: info["action_mask"] for agent, info in self.infos.items()}
        if self.render_mode == "human":
            self.render()
