"""Playing a batch out with any agents, and the two examples that are made of it."""

import runpy
import sys

import numpy as np
import pytest

from support import EVERY_HOUSE_RULE, EVERY_VARIANT, ROOT, skat_deal
from tricklab.agents import Agent, AgentError, load_agent, play_on, play_out, playout_payoffs, solver
from tricklab.simulator import Ascenseur, DealBatch, InvalidInput, Skat

GAMES = pytest.mark.parametrize("game", [Skat(**EVERY_HOUSE_RULE), Ascenseur(**EVERY_VARIANT)], ids=lambda x: x.name)


class Asked(Agent):
    """Hides a built-in agent from the compiled loop."""

    def __init__(self, agent):
        self.agent = agent

    def act_codes(self, views, dice):
        return self.agent.act_codes(views, dice)


@GAMES
@pytest.mark.parametrize("names", ["heuristic", "random", "uniform", "net", "net net@1 random easy"])
def test_compiled_agents_make_the_moves_that_they_make_when_asked(game, names):
    seated, batch = (names.split() * 4)[: game.seats], game.batch(40, 1)
    compiled, asked = batch.copy(), batch.copy()
    play_on(compiled, seated, 5)
    play_on(asked, [Asked(load_agent(name, game)) for name in seated], 5)
    assert compiled.is_over
    assert list(compiled) == list(asked)
    assert play_out(batch, seated, 5).tolist() == [deal.scores for deal in compiled]
    assert list(batch) == list(game.batch(40, 1))


def test_common_random_numbers_are_shared_by_the_copies_of_a_world():
    worlds = Ascenseur().deal(seed=1, cards=8).view(0).sample_batch(700, 1).repeat(2)
    common, own = (play_out(worlds, "random", 3, common=flag).reshape(700, 2, 4) for flag in (True, False))
    assert np.array_equal(common[:, 0], common[:, 1])
    assert (own[:, 0] != own[:, 1]).any(axis=1).mean() > 0.3
    assert not np.array_equal(own, play_out(worlds, "random", 4).reshape(700, 2, 4))


def test_a_seat_without_an_agent_stops_the_deals_and_one_with_memory_gets_a_copy_for_each():
    class Counting(Agent):
        needs_memory, turns = True, 0

        def act(self, view, rng):
            self.turns += 1
            assert self.turns == sum(seat == view.seat for seat, _ in view.history) + 1
            return view.legal_moves[0]

    play_on(batch := Ascenseur().batch(5, 1, 3), ["heuristic", "net", None, "random"])
    assert batch.seats_to_move.tolist() == [2] * 5
    assert play_out(Ascenseur().batch(5, 1, 3), Counting()).shape == (5, 4)


def test_payoffs_are_a_seats_score_or_its_lead_with_its_card_points():
    view = Ascenseur().deal(seed=1, cards=6).view(0)
    worlds = view.sample_batch(50, 1)
    assert playout_payoffs(worlds, "heuristic", view).tolist() == play_out(worlds, "heuristic")[:, 0].tolist()
    deal = skat_deal("pass,pass,18,clubs hand")
    (payoff,) = playout_payoffs(batch := DealBatch.of([deal]), "heuristic", deal.view(0))
    play_on(batch, "heuristic")
    assert payoff == batch[0].scores[0] + batch[0].points / 4


def test_a_program_plays_a_batch_out():
    assert play_out(Ascenseur().batch(2, 1, 2), f"exec:{sys.executable} {ROOT / 'examples' / 'bot.py'}").shape == (2, 4)


def test_bad_arguments_and_bad_agents():
    class Cheat(Agent):
        def act_codes(self, views, dice):
            return np.zeros(len(views), np.int64)

    batch = Skat().batch(3, 1)
    for arguments, message in (
        ((Skat().deal(seed=1), "net"), "must be a DealBatch"),
        ((batch, ["net", "net"]), "one for each of the 3 seats"),
        ((batch, ["net", None, "net"]), "one for each of the 3 seats"),
        ((batch, "nett"), "did you mean net"),
    ):
        with pytest.raises(InvalidInput, match=message):
            play_out(*arguments)
    with pytest.raises(AgentError, match="Cheat made an illegal move"):
        play_out(batch, Cheat())


def test_the_solver_takes_a_batch():
    deal = skat_deal("pass,pass,18,clubs hand,CJ,C8,C7,SJ,CQ,DJ")
    worlds = deal.view(0).sample_batch(12, 1)
    assert solver.points(worlds).tolist() == [solver.points(world) for world in worlds]
    assert solver.wins(worlds).tolist() == [solver.wins(world) for world in worlds]


@pytest.mark.parametrize(("game", "cards"), [(Skat(), None), (Ascenseur(), 5)], ids=["skat", "ascenseur"])
@pytest.mark.parametrize(
    ("file", "kind", "name"), [("monte_carlo.py", "MonteCarlo", "mc"), ("ismcts.py", "BatchedISMCTS", "ismcts")]
)
def test_an_example_finds_the_moves_by_which_the_built_in_search_improves_on_the_heuristic(
    file, kind, name, game, cards
):
    example = load_agent(runpy.run_path(str(ROOT / "examples" / file))[kind](), game)
    built_in, heuristic = load_agent(name, game), load_agent("heuristic", game)
    play_on(batch := game.batch(12 if cards else 6, 1, cards), heuristic)
    made = [(deal.before(at).view(seat), move) for deal in batch for at, (seat, move) in enumerate(deal.history, 1)]
    better = {view: found for view, move in made if move != (found := built_in.act(view, 0)) == built_in.act(view, 1)}
    rng = np.random.default_rng(0)
    assert len(better) > 10
    assert np.mean([example.act(view, rng) == move for view, move in better.items()]) > 0.65
    assert np.mean([example.act(view, rng) == move for view, move in made[::3] if view not in better]) > 0.75


def test_the_monte_carlo_example_is_short():
    assert len((ROOT / "examples" / "monte_carlo.py").read_text().splitlines()) < 40
