"""PettingZoo, Stable-Baselines3, and the way back from a trained policy to a tournament."""

import runpy
from functools import partial

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

from support import EVERY_HOUSE_RULE, EVERY_VARIANT, ROOT, episode, make_env
from tricklab.agents import PolicyAgent
from tricklab.envs.pettingzoo import TrickAECEnv
from tricklab.envs.sb3 import SB3VecEnv
from tricklab.experiments import tournament
from tricklab.simulator import Skat

TABLES = [
    ("skat", {}),
    ("skat", {"observation": "compact", "players": 5, **EVERY_HOUSE_RULE}),
    ("ascenseur", {}),
    ("ascenseur", {"observation": "compact", "episode": "match", "players": 7, **EVERY_VARIANT}),
]


@pytest.mark.parametrize(("game", "options"), TABLES, ids=range(len(TABLES)))
def test_pettingzoos_own_tests(game, options):
    api_test(TrickAECEnv(game, **options), num_cycles=200)
    seed_test(partial(TrickAECEnv, game, **options))


def test_each_pettingzoo_agent_gets_its_own_reward():
    env = TrickAECEnv("ascenseur", players=3, reward="score", observation="compact")
    env.reset(options={"hands": ["CA", "H2", "C3"], "turned": "H9"})
    moves, rewards = iter(["0", "1", "1", "CA", "H2", "C3"]), {}
    for agent in env.agent_iter():
        _, rewards[agent], has_ended, _, _ = env.last()
        env.step(None if has_ended else env.legal_actions()[next(moves)])
    assert rewards == {"player_0": 10, "player_1": 11, "player_2": 0}


def test_in_pettingzoo_only_the_offender_pays():
    env = TrickAECEnv("skat")
    env.reset(seed=1)
    env.step(0)
    assert env.rewards == {"player_0": 0, "player_1": env.illegal_reward, "player_2": 0}
    assert [info["illegal_action"] for info in env.infos.values()] == [False, True, False]
    assert all(env.terminations.values())


def test_the_sb3_form_reports_the_end_of_an_episode():
    env, single = SB3VecEnv("tricklab/AscenseurBetting-v0", 3), make_env("AscenseurBetting-v0")
    env.seed(5)
    env.reset()
    single.reset(seed=6)
    actions = np.stack(env.env_method("action_masks")).argmax(axis=1)
    observations, rewards, ended, infos = env.step(actions)
    last, reward, *_ = single.step(actions[1])
    assert ended.all()
    assert infos[1]["episode"]["r"] == reward == pytest.approx(rewards[1])
    assert np.array_equal(infos[1]["terminal_observation"], last)
    assert np.array_equal(observations[1], single.reset()[0])


@pytest.mark.parametrize("observation", ["full", "compact"])
def test_a_policy_plays_as_it_did_in_the_environment(observation):
    agent = PolicyAgent(lambda observations, masks: (masks * (1 + observations[:, :317])).argmax(axis=1), observation)
    env = make_env("Skat-v0", observation=observation).unwrapped
    (seen, info), has_ended = env.reset(seed=2), False
    while not has_ended:
        action = (info["action_mask"] * (1 + seen[:317])).argmax()
        assert env.legal_actions()[agent.act(env.view, None)] == action
        seen, _, has_ended, _, info = env.step(action)
    assert episode(make_env("Skat-v0", opponents=agent), 1)
    assert len(tournament(Skat(), [agent, "random"], 5).games) == 30


@pytest.mark.filterwarnings("ignore:Module globals is missing:DeprecationWarning")  # of runpy, in Python 3.15
def test_the_example_learns_to_bet():
    result = runpy.run_path(str(ROOT / "examples/train_betting.py"))["main"](steps=60_000, deals=200)
    assert result.pairs.set_index(["a", "b"]).low["ppo", "RandomBettor"] > 0
