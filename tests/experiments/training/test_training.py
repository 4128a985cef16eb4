"""The trainer, its files, and the agents and levels that come of it."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from safetensors.numpy import save_file
from scipy.special import log_softmax
from training_support import TINY, interface_of, learner_of, rollout_of

from support import DATA, EVERY_HOUSE_RULE, positions, skat_deal
from tricklab.agents import ISMCTS, Learned, export_onnx, load_agent
from tricklab.agents.neural.network import Network
from tricklab.experiments import calibrate, exploit, tournament, train
from tricklab.experiments.training import Minibatch, Schedule, sparse
from tricklab.experiments.training.buffer import Decision
from tricklab.experiments.training.checkpoint import checkpoint_tensors, restore
from tricklab.experiments.training.config import Settings
from tricklab.experiments.training.demonstrations import Examples, as_buffer
from tricklab.experiments.training.exploration import drop_unhelpful
from tricklab.experiments.training.gae import compute_gae
from tricklab.experiments.training.muon import Muon
from tricklab.experiments.training.objective import Objective
from tricklab.simulator import Ascenseur, InvalidInput, Skat
from tricklab.simulator.compiled.struct import join_records
from tricklab.simulator.model.internals import states_of

GAME = Ascenseur(max_cards=4)
UNTAUGHT = TINY | {"taught_deals": 0, "other_tables": 0, "num_envs": 256, "evaluations": 4, "evaluation_deals": 500}
TRICKLAB = Path(sys.executable).with_name("tricklab")


def quick_run(game, out, **options):
    return train(game, out, **{"workers": 1, "progress": False} | options)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    out = tmp_path_factory.mktemp("runs") / "ascenseur"
    quick_run(GAME, out, deals=30_000, **UNTAUGHT)
    return out


@pytest.fixture(scope="module")
def skat_run(tmp_path_factory):
    out = tmp_path_factory.mktemp("runs") / "skat"
    quick_run(Skat(), out, deals=500, **TINY)
    return out


def test_a_short_run_learns_from_rewards_alone(run):
    curve = pd.read_csv(run / "curve.csv")
    (random,) = tournament(GAME, ["random", "heuristic"], 500).pairs.itertuples()
    assert len(curve) == 4
    assert curve.low.iloc[-1] > -0.6 > random.high + 2
    assert list((run / "tensorboard").iterdir())


def advantages_of(gae_lambda, explored=None, log_prob=-5):
    """Two deals are interleaved. Player 0 decides twice in the first."""
    decisions, explorers = np.zeros(4, Decision.dtype), np.zeros(2, np.int64)
    decisions["deal"], decisions["player"], decisions["value"] = [0, 1, 0, 0], [0, 0, 1, 0], [1, 9, 2, 3]
    if explored is not None:
        decisions["is_explored"][explored], decisions["log_prob"] = True, log_prob
        explorers[decisions["deal"][explored]] = 1
    compute_gae(decisions, np.array([[10, -10], [4, -4]]), gae_lambda)
    drop_unhelpful(decisions, explorers)
    return np.nan_to_num(decisions["advantage"], nan=99).tolist(), decisions["target"].tolist()


def test_advantages_follow_each_players_own_decisions():
    assert advantages_of(0.5)[0] == [3 - 1 + 0.5 * 7, -5, -12, 7]
    assert advantages_of(1)[1] == [10, 4, -10, 10]


def test_an_explored_move_teaches_only_its_own_worth():
    assert advantages_of(1, explored=3) == ([2, -5, 99, 7], [3, 4, -10, 3])
    assert [advantages_of(1, 1, log_prob)[0][1] for log_prob in (-5, -20)] == [-5, 99]


def test_playing_agrees_with_torch(skat_run):
    """The probabilities that a loss sees, against the logits of the stored network."""
    learner, network = learner_of(Skat()), Network.load(skat_run)
    learner.model.dtype = torch.float32
    learner.model.policy.load_network(network)
    deals = [deal.copy() for deal in positions(Skat(), 1, deals=6) if deal.phase in ("play", "discard")]
    deals = [deal for deal in deals if len(deal.legal_moves()) > 1]
    moves = np.array([deal.game.move_code(deal.legal_moves()[0]) for deal in deals])
    buffer = as_buffer(interface_of(Skat()), Examples(join_records([states_of(deal) for deal in deals]), moves, 0))
    logits = Learned(skat_run).logits([deal.view(deal.seat_to_move) for deal in deals])
    compiled = log_softmax(logits, axis=1)[np.arange(len(deals)), moves]
    assert np.std(compiled) > 0.3
    assert np.allclose(compiled, Minibatch(learner.model, buffer).log_prob.detach(), atol=0.01)


def scrambled(learner):
    learner.model.dtype = torch.float32
    torch.nn.init.normal_(learner.model.policy.head.weight, std=0.1)
    return learner


def test_the_loss_sees_the_chances_that_play_drew_by_on_any_number_of_threads():
    # With one step in an iteration, the chances differ only if the tables play by an older network.
    one_step = {"clip_coef": 0.02, "kept_share": 1, "minibatch_size": 10**6}
    learner = scrambled(learner_of(Skat(), threads=4, num_envs=512, num_steps=32, **one_step))
    *_, found = [learner.iterate(Schedule(0, 0)) for _ in range(3)]
    assert (len(learner.source.workers), found["clipped"]) == (4, 0)
    assert found["approx_kl"] < 1e-5
    assert found["decisions"] == pytest.approx(512 * 32, rel=0.1)


@pytest.mark.parametrize(
    ("game", "options"),
    [
        (Skat(), {"jumps": True, "solved_tricks": 4, "width": 96}),
        (Ascenseur(), {"observation": "standings", "critic_width": 160}),
    ],
    ids=["skat", "ascenseur"],
)
def test_the_compiled_layers_agree_with_the_matrices_that_any_other_device_multiplies(game, options, monkeypatch):
    learner = scrambled(learner_of(game, objective=Objective(game, "lead", "match"), **options))
    buffer = rollout_of(learner).buffer

    def outcome():
        batch = Minibatch(learner.model, buffer)
        loss = learner.algorithm.loss(batch, Schedule(0, 0.5))
        return batch.log_prob, batch.values, *torch.autograd.grad(loss, learner.model.trained_weights())

    compiled = outcome()
    monkeypatch.setattr(sparse, "is_sparse", lambda *_: False)
    for found, expected in zip(compiled, outcome(), strict=True):
        assert (found - expected).norm() < 1e-4 * expected.norm()
    assert np.allclose(buffer.decisions["value"], compiled[1].detach(), atol=0.05 * compiled[1].std().item())


def test_a_minibatch_offers_its_masks_and_all_log_probabilities():
    learner = scrambled(learner_of(Skat()))
    batch = Minibatch(learner.model, rollout_of(learner).buffer)
    chances = batch.log_probs.exp()
    assert batch.masks.shape == (len(batch.actions), len(Skat.move_words))
    assert torch.equal(chances > 0, batch.masks)
    assert torch.equal(batch.log_probs.gather(1, batch.actions[:, None])[:, 0], batch.log_prob)
    assert torch.allclose(entropy := -(chances * batch.log_probs).sum(1), batch.entropy, atol=1e-5)
    assert torch.autograd.grad(entropy.sum(), learner.model.policy.head.bias)[0].isfinite().all()


def test_a_run_of_so_many_deals_repeats_on_two_threads(tmp_path):
    for name in "ab":
        quick_run(Skat(), tmp_path / name, deals=3000, workers=2, **TINY | {"num_envs": 512, "num_steps": 32})
    assert Network.load(tmp_path / "a").sha256 == Network.load(tmp_path / "b").sha256


@pytest.mark.parametrize(
    "sizes",
    [
        {"width": 16, "depth": 2, "critic_width": 16, "num_envs": 64, "num_steps": 32, "minibatch_size": 512},
        {"minibatch_size": 32768},
    ],
    ids=["tiny", "large"],
)
@pytest.mark.parametrize("seed", [0, 1, 2])
def test_a_short_run_does_not_fall_over(sizes, seed, tmp_path):
    curve = quick_run(Skat(scoring="seeger"), tmp_path, deals=8000, seed=seed, evaluations=2, **sizes)
    assert curve.lead.min() > -5


def test_search_takes_the_decisions_that_a_network_never_met(skat_run):
    views = [skat_deal(moves, **EVERY_HOUSE_RULE) for moves in ("pass,pass,pass", "pass,pass,18,clubs hand")]
    for view in (deal.view(deal.seat_to_move) for deal in views):
        moves = [[load_agent(name, view.game).act(view, seed) for seed in range(4)] for name in (str(skat_run), "mc")]
        assert moves[0] == moves[1]


def test_it_trains_under_any_rules_and_from_another_network(skat_run, tmp_path):
    game = Skat(players=5, length=2, **EVERY_HOUSE_RULE)
    quick_run(
        game,
        tmp_path / "house",
        deals=300,
        start=skat_run,
        **TINY | {"other_rules": 0.3, "evaluations": 1, "evaluation_deals": 2},
    )
    before, after = Network.load(skat_run), Network.load(tmp_path / "house")
    assert (after.rules, after.facts["trained"]["from"]["sha256"]) == (game, before.sha256)
    assert after.tensors["known_outputs"].sum() > before.tensors["known_outputs"].sum()
    assert np.corrcoef(after.tensors["hidden"].ravel(), before.tensors["hidden"].ravel())[0, 1] > 0.8


def test_a_checkpoint_holds_the_optimisers_whole():
    first, second = (learner_of(GAME, seed, observation="standings") for seed in (0, 1))
    first.iterate(Schedule(0, 0))
    restore(second, checkpoint_tensors(first))
    stored, restored = checkpoint_tensors(first), checkpoint_tensors(second)
    assert {name.split("/")[-1] for name in stored} > {"momentum_buffer", "exp_avg", "exp_avg_sq", "step"}
    assert stored.keys() == restored.keys()
    assert all(np.array_equal(stored[name], restored[name]) for name in stored)
    gradients = [[torch.randn(weights.shape) for weights in first.model.trained_weights()]]
    for learner in (first, second):
        for group in (group for optimiser in learner.optimisers for group in optimiser.param_groups):
            group["lr"] = 0.01
        learner._step(gradients, moves_policy=True)
    assert all(map(torch.equal, first.model.parameters(), second.model.parameters()))


def command(folder, deals):
    (folder / "tiny.toml").write_text("\n".join(f"{name} = {value}" for name, value in TINY.items()))
    options = f"--rule max_cards=4 --deals {deals} --workers 1"
    return [TRICKLAB, "train", "ascenseur", "--out", folder / "run", "--config", folder / "tiny.toml", *options.split()]


def test_after_ctrl_c_and_after_a_kill_the_same_command_goes_on(tmp_path):
    curve, iterations = tmp_path / "run/curve.csv", []
    for rows, stop, status in ((3, signal.SIGINT, 130), (8, signal.SIGKILL, -9)):
        with subprocess.Popen(command(tmp_path, 12_000), stderr=subprocess.PIPE, text=True) as process:
            while process.poll() is None and not (curve.exists() and curve.read_text().count("\n") >= rows):
                time.sleep(0.01)
            if stop == signal.SIGKILL:
                with pytest.raises(InvalidInput, match="another process is at work"):
                    quick_run(GAME, tmp_path / "run", deals=12_000, **TINY)
            process.send_signal(stop)
            assert "Traceback" not in process.communicate()[1]
        assert process.returncode == status
        iterations.append(Network.load(tmp_path / "run").facts["trained"]["iteration"])
    quick_run(GAME, tmp_path / "run", deals=12_000, **TINY)
    log = pd.read_csv(tmp_path / "run/log.csv")
    assert 0 < iterations[0] < iterations[1] < len(log)
    assert log.iteration.tolist() == list(range(1, len(log) + 1))
    assert log.deals.iloc[-2] < 12_000 <= log.deals.iloc[-1]
    assert len(pd.read_csv(curve)) == len(list((tmp_path / "run/history").iterdir())) == 20


def test_a_stored_run_of_version_1_has_its_levels_and_goes_on(tmp_path):
    folder = shutil.copytree(DATA / "run-v1", tmp_path / "run")
    easy, medium, hard = (load_agent(f"{folder}:level={name}", GAME) for name in ("easy", "medium", "hard"))
    assert (easy.blur > medium.blur > 0, hard.worlds) == (True, 4)
    before = pd.read_csv(folder / "log.csv")
    quick_run(GAME, folder, deals=3500, **TINY | {"width": 8, "depth": 2, "critic_width": 8, "evaluations": 1})
    after = pd.read_csv(folder / "log.csv")
    assert after[before.columns][: len(before)].equals(before)
    assert after.deals.iloc[-1] >= 3500 > before.deals.iloc[-1]


def test_two_processes_train_one_network(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    team = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(port), "WORLD_SIZE": "2", "GLOO_SOCKET_IFNAME": "lo"}
    processes = [subprocess.Popen(command(tmp_path, 2000), env=os.environ | team | {"RANK": rank}) for rank in "01"]
    assert [process.wait(300) for process in processes] == [0, 0]
    trained = Network.load(tmp_path / "run").facts["trained"]
    assert trained["processes"] == 2
    most_of_one = trained["settings"]["kept_share"] * TINY["num_envs"] * TINY["num_steps"]
    assert pd.read_csv(tmp_path / "run/log.csv").decisions[1] > most_of_one


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"minutes": 1, "deals": 1}, "not both"),
        ({"minutes": float("nan")}, "minutes must be a number"),
        ({"widht": 3}, "did you mean width"),
        ({"clip_coef": "much"}, "clip_coef must be a number from 0 to 1"),
        ({"rivals": ["nobody"]}, "unknown agent 'nobody'"),
        ({"device": "tpu"}, "no device 'tpu'.*cpu, cuda and mps"),
        ({"device": "meta"}, "no device 'meta'"),
        ({"callback": 3}, "callback must be a function"),
        ({"reward": "fame"}, "choose from lead, score, win"),
        ({"episode": "year"}, "choose from deal, match"),
        ({"episode": "match", "other_tables": 0.5}, "must be 0 in matches"),
        ({"opponents": {"net": 0.7, "random": 0.7}}, "must not be above 1 in all, and are 1.4"),
        ({"opponents": {"net": "half"}}, "the share of 'net' must be a number"),
        ({"opponents": ["league:nobody"]}, "unknown agent 'nobody'"),
        ({"opponents": "random", **UNTAUGHT}, "has opponents None, not {'random': 1.0}"),
        ({"reward": "win", **UNTAUGHT}, "has reward lead, not win"),
        ({"start": "nowhere"}, "no such file"),
        ({"seed": 1, **UNTAUGHT}, "has seed 0, not 1"),
        (UNTAUGHT | {"width": 64}, "has width 32, not 64"),
    ],
)
def test_bad_input_harms_no_run(run, options, message):
    before = (run / "checkpoint.safetensors").read_bytes()
    with pytest.raises(InvalidInput, match=message):
        quick_run(GAME, run, **options)
    assert (run / "checkpoint.safetensors").read_bytes() == before


def test_a_folder_of_other_things_is_left_alone(tmp_path):
    (tmp_path / "log.csv").write_text("mine")
    with pytest.raises(InvalidInput, match="no run to go on with"):
        quick_run(GAME, tmp_path, deals=1)
    assert (tmp_path / "log.csv").read_text() == "mine"


def test_damaged_and_mismatched_files_are_refused_by_name(run, tmp_path):
    good, file, network = (run / "weights.safetensors").read_bytes(), tmp_path / "bot.safetensors", Network.load(run)
    for content, message in (
        (good[:-9], "damaged"),
        (good[:-9] + bytes(byte ^ 1 for byte in good[-9:]), "checksum"),
        (b"\x80\x04 a pickle", "no safetensors file"),
        (good.replace(rb"\"version\": 3", rb"\"version\": 9"), "upgrade tricklab"),
        (lambda: save_file({"x": np.zeros(1)}, file), "not written by tricklab"),
        (lambda: Network("skat", network.tensors, network.facts | {"rules": {}}).save(file), "tensor first must be"),
    ):
        content() if callable(content) else file.write_bytes(content)
        with pytest.raises(InvalidInput, match=rf"bot\.safetensors: .*{message}"):
            load_agent(str(file), GAME)
    with pytest.raises(InvalidInput, match="is for ascenseur, not for skat"):
        load_agent(str(run), Skat())


def test_calibrated_levels_keep_their_gaps_and_their_weights(run, tmp_path):
    folder = shutil.copytree(run, tmp_path / "run")
    with pytest.raises(InvalidInput, match="has no levels"):
        load_agent(f"{folder}:level=easy", GAME)
    with pytest.raises(InvalidInput, match=r"medium can't lead heuristic by \+9"):
        calibrate(folder, medium=9, deals=50, progress=False)
    levels = calibrate(folder, easy=-1.2, medium=-0.6, worlds=0, deals=3000, progress=False)
    assert [levels[name]["lead"] for name in ("easy", "medium")] == pytest.approx([-1.2, -0.6], abs=0.25)
    result = tournament(GAME, [f"{name}={folder}:level={name}" for name in ("easy", "medium", "hard")], 1000, seed=9)
    assert result.ratings.agent.tolist() == ["hard", "medium", "easy"]
    checksum = json.loads((folder / "levels.json").read_text())["sha256"]
    assert result.to_dict()["versions"]["hard"] == checksum[:12] + "+sensible2"
    assert calibrate(folder, easy=-1.2, medium=-0.6, worlds=8, deals=200, progress=False)["hard"]["worlds"] == 8
    assert load_agent(f"{folder}:level=hard", GAME).worlds == 8
    shutil.copy(min((folder / "history").iterdir()), folder / "weights.safetensors")
    with pytest.raises(InvalidInput, match="measured on other weights"):
        load_agent(f"{folder}:level=easy", GAME)


@pytest.mark.parametrize("shape", [(24, 40), (40, 24), (24, 200)])
def test_muon_takes_torchs_steps_in_either_precision(shape):
    generator = torch.Generator().manual_seed(0)
    start, *gradients = (torch.randn(shape, generator=generator) for _ in range(4))
    weights = [torch.nn.Parameter(start.clone()) for _ in range(3)]
    optimisers = [Muon(weights[:1], torch.float32), Muon(weights[1:2], torch.bfloat16)]
    optimisers.append(torch.optim.Muon(weights[2:], weight_decay=0.01))
    for gradient in gradients:
        for own, optimiser in zip(weights, optimisers, strict=True):
            own.grad, optimiser.param_groups[0]["lr"] = gradient.clone(), 0.1
            optimiser.step()
    for own in weights[:2]:
        assert (own - weights[2]).norm() < 0.05 * (weights[2] - start).norm()


def test_a_processor_without_bf16_units_trains_in_fp32():
    script = "from tricklab.experiments.training.model import _has_bf16, torch; print(_has_bf16(torch.device('cpu')))"
    variables = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2", "ATEN_CPU_CAPABILITY": "avx2"}
    assert subprocess.check_output([sys.executable, "-c", script], env=variables) == b"False\n"


def test_a_setting_has_one_name_also_in_the_files(tmp_path):
    with pytest.raises(InvalidInput, match="unknown setting 'trace'"):
        quick_run(GAME, tmp_path, trace=0.5)
    quick_run(GAME, tmp_path, deals=1, **TINY)
    assert Network.load(tmp_path).facts["trained"]["settings"].keys() == vars(Settings()).keys()


def test_an_export_beside_a_run_is_not_what_the_run_plays_by(tmp_path):
    quick_run(GAME, tmp_path, deals=1, **TINY)
    export_onnx(str(tmp_path), tmp_path / "model.onnx")
    quick_run(GAME, tmp_path, deals=1500, **TINY)
    assert Learned(tmp_path).network.sha256 == Network.load(tmp_path).sha256
    with pytest.raises(InvalidInput, match="would replace what this command reads"):
        export_onnx(str(tmp_path / "model.onnx"), tmp_path / "model.onnx")


def test_a_run_goes_on_only_against_the_same_agent(tmp_path):
    arguments = {"training_deals": 1, "deals": 2, "progress": False, "workers": 1, "evaluations": 1} | TINY
    exploit(GAME, ISMCTS(simulations=1), tmp_path, **arguments)
    with pytest.raises(InvalidInput, match=r"has agents .*'simulations': '1'"):
        exploit(GAME, ISMCTS(simulations=2), tmp_path, **arguments)
