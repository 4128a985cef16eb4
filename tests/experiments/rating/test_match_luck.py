"""What the cards of one match were worth."""

import math
import random

import numpy as np
import pytest
from typer.testing import CliRunner

from support import EVERY_HOUSE_RULE, EVERY_VARIANT, finish_match
from tricklab.agents import load_agent
from tricklab.experiments.cli import app
from tricklab.experiments.rating.match import match_luck
from tricklab.simulator import Ascenseur, Skat, read_records
from web_positions import dealt

SURE_GRAND = [
    "CJ SJ HJ DJ CA CT SA ST HA HT",
    "CK CQ C9 SK SQ HK HQ DA D9 D8",
    "C8 C7 S9 S8 H9 H8 DT DK DQ D7",
]


def by_heuristic(match):
    agent = load_agent("heuristic", match.game)
    while (player := match.player_to_move) is not None:
        match.play(agent.act(match.view(player), 0))
    return match


def test_a_sure_grand_is_luck_and_passing_it_is_poor_play():
    moves = {"won": [], "passed": ["pass"] * 3}
    won, passed = (match_luck(by_heuristic(dealt(SURE_GRAND, own, list("ABC"), length=1))) for own in moves.values())
    assert 100 <= won.shares[0].cards <= 180  # two thirds of a grand hand with four, which scores 144 to 264
    assert abs(won.shares[0].play) < won.margin
    assert passed.shares[0].play == -passed.shares[0].cards <= -60


@pytest.mark.parametrize(
    "game",
    [Skat(**EVERY_HOUSE_RULE | {"players": 5, "length": 7}), Ascenseur(**EVERY_VARIANT | {"players": 5})],
    ids=["skat", "ascenseur"],
)
def test_the_parts_add_up_to_the_totals_in_round_numbers_and_only_after_the_match(game):
    match = game.match(1)
    assert match_luck(match) is None
    luck = match_luck(finish_match(match, random.Random(1)))
    step = math.gcd(luck.margin, *np.ravel(luck.shares))
    assert step > luck.margin / 21
    assert np.sum(luck.shares, axis=1) == pytest.approx(match.totals - np.mean(match.totals), abs=step)


@pytest.mark.parametrize("game", [Skat(length=9), Ascenseur(max_cards=5)], ids=["skat", "ascenseur"])
def test_equal_players_seldom_pass_the_margin_and_it_is_not_far_too_wide(game):
    lucks = [match_luck(by_heuristic(game.match(seed))) for seed in range(40)]
    sizes = np.array([abs(share.play) / luck.margin for luck in lucks for share in luck.shares])
    assert (sizes > 1).mean() < 0.06 < (sizes > 0.6).mean()


def test_the_terminal_tells_it_after_the_match(tmp_path):
    words = ["play", "skat", "--rule", "length=2", "--seed", "1", "--save", str(file := tmp_path / "match")]
    shown = CliRunner().invoke(app, words, "play out\n" * 2, catch_exceptions=False).stdout
    luck, summary = match_luck(*read_records(file)), " ".join(shown.partition("Cards and play")[2].split())
    assert f"You {luck.shares[0].cards:+} {luck.shares[0].play:+} medium 1" in summary
    assert f"You: the cards were worth about {abs(luck.shares[0].cards)} " in summary
    assert f"up to {luck.margin} either way. It includes 2 deals with" in summary
