"""One learner at one table, as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded

from tricklab.simulator import Game, View
from tricklab.simulator.compiled.struct import Array

from .rendering import METADATA, checked_render_mode, render
from .seeding import seed_behind
from .settings import LearnerSettings
from .tables import Frame, Tables, checked_action


class TrickEnv(gymnasium.Env[Array, np.int64]):
    """A Gymnasium environment in which your code, the *learner*, plays one seat, and agents play the others.

    `gymnasium.make("tricklab/...")` returns one.

    Args:
        game: A rule set, or a game's name.
        render_mode: "ansi", "human" or "rgb_array".
        **options: The options of the game's rules, and those in docs/reference/environments.md.

    Example:
        >>> env = TrickEnv("ascenseur", cards=1, seat=0)
        >>> observation, info = env.reset(seed=1)
        >>> env.legal_actions()
        {'0': 52, '1': 53}
    """

    metadata = METADATA

    def __init__(self, game: Game | str, render_mode: str | None = None, **options: Any) -> None:
        settings = LearnerSettings(game, **options)
        self.game, self.illegal_reward = settings.game, settings.illegal_reward
        self.render_mode = checked_render_mode(render_mode)
        self.observation_space, self.action_space = settings.observation_space(), settings.action_space()
        self._tables, self._actions = Tables(settings, 1), np.zeros(1, np.int64)
        self._mask = np.empty(0, np.int8)
        self._has_ended = False
        self._followed: np.random.Generator | None = None  # the `np_random` that the table's seed goes with

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        """Begin an episode, and return the observation and the info at the learner's first decision.

        Args:
            seed: The seed of this episode and of those after it.
            options: A setup for this episode alone. It takes the keywords of the game's `deal`, the `moves` already
                made, and the learner's `seat`.
        """
        is_new = seed is None and self.np_random is not self._followed
        frame = self._tables.reset([seed_behind(self.np_random, self.np_random_seed) if is_new else seed], options)
        super().reset(seed=None if seed is None else int(seed))
        self._followed = self.np_random
        return self._observed(frame)

    def step(self, action: int | np.integer[Any]) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        """Take an action, and play on to the learner's next decision.

        Returns:
            The observation, the reward, whether the episode has ended, False since none is truncated, and the info.

        Raises:
            IllegalMove: The action is masked, and `on_illegal` is "raise".
            gymnasium.error.ResetNeeded: No episode is in progress.
        """
        if self._has_ended:
            raise ResetNeeded("the episode has ended: call reset()")
        self._actions[0] = checked_action(action)
        frame = self._tables.step(self._actions)
        observation, info = self._observed(frame)
        return observation, frame.rewards.item(), self._has_ended, False, info

    def action_masks(self) -> Array:
        """Return a bool for each action: whether it is legal."""
        self._tables.check_ready()
        return self._mask.astype(np.bool_)

    @property
    def view(self) -> View | None:
        """What the learner knows, as a `View`. It is None if a match has ended in a deal that the learner sat out."""
        return self._tables.view(0)

    def legal_actions(self) -> dict[str, int]:
        """Return a dict from each legal move, in words, to its action."""
        return self._tables.legal_actions(0)

    def render(self) -> Any:
        """Return or print the learner's view, as `render_mode` asks."""
        return render(self.view, self.render_mode)

    def _observed(self, frame: Frame) -> tuple[Array, dict[str, Any]]:
        has_ended, seat, was_illegal, score, _ = self._tables.reports[0].tolist()
        self._mask, self._has_ended = frame.masks[0], has_ended == 1
        if self.render_mode == "human":
            self.render()
        info = {"action_mask": self._mask.copy(), "seat": seat, "illegal_action": was_illegal == 1, "score": score}
        return self._tables.observations(frame)[0], info
