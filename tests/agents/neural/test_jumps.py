"""A jump in a Skat auction fools neither the bots nor the advice."""

import numpy as np
import pytest

from bluffs import gains
from support import ROOT
from tricklab.agents import Learned, export_onnx, load_agent
from tricklab.experiments import advise
from tricklab.simulator import Skat

GAME = Skat(scoring="seeger")


def share_held(agent, value, deals=400):
    views = []
    for deal in GAME.batch(deals, 1):
        deal.play(value)
        views.append(deal.view(0))
    return np.mean(np.array(load_agent(agent, GAME).act_batch(views, range(deals))) == "hold")


@pytest.mark.parametrize("seat", [1, 2])
def test_a_jump_and_then_a_pass_gains_nothing(seat):
    for value, gain, margin in gains("net", 1500, 1, seat, [20, 24, 30, 48, 50]):
        assert gain - margin < 0, value


def test_the_yardstick_keeps_the_flaw_of_its_release():
    assert share_held("net@2", "24") > 0.9
    ((_, gain, margin),) = gains("net@2", 1500, 1, 1, [24])
    assert gain - margin > 0


def test_every_network_that_met_random_jumps_holds_a_jump_less_often_than_the_lowest_bid(tmp_path):
    stored = str(ROOT / "tests/release/d9b7018/skat")
    export_onnx(stored, tmp_path / "net.onnx")
    for agent in ("net@2:sees_jumps=false", stored, str(tmp_path / "net.onnx")):
        assert share_held(agent, "30") < share_held(agent, "24") < share_held(agent, "18") < 0.6
    assert Learned(ROOT / "tests/release/d9b7018/exported.onnx").network.met_random_jumps


def test_the_shipped_bots_have_learned_what_a_jump_means():
    assert load_agent("net", GAME).bot_for(GAME).network.answers_jumps
    for agent in ("net", "medium"):
        assert share_held(agent, "60") < share_held(agent, "30") < share_held(agent, "18") < 0.7
    assert share_held("hard:worlds=32", "24", 60) < 0.65


def test_the_advice_for_a_worthless_hand_is_to_pass():
    hands = ["C7 CK CQ SK SQ S9 HK HQ DQ DK", "CK CQ C9 SQ SK S8 HK H9 DQ DK", "CQ CK ST SQ S9 HK HQ H8 DK D9"]
    for hand in hands:
        for seed in range(3):
            advice = advise(Skat().view(1, hand), worlds=256, seed=seed)
            assert (advice.best, "on the edge" in repr(advice)) == ("pass", False)


def test_advice_leaves_the_networks_move_only_for_a_clearly_better_one():
    deal, bot = GAME.deal(seed=5), load_agent("net", GAME)
    while not deal.is_over:
        view = deal.view(deal.seat_to_move)
        own, moves = bot.act(view, 0), advise(view, worlds=64).moves.set_index("move")
        assert moves.index[0] == own or moves.gap_high[own] < 0
        deal.play(own)


def test_a_bare_blur_is_the_levels_own():
    views = [deal.view(1) for deal in GAME.batch(200, 1)]
    folder, medium = ROOT / "agents/neural/bots/skat", load_agent("medium", GAME)
    blurred = Learned(folder, blur=Learned(folder, "medium").blur)
    assert blurred.act_batch(views, range(200)) == medium.act_batch(views, range(200))
    assert Learned(ROOT / "tests/release/1a6aa54/skat", "easy").sensible
