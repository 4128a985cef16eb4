"""The trainer's parts, put together as a run does."""

import numpy as np
import torch

from tricklab.agents.core.registry import heuristic_weights, training_spec_of
from tricklab.experiments.training import PPO, Schedule
from tricklab.experiments.training.crew import Crew
from tricklab.experiments.training.defaults import Circumstances, resolve_settings
from tricklab.experiments.training.distributed import ProcessGroup
from tricklab.experiments.training.interface import Interface
from tricklab.experiments.training.learner import Learner
from tricklab.experiments.training.objective import Objective
from tricklab.experiments.training.opponents import load_opponents, usual_opponents
from tricklab.experiments.training.policy import Policy
from tricklab.experiments.training.roster import Roster
from tricklab.experiments.training.sources import Play
from tricklab.simulator.model.encoding import Encoding

TINY = {"width": 32, "critic_width": 32, "num_envs": 64, "num_steps": 48, "minibatch_size": 256, "evaluation_deals": 20}
QUICK = TINY | {"workers": 1, "progress": False, "evaluations": 1}


def interface_of(game, observation=None, **options):
    encoding = Encoding(type(game), observation or training_spec_of(game.name).encoding)
    return Interface(game, encoding, heuristic_weights(game.name), has_features=True, **options)


def learner_of(game, seed=0, threads=1, opponents=None, objective=None, observation=None, device="cpu", **chosen):
    torch.manual_seed(seed)
    settings, _ = resolve_settings(game, Circumstances(), ("a test", TINY | chosen))
    interface = interface_of(game, observation, jumps=settings.jumps)
    roster = Roster(usual_opponents(settings, game) if opponents is None else load_opponents(opponents, game))
    algorithm, crew, rng = PPO(settings), Crew(threads), np.random.default_rng(seed)
    torch.set_flush_denormal(False)  # which Hypothesis would complain of in later tests
    source = Play(algorithm, interface, objective or Objective(game), roster, crew, rng)
    return Learner(algorithm, Policy(interface, settings), source, ProcessGroup(torch.device(device)), crew, rng)


def rollout_of(learner):
    (rollout,) = learner.source.take(learner.model, Schedule(0, 0))
    return rollout
