"""A game that tricklab has never heard of gets everything that is shared, from its two entries in the registries."""

import random

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from third_game.whist import Whist, register

from support import finish_match, random_actions
from tricklab.agents import AgentError, load_agent
from tricklab.agents.core.registry import SUPPORTED
from tricklab.envs import SelfPlay, TrickEnv
from tricklab.experiments import load_tournament, tournament, train
from tricklab.simulator import IllegalMove, InvalidInput, read_records, write_records
from tricklab.simulator.games.registry import GAMES


@pytest.fixture(autouse=True)
def registered():
    register()
    yield
    del GAMES["whist"], SUPPORTED["whist"]


def test_it_plays_a_tournament_that_is_kept_and_reported(tmp_path):
    result = tournament(Whist(), ["mc:worlds=32", "ismcts:simulations=99", "heuristic", "random"], 300, out=tmp_path)
    assert (result.games[["score_0", "score_1", "score_2"]].sum(axis=1) == 3).all()
    assert result.pairs.set_index(["a", "b"]).low["mc:worlds=32", "random"] > 0
    row = load_tournament(tmp_path).games.iloc[-1]
    assert result.replay(row).scores == [row.score_0, row.score_1, row.score_2]
    assert "Whist()" in repr(result)


@pytest.mark.parametrize("observation", ["full", "compact"])
def test_it_is_an_environment(observation):
    env = TrickEnv("whist", observation=observation, reward="score", render_mode="ansi")
    _, info = env.reset(seed=1)
    for turn in range(3):
        assert sorted(env.legal_actions().values()) == np.flatnonzero(info["action_mask"]).tolist()
        _, reward, has_ended, _, info = env.step(info["action_mask"].argmax())
        assert has_ended == (turn == 2)
    assert f"tricks {reward:.0f}" in next(line for line in env.render().splitlines() if "(you)" in line)
    check_env(TrickEnv("whist", observation=observation), skip_render_check=True)


def test_it_plays_itself():
    tables, rng = SelfPlay("whist", 50, observation="compact", reward="score"), np.random.default_rng(0)
    step = tables.reset(seed=0)
    for _ in range(9):
        step = tables.step(random_actions(step.masks, rng))
    assert step.ended.all()
    assert (step.rewards.sum(axis=1) == 3).all()


def test_it_has_matches_records_views_and_pictures(tmp_path):
    match = finish_match(Whist().match(1), random.Random(0))
    write_records(tmp_path / "match.jsonl", match)
    assert next(read_records(tmp_path / "match.jsonl")).sheet.totals == match.sheet.totals
    deal = match.deal.before(5)
    view = deal.view(1)
    assert Whist().view_from_json(view.to_json()) == view == view.sample(0).view(1)
    assert view.to_svg().count('href="#tl-back"') == 5 - len(view.hand)
    with pytest.raises(IllegalMove, match="it has been played"):
        deal.play(deal.moves[0])


def test_a_network_learns_it_and_searches(tmp_path):
    curve = train(
        Whist(),
        tmp_path,
        deals=30_000,
        num_envs=128,
        width=32,
        prior=0,
        taught_deals=0,
        evaluations=1,
        evaluation_deals=5000,
        workers=1,
        rivals=["random"],
    )
    assert curve.low[0] > 0.03
    assert tournament(Whist(), [f"{tmp_path}:worlds=8", "random"], 200).pairs.low[0] > 0


def test_an_agent_that_is_registered_with_it_has_a_name():
    assert tournament(Whist(), ["lowest", "heuristic"], 2).pairs.a[0] == "lowest"


def test_what_it_lacks_is_refused_by_name():
    with pytest.raises((AgentError, InvalidInput), match="no networks for whist"):
        load_agent("hard", Whist())
