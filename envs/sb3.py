"""The vector environments in the form that Stable-Baselines3 takes. Needs `tricklab[sb3]`."""

import time
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from tricklab.simulator import InvalidInput
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.support.errors import quoted

from .vector import TrickVectorEnv

__all__ = ["SB3VecEnv"]


def _by_table(info: dict[str, Any]) -> list[dict[str, Any]]:
    columns = info["action_mask"], info["seat"].tolist(), info["illegal_action"].tolist(), info["score"].tolist()
    return [
        {"action_mask": mask, "seat": seat, "illegal_action": was_illegal, "score": score, "TimeLimit.truncated": False}
        for mask, seat, was_illegal, score in zip(*columns, strict=True)
    ]


class SB3VecEnv(VecEnv):
    """Many tables of one of our environments, as a Stable-Baselines3 `VecEnv`.

    An episode's last info has what `Monitor` would add, so the mean reward shows in the training log.

    Args:
        env_id: The environment's id, such as "tricklab/Skat-v0".
        num_envs: The number of tables, each of which is one sub-environment.
        **options: The environment's options, as docs/reference/environments.md lists them.
    """

    def __init__(self, env_id: str, num_envs: int, **options: Any) -> None:
        env = gymnasium.make_vec(env_id, num_envs, autoreset_mode=AutoresetMode.SAME_STEP, **options)
        if not isinstance(env, TrickVectorEnv):
            raise InvalidInput(f"{quoted(env_id)} is not one of tricklab's environments")
        self._env, self._began = env, time.perf_counter()
        self._actions, self._returns, self._lengths = np.empty(0), np.zeros(num_envs), np.zeros(num_envs, np.int64)
        super().__init__(env.num_envs, env.single_observation_space, env.single_action_space)

    def reset(self) -> Array:
        """Begin an episode at every table, and return the observations."""
        if any(options != self._options[0] for options in self._options):
            raise InvalidInput("the options of reset must be the same for all tables")
        observations, info = self._env.reset(seed=self._seeds, options=self._options[0])
        self.reset_infos = _by_table(info)
        self._reset_seeds()
        self._reset_options()
        self._returns[:], self._lengths[:] = 0, 0
        return observations

    def step_async(self, actions: Array) -> None:
        """Note the actions for `step_wait`."""
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        """Take the actions, and return the observations, rewards, dones and infos."""
        observations, rewards, terminated, truncated, info = self._env.step(self._actions)
        ended = terminated | truncated
        self._returns += rewards
        self._lengths += 1
        infos = _by_table(info)
        seconds = time.perf_counter() - self._began
        for row in np.flatnonzero(ended).tolist():
            self.reset_infos[row] = infos[row]
            infos[row] = {
                "terminal_observation": info["final_obs"][row],
                "TimeLimit.truncated": not terminated[row],
                "action_mask": info["final_info"]["action_mask"][row],
                "episode": {"r": self._returns[row].item(), "l": self._lengths[row].item(), "t": seconds},
                **{name: info["final_info"][name][row].item() for name in ("seat", "illegal_action", "score")},
            }
        self._returns[ended], self._lengths[ended] = 0, 0
        return observations, rewards.astype(np.float32), ended, infos

    def close(self) -> None:
        """Close the vector environment underneath."""
        self._env.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """Return an attribute of each of some tables."""
        return [self._env.attribute_of(row, attr_name) for row in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """Set an attribute of some tables. One that they share can be set only for all."""
        self._env.set_attributes(attr_name, dict.fromkeys(self._get_indices(indices), value))

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any) -> list[Any]:
        """Call a method of each of some tables, such as `action_masks`, `legal_actions` or `render`."""
        if method_name == "action_masks":  # asked for at every step, so all tables answer at once
            return list(self._env.action_masks()[list(self._get_indices(indices))])
        return [method(*args, **kwargs) for method in self.get_attr(method_name, indices)]

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        """Return False for each index, since the tables have no wrappers."""
        return [False for _ in self._get_indices(indices)]

    def get_images(self) -> Sequence[Array | None]:
        """Return each table's picture if `render_mode` is "rgb_array", and otherwise None for each."""
        return self.env_method("render") if self.render_mode == "rgb_array" else [None] * self.num_envs
