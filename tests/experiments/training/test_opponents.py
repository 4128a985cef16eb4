"""Whom the learner plays against."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from training_support import QUICK, learner_of, rollout_of

from tricklab.agents import Agent, AgentError, Learned
from tricklab.experiments import train
from tricklab.experiments.tournaments.run import lead_of
from tricklab.experiments.training import League
from tricklab.experiments.training.tables import LEARNER
from tricklab.simulator import Ascenseur, Skat
from tricklab.simulator.model.internals import states_of

GAME = Ascenseur(max_cards=3)


class Lowest(Agent):
    def act_codes(self, views, dice):
        return views.masks().argmax(axis=1)


class Counting(Agent):
    """Checks that it meets every turn of one seat in one deal, and no card of another."""

    needs_memory, turns = True, 0

    def act(self, view, rng):
        assert self.turns == sum(seat == view.seat for seat, _ in view.history)
        assert not np.delete(states_of(view)["hands"], view.seat).any()
        self.turns += 1
        return view.legal_moves[-1]


class Failing(Agent):
    def act(self, view, rng):
        return "grand"


@pytest.mark.parametrize(
    ("game", "opponents", "shares"),
    [
        (GAME, {"heuristic": 0.1, "timid@1": 0.2}, [0.1, 0.2]),
        (GAME, {"timid@1": 0.5, "random": 0.1}, [0.5, 0.1]),
        (GAME, ["timid@1", "random", "heuristic"], [0.25, 0.25, 0.25]),
        (Skat(), "heuristic", [2 / 3]),
        (Skat(), {"heuristic": 0.9}, [2 / 3]),
    ],
)
def test_each_opponent_gets_its_share_of_the_seats_and_the_learner_always_has_one(game, opponents, shares):
    rollout = rollout_of(learner_of(game, opponents=opponents, other_tables=0, num_envs=1024, num_steps=128, width=8))
    occupants = rollout.results["occupants"][:, : game.players]
    assert [(occupants == number).mean() for number in range(len(shares))] == pytest.approx(shares, abs=0.012)
    assert (occupants == LEARNER).any(axis=1).all()
    assert (occupants == LEARNER).mean(axis=0) == pytest.approx(1 - sum(shares), abs=0.03)
    decisions = rollout.buffer.decisions
    assert (occupants[decisions["deal"], decisions["player"]] == LEARNER).all()


def test_training_against_an_agent_beats_it_by_more_than_self_play_does(tmp_path):
    for name, opponents, deals in (("against", [Lowest()], 60_000), ("alone", {}, 15_000)):  # as many decisions
        curve = train(GAME, tmp_path / name, deals=deals, opponents=opponents, other_tables=0, prior=0, **QUICK)
        assert curve.rival[0] == ("Lowest" if opponents else "heuristic")
    against, alone = (
        lead_of(str(tmp_path / x), Lowest(), is_alone=True, game=GAME, deals=30_000) for x in ("against", "alone")
    )
    assert against["low"] > alone["high"]
    rewards = [pd.read_csv(tmp_path / name / "log.csv").reward for name in ("against", "alone")]
    assert rewards[0][-5:].mean() > rewards[0][:2].mean() + 0.5
    assert rewards[1].abs().max() < 1e-9


def test_names_runs_objects_and_programs_sit_together(tmp_path):
    train(GAME, tmp_path / "other", deals=1, **QUICK)
    program = f"exec:{Path(sys.executable).with_name('tricklab')} engine heuristic"
    opponents = {"net:temperature=1": 0.1, tmp_path / "other": 0.1, Counting(): 0.2, program: 0.02, "past": 0.1}
    for deals in (300, 900):
        train(GAME, tmp_path / "run", deals=deals, opponents=opponents, **QUICK | {"workers": 2, "num_envs": 16})
    trained = Learned(tmp_path / "run").network.facts["trained"]
    assert (list(trained["opponents"].values()), trained["deals"] >= 900) == ([*opponents.values()], True)


def test_an_opponents_fault_is_named(tmp_path):
    with pytest.raises(AgentError, match="agent Failing made an illegal move"):
        train(GAME, tmp_path, deals=1, opponents=Failing(), **QUICK)


def test_a_league_draws_those_who_do_best_against_the_learner_and_remembers_that(tmp_path):
    options = QUICK | {"opponents": {League(["uniform", "net"]): 0.5}, "evaluations": 4}
    train(GAME, tmp_path, deals=8000, **options)
    train(GAME, tmp_path, deals=20_000, callback=lambda row: True, **options)
    chances = pd.read_csv(tmp_path / "league.csv").query("iteration == iteration.max()").set_index("member").chance
    (net,) = (name for name in chances.index if name.startswith("net"))
    assert chances.sum() == pytest.approx(1, abs=1e-3)
    assert chances[net] > 3 * chances["uniform"] > 0
    assert np.sum(chances.index.str.startswith("iteration")) >= 4
