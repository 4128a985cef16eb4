"""A user's torch module: trained as ours is, stored as ONNX, and then an agent without its class."""

import json
import os
import pickle
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
import torch

import own_models as models
from support import positions
from tricklab.agents import Learned, export_onnx, load_agent, onnx_inputs
from tricklab.experiments import advise, calibrate, exploit, review, tournament, train
from tricklab.simulator import Ascenseur, InvalidInput, Skat

GAME = Ascenseur(max_cards=6)
QUICK = {"workers": 1, "progress": False, "evaluations": 2, "evaluation_deals": 20}
SMALL = QUICK | {"num_envs": 64, "num_steps": 32, "minibatch_size": 256, "critic_width": 16}
TRICKLAB = Path(sys.executable).with_name("tricklab")


def movers_views(game, deals):
    return [deal.view(deal.seat_to_move) for deal in positions(game, 1, deals=deals) if not deal.is_over]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    train(GAME, folder / "copy", deals=20_000, model=models.Plain, algorithm="imitation", data="net", **QUICK)
    train(GAME, folder / "ppo", deals=4000, model=models.Plain, start=folder / "copy", num_envs=256, **QUICK)
    return folder


def test_it_imitates_learns_on_and_then_does_all_that_ours_does(runs, tmp_path):
    ppo = shutil.copytree(runs / "ppo", tmp_path / "ppo")
    assert Learned(ppo).version != Learned(runs / "copy").version
    assert tournament(GAME, [str(ppo), "random"], 300).pairs.low[0] > 2.5
    assert tournament(GAME, [f"{ppo}:worlds=32", str(ppo)], 500).pairs.low[0] > 0
    assert advise(GAME.view(0, "SA SK", turned="S2"), network=ppo, worlds=64).best == "2"
    deal = Ascenseur(players=4).deal(hands=["SA", "H2", "H3", "H4"], turned="S2")
    for move in ["0", "0", "0", "0", "SA", "H2", "H3", "H4"]:
        deal.play(move)
    assert review(deal, network=ppo, worlds=64).verdict[0] == "mistake"
    levels = calibrate(ppo, easy=-1.5, medium=-0.7, worlds=4, deals=300, progress=False)
    assert levels["easy"]["blur"] > levels["medium"]["blur"] > 0
    easy, view = load_agent(f"{ppo}:level=easy", GAME), GAME.deal(seed=1).view(0)
    assert pickle.loads(pickle.dumps(easy)).act(view, 3) == easy.act(view, 3)


