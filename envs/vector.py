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


class TrickVectorEnv(VectorEnv):
    """What `gymnasium.make_vec("tricklab/...")` gives. Row i plays as a `TrickEnv` with the seed `seed + i` does."""

    def __init__(
        self,
        game: Game | str,
        num_envs: int = 1,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **options: Any,
    ) -> None:
        settings = LearnerSettings(game, **options)
        self._tables = Tables(settings, num_envs)
        self.game, self.illegal_reward, self.num_envs = settings.game, settings.illegal_reward, len(self._tables)
        self.render_mode, self.autoreset_mode = checked_render_mode(render_mode), _checked_mode(autoreset_mode)
        self.metadata = METADATA | {"autoreset_mode": self.autoreset_mode}
        self.single_observation_space, self.single_action_space = settings.observation_space(), settings.action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._masks = np.empty((0, 0), np.bool_)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, Info]:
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
        tables = self._tables
        if self.autoreset_mode == AutoresetMode.DISABLED and tables.ended().any():
            raise ResetNeeded(f"table {tables.ended().argmax()} has ended: reset it with the option reset_mask")
        frame = tables.step(tables.checked_actions(actions))
        ended, final = tables.ended(), {}
        if self.autoreset_mode == AutoresetMode.SAME_STEP and ended.any():
            last_info = _flagged(self._info(np.ones_like(frame.masks)), ended)
            final = _flagged({"final_obs": tables.observations(frame).copy(), "final_info": last_info}, ended)
            tables.restart(frame)
        observations, info = self._observed(frame)
        return observations, frame.rewards[:, 0], ended, np.zeros_like(ended), info | final

    def action_masks(self) -> Array:
        """The legal actions, as a row of bools for each table."""
        self._tables.check_ready()
        return self._masks.copy()

    def render(self) -> tuple[Any, ...] | None:
        if self.render_mode is None:
            return None
        frames = tuple(render(self._tables.view(row), self.render_mode) for row in range(self.num_envs))
        return None if self.render_mode == "human" else frames

    def _info(self, masks: Array) -> Info:
        _, seats, were_illegal, scores, _ = self._tables.reports.T.copy()
        return {"action_mask": masks, "seat": seats, "illegal_action": were_illegal == 1, "score": scores}

    def _observed(self, frame: Frame) -> tuple[Array, Info]:
        self._masks = frame.masks.view(np.bool_).copy()
        if self.render_mode == "human":
            self.render()
        return self._tables.observations(frame), _flagged(self._info(frame.masks), np.ones(self.num_envs, np.bool_))
