"""Exact values and equilibria, against plain recursion and against OpenSpiel."""

import pickle
from collections import defaultdict
from itertools import permutations

import numpy as np
import pyspiel
import pytest
from open_spiel.python import policy as policies
from open_spiel.python.algorithms import exploitability as theirs
from training_support import QUICK

from tricklab.agents import Agent, Learned, load_agent
from tricklab.envs import openspiel
from tricklab.experiments import exploitability, policy_table, solve_game, tournament, train
from tricklab.experiments.benchmarks.exact import bench_exact
from tricklab.experiments.exact.tree import Tree
from tricklab.simulator import Ascenseur, InvalidInput, Skat

TWO, THREE = Ascenseur(players=2, suits=2, ranks=3), Ascenseur(players=3, suits=2, ranks=4)


def fond_of_hearts(view):
    """A policy that draws its moves, and doesn't treat the suits alike."""
    hearts = sum(card[0] == "H" for card in view.hand)
    odds = {
        move: 1 + 3 * (move[0] == "H") + hearts * (move == "1") + place for place, move in enumerate(view.legal_moves)
    }
    return {move: own / sum(odds.values()) for move, own in odds.items()}


@pytest.mark.parametrize(("players", "suits", "ranks", "cards"), [(3, 2, 2, 1), (3, 2, 3, 1), (3, 3, 2, 1)])
def test_nash_conv_is_that_of_openspiels_own_oh_hell(players, suits, ranks, cards):
    game = pyspiel.load_game(
        "oh_hell", {"players": players, "num_suits": suits, "num_cards_per_suit": ranks, "num_tricks_fixed": cards}
    )
    ours = exploitability(
        Ascenseur(players=players, suits=suits, ranks=ranks, per_trick_on_miss=1), "uniform", cards, reward="score"
    )
    assert ours.nash_conv == pytest.approx(pyspiel.nash_conv(game, pyspiel.UniformRandomPolicy(game)), abs=1e-9)


@pytest.mark.parametrize(
    ("game", "cards", "agent"),
    [
        (Ascenseur(players=2, suits=2, ranks=2, indian=True), 1, "net:temperature=2"),
        (Ascenseur(players=2, suits=2, ranks=3, hook="never"), 1, "heuristic"),
        (Ascenseur(players=2, suits=2, ranks=2, miss_penalty=1), 2, "uniform"),
    ],
)
def test_nash_conv_for_two_is_openspiels_through_the_adapter(game, cards, agent):
    adapted = openspiel.load_game(game, cards=cards)
    expected = theirs.nash_conv(adapted, openspiel.as_policy(agent, adapted), return_only_nash_conv=False)
    found = exploitability(game, agent, cards)
    assert found.nash_conv == pytest.approx(expected.nash_conv, abs=1e-9)
    assert found.gains == pytest.approx(expected.player_improvements, abs=1e-9)
    back = openspiel.OpenSpielAgent(adapted, policies.UniformRandomPolicy(adapted))
    assert exploitability(game, back, cards).gains == pytest.approx(exploitability(game, "uniform", cards).gains)


def best_value(seat, weighted):
    """The value of a best response in some deals, each with its reach, that have the same moves so far."""
    first = weighted[0][0]
    if first.is_over:
        return sum(reach * (deal.scores[seat] - deal.scores[1 - seat]) for deal, reach in weighted)

    def after(deal, move):
        (child := deal.copy()).play(move)
        return child

    groups = defaultdict(list)
    if first.seat_to_move == seat:
        for deal, reach in weighted:
            groups[deal.view(seat)].append((deal, reach))
        return sum(
            max(best_value(seat, [(after(d, move), r) for d, r in own]) for move in view.legal_moves)
            for view, own in groups.items()
        )
    for deal, reach in weighted:
        for move, chance in fond_of_hearts(deal.view(1 - seat)).items():
            groups[move, deal.turned].append((after(deal, move), reach * chance))
    return sum(best_value(seat, own) for own in groups.values())


def test_a_best_response_is_exact_against_a_policy_that_tells_the_suits_apart():
    orders = [x for x in permutations(["DQ", "DK", "DA", "HQ", "HK", "HA"], 5) if x[0] < x[1] and x[2] < x[3]]
    deals = [(TWO.deal(hands=[x[:2], x[2:4]], turned=x[4]), 1 / len(orders)) for x in orders]
    found = exploitability(TWO, fond_of_hearts, cards=2)
    for seat in range(2):
        assert found.values[seat] + found.gains[seat] == pytest.approx(best_value(seat, deals), abs=1e-9)
        seated = [found.best_response if own == seat else fond_of_hearts for own in range(2)]
        assert exploitability(TWO, seated, cards=2).values[seat] == pytest.approx(
            found.values[seat] + found.gains[seat]
        )