def test_playing_needs_neither_the_class_nor_torch_and_the_file_holds_no_source(runs):
    script = (
        "import sys; from tricklab.agents import load_agent; from tricklab.simulator import Ascenseur; g = Ascenseur();"
        f"load_agent({str(runs / 'ppo')!r}, g).act(g.deal(seed=1).view(0), 0); print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=runs) == b"False\n"
    assert b"models.py" not in (runs / "ppo/model.onnx").read_bytes()


def test_its_export_makes_its_moves_from_the_observation_and_the_mask_alone(runs, tmp_path):
    export_onnx(str(runs / "ppo"), tmp_path / "bot.onnx")
    onnx.checker.check_model(tmp_path / "bot.onnx")
    session, agent = onnxruntime.InferenceSession(tmp_path / "bot.onnx"), load_agent(str(runs / "ppo"), GAME)
    assert session.get_modelmeta().custom_metadata_map["encoding"] == "compact"
    views = movers_views(GAME, 10)
    (logits,) = session.run(None, {"observations": np.array([v.observation("compact") for v in views], np.float32)})
    for view, row, moves in zip(views, logits, onnx_inputs(agent, views).moves, strict=True):
        assert moves[max(moves, key=row.__getitem__)] == agent.act(view, 0)


def test_heads_and_a_loss_of_its_own_on_the_full_encoding_and_a_run_that_goes_on(tmp_path):
    options = SMALL | {"model": models.ManyHeads, "observation": "full"}
    train(Skat(), tmp_path, deals=150, **options)
    before, first = Learned(tmp_path).network, pd.read_csv(tmp_path / "log.csv")
    train(Skat(), tmp_path, deals=1500, **options)
    after, log = Learned(tmp_path).network, pd.read_csv(tmp_path / "log.csv")
    assert log[: len(first)].equals(first)
    assert log.deals.iloc[-1] >= 1500
    for name, changes in {"cards": True, "value": True, "frozen": False}.items():
        assert (before.tensors[f"model.{name}.weight"] != after.tensors[f"model.{name}.weight"]).any() == changes
    session = onnxruntime.InferenceSession(tmp_path / "model.onnx")
    assert [output.name for output in session.get_outputs()] == ["logits", "cards", "value"]
    kontra = Skat(kontra=True).view(0, "CJ SJ CA CT CK C9 SA ST H7 D7", "18 pass pass grand hand")
    assert np.isinf(Learned(tmp_path).logits([kontra])).all()
    assert load_agent(str(tmp_path), kontra.game).act(kontra, 0) == load_agent("mc", kontra.game).act(kontra, 0)


def test_two_processes_train_a_model_that_is_named_on_the_command_line(tmp_path):
    shutil.copy(models.__file__, tmp_path / "mine.py")
    (tmp_path / "tiny.toml").write_text("num_envs = 64\nnum_steps = 32\nevaluations = 3\nevaluation_deals = 2")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    group = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(port), "WORLD_SIZE": "2", "GLOO_SOCKET_IFNAME": "lo"}
    words = "train ascenseur --model mine:Plain --out run --config tiny.toml --deals 1000 --workers 1".split()  # noqa: SIM905
    processes = [subprocess.Popen([TRICKLAB, *words], cwd=tmp_path, env=os.environ | group | {"RANK": r}) for r in "01"]
    assert [process.wait(300) for process in processes] == [0, 0]
    trained = Learned(tmp_path / "run").network.facts["trained"]
    assert (trained["processes"], trained["model"]) == (2, "mine:Plain")


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (models.TooNarrow, r"logits must be floats of shape \(5, 70\), not torch.float32 of shape \(5, 69\)"),
        (models.Misfit, r"fails on observations of shape .* cannot be multiplied.*models.py, line"),
        (models.Branching, "can't be exported to ONNX: .*data-dependent"),
        (models.Noisy, "other logits in ONNX than in torch"),
        (models.Listing, "must return its logits.*not list"),
        (torch.nn.Identity, "must be floats of shape"),
        (lambda inputs, actions: torch.nn.Linear(inputs, actions).requires_grad_(False), "parameters to train"),
        (lambda: None, "cannot create the model from"),
        (lambda inputs, actions: 3, "must be a torch.nn.Module, not 3"),
        ("torch.nn:Nothing", "has no 'Nothing'"),
        ("Net", "unknown model 'Net'"),
    ],
)
def test_a_model_that_will_not_do_is_refused_before_anything_is_written(model, message, tmp_path, capfd):
    with pytest.raises(InvalidInput, match=message):
        train(GAME, tmp_path / "run", model=model, **SMALL)
    assert not (tmp_path / "run").exists()
    assert "Traceback" not in "".join(capfd.readouterr())


def test_a_start_of_another_architecture_is_refused(runs, tmp_path):
    for options, message in (
        ({"start": runs / "ppo"}, "give its class too, as in --model .*models:Plain"),
        ({"start": "net", "model": torch.nn.Linear}, "another architecture"),
        ({"start": runs / "ppo", "model": models.Plain, "observation": "full"}, "reads the observation compact"),
        ({"observation": "full"}, "that is for a model of your own"),
    ):
        with pytest.raises(InvalidInput, match=message):
            train(GAME, tmp_path / "run", **SMALL | options)


def test_without_its_class_a_best_response_imitates_it_first(runs, tmp_path):
    found = exploit(GAME, str(runs / "ppo"), tmp_path, training_deals=400, deals=20, width=16, **SMALL)
    assert (found["start"], Learned(tmp_path).network.facts["trained"]["from"]["deals"] > 0) == ("an imitation", True)


def test_damaged_and_foreign_onnx_files_are_refused_by_name(runs, tmp_path):
    good, file = (runs / "ppo/model.onnx").read_bytes(), tmp_path / "bot.onnx"

    def edited(change):
        change(model := onnx.load_from_string(good))
        return model.SerializeToString()

    def from_the_future(model):
        told = model.metadata_props[-1]
        told.value = json.dumps(json.loads(told.value) | {"version": 99})

    def elsewhere(model):
        onnx.external_data_helper.set_external_data(model.graph.initializer[0], "other.bin")

    for content, message in (
        (good[: len(good) // 2], "damaged, or no ONNX file"),
        (edited(lambda model: model.graph.initializer.pop()), "checksum"),
        (edited(lambda model: model.graph.node.pop()), "damaged"),
        (edited(lambda model: model.metadata_props.pop()), "not written by tricklab"),
        (edited(from_the_future), "upgrade tricklab"),
        (edited(elsewhere), "names other files"),
    ):
        file.write_bytes(content)
        with pytest.raises(InvalidInput, match=rf"bot\.onnx: .*{message}"):
            load_agent(str(file), GAME)
