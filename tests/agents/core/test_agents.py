"""What holds for every built-in agent, and how agents are named."""

import random

import numpy as np
import pytest

from support import EVERY_HOUSE_RULE, EVERY_VARIANT, positions, random_rules, skat_deal
from tricklab.agents import Agent, AgentError, load_agent
from tricklab.agents.heuristic.agents import Heuristic
from tricklab.agents.loading import built_in_agents
from tricklab.simulator import Ascenseur, InvalidInput, Skat

GAMES = [Skat(), Skat(**EVERY_HOUSE_RULE), Ascenseur(max_cards=5), Ascenseur(players=7, **EVERY_VARIANT)]
GAMES += [random_rules(random.Random(seed)) for seed in range(4)]


SMALL = {"mc": "mc:worlds=8", "pimc": "pimc:worlds=1", "ismcts": "ismcts:simulations=60", "hard": "hard:worlds=4"}
SMALL |= {f"{name}@1": SMALL[name].replace(":", "@1:") for name in ("mc", "pimc", "ismcts")}
PLAYERS = [(name, game) for name in built_in_agents() for game in GAMES if "pimc" not in name or game.name == "skat"]


@pytest.mark.parametrize(("name", "game"), PLAYERS, ids=[f"{name}-{GAMES.index(game)}" for name, game in PLAYERS])
def test_a_move_is_legal_and_survives_a_reshuffle_of_the_hidden_cards(name, game):
    agent = load_agent(SMALL.get(name, name), game)
    for turn, deal in enumerate(positions(game, 1, deals=12)):
        if not deal.is_over:
            view = deal.view(deal.seat_to_move)
            reshuffled = view.sample(turn).view(view.seat)
            move = agent.act(view, np.random.default_rng(turn))
            assert move in view.legal_moves
            assert agent.act_batch([reshuffled], [np.random.default_rng(turn)]) == [move]


def moves_of(name, view):
    return {load_agent(name, view.game).act(view, np.random.default_rng(seed)) for seed in range(800)}


def test_random_bids_a_step_at_a_time_and_declares_plain_games():
    assert moves_of("random", skat_deal("20,hold").view(1)) == {"pass", "22"}
    assert moves_of("random", skat_deal("pass,pass,18").view(0)) == {"pickup"}
    plain = {"diamonds", "hearts", "spades", "clubs", "grand", "null"}
    assert moves_of("random", skat_deal("pass,pass,18,pickup,H7,H8").view(0)) == plain


@pytest.mark.parametrize("view", [skat_deal().view(1), Ascenseur(players=3).deal(17, 1).view(0)], ids=["bid", "bet"])
def test_uniform_makes_every_legal_move(view):
    assert moves_of("uniform", view) == set(view.legal_moves)


@pytest.mark.parametrize("name", built_in_agents())
def test_an_agent_that_is_asked_out_of_turn_says_so(name):
    agent = load_agent(name, Skat())
    with pytest.raises(InvalidInput, match="seat 1 is to move"):
        agent.act(skat_deal().view(0), None)
    with pytest.raises(InvalidInput, match="the deal is over"):
        agent.act(skat_deal("pass,pass,pass").view(0), None)
    with pytest.raises(InvalidInput, match="expected views"):
        agent.act(skat_deal(), None)


def test_overriding_either_method_gives_the_other():
    class Batched(Agent):
        def act_batch(self, views, rngs):
            return [view.legal_moves[-1] for view in views]

    class Timid(Heuristic):
        def act(self, view, rng=None):
            return "pass"

    assert Batched().act(skat_deal().view(1), None) == "264"
    _, views, dice = Skat().batch(50, seed=1).waiting()
    assert set(Timid().act_codes(views, dice)) == {Skat().move_code("pass")}


@pytest.fixture
def _users_module(tmp_path, monkeypatch):
    source = "from tricklab.agents import Agent\nclass Idle(Agent): pass\nclass Mine(Agent):\n"
    source += "    def __init__(self, depth=1, bold=False): self.options = depth, 1 / depth, bold\n"
    source += "    def act(self, view, rng): return view.legal_moves[0]\n"
    (tmp_path / "my_bots.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)


@pytest.mark.usefixtures("_users_module")
def test_agents_by_name():
    assert load_agent("big=mc:worlds=200", Skat()).worlds == 200
    assert load_agent("mc", Skat()).worlds >= 100
    assert load_agent("my_bots:Mine:depth=2,bold=true", Skat()).options == (2, 0.5, True)


@pytest.mark.usefixtures("_users_module")
@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (
            "heuristik",
            r"did you mean heuristic\?\); choose from random, uniform, heuristic, .*pimc@1, family:NAME, module:Class",
        ),
        ("mcc:worlds=3", "unknown agent 'mcc'"),
        ("mc:world=3", "did you mean worlds"),
        ("mc:worlds=0", "from 1 to 100,000"),
        ("mc:worlds=many", "from 1 to 100,000"),
        ("mc:worlds", "needs a value"),
        ("random:depth=2", "takes no options"),
        ("no_such_module:Mine", "cannot import the module no_such_module"),
        ("my_bots:Yours", "choose from Idle, Mine"),
        ("my_bots:Idle", "must define act"),
        ("my_bots:Mine:depth=0", "cannot create Mine: ZeroDivisionError"),
        (Heuristic, r"write Heuristic\(\)"),
    ],
)
def test_bad_names(spec, message):
    with pytest.raises(InvalidInput, match=message):
        load_agent(spec, Skat())


def test_an_agent_may_decline_a_game():
    class SkatOnly(Heuristic):
        def prepare(self, game):
            raise ValueError("I only know Skat")

    with pytest.raises(AgentError, match="I only know Skat"):
        load_agent(SkatOnly(), Ascenseur())
