"""Training on a CUDA GPU. Without one these are skipped."""

import subprocess
import sys

import pandas as pd
import pytest
import torch
from training_support import QUICK, learner_of, rollout_of

from tricklab.agents import Learned
from tricklab.experiments import tournament, train
from tricklab.experiments.training import Minibatch, Schedule
from tricklab.simulator import Ascenseur, Skat

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")

GAME = Ascenseur(max_cards=4)
ON_GPU = QUICK | {"device": "cuda", "num_envs": 256, "taught_deals": 0, "other_tables": 0}


def plain(inputs, actions):
    return torch.nn.Sequential(torch.nn.Linear(inputs, 64), torch.nn.ReLU(), torch.nn.Linear(64, actions))


def lead_over_random(run):
    return tournament(GAME, [str(run), "random"], 300, workers=1, progress=False).pairs.low[0]


@pytest.mark.parametrize(("dtype", "error"), [(torch.float32, 1e-3), (torch.bfloat16, 0.2)])
def test_values_and_gradients_are_those_of_the_processor(dtype, error):
    here, there = (learner_of(Skat(), device=device, jumps=True, solved_tricks=4) for device in ("cpu", "cuda"))
    torch.nn.init.normal_(here.model.policy.head.weight, std=0.1)
    there.model.load_state_dict(here.model.state_dict())
    here.model.dtype, there.model.dtype = torch.float32, dtype
    buffer = rollout_of(here).buffer

    def outcome(learner):
        batch = Minibatch(learner.model, buffer)
        loss = learner.algorithm.loss(batch, Schedule(0, 0.5))
        return batch.log_prob, batch.values, *torch.autograd.grad(loss, learner.model.trained_weights())

    for found, expected in zip(outcome(there), outcome(here), strict=True):
        assert (found.cpu() - expected).norm() < error * expected.norm()


@pytest.mark.parametrize(
    "options",
    [{}, {"algorithm": "dmc"}, {"algorithm": "imitation", "data": "heuristic"}, {"model": plain, "workers": 2}],
    ids=["ppo", "dmc", "imitation", "own model"],
)
def test_each_method_learns(options, tmp_path):
    train(GAME, tmp_path, deals=20_000, **ON_GPU | options)
    assert Learned(tmp_path).network.facts["trained"]["processor"] == torch.cuda.get_device_name()
    assert lead_over_random(tmp_path) > 1


def test_a_run_goes_on_from_one_device_to_the_other(tmp_path):
    for deals, device in (2000, "cuda"), (4000, "cpu"), (6000, "cuda"):
        train(GAME, tmp_path, deals=deals, **ON_GPU | {"device": device})
    log = pd.read_csv(tmp_path / "log.csv")
    assert log.iteration.tolist() == list(range(1, len(log) + 1))
    assert log.deals.iloc[-1] >= 6000


def test_more_processes_than_gpus_share_them(tmp_path):
    processes = torch.cuda.device_count() + 1
    torchrun = f"-m torch.distributed.run --nproc-per-node {processes} -m tricklab.experiments.cli"
    words = "train ascenseur --rule max_cards=4 --device cuda --deals 40000 --workers 1 --out run"
    subprocess.run([sys.executable, *torchrun.split(), *words.split()], cwd=tmp_path, check=True, timeout=600)
    assert Learned(tmp_path / "run").network.facts["trained"]["processes"] == processes
    assert lead_over_random(tmp_path / "run") > 1
