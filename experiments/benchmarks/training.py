"""The trainer's speed on all cores, beside MaskablePPO with networks of the same size on our environment."""

import sys
from dataclasses import replace
from importlib.util import find_spec

import numpy as np

from tricklab.agents.core.registry import heuristic_weights, training_spec_of
from tricklab.simulator import InvalidInput, Skat
from tricklab.simulator.model.encoding import Encoding

from ..support.workers import available_cores
from ..training.clock import Clock
from ..training.config import Settings
from .timing import Row, Work, scaled, timed_row

_GAME = Skat(scoring="seeger")
_ENCODING = training_spec_of(_GAME.name).encoding


def _maskable_ppo(settings: Settings) -> Work | None:
    """With our sizes of batch and our single epoch, which are far quicker than its defaults."""
    if find_spec("sb3_contrib") is None:
        print("tricklab: without the extra [sb3] there is no baseline", file=sys.stderr)
        return None
    import torch
    from sb3_contrib import MaskablePPO

    from tricklab.envs.sb3 import SB3VecEnv

    env = SB3VecEnv("tricklab/Skat-v0", settings.num_envs, observation=_ENCODING, skip_forced=True, **_GAME.options)
    layers = {"pi": [settings.width] * settings.depth, "vf": [settings.critic_width] * 2}
    networks = {"net_arch": layers, "activation_fn": torch.nn.ReLU}
    model = MaskablePPO(
        "MlpPolicy",
        env,
        n_steps=settings.num_steps,
        batch_size=settings.minibatch_size,
        n_epochs=1,
        policy_kwargs=networks,
        device="cpu",
    )

    def work() -> int:
        model.learn(settings.num_steps * settings.num_envs, reset_num_timesteps=False)
        return settings.num_steps * settings.num_envs

    return work


def bench_training(scale: float = 1.0) -> list[Row]:
    """Only decisions that are learned from count. A scale below 1 shortens the run."""
    if find_spec("torch") is None:
        raise InvalidInput("training needs torch: install tricklab with its extra [train]")
    import torch

    from ..training.algorithm import Schedule
    from ..training.decisions import Interface
    from ..training.distributed import ProcessGroup
    from ..training.learner import Learner
    from ..training.model import Policy
    from ..training.ppo import PPO

    torch.set_num_threads(available_cores())
    settings = Settings.of(
        _GAME,
        {
            "num_envs": scaled(Settings.num_envs, scale),
            "minibatch_size": max(scaled(Settings.of(_GAME).minibatch_size, scale), 64),
        },
    )
    interface = Interface(_GAME, Encoding(Skat, _ENCODING), heuristic_weights(_GAME.name), has_features=True)
    group, rng = ProcessGroup(torch.device("cpu")), np.random.default_rng(0)
    learner = Learner(PPO(settings), interface, Policy(interface, settings), group, rng, available_cores())
    for _ in range(scaled(10, scale)):  # until it bids as a player does, its deals are not of the usual length
        learner.iterate(Schedule(0.0, 1.0))
    learner.settings = replace(settings, kept_share=1)  # MaskablePPO learns from every decision
    rows = [
        timed_row(
            "skat-decisions", lambda: int(learner.iterate(Schedule(0.0, 0.0))["decisions"]), _maskable_ppo(settings)
        )
    ]
    learner.settings, learner.clock = settings, (clock := Clock())
    rows.append(timed_row("skat-deals", lambda: int(learner.iterate(Schedule(0.0, 0.0))["deals"])))
    shares = {f"percent-{part}": 100 * seconds / clock.total for part, seconds in clock.seconds.items()}
    return rows + [{"name": name, "value": share, "baseline": None, "ratio": None} for name, share in shares.items()]
