"""A learner at each of many tables, as a native Gymnasium vector environment."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from tricklab.simulator import Game, InvalidInput
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.support.errors import quoted, unknown

from .rendering import METADATA, checked_render_mode, render
from .settings import LearnerSettings
from .tables import Frame, Tables

Info = dict[str, Any]


def _checked_mode(mode: AutoresetMode | str) -> AutoresetMode:
    try:
        return AutoresetMode(mode)
    except ValueError:
        raise InvalidInput(unknown("autoreset_mode", mode, [known.value for known in AutoresetMode])) from None


def _flagged(info: Info, rows: Array) -> Info:
    """Gymnasium's form: beside each key, `_key` tells which rows have it."""
    return info | {f"_{name}": rows.copy() for name in info}


def _info(masks: Array, reports: Array) -> Info:
    _, seats, were_illegal, scores, _ = reports.T.copy()
    return {"action_mask": masks, "seat": seats, "illegal_action": were_illegal == 1, "score": scores}


class TrickVectorEnv(VectorEnv):
    """A learner at each of many tables: what `gymnasium.make_vec("tricklab/...")` gives.

    Table i plays as a `TrickEnv` with the seed `seed + i` does.

    Args:
        game: A rule set, or a game's name.
        num_envs: How many tables, up to a million.
        render_mode: "ansi", "human" or "rgb_array".
        autoreset_mode: Any of Gymnasium's three.
        **options: As for `TrickEnv`.
    """

    def __init__(
        self,
        game: Game | str,
        num_envs: int = 1,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **options: Any,
    ) -> None:
        settings = LearnerSettings(game, **options)
        self.render_mode, self.autoreset_mode = checked_render_mode(render_mode), _checked_mode(autoreset_mode)
        settings.setups["resets_at_once"] = at_once = self.autoreset_mode == AutoresetMode.SAME_STEP
        self._tables = Tables(settings, num_envs, keeps_final=at_once)
        self.game, self.illegal_reward, self.num_envs = settings.game, settings.illegal_reward, len(self._tables)
        self.metadata = METADATA | {"autoreset_mode": self.autoreset_mode}
        self.single_observation_space, self.single_action_space = settings.observation_space(), settings.action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._masks = np.empty((0, 0), np.bool_)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, Info]:
        """Begin new episodes, at all tables or at those of `options["reset_mask"]`. Return observations and infos."""
        chosen = None
        if isinstance(options, dict) and "reset_mask" in options:
            options = dict(options)
            chosen = np.asarray(options.pop("reset_mask"))
            if chosen.dtype != np.bool_ or chosen.shape != (self.num_envs,):
                raise InvalidInput(f"reset_mask must be an array of {self.num_envs} bools, not {quoted(chosen)}")
        frame = self._tables.reset(self._tables.seeds_from(seed), options, chosen)
        if isinstance(seed, int):
            super().reset(seed=seed)
        return self._observed(frame)

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, Info]:
        """Take an action at every table. Return the observations, rewards, terminations, truncations and infos."""
        tables = self._tables
        if self.autoreset_mode == AutoresetMode.DISABLED and tables.ended().any():
            raise ResetNeeded(f"table {tables.ended().argmax()} has ended: reset it with the option reset_mask")
        frame = tables.step(tables.checked_actions(actions))
        ended, final = tables.ended(), {}
        if self.autoreset_mode == AutoresetMode.SAME_STEP and ended.any():
            last, reports = frame.observations.copy(), tables.reports.copy()
            last[ended], reports[ended] = tables.final.observations[ended], tables.final.reports[ended]
            last_info = _flagged(_info(np.ones_like(frame.masks), reports), ended)
            final = _flagged({"final_obs": last.view(tables.settings.encoding.dtype), "final_info": last_info}, ended)
        observations, info = self._observed(frame)
        return observations, frame.rewards[:, 0], ended, np.zeros_like(ended), info | final

    def action_masks(self) -> Array:
        """Return a row of bools for each table: whether each action is legal."""
        self._tables.check_ready()
        return self._masks.copy()

    def render(self) -> tuple[Any, ...] | None:
        """Return or print each learner's view, as `render_mode` asks."""
        if self.render_mode is None:
            return None
        frames = tuple(render(self._tables.view(row), self.render_mode) for row in range(self.num_envs))
        return None if self.render_mode == "human" else frames

    def _observed(self, frame: Frame) -> tuple[Array, Info]:
        self._masks = frame.masks.view(np.bool_).copy()
        if self.render_mode == "human":
            self.render()
        return self._tables.observations(frame), _flagged(
            _info(frame.masks, self._tables.reports), np.ones(self.num_envs, np.bool_)
        )
