"""One learner at one table, as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded

from tricklab.simulator import Game, View
from tricklab.simulator.compiled.struct import Array

from .rendering import METADATA, checked_render_mode, render
from .settings import LearnerSettings
from .tables import Frame, Tables, checked_action


class TrickEnv(gymnasium.Env[Array, np.int64]):
    """What `gymnasium.make("tricklab/...")` gives. docs/environments.md explains the options."""

    metadata = METADATA

    def __init__(self, game: Game | str, render_mode: str | None = None, **options: Any) -> None:
        settings = LearnerSettings(game, **options)
        self.game, self.illegal_reward = settings.game, settings.illegal_reward
        self.render_mode = checked_render_mode(render_mode)
        self.observation_space, self.action_space = settings.observation_space(), settings.action_space()
        self._tables, self._actions = Tables(settings, 1), np.zeros(1, np.int64)
        self._mask = np.empty(0, np.int8)
        self._has_ended = False

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        frame = self._tables.reset([seed], options)
        super().reset(seed=None if seed is None else int(seed))
        return self._observed(frame)

    def step(self, action: int | np.integer[Any]) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        if self._has_ended:
            raise ResetNeeded("the episode has ended: call reset()")
        self._actions[0] = checked_action(action)
        frame = self._tables.step(self._actions)
        observation, info = self._observed(frame)
        return observation, frame.rewards.item(), self._has_ended, False, info

    def action_masks(self) -> Array:
        """The legal actions, as bools."""
        self._tables.check_ready()
        return self._mask.astype(np.bool_)

    @property
    def view(self) -> View | None:
        """What the learner knows, in words. None if a match has ended while it sat out."""
        return self._tables.view(0)

    def legal_actions(self) -> dict[str, int]:
        """Each legal move in words, with its action."""
        return self._tables.legal_actions(0)

    def render(self) -> Any:
        return render(self.view, self.render_mode)

    def _observed(self, frame: Frame) -> tuple[Array, dict[str, Any]]:
        has_ended, seat, was_illegal, score, _ = self._tables.reports[0].tolist()
        self._mask, self._has_ended = frame.masks[0], has_ended == 1
        if self.render_mode == "human":
            self.render()
        info = {"action_mask": self._mask.copy(), "seat": seat, "illegal_action": was_illegal == 1, "score": score}
        return self._tables.observations(frame)[0], info
