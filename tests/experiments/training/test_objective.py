"""What the learner is paid for."""

import numpy as np
import pandas as pd
import pytest
from training_support import QUICK, learner_of, rollout_of

from tricklab.agents import Learned
from tricklab.experiments import train
from tricklab.experiments.training.objective import Objective
from tricklab.simulator import Ascenseur, InvalidInput, Skat

ONE_CARD = Ascenseur(players=3, order=[1], hook="never")


def objective_after_play(game, reward, rollouts):
    objective = Objective(game, reward, "match")
    learner = learner_of(game, opponents={}, objective=objective, width=8, num_envs=256, num_steps=256)
    return objective, [rollout_of(learner) for _ in range(rollouts)][-1]


def test_the_worth_of_the_standings_is_the_chance_of_winning():
    game = Ascenseur(players=3, order=[2] * 12)
    objective, rollout = objective_after_play(game, "win", 5)
    totals, deals = np.array([[0, 0, 0], [30, 0, 0], [30, 0, 0], [30, 0, 0]]), np.array([12, 12, 1, 0])
    level, early, late, over = (objective.worth(totals, deals)[:, 0] + 1) / 2
    assert level == pytest.approx(0.35, abs=0.04)
    assert 0.6 < early < 0.9 < late < 1.1
    assert over == 0.5  # nothing is left to be paid
    results, payments = rollout.results, rollout.payments[:, :3]
    first = results["deals_left"] == 11
    leads = results["payout"]["scores"][first, :3] - results["payout"]["scores"][first, :3].mean(axis=1, keepdims=True)
    assert np.corrcoef(payments[first].ravel(), leads.ravel())[0, 1] > 0.9
    assert np.sqrt(np.mean(payments**2)) == pytest.approx(1, abs=0.15)


def test_a_match_goes_on_from_one_rollout_to_the_next_with_those_who_sit_out():
    learner = learner_of(
        game := Skat(players=4, length=50),
        opponents={},
        objective=Objective(game, "lead", "match"),
        num_envs=1,
        num_steps=200,
    )
    results = np.concatenate([rollout_of(learner).results for _ in range(12)])
    goes_on = results["deals_left"][:-1] > 0
    after = results["totals"][:-1] + results["payout"]["scores"][:-1]
    assert 0 < np.sum(~goes_on) < 4
    assert (results["totals"][1:] == after * goes_on[:, None]).all()
    assert (results["deals_left"][1:] == (results["deals_left"][:-1] - 1) % 50).all()


def misses(deal, seat):
    return 1000 * (deal.bets[seat] != deal.tricks[seat])


def test_a_function_is_learned_whatever_its_unit(tmp_path):
    train(ONE_CARD, tmp_path, deals=20_000, reward=misses, opponents={}, **QUICK)
    assert Learned(tmp_path).act(ONE_CARD.view(0, "SA", turned="S2"), 0) == "0"
    rewards = pd.read_csv(tmp_path / "log.csv").reward
    assert 3 * rewards.iloc[0] < rewards.iloc[-1] < 1000
    with pytest.raises(InvalidInput, match="must return a number, not None"):
        train(ONE_CARD, tmp_path / "none", deals=1, reward=lambda deal, seat: None, **QUICK)


def test_to_win_a_match_it_plays_by_the_standings(tmp_path):
    """In the last round a made bet of 1 brings 20, and one of 0 10. From 15 behind the first is needed."""
    game = Ascenseur(players=3, order=[1] * 4, hook="never", per_trick=10)
    curve = train(
        game, tmp_path, deals=150_000, reward="win", episode="match", opponents={}, **QUICK | {"num_envs": 256}
    )
    agent = Learned(tmp_path)

    def bets(standings):
        views = [game.view(0, "H" + rank, turned="S2", standings=standings, deals_left=0) for rank in "789TJQ"]
        return agent.act_batch(views, [0] * len(views)).count("1")

    assert (agent.network.encoding, "match_wins" in curve) == ("standings", True)
    assert bets([0, 15, 15]) - bets([15, 0, 0]) >= 4  # the closest card differs between processors


def test_a_run_goes_on_only_with_the_same_function_whatever_that_has_noted(tmp_path):
    calls = []

    def counted(deal, seat):
        calls.append(seat)
        return deal.scores[seat]

    for deals in (1, 400):
        train(ONE_CARD, tmp_path, deals=deals, reward=counted, **QUICK)
    counted.__code__ = (lambda deal, seat: calls.append(seat) or -deal.scores[seat]).__code__
    with pytest.raises(InvalidInput, match="has a reward function with"):
        train(ONE_CARD, tmp_path, deals=900, reward=counted, **QUICK)
