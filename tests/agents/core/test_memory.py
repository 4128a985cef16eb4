"""An agent is told how each deal of a match ended, wherever it plays, and with no more than its seat knows."""

import random

import pytest

from support import make_env, some_move
from tricklab.agents import Agent, AgentError, load_agent
from tricklab.experiments import TableSession, tournament
from tricklab.simulator import Ascenseur, Skat, read_records, write_records

HEARD = []


class Listener(Agent):
    needs_memory = True

    def __init__(self):
        self.ended = []

    def act(self, view, rng):
        assert [seen.deal_number for seen in self.ended] == self.due(view)
        return view.legal_moves[0] if view.phase != "play" else view.legal_moves[-1]

    def due(self, view):
        player, game = view.players[view.seat], view.game
        return [n + 1 for n in range(view.deal_number - 1) if player in game._spec.players_in(n)[: game.seats]]

    def deal_ended(self, view):
        assert view.is_over
        assert not self.ended or self.ended[0].players[self.ended[0].seat] == view.players[view.seat]
        self.ended.append(view)
        HEARD.append(view)


@pytest.fixture(autouse=True)
def nothing_heard():
    HEARD.clear()


@pytest.mark.parametrize("game", [Skat(players=4, length=5), Ascenseur(players=3, max_cards=2)], ids=str)
def test_each_copy_hears_of_its_own_deals_in_a_tournament_of_matches(game):
    tournament(game, [Listener(), "heuristic"], matches=2, seed=1, progress=False)
    assert {view.deal_number for view in HEARD} == set(range(1, game.match_length + 1))


def test_nobody_is_told_of_lone_deals():
    tournament(Ascenseur(max_cards=2), [Listener(), "heuristic"], deals=3, seed=1, progress=False)
    assert not HEARD


def test_an_opponent_in_an_environment_is_told():
    env = make_env("Ascenseur-v0", game=Ascenseur(players=3, max_cards=2), opponents=Listener(), episode="match")
    for seed in range(2):
        (_, info), is_over = env.reset(seed=seed), False
        while not is_over:
            _, _, is_over, _, info = env.step(int(info["action_mask"].argmax()))
    assert [view.deal_number for view in HEARD] == [1, 1, 2, 2, 3, 3] * 2


def played(session, rng, until=None):
    while not session.match.is_over and len(session.match.deals) != until:
        if (person := session.waits_for) is None:
            session.advance()
        else:
            session.play(person, [some_move(session.match.deal, rng)])
    return session.match


def test_at_a_table_it_gets_its_own_view_and_no_more():
    match = played(
        TableSession(Skat(length=6).match(3), {1: Listener(), 2: load_agent("heuristic", Skat())}), random.Random(0)
    )
    assert [view.to_json() for view in HEARD] == [x.view(x.players.index(1)).to_json() for x in match.deals]


def test_a_fault_in_deal_ended_names_the_agent():
    class Forgetful(Listener):
        def deal_ended(self, view):
            raise KeyError("notes")

    with pytest.raises(AgentError, match=r"agent Forgetful raised KeyError"):
        tournament(Ascenseur(max_cards=2), [Forgetful(), "heuristic"], matches=2, seed=1, progress=False)


@pytest.mark.parametrize("game", [Skat(length=10), Ascenseur(order=[7] * 8)], ids=["skat", "ascenseur"])
def test_a_resumed_match_goes_on_as_it_would_have(game, tmp_path):
    def history(name, pause=None):
        bots, rng = dict.fromkeys(range(1, game.players), load_agent(name, game)), random.Random(0)
        match = played(TableSession(game.match(4), bots), rng, pause)
        write_records(tmp_path / "match.jsonl", [match])
        (stored,) = read_records(tmp_path / "match.jsonl")
        return [deal.history for deal in played(TableSession(stored, bots), rng).deals]

    assert history("net", pause=5) == history("net") != history("net:adapt=false")
