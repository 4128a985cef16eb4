"""What a person at the table would hold against a bot. Each kind has a reported position, and a search for more."""

import numpy as np
import pytest

from tricklab.agents import SearchSettings, load_agent
from tricklab.agents.games.skat.open_cards import open_card_leads
from tricklab.agents.neural.search import _entrants
from tricklab.simulator import Ascenseur, Skat, ViewBatch
from tricklab.simulator.core.enumeration import all_worlds
from tricklab.simulator.model.internals import states_of

LEVELS = "easy", "medium", "hard:worlds=8"
SEEGER = Skat(scoring="seeger")
RANKS = "23456789TJQKA"


def moves_of(name, view):
    return set(load_agent(name, view.game).act_batch([view] * 20, range(20)))


def played(game, deals, name="net", **options):
    batch, agent = game.batch(deals, 5, **options), load_agent(name, game)
    while not batch.is_over:
        rows, views, dice = batch.waiting()
        batch.play(rows, agent.act_codes(views, dice))
    return list(batch)


@pytest.mark.parametrize("level", ["easy", "medium", "hard"])
def test_the_ace_of_trumps_is_a_trick(level):
    assert moves_of(level, Ascenseur(players=4).view(3, "SA H2", "1 0 0", turned="S5")) == {"2"}


def sure_tricks(hand, turned):
    trumps = [turned[0] + rank for rank in RANKS[::-1] if rank != turned[1]]
    return next(place for place, card in enumerate([*trumps, None]) if card not in hand)


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize(("players", "cards"), [(3, 1), (4, 2), (4, 6), (7, 5)])
def test_no_level_bets_below_its_sure_tricks(level, players, cards):
    game = Ascenseur(players=players, max_cards=7)
    views = [
        deal.before(seat + 1).view(seat)
        for deal in played(game, 1500 // cards, "random", cards=cards)
        for seat in range(players)
    ]
    views = [view for view in views if 0 < sure_tricks(view.hand, view.turned) <= int(view.legal_moves[-1])]
    bets = load_agent(level, game).act_batch(views, range(len(views)))
    assert len(views) > 50
    assert all(int(bet) >= sure_tricks(view.hand, view.turned) for bet, view in zip(bets, views, strict=True))


@pytest.mark.parametrize("level", ["easy", "medium", "hard"])
def test_a_lost_game_is_no_reason_to_throw_a_ten(level):
    moves = "pass 18 hold pass pickup ?? ?? clubs HJ CK CJ SQ SA S8 C7 ST CT HK CQ H8 DA DQ D7 S9 S7"
    assert moves_of(level, Skat().view(2, "CJ DJ CT C9 C8 SQ HT HK DT D7", moves)) <= {"DJ", "C9", "C8"}


def gifts(deal):
    """The tens and aces with which the last seat of a trick would lose it to the other side, with a small card left."""
    seat, losers = deal.seat_to_move, []
    for card in deal.legal_moves():
        (after := deal.copy()).play(card)
        if (after.seat_to_move == deal.declarer) != (seat == deal.declarer):
            losers.append(card)
    return {card for card in losers if card[1] in "TA"} if any(card[1] in "789" for card in losers) else set()


@pytest.mark.parametrize("level", LEVELS)
def test_no_level_gives_a_ten_away_for_nothing(level):
    games = [deal for deal in played(SEEGER, 300, "heuristic") if deal.declarer is not None]
    games = [deal for deal in games if not any("null" in move for _, move in deal.history)]
    deals = [deal.before(len(deal.history) - 3 * left) for deal in games for left in range(3, 10)]
    deals = [deal for deal in deals if gifts(deal)]
    views = [deal.view(deal.seat_to_move) for deal in deals]
    moves = load_agent(level, SEEGER).act_batch(views, range(len(views)))
    assert len(views) > 100
    assert not [move for move, deal in zip(moves, deals, strict=True) if move in gifts(deal)]


def test_hard_finds_the_one_card_that_wins_an_ending():
    moves = "pass 18 pass pickup D9 DQ hearts S8 ST S7 SQ HQ S9 SJ H7 H9 DJ DA CJ D7 H8 D8 CA C9 C8 C7 CK CT DK"
    assert moves_of("hard", SEEGER.view(2, "HJ HT CQ S7 HQ SJ DJ H8 CA C7", moves, skat="D9 DQ")) == {"CQ"}


def test_hard_plays_as_the_solver_does_once_all_cards_can_be_deduced():
    hard, critical = load_agent("hard", SEEGER), 0
    for finished in played(SEEGER, 3000, "heuristic"):
        for back in range(4, 13) if len(finished.history) > 30 else ():
            deal = finished.before(len(finished.history) - back)
            view = deal.view(deal.seat_to_move)
            if len(all_worlds(states_of(view), 0, 1)):
                leads = dict(zip(SEEGER.move_words, open_card_leads(deal), strict=False))
                if len(results := {leads[card] for card in view.legal_moves}) > 1:
                    critical += 1
                    assert leads[hard.act(view, 0)] == max(results)
    assert critical > 20


def test_among_few_moves_none_is_left_out_for_its_prior():
    few, many = (_entrants(np.arange(size), -20.0 * np.arange(size), (), True, SearchSettings())[0] for size in (5, 6))
    assert (len(few), len(many)) == (5, 1)


def test_hard_searches_its_bets():
    game = Ascenseur()
    views = ViewBatch.of([deal.view(0) for deal in game.batch(150, 1, cards=8)])
    hard, net = (load_agent(name, game).act_batch(views, range(150)) for name in ("hard:worlds=48", "net"))
    assert 0 < sum(np.not_equal(hard, net)) < 75


def test_three_easy_bots_seldom_pass_a_deal():
    assert np.mean([deal.declarer is None for deal in played(SEEGER, 4000, "easy")]) <= 0.12


def test_the_network_says_kontra_where_the_declarer_is_likely_to_lose():
    deals = played(Skat(scoring="seeger", kontra=True), 6000)
    lost = [deal.scores[deal.declarer] < 0 for deal in deals if "kontra" in [move for _, move in deal.history]]
    assert len(lost) > 60
    assert np.mean(lost) > 0.35


def test_the_network_changes_its_close_bets_under_a_penalty():
    games = Ascenseur(), Ascenseur(miss_penalty=10)
    plain, penalised = (load_agent("net", game).act_codes(*game.batch(3000, 1, 10).waiting()[1:]) for game in games)
    assert 0.01 < np.mean(plain != penalised) < 0.2
