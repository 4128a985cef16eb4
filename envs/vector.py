"""A learner at each of many tables, as a native Gymnasium vector environment."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from tricklab.simulator import Game, InvalidInput
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.model.game import MAX_SEED
from tricklab.simulator.support.errors import quoted, unknown, whole_number

from .rendering import METADATA, checked_render_mode, render
from .seeding import folded_seed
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
    """A Gymnasium vector environment, in which each sub-environment is a table with one seat for your code.

    `gymnasium.make_vec("tricklab/...")` returns one. Table i plays as a `TrickEnv` with the seed `seed + i` does.

    Args:
        game: A rule set, or a game's name.
        num_envs: How many tables, up to a million.
        render_mode: "ansi", "human" or "rgb_array".
        autoreset_mode: Any of Gymnasium's three values of `AutoresetMode`; `NEXT_STEP` by default.
        max_episode_steps: Truncate an episode after this many steps, as `TimeLimit` does. By default there is no limit.
        **options: As for `TrickEnv`.
    """

    def __init__(
        self,
        game: Game | str,
        num_envs: int = 1,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        *,
        max_episode_steps: int | None = None,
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
        is_limited = max_episode_steps not in (None, -1)  # Gymnasium's two ways to ask for no limit
        self._most_steps = whole_number("max_episode_steps", max_episode_steps, 1, 10**9) if is_limited else None
        self._steps, self._is_done = np.zeros(self.num_envs, np.int64), np.zeros(self.num_envs, np.bool_)
        self._seeds = np.random.default_rng().integers(MAX_SEED, size=self.num_envs, dtype=np.uint64)
        self._is_following = np.zeros(self.num_envs, np.bool_)  # whether a table has been given its seed
        self._own: dict[tuple[int, str], Any] = {}  # what `set_attr` has given single tables

    @property
    def np_random_seed(self) -> tuple[int, ...]:  # type: ignore[override]
        """The seed of each table. The tuple can be passed to `reset` as its `seed`."""
        return tuple(self._seeds.tolist())

    @property
    def np_random(self) -> np.random.Generator:
        """A generator for the caller's use. Setting it gives the tables seeds drawn from it, at their next reset."""
        return super().np_random

    @np_random.setter
    def np_random(self, value: np.random.Generator) -> None:
        self._np_random = value
        self._seeds[:], self._is_following[:] = value.integers(MAX_SEED, size=self.num_envs, dtype=np.uint64), False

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
        fresh, seeds = np.ones(self.num_envs, np.bool_) if chosen is None else chosen, self._tables.seeds_from(seed)
        for row in np.flatnonzero(fresh & ~self._is_following).tolist():
            seeds[row] = int(self._seeds[row]) if seeds[row] is None else seeds[row]
        frame = self._tables.reset(seeds, options, chosen)
        for row in (row for row in np.flatnonzero(fresh).tolist() if seeds[row] is not None):
            self._seeds[row] = folded_seed(seeds[row])
        self._is_following[fresh], self._steps[fresh], self._is_done[fresh] = True, 0, False
        if isinstance(seed, int):
            super().reset(seed=seed)
        return self._observed(frame, fresh)

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, Info]:
        """Take an action at every table. Return the observations, rewards, terminations, truncations and infos."""
        tables = self._tables
        if self.autoreset_mode == AutoresetMode.DISABLED and self._is_done.any():
            raise ResetNeeded(f"table {self._is_done.argmax()} has ended: reset it with the option reset_mask")
        frame = tables.step(tables.checked_actions(actions))
        ended, rewards, final = tables.ended(), frame.rewards[:, 0], {}
        truncated = self._count_step(ended)
        self._is_done = done = ended | truncated
        if self.autoreset_mode == AutoresetMode.SAME_STEP and done.any():
            last, reports, cut = np.zeros_like(frame.observations), tables.reports.copy(), truncated & ~ended
            masks = np.ones_like(frame.masks)
            last[cut], masks[cut] = frame.observations[cut], frame.masks[cut]
            last[ended], reports[ended] = tables.final.observations[ended], tables.final.reports[ended]
            last_info = _flagged(_info(masks, reports), done)
            final = _flagged({"final_obs": last.view(tables.settings.encoding.dtype), "final_info": last_info}, done)
            if cut.any():
                frame = tables.reset([None] * self.num_envs, None, cut)
        elif self._most_steps is not None:
            tables.cut_short(truncated)
        observations, info = self._observed(frame, np.ones(self.num_envs, np.bool_))
        return observations, rewards, ended, truncated, info | final

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Call the `TrickEnv` method `name` for each table, or read that attribute, and return the results."""
        if name in ("action_masks", "render"):
            found = getattr(self, name)(*args, **kwargs)
            return (None,) * self.num_envs if found is None else tuple(found)
        each = (self.attribute_of(row, name) for row in range(self.num_envs))
        return tuple(found(*args, **kwargs) if callable(found) else found for found in each)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """Return an attribute of each table."""
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Set an attribute of each table: to its entry of a list or tuple, or else to the one value."""
        values = values if isinstance(values, list | tuple) else [values] * self.num_envs
        if len(values) != self.num_envs:
            raise InvalidInput(f"expected one value, or one for each of the {self.num_envs} tables, not {len(values)}")
        self.set_attributes(name, dict(enumerate(values)))

    def attribute_of(self, row: int, name: str) -> Any:
        """Return the attribute `name` of the table `row`, as a `TrickEnv` would have it, or raise AttributeError."""
        row, tables = range(self.num_envs)[row], self._tables
        own: dict[str, Callable[[], Any]] = {
            "view": lambda: tables.view(row),
            "np_random_seed": lambda: int(self._seeds[row]),
            "observation_space": lambda: self.single_observation_space,
            "action_space": lambda: self.single_action_space,
            "legal_actions": lambda: partial(tables.legal_actions, row),
            "action_masks": lambda: lambda: self.action_masks()[row],
            "render": lambda: lambda: render(tables.view(row), self.render_mode),
        }
        if (row, name) in self._own:
            return self._own[row, name]
        if name in ("reset", "step", "close"):
            raise InvalidInput(f"the tables {name} together: call {name}() on the vector environment itself")
        return own[name]() if name in own else getattr(self, name)

    def set_attributes(self, name: str, values: Mapping[int, Any]) -> None:
        """Set an attribute of some tables, given a mapping from each table's index to its value.

        An attribute that the tables share, such as `render_mode`, can only be set to one value for all of them.
        """
        rows = {range(self.num_envs)[row]: value for row, value in values.items()}
        if not hasattr(self, name):
            self._own |= {(row, name): value for row, value in rows.items()}
        elif len(rows) == self.num_envs and all(value is rows[0] for value in rows.values()):
            setattr(self, name, rows[0])
        else:
            raise InvalidInput(f"the tables share {name}, so it can't differ between them")

    def _count_step(self, ended: Array) -> Array:
        """Tell for each table whether this step was the last that `max_episode_steps` allows."""
        if self._most_steps is None:
            return np.zeros_like(ended)
        # With NEXT_STEP, the step after an episode's end only begins the next.
        self._steps = np.where(self._is_done, self.autoreset_mode == AutoresetMode.SAME_STEP, self._steps + 1)
        return self._steps >= self._most_steps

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

    def _observed(self, frame: Frame, fresh: Array) -> tuple[Array, Info]:
        self._masks = frame.masks.view(np.bool_).copy()
        if self.render_mode == "human":
            self.render()
        return self._tables.observations(frame), _flagged(_info(frame.masks, self._tables.reports), fresh)
