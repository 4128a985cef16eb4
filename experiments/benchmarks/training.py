"""The trainer's speed on all cores, beside MaskablePPO with networks of the same size on our environment."""

import sys
from contextlib import closing
from importlib.util import find_spec
from typing import Any

import numpy as np
import torch

from tricklab.agents.core.registry import heuristic_weights, training_spec_of
from tricklab.agents.neural.network import input_entries
from tricklab.simulator import Skat
from tricklab.simulator.model.encoding import Encoding

from ..support.workers import available_cores
from ..training.algorithm import Schedule
from ..training.clock import Clock
from ..training.config import Settings
from ..training.crew import Crew
from ..training.distributed import ProcessGroup
from ..training.interface import Interface
from ..training.learner import Learner
from ..training.objective import Objective
from ..training.opponents import usual_opponents
from ..training.policy import Policy
from ..training.ppo import PPO
from ..training.roster import Roster
from ..training.sources import Play
from .timing import Row, Work, scaled, timed_row

_GAME = Skat(scoring="seeger")
_ENCODING = training_spec_of(_GAME.name).encoding


def _maskable_ppo(settings: Settings) -> Work | None:
    """With our sizes of batch and our single epoch, which are far quicker than its defaults."""
    if find_spec("sb3_contrib") is None:
        print("tricklab: without the extra [sb3] there is no baseline", file=sys.stderr)
        return None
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
        torch.set_num_threads(available_cores())
        model.learn(settings.num_steps * settings.num_envs, reset_num_timesteps=False)
        return settings.num_steps * settings.num_envs

    return work


def _learner(crew: Crew, scale: float, **chosen: Any) -> Learner:
    """Return a learner that has trained a little, so that its deals are of the usual length."""
    sizes: dict[str, Any] = {
        "num_envs": scaled(Settings.num_envs, scale),
        "minibatch_size": max(scaled(Settings.minibatch_size, scale), 64),
    }
    settings, rng = Settings(**sizes, **chosen), np.random.default_rng(0)
    interface = Interface(_GAME, Encoding(Skat, _ENCODING), heuristic_weights(_GAME.name), has_features=True)
    roster, algorithm = Roster(usual_opponents(settings, _GAME)), PPO(settings)
    source = Play(algorithm, interface, Objective(_GAME), roster, crew, rng)
    learner = Learner(algorithm, Policy(interface, settings), source, ProcessGroup(torch.device("cpu")), crew, rng)
    for _ in range(scaled(4, scale)):
        _work(learner, "deals", imitation=1)()
    tensors, facts = input_entries(interface.heuristic)
    roster.add_snapshot("first", learner.model.policy.network(_GAME.name, tensors, facts | {"encoding": _ENCODING}))
    learner.clock = Clock()
    return learner


def _work(learner: Learner, counted: str, imitation: float = 0) -> Work:
    def work() -> int:
        torch.set_num_threads(1)
        return int(learner.iterate(Schedule(0, imitation, 1))[counted])

    return work


def bench_training(scale: float = 1.0) -> list[Row]:
    """Only decisions that are learned from count. A scale below 1 shortens the run."""
    with closing(Crew(available_cores())) as crew, closing(Crew(1)) as alone:
        whole = _learner(crew, scale, kept_share=1)  # MaskablePPO learns from every decision
        rows = [timed_row("skat-decisions", _work(whole, "decisions"), _maskable_ppo(whole.settings))]
        usual, single = _learner(crew, scale), _learner(alone, scale)
        rows.append(timed_row("skat-deals", _work(usual, "deals"), _work(single, "deals")))
    parts = {part: single.clock.seconds[part] for part in ("playing", "learning", "optimiser")}
    shares = {f"percent-{part}": 100 * seconds / sum(parts.values()) for part, seconds in parts.items()}
    return rows + [{"name": name, "value": share, "baseline": None, "ratio": None} for name, share in shares.items()]
