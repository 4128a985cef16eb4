"""The deals in which the trainer plays for first place."""

import numpy as np
import pytest
from training_support import QUICK, learner_of, rollout_of

from tricklab.agents import Learned
from tricklab.experiments import train
from tricklab.experiments.training.config import Settings
from tricklab.experiments.training.tables import LEARNER
from tricklab.experiments.training.templates import late_templates
from tricklab.simulator import Ascenseur, Skat


@pytest.mark.parametrize("game", [Ascenseur(), Ascenseur(order="up", max_cards=5), Ascenseur(order=[4, 2])], ids=str)
def test_a_last_deal_mostly_has_the_hands_that_the_schedule_gives_it(game):
    late = late_templates(game, Settings(), np.random.default_rng(0))
    assert (late["length"] == late["number"] + 1).all()
    assert 0.8 < (late["cards"] == game.schedule[-1]).mean() < 1


@pytest.mark.parametrize("game", [Skat(), Skat(players=4), Ascenseur(max_cards=4)], ids=str)
def test_only_the_seats_that_play_for_first_place_learn_from_a_late_deal(game):
    learner = learner_of(game, observation="standings", match_share=0.4, kept_share=1, num_envs=256, num_steps=32)
    rollout = rollout_of(learner)
    results, decisions = rollout.results, rollout.buffer.decisions
    is_late, own = results["totals"].any(axis=1), (results["occupants"] == LEARNER) @ (1 << np.arange(7))
    assert is_late.mean() == pytest.approx(0.4, abs=0.09)
    assert (own & ~results["bystanders"]).all()
    assert (results["bystanders"][is_late] != 0).mean() > 0.7
    assert not (results["bystanders"][decisions["deal"]] >> decisions["player"] & 1).any()
    assert is_late[decisions["deal"]].mean() > 0.05


def test_a_network_keeps_its_daring_and_hands_it_on(tmp_path):
    train(Skat(), tmp_path / "first", deals=1, match_share=0.2, daring=5, **QUICK)
    train(Skat(), tmp_path / "second", deals=1, start=tmp_path / "first", **QUICK)
    assert [Learned(tmp_path / run).network.daring for run in ("first", "second")] == [5, 5]
