"""`pimc`, `ismcts`, the worlds that they believe in, and the odds of the one-card round."""

import random
from collections import Counter
from fractions import Fraction
from itertools import permutations

import numpy as np
import pytest
from scipy.stats import chisquare

from support import play, positions, random_rules, skat_deal
from tricklab.agents import ISMCTS, PIMC, AgentError, Belief, load_agent, load_belief, one_card_odds, solver
from tricklab.experiments import tournament
from tricklab.simulator import Ascenseur, InvalidInput, Skat
from tricklab.simulator.model.batch import deal_at
from tricklab.simulator.model.internals import spec_of, state_of, states_of


def believed(view):
    deals = list(load_belief("heuristic", view.game).sample(view, 400, 1))
    assert all(deal.view(view.seat) == view for deal in deals)
    return deals


def test_a_high_bet_is_explained_by_trumps():
    def trumps(bet):
        view = Ascenseur().view(1, "CA C2 S5 S9 D4 DK", bet, turned="H2")
        return np.mean([sum(card[0] == "H" for card in deal.hands[0]) for deal in believed(view)])

    assert trumps("3") > trumps("0") + 1.2


def test_a_skat_declarer_holds_trumps_and_lays_none_down():
    view = Skat().view(0, "C7 C8 S9 SQ SK H7 H8 HK D9 DQ", "30 pass pass pickup ?? ?? clubs")
    deals = believed(view)
    assert np.mean([sum("C" in card or "J" in card for card in deal.hands[1]) for deal in deals]) > 5  # 4.1 by chance
    assert np.mean([any("C" in card or "J" in card for card in deal.skat) for deal in deals]) < 0.1


@pytest.mark.parametrize("seed", range(12))
def test_under_any_rules_they_finish_their_deals(seed):
    game = random_rules(random.Random(100 + seed))
    agents = ["ismcts:simulations=40", "pimc:worlds=1" if game.name == "skat" else "uniform"]
    short = type(game)(**game.options | ({"length": 3} if game.name == "skat" else {}))
    assert np.isfinite(tournament(short, agents, 2, seed).ratings.rating).all()


def test_weighted_samples_follow_their_weights_exactly():
    deal = Ascenseur(players=3, deck=32).deal(10, seed=3)
    while sum(map(len, deal.hands)) > 6:
        deal.play(deal.legal_moves()[-1])
    view, weights = deal.view(0), np.random.default_rng(0).uniform(0.3, 2, (4, 52))
    layouts = {str(world.hands): world for world in map(view.sample, range(600))}
    odds = {
        name: np.prod(
            [weights[place, deal.game.move_code(c)] for place in (1, 2, 3) for c in [*w.hands, w.stock][place]]
        )
        for name, w in layouts.items()
    }
    worlds = states_of(view.sample_batch(20_000, 1, weights))
    drawn = Counter(str(deal_at(deal.game, worlds, row).hands) for row in range(len(worlds)))
    assert len(odds) > 2
    assert set(drawn) == set(odds)
    assert chisquare([drawn[n] for n in odds], [20_000 * p / sum(odds.values()) for p in odds.values()]).pvalue > 0.001


@pytest.mark.parametrize("seed", range(8))
def test_weighted_samples_fit_the_view(seed):
    game, rng = random_rules(random.Random(seed)), np.random.default_rng(seed)
    for turn, deal in enumerate(positions(game, seed, 2)):
        view = deal.view(turn % game.seats)
        assert view.sample(turn, rng.random((game.seats + 1, len(spec_of(game).deck.names)))).view(view.seat) == view


def test_bad_weights():
    view = skat_deal().view(0)
    for weights, message in ((np.ones((3, 32)), "each of the 3 seats"), ("x", "32 columns"), (np.eye(4, 32), "are 0")):
        with pytest.raises(InvalidInput, match=message):
            view.sample(0, weights)


def test_told_where_the_cards_lie_pimc_never_gives_a_won_game_away():
    game, checked = Skat(), 0
    heuristic = load_agent("heuristic", game)

    class Truth(Belief):
        def weights(self, view):
            return [[word in pile for word in game.move_words[:32]] for pile in [*deal.hands, deal.skat]]

    agents = [load_agent(PIMC(1, True, Truth()), game), load_agent(ISMCTS(20, Truth()), game)]
    for seed in range(25):
        deal = game.deal(seed)
        while not deal.is_over:
            view = deal.view(deal.seat_to_move)
            if deal.phase == "play" and sum(deal.tricks) >= 3:
                assert agents[1].act(view, 0) in view.legal_moves
                wins = solver.wins(deal)
                deal.play(agents[0].act(view, 0))
                checked += 1
                assert solver.wins(deal) == wins
            else:
                deal.play(heuristic.act(view))
    assert checked > 300


def test_pimc_is_for_skat():
    with pytest.raises(AgentError, match="ismcts plays both games"):
        load_agent("pimc", Ascenseur())


@pytest.mark.parametrize(
    ("game", "agent", "deals", "cards"),
    [(Skat(scoring="seeger"), "pimc:worlds=2", 120, None), (Ascenseur(), "ismcts:simulations=300", 250, 7)],
    ids=["pimc", "ismcts"],
)
def test_they_beat_the_heuristic_on_a_small_budget(game, agent, deals, cards):
    assert tournament(game, [agent, "heuristic"], deals, cards=cards).pairs.low[0] > 0


@pytest.mark.parametrize("indian", [False, True])
@pytest.mark.parametrize(("seed", "seat", "moves"), [(1, 0, 0), (2, 1, 0), (3, 2, 0), (5, 2, 4), (8, 1, 4), (9, 1, 2)])
def test_the_odds_of_one_card_are_those_of_all_layouts(indian, seed, seat, moves):
    game = Ascenseur(players=3, deck=32, indian=indian, hook="never")
    deal = game.deal(1, seed)
    for _ in range(moves):
        deal.play(deal.legal_moves()[0])
    view, dealt, won = deal.view(seat), spec_of(deal.game).dealt_cards(deal)["hands"], []
    is_seen = [bool(state_of(view).hands[other] | state_of(view).played_by[other]) for other in range(3)]
    unseen = [card for card, seen in zip(dealt, is_seen, strict=True) if not seen] + deal.stock
    for others in map(iter, permutations(unseen, is_seen.count(False))):
        hands = [card if seen else next(others) for card, seen in zip(dealt, is_seen, strict=True)]
        won.append(play(game.deal(hands=hands, turned=deal.turned), ",".join(["0"] * 3 + hands)).tricks[seat])
    assert one_card_odds(view) == Fraction(sum(won), len(won))


def test_odds_at_a_large_table():
    game = Ascenseur(players=7)
    assert one_card_odds(game.view(6, "HA", turned="H2")) == 1
    assert one_card_odds(game.view(3, "HK", turned="H2")) == Fraction(44, 50)
    with pytest.raises(InvalidInput, match="round of one card"):
        one_card_odds(game.view(0, "HA HK"))
