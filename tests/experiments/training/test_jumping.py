"""Networks that may jump in an auction, and the best response that tries that."""

import numpy as np
import pytest
from training_support import QUICK

from support import positions
from tricklab.agents import Learned, export_onnx, load_agent
from tricklab.experiments import exploit, train
from tricklab.simulator import Skat, read_records
from tricklab.simulator.games.skat.state import CHOOSING

GAME = Skat(scoring="seeger")


def test_a_network_that_gains_jumps_plays_as_before_and_so_does_its_export(tmp_path):
    options = {name: value for name, value in QUICK.items() if name != "width"}
    train(GAME, tmp_path / "run", deals=1, start="net@2", jumps=True, warm_up=1, **options)
    export_onnx(str(tmp_path / "run"), tmp_path / "bot.onnx")
    views = [GAME.deal(seed=1).view(1), GAME.view(1, "CJ SJ CA CT CK C9 SA ST H7 D7", "18 hold 20 hold")]
    views += [deal.view(deal.seat_to_move) for deal in positions(GAME, 1, deals=3) if deal.phase == "play"]
    before, after, exported = (
        load_agent(str(x), GAME).logits(views)
        for x in ("net@2:sees_jumps=false", tmp_path / "run", tmp_path / "bot.onnx")
    )
    assert np.isfinite(after[1]).sum() == len(views[1].legal_moves) > np.isfinite(before[1]).sum() == 2
    assert after[:2][np.isfinite(before[:2])] == pytest.approx(before[:2][np.isfinite(before[:2])], abs=0.05)
    assert (after[:2].argmax(axis=1) == before[:2].argmax(axis=1)).all()
    assert exported == pytest.approx(after, abs=0.2)
    assert not Learned(tmp_path / "run").network.met_random_jumps


class Touchy(Learned):
    """Plays by its network, but answers a jump to 22 with a grand hand, whatever it holds."""

    def _choose(self, game, views, keys, moves):
        super()._choose(game, views, keys, moves)
        moves[(views["bid"] == 22) & (views["turn"] == 1)] = GAME.move_code("hold")
        moves[(views["bid"] == 22) & (views["turn"] == 4) & (views["phase"] == CHOOSING)] = GAME.move_code("grand hand")


def test_a_best_response_finds_a_jump_and_says_so(tmp_path):
    train(GAME, tmp_path / "agent", deals=30_000, **QUICK | {"num_envs": 256})
    found = exploit(
        GAME,
        Touchy(tmp_path / "agent"),
        out := tmp_path / "out",
        training_deals=150_000,
        deals=3000,
        **QUICK | {"num_envs": 256},
    )
    best, deals = found["gains"][0], list(read_records(out / "gains.jsonl"))
    assert (best["kind"], best["low"] > 1) == ("jump", True)
    assert sum(row["gain"] for row in found["gains"]) == pytest.approx(found["lead"])
    for example in best["examples"]:
        assert (example["seat"], example["move"]) in deals[example["deal"] - 1].history
    assert "22" in [example["move"] for example in best["examples"]]