def test_an_agent_that_draws_without_saying_how_needs_a_seed():
    class Coin(Agent):
        def act(self, view, rng):
            return rng.choice(view.legal_moves)

    for agent in ("hard", "easy", Coin()):
        with pytest.raises(InvalidInput, match="give a seed"):
            exploitability(TWO, agent, cards=2)
    first, again, other = (exploitability(TWO, Coin(), cards=2, seed=seed).nash_conv for seed in (1, 1, 2))
    assert first == again != other
    assert exploitability(TWO, "random", cards=2).gains == exploitability(TWO, "uniform", cards=2).gains


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        (lambda view: {"0": 0.7}, "add up to 1"),
        (lambda view: {"0": "all"}, "a probability must be a number"),
        (lambda view: "0", "must return a dict"),
        (["net"] * 3, "each of the 2 seats"),
    ],
)
def test_a_bad_policy_is_refused(policy, message):
    with pytest.raises(InvalidInput, match=message):
        exploitability(TWO, policy, cards=2)


@pytest.mark.parametrize(
    ("game", "cards", "algorithm"),
    [
        (THREE, 2, "dcfr"),
        (Ascenseur(players=2, suits=3, ranks=2, hook="never"), 3, "cfr+"),
        (Ascenseur(players=2, ranks=2, must_trump=True), 2, "dcfr"),
        (Ascenseur(players=3, ranks=3, indian=True), 1, "dcfr"),
    ],
)
@pytest.mark.parametrize("iterations", [1, 60])
def test_a_solution_on_the_symmetric_tree_is_as_good_in_the_whole_game(game, cards, algorithm, iterations):
    solution = solve_game(game, cards, iterations=iterations, algorithm=algorithm)
    whole = exploitability(game, solution, cards)
    assert [solution.nash_conv, *solution.values] == pytest.approx([whole.nash_conv, *whole.values], abs=1e-5)
    assert solution.nash_conv < 0.01 or iterations == 1
    assert solution.nodes < 0.7 * Tree(game, cards, "lead", is_symmetric=False).nodes


def test_a_solution_is_saved_rated_and_read(tmp_path):
    solution = solve_game(TWO, cards=2, nash_conv=0.001)
    assert solution.curve.nash_conv.iloc[-2] > 0.001 >= solution.nash_conv
    solution.save(file := tmp_path / "two.safetensors")
    result = tournament(TWO, [str(file), "heuristic"], 4000, cards=2)
    exact = [exploitability(TWO, seated, 2).values for seated in ([solution, "heuristic"], ["heuristic", solution])]
    assert 0 < result.pairs.low[0] < (exact[0][0] + exact[1][1]) / 2 < result.pairs.high[0]
    assert solution.table.equals(policy_table(TWO, str(file), cards=2))
    assert np.allclose(solution.table.groupby(["seat", "hand", "turned", "moves"]).probability.sum(), 1)
    assert pickle.loads(pickle.dumps(solution)).version == result.versions[str(file)]
    with pytest.raises(InvalidInput, match="its table is for hands of 2"):
        tournament(TWO, [solution, "heuristic"], 10)
    with pytest.raises(InvalidInput, match="its table is for Ascenseur"):
        load_agent(str(file), THREE)


def test_a_round_without_trumps_is_solved_as_it_is_played():
    named, at_most = (
        Ascenseur(players=2, suits=2, ranks=3, order=[2], **x)
        for x in ({"no_trump_rounds": 1}, {"no_trump_at_max": True})
    )
    assert exploitability(named, "uniform").gains == exploitability(at_most, "uniform").gains
    assert tournament(named, [solution := solve_game(named, iterations=20), "uniform"], 50).pairs.low[0] > 0
    assert (solution.table.turned.isna().all(), openspiel.load_game(named).max_chance_nodes_in_history()) == (True, 4)


def test_the_keys_of_stored_tables_stay_as_they_are():
    assert [int(np.bitwise_xor.reduce(Tree(TWO, 2, "lead", x).sequences["key"][1:])) for x in (False, True)] == [
        2092227900942559751,
        3097187123420476959,
    ]


@pytest.mark.parametrize(
    ("game", "cards", "deals"), [(Skat(), None, "2,753,294,408,504,640"), (Ascenseur(), 1, "311,875,200")]
)
def test_a_large_game_is_refused_with_its_size(game, cards, deals):
    for ask in (lambda: solve_game(game, cards), lambda: exploitability(game, "uniform", cards)):
        with pytest.raises(InvalidInput, match=f"it has {deals} deals.*The limit is 50,000,000"):
            ask()


def test_it_is_a_measure_of_a_learning_curve(tmp_path):
    game = Ascenseur(players=2, suits=2, ranks=3, order=[2])
    curve = train(game, tmp_path, deals=30_000, nash_conv=True, **QUICK | {"evaluations": 3})
    assert curve.nash_conv.iloc[-1] == pytest.approx(exploitability(game, Learned(tmp_path, temperature=1)).nash_conv)
    assert curve.nash_conv.iloc[-1] < exploitability(game, "uniform").nash_conv / 4


def test_the_benchmark_has_its_rows():
    rows = {row["name"]: row for row in bench_exact(ranks=2)}
    assert rows["nodes"]["value"] < rows["nodes"]["baseline"]
    assert rows["milliseconds"]["ratio"] == rows["milliseconds"]["baseline"] / rows["milliseconds"]["value"]
