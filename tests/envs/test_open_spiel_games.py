"""Our games in OpenSpiel, with its own checks and algorithms."""

import pickle

import numpy as np
import pyspiel
import pytest
from open_spiel.python import rl_agent_policy, rl_environment
from open_spiel.python.algorithms import evaluate_bots, ismcts, mcts, outcome_sampling_mccfr, tabular_qlearner

from support import EVERY_HOUSE_RULE, EVERY_VARIANT, positions
from tricklab.envs.openspiel import OpenSpielAgent, as_bot, load_game, state_of, view_of
from tricklab.experiments import exploitability, tournament
from tricklab.simulator import Ascenseur, InvalidInput, Skat

TOY = Ascenseur(players=2, suits=2, ranks=2, max_cards=1)
GAMES = [
    (Skat(), {}),
    (Skat(players=4, scoring="seeger", **EVERY_HOUSE_RULE), {"reward": "score"}),
    (Skat(**EVERY_HOUSE_RULE), {"round": "schieberamsch"}),
    (Ascenseur(), {}),
    (Ascenseur(players=5, **EVERY_VARIANT), {"cards": 1}),
    (Ascenseur(players=2, suits=2, ranks=4, order=[2, 3]), {}),
]


@pytest.mark.parametrize(("rules", "parameters"), GAMES, ids=range(len(GAMES)))
def test_its_own_simulation_test_passes(rules, parameters):
    game = load_game(rules, **parameters)
    pyspiel.random_sim_test(game, num_sims=3, serialize=True, verbose=False)
    assert (game.num_players(), pyspiel.load_game(str(game)).get_parameters()) == (rules.seats, game.get_parameters())


def test_the_rules_are_parameters():
    assert pyspiel.load_game("tricklab_ascenseur(players=3,cards=2)").max_chance_nodes_in_history() == 7
    with pytest.raises(InvalidInput, match="needs the house rule bock"):
        pyspiel.load_game("tricklab_skat", {"round": "bock"})


@pytest.mark.parametrize(
    "rules", [Skat(**EVERY_HOUSE_RULE), Ascenseur(order=[3]), Ascenseur(order=[1], indian=True)], ids=range(3)
)
def test_a_state_is_the_deal_and_a_resampled_one_looks_the_same_to_its_player(rules):
    game, sampler, changed, views = load_game(rules), pyspiel.UniformProbabilitySampler(0, 0.0, 1.0), 0, {}
    for deal in positions(rules, 1, deals=3):
        if deal.is_over or getattr(deal, "special_deals_left", 0):
            continue
        state, seat = state_of(game, deal), deal.seat_to_move
        assert {state.action_to_string(action) for action in state.legal_actions()} == set(deal.legal_moves())
        other = state.resample_from_infostate(seat, sampler)
        assert other.information_state_string(seat) == state.information_state_string(seat)
        assert other.information_state_tensor(seat) == state.information_state_tensor(seat)
        assert views.setdefault(state.information_state_string(seat), view_of(state)) == view_of(other)
        changed += other.history() != state.history()
    assert changed > len(views) / 3


@pytest.mark.parametrize("rules", [Skat(), Ascenseur(players=3, order=[2])], ids=repr)
def test_its_ismcts_plays_in_our_tournaments_and_our_agents_in_its_matches(rules):
    game, rng = load_game(rules), np.random.RandomState(0)
    bot = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(1, rng), 10, 3, random_state=rng)
    assert tournament(rules, [OpenSpielAgent(game, bot), "heuristic"], 1, workers=1).pairs.a[0] == "ISMCTSBot"
    bots, rng = [as_bot("net", game, 0)] * 3, np.random.RandomState(1)
    returns = np.array([evaluate_bots.evaluate_bots(game.new_initial_state(), bots, rng) for _ in range(6)])
    assert returns.sum(axis=1) == pytest.approx(0)
    assert returns.any()  # one deal may well be a tie


def test_its_bots_in_cpp_play_if_each_seat_has_one():
    game = pickle.loads(pickle.dumps(load_game(TOY)))
    stateful = OpenSpielAgent(game, [pyspiel.make_stateful_random_bot(game, seat, 1) for seat in range(2)])
    plain = OpenSpielAgent(game, [pyspiel.make_uniform_random_bot(seat, 1) for seat in range(2)])
    assert tournament(TOY, [stateful, plain], 20, workers=1).deals == 20
    with pytest.raises(InvalidInput, match="give a list"):
        OpenSpielAgent(game, pyspiel.make_uniform_random_bot(0, 1))
    with pytest.raises(InvalidInput, match="can't deal the card 0"):
        game.new_initial_state().child(0)


def by_mccfr(game):
    solver = outcome_sampling_mccfr.OutcomeSamplingSolver(game)
    for _ in range(1500):
        solver.iteration()
    return solver.average_policy()


def by_q_learning(game):
    env = rl_environment.Environment(game, chance_event_sampler=rl_environment.ChanceEventSampler(0))
    learners = [tabular_qlearner.QLearner(seat, game.num_distinct_actions(), step_size=0.1) for seat in range(2)]
    for _ in range(1000):
        step = env.reset()
        while not step.last():
            step = env.step([learners[step.observations["current_player"]].step(step).action])
        for learner in learners:
            learner.step(step)
    return rl_agent_policy.JointRLAgentPolicy(game, dict(enumerate(learners)), use_observation=False)


@pytest.mark.parametrize("learn", [by_mccfr, by_q_learning])
def test_what_its_learners_find_is_one_of_our_agents(learn):
    np.random.seed(0)
    agent = OpenSpielAgent(game := load_game(TOY), learn(game))
    assert exploitability(TOY, agent).nash_conv < exploitability(TOY, "uniform").nash_conv / 3
    assert tournament(TOY, [agent, "uniform"], 200, workers=1).pairs.low[0] > 0
    with pytest.raises(InvalidInput, match="its OpenSpiel game is Ascenseur"):
        tournament(Ascenseur(), [agent, "uniform"], 2)
