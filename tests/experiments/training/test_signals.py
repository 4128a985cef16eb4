"""What the trainer learns from besides the rewards, whom it plays, and how a network grows."""

import numpy as np
import pytest
from training_support import interface_of, learner_of

from support import DATA, positions
from tricklab.agents import Learned
from tricklab.agents.core.registry import training_spec_of
from tricklab.agents.games.skat.open_cards import open_card_leads
from tricklab.agents.neural import agent
from tricklab.agents.neural.choices import MAX_CHOICES
from tricklab.agents.neural.network import TRAINING, Network
from tricklab.experiments import train
from tricklab.experiments.training import Schedule
from tricklab.experiments.training.buffer import RolloutBuffer
from tricklab.experiments.training.decisions import reading_of
from tricklab.experiments.training.demonstrations import _note_examples
from tricklab.simulator import Ascenseur, InvalidInput, Skat
from tricklab.simulator.model.internals import states_of

SMALL = {"num_envs": 128, "num_steps": 48, "minibatch_size": 256, "critic_width": 16}
QUICK = SMALL | {"evaluations": 1, "evaluation_deals": 2, "workers": 1, "progress": False}


def logs_of(iterations, **chosen):
    learner = learner_of(Skat(), **SMALL | {"width": 64, "taught_contracts": 1, "prior": 0.5} | chosen)
    return [learner.iterate(Schedule(0, 0)) for _ in range(iterations)]


def test_a_cards_regret_is_what_it_loses_with_open_cards():
    deals = [deal.copy() for deal in positions(Skat(), 3, deals=30) if deal.phase == "play"]
    deals = [deal for deal in deals if len(deal.hands[deal.seat_to_move]) == 6]
    total, interface, solver = 0, interface_of(Skat()), training_spec_of("skat").solver()
    buffer, scratch = (
        RolloutBuffer.empty(interface, 1, MAX_CHOICES),
        [np.empty(n, np.int8) for n in (interface.encoding.length, interface.encoding.actions)],
    )
    for deal in deals:
        _note_examples(states_of(deal), np.zeros(1, np.int64), reading_of(interface, 6), solver, *scratch, buffer)
        choices = buffer.choices[: buffer.decisions["listed"][0]]
        leads, regrets = open_card_leads(deal)[choices["move"]], 100 * choices["regret"]
        assert regrets == pytest.approx(leads.max() - leads, abs=1e-3)
        total += regrets.sum()
    assert total > 0


def test_the_solvers_regrets_teach_the_last_tricks():
    slight, strong = (logs_of(12, solved_tricks=6, solver_coef=weight, kept_share=1) for weight in (1e-6, 30))
    assert sum(log["regret"] for log in strong[1:]) < 0.9 * sum(log["regret"] for log in slight[1:])


def test_a_network_learns_where_the_cards_lie():
    logs = logs_of(8, location_coef=1)
    assert logs[-1]["location_loss"] < 0.9 * logs[0]["location_loss"]


@pytest.mark.parametrize(("start", "is_misled"), [(None, False), ("net@2", True)])
def test_a_run_meets_no_random_jump_and_remembers_if_its_start_has(start, is_misled, tmp_path):
    train(Skat(), tmp_path, deals=1000, start=start, odd_share=0.5, **({} if start else {"width": 16}), **QUICK)
    network, skipped = Learned(tmp_path).network, Skat.observation_layout("extended")["skipped"]
    assert (network.met_random_jumps, network.tensors["known_inputs"][skipped].any()) == (is_misled, is_misled)
    (deal := Skat().deal(seed=0)).play("96")
    assert np.isfinite(Learned(tmp_path).logits([deal.view(0)])).sum() == 1  # the heuristic's answer


def test_a_network_grows_in_inputs_width_and_depth_and_plays_as_before(tmp_path):
    game, start = Ascenseur(), DATA / "network-v1.safetensors"
    depth, width = Network.load(start).tensors["biases"].shape
    shape = {"depth": depth + 1, "width": width + 8, "observation": "extended"}
    train(game, tmp_path / "grown", deals=1, start=start, warm_up=1, other_tables=0, **shape, **QUICK)
    views = [deal.view(deal.seat_to_move) for deal in positions(Network.load(start).rules, 1, 3) if not deal.is_over]
    before, after = Learned(start).logits(views), Learned(tmp_path / "grown").logits(views)
    assert after[np.isfinite(before)] == pytest.approx(before[np.isfinite(before)], abs=0.05)
    with pytest.raises(InvalidInput, match=f"needs at least depth = {depth + 1}"):
        train(game, tmp_path / "shrunk", deals=1, start=tmp_path / "grown", depth=depth, **QUICK)


def test_a_run_from_another_takes_over_its_critic(tmp_path):
    train(Ascenseur(), tmp_path / "first", deals=300, width=16, **QUICK)
    train(Ascenseur(), tmp_path / "second", deals=1, seed=1, start=tmp_path / "first", muon_rate=0, **QUICK)
    first, second = (Network.load(tmp_path / name).tensors for name in ("first", "second"))
    assert np.array_equal(*(tensors[TRAINING + "critic.hidden.weight"] for tensors in (first, second)))


def test_a_run_from_net_goes_on_when_net_has_become_another_network(tmp_path, monkeypatch):
    game, usual = Ascenseur(), agent.shipped
    train(game, tmp_path, deals=1, start="net@1", **QUICK)
    newer = Learned(DATA / "network-v1.safetensors")
    monkeypatch.setattr(agent, "shipped", lambda game, name: newer if name == "net" else usual(game, name=name))
    train(game, tmp_path, deals=400, start="net", **QUICK)
    trained = Network.load(tmp_path).facts["trained"]
    assert (trained["deals"] >= 400, trained["observation"]) == (True, "compact")
