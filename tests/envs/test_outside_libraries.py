"""What Gymnasium, PettingZoo and Stable-Baselines3 promise their users of any environment."""

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode
from pettingzoo.utils import average_total_reward

from tricklab.envs.pettingzoo import TrickAECEnv
from tricklab.envs.sb3 import SB3VecEnv
from tricklab.experiments import load_tournament, tournament
from tricklab.simulator import InvalidInput, Skat

ID = "tricklab/Ascenseur-v0"


@pytest.mark.parametrize("make", [lambda: gymnasium.make(ID), lambda: gymnasium.make_vec(ID, 3)], ids=["one", "many"])
def test_the_seed_and_the_generator_decide_the_cards(make):
    env = make()
    first = env.reset()[0]
    assert np.array_equal(make().reset(seed=env.np_random_seed)[0], first)
    seen = []
    for seed in (1, 1, 2):
        env.unwrapped.np_random = np.random.default_rng(seed)
        seen.append([env.reset()[0].tobytes(), env.reset()[0].tobytes()])
    assert seen[2] != seen[0] == seen[1] != seen[1][::-1]


@pytest.mark.parametrize("mode", list(AutoresetMode))
def test_a_step_limit_works_as_in_gymnasiums_own_vector_environment(mode):
    options = {"max_episode_steps": 3, "order": [1, 2, 4]}
    ours = gymnasium.make_vec(ID, 4, autoreset_mode=mode, **options)
    theirs = gymnasium.make_vec(ID, 4, "sync", {"autoreset_mode": mode}, **options)
    (_, info), _, truncations = ours.reset(seed=1), theirs.reset(seed=1), 0
    for _ in range(30):
        actions = info["action_mask"].argmax(axis=1)
        (*found, info), (*expected, their_info) = ours.step(actions), theirs.step(actions)
        assert all(map(np.array_equal, found, expected))
        for row in np.flatnonzero(their_info.get("_final_obs", [])):
            assert np.array_equal(info["final_obs"][row], their_info["final_obs"][row])
        truncations += (found[3] & ~found[2]).sum()
        if mode == AutoresetMode.DISABLED and (done := found[2] | found[3]).any():
            (_, info), (_, their_info) = (env.reset(options={"reset_mask": done}) for env in (ours, theirs))
            assert info["_seat"].tolist() == their_info["_seat"].tolist() == done.tolist()
    assert truncations > 3


def test_each_table_answers_for_itself():
    ours, theirs = gymnasium.make_vec(ID, 3), gymnasium.make_vec(ID, 3, "sync")
    for env in (ours, theirs):
        env.reset(seed=5)
        env.set_attr("note", ["a", "b", "c"])
    for name in ("view", "legal_actions", "np_random_seed", "action_space", "game", "note"):
        assert ours.call(name) == theirs.call(name)
    env = SB3VecEnv(ID, 3)
    env.seed(5)
    env.reset()
    env.set_attr("note", "x", indices=[1])
    assert (env.get_attr("view", [2]), env.get_attr("note", 1)) == ([ours.call("view")[2]], ["x"])
    assert env.env_method("legal_actions") == list(ours.call("legal_actions"))
    _, _, ended, infos = env.step(np.argmax(env.env_method("action_masks"), axis=1))
    assert not ended.any()
    assert [info["seat"] for info in infos] == [view.seat for view in env.get_attr("view")]
    with pytest.raises(InvalidInput, match="share render_mode"):
        env.set_attr("render_mode", "ansi", indices=0)


def test_pettingzoos_utilities_find_the_mask_and_a_truncated_agent_leaves():
    env = TrickAECEnv("ascenseur", mask_in_observation=True, on_illegal="raise")
    assert average_total_reward(env, max_episodes=5) == pytest.approx(0, abs=1e-9)
    env.reset(seed=1)
    assert env.observation_space("player_1").contains(env.observe("player_1"))
    env.truncations = dict.fromkeys(env.agents, True)
    for _ in env.agent_iter():
        env.step(None)
    with pytest.raises(ResetNeeded):
        env.step(None)


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    tournament(Skat(), ["random", "uniform"], 4, out="~/a").write_report("~/a.html")
    assert (load_tournament("~/a").deals, load_tournament(tmp_path / "a").deals) == (4, 4)
    assert (tmp_path / "a.html").exists()


@pytest.mark.parametrize("options", [{"game": "skat", "players": 4, "episode": "match"}, {"game": "ascenseur"}])
@pytest.mark.parametrize("observation", ["full", "compact"])
def test_pettingzoos_state_has_every_observation_and_every_card(options, observation):
    env = TrickAECEnv(observation=observation, **options)
    env.reset(seed=1)
    state, seen = env.state(), np.concatenate([env.observe(agent) for agent in env.possible_agents])
    assert env.state_space.contains(state)
    assert np.array_equal(state[: len(seen)], seen)
    view = env.view(env.agent_selection)
    places = state[len(seen) :].reshape(-1, 32 if options["game"] == "skat" else 52)
    assert {env.game.move_words[card] for card in places[view.seat].nonzero()[0]} == set(view.hand)
    assert places.sum() >= places.shape[1] - 1  # but for a turned card
