"""The table without a terminal."""

import random

import pytest

from support import EVERY_HOUSE_RULE, EVERY_VARIANT, some_move
from tricklab.agents import load_agent
from tricklab.experiments.table.session import DealBegan, DealEnded, Moved, TableSession, TrickTaken
from tricklab.simulator import Ascenseur, IllegalMove, InvalidInput, Skat

GAMES = [Skat(players=4, length=12, **EVERY_HOUSE_RULE), Ascenseur(players=5, max_cards=3, **EVERY_VARIANT)]


def session_of(game, bots=(1,), seed=1):
    return TableSession(game.match(seed), {player: load_agent("random", game) for player in bots})


def steps(session):
    """Play the match, and give the events of each move."""
    rng = random.Random(0)
    while not session.match.is_over:
        person = session.waits_for
        yield session.advance() if person is None else session.play(person, [some_move(session.match.deal, rng)])


def cards_in(scene):
    return {card for seat in scene.seats for card in seat.cards if card} | {*scene.aside[1], *scene.calls}


@pytest.mark.parametrize("game", GAMES, ids=range(2))
def test_the_events_tell_the_whole_match_and_nothing_is_printed(game, capsys):
    session = session_of(game)
    events = [event for step in steps(session) for event in step]
    deals = session.match.deals
    assert [event.deal for event in events if isinstance(event, DealEnded)] == deals
    assert [event.number for event in events if isinstance(event, DealBegan)] == list(range(2, len(deals) + 1))
    assert sum(isinstance(event, TrickTaken) for event in events) == sum(sum(deal.tricks) for deal in deals)
    made = [(deal.players[seat], move) for deal in deals for seat, move in deal.history]
    told = [event for event in events if isinstance(event, Moved)]
    assert all(event in (move, (move[0], None)) for event, move in zip(told, made, strict=True))
    assert any(event.move is None for event in told) == isinstance(game, Skat)
    assert not capsys.readouterr().out


@pytest.mark.parametrize("game", GAMES, ids=range(2))
def test_a_snapshot_stays_the_same_when_the_hidden_cards_change(game):
    session = session_of(game)
    for _ in steps(session):
        deal, public = session.match.deal, session.snapshot()
        assert (public.view, public.legal_moves) == (None, [])
        for player in deal.players[game.seats :]:
            assert session.snapshot(player).scene == public.scene
        for seat, player in enumerate(deal.players[: game.seats]):
            own = session.snapshot(player)
            assert own.view == deal.view(seat) == own.view.sample(0).view(seat)
            assert cards_in(public.scene) - {"??"} <= cards_in(own.scene)
            assert bool(own.legal_moves) == (player == own.player_to_move)


def test_a_wrong_move_changes_nothing():
    session = session_of(Skat(), bots=[2])
    for player, move, why in ((0, "pass", "not their turn"), (2, "pass", "a bot"), (1, "18 20", "not one move")):
        with pytest.raises(IllegalMove, match=why):
            session.play(player, move)
    with pytest.raises(InvalidInput, match="player must be"):
        session.snapshot(3)
    assert (session.advance(), session.match.deal.moves) == ([], [])


def test_two_discards_are_made_together_or_not_at_all():
    session = session_of(Skat(), bots=[])
    for player, move in ((1, 18), (0, "pass"), (2, "pass"), (1, "pickup")):
        session.play(player, [move])
    first, second, *_ = session.snapshot(1).legal_moves
    with pytest.raises(IllegalMove, match="not in their hand"):
        session.play(1, [first, first])
    assert session.play(1, f"{first} {second}") == [Moved(1, None)] * 2
