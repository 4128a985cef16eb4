"""The rules of docs/reference/ascenseur.md."""

import random

import pytest

from support import finish, play
from tricklab.simulator import Ascenseur, IllegalMove, InvalidInput

HANDS = ["SA H2", "S3 D4", "H5 C6"]


def deal_of(moves, turned="H9", **rules):
    return play(Ascenseur(players=3, **rules).deal(hands=HANDS, turned=turned), moves)


@pytest.mark.parametrize(("deck", "most"), [(52, [17, 13, 10, 8, 7]), (32, [10, 8, 6, 5, 4])])
def test_the_largest_round_and_its_turned_card(deck, most):
    for players, cards in zip(range(3, 8), most, strict=True):
        deal = Ascenseur(players=players, deck=deck).deal(seed=1)
        assert [len(hand) for hand in deal.hands] == [cards] * players
        assert (deal.turned is None) == (players == 4)
        assert {card[1] for hand in deal.hands for card in hand} == set("23456789TJQKA"[-deck // 4 :])


@pytest.mark.parametrize(
    ("order", "sizes"), [("up-down", (1, 2, 3, 2, 1)), ("up", (1, 2, 3)), ("down-up", (3, 2, 1, 2, 3))]
)
def test_orders(order, sizes):
    game = Ascenseur(max_cards=3, order=order)
    assert game.schedule == sizes
    assert tuple(deal.cards for deal in game.batch(2 * len(sizes), seed=1)) == 2 * sizes


def test_the_hook():
    assert deal_of("1,0").legal_moves() == ["0", "2"]
    assert deal_of("1,0").forbidden_bet == 1
    assert deal_of("2,1").legal_moves() == deal_of("1,0", hook="never").legal_moves() == ["0", "1", "2"]
    assert deal_of("1,0", hook="not-one-card").legal_moves() == ["0", "2"]
    assert play(Ascenseur(players=3, hook="not-one-card").deal(cards=1, seed=1), "0,0").legal_moves() == ["0", "1"]
    assert play(Ascenseur(players=3).deal(cards=17, seed=1), "1,1").legal_moves() == [
        str(n) for n in range(18) if n != 15
    ]
    with pytest.raises(IllegalMove, match="may not make the bets add up to 2; legal moves: 0, 2"):
        deal_of("1,0,1")


def test_heavy_and_light():
    assert [deal_of(bets, hook="never").weight for bets in ("1,1,1", "1,0,0", "1,1,0", "1,1")] == [
        "heavy",
        "light",
        "even",
        None,
    ]


def test_following_trumping_and_leading():
    assert deal_of("1,0,0,SA").legal_moves() == ["S3"]
    assert deal_of("1,0,0,SA,S3").legal_moves() == ["C6", "H5"]
    assert deal_of("1,0,0,SA,S3,H5").seat_to_move == 2
    assert deal_of("1,0,0,SA,S3,C6").seat_to_move == 0
    assert deal_of("1,0,0,SA,S3,H5", turned=None).seat_to_move == 0


def test_must_trump_has_no_duty_to_overtrump():
    assert deal_of("1,0,0,SA,S3", must_trump=True).legal_moves() == ["H5"]
    assert deal_of("1,0,0", must_trump=True).legal_moves() == ["SA", "H2"]
    deal = Ascenseur(players=3, must_trump=True).deal(hands=["SA S2 S3", "H7 D2 D3", "H2 HA C2"], turned="H9")
    assert play(deal, "0,0,0,SA,H7").legal_moves() == ["HA", "H2"]


@pytest.mark.parametrize(
    ("rules", "taken", "score"),
    [
        ({}, 3, 13),
        ({"per_trick": 2}, 3, 16),
        ({"miss_penalty": 10}, 3, 13),
        ({}, 5, 0),
        ({"miss_penalty": 1}, 5, -2),
        ({"miss_penalty": 10}, 5, -20),
    ],
)
def test_a_bet_of_three(rules, taken, score):
    game, rng = Ascenseur(**rules), random.Random(0)
    deals = (finish(play(game.deal(cards=8, seed=seed), "3"), rng) for seed in range(1000))
    assert next(deal for deal in deals if deal.tricks[0] == taken).scores[0] == score


def test_rounds_without_trump():
    game = Ascenseur(players=5, max_cards=3, no_trump_at_max=True, no_trump_rounds=[4])
    match, rng = game.match(seed=1), random.Random(0)
    assert [finish(match.deal, rng).trump is None for _ in range(5)] == [False, False, True, True, False]
    assert [deal.trump is None for deal in game.batch(5, seed=1)] == [False, False, True, True, False]


def test_in_an_indian_round_each_bets_on_the_others_cards():
    game = Ascenseur(players=3, indian=True)
    deal = game.deal(hands=["SA", "S3", "H5"], turned="D2")
    view = deal.view(1)
    assert (view.hand, view.open_hands) == ([], {0: ["SA"], 2: ["H5"]})
    assert view == game.view(1, turned="D2", shown="SA H5")
    assert "S3" not in view.to_json()
    assert play(deal, "1,0,1").view(1).hand == ["S3"]
    assert game.deal(cards=2, seed=1).view(1).open_hands == {}


def test_the_worked_start():
    """The seeds deal other cards than a table would, so search for a match that goes as the example does."""
    rounds = [("0,1,0", 0, "1", lambda d: d.tricks[3] == 0), ("1,1,0", 0, "1", lambda d: d.tricks[3] == 1),
              ("1,1,0", 1, "0", lambda d: d.tricks[3] == 0 and d.tricks[0] == 2)]  # fmt: skip
    for seed in range(5000):
        match, rng = Ascenseur().match(seed), random.Random(seed)
        for bets, forbidden, dealers_bet, went_as_told in rounds:
            deal = play(match.deal, bets)
            assert deal.forbidden_bet == forbidden
            if not went_as_told(finish(play(deal, dealers_bet), rng)):
                break
        else:
            break
    first, second, third = match.sheet.rows
    assert (first["dealer"], first["forbidden"], first["weight"], first["D score"]) == ("D", 0, "heavy", 0)
    assert (second["dealer"], second["forbidden"], second["A bet"], second["A score"]) == ("A", 0, 1, 11)
    assert (third["dealer"], third["forbidden"], third["weight"], third["B score"]) == ("B", 1, "light", 10)
    assert (third["C bet"], third["C tricks"], third["C score"]) == (1, 2, 0)


@pytest.mark.parametrize(
    ("rules", "cards", "message"),
    [
        ({"players": 8}, {}, "one of 2, 3, 4, 5, 6, 7"),
        ({"players": 5, "max_cards": 11}, {}, "from 1 to 10"),
        ({"no_trump_rounds": [26]}, {}, "from 1 to 25"),
        ({"hook": True}, {}, "one of always, never, not-one-card"),
        ({}, {"cards": 14}, "from 1 to 13"),
        ({}, {"turned": "H4"}, "together with hands"),
        ({"players": 3}, {"hands": HANDS, "turned": "SA"}, "SA is dealt twice"),
        ({"players": 3}, {"hands": ["SA", "S2", "S3 S4"]}, "must have 1 card, not 2"),
        ({"players": 3}, {"hands": ["", "", ""]}, "size of a hand"),
        ({"players": 3, "deck": 32}, {"hands": HANDS}, "not in a deck of 32"),
        (
            {"players": 3, "max_cards": 2, "no_trump_at_max": True},
            {"hands": HANDS, "turned": "H9"},
            "no card is turned",
        ),
    ],
)
def test_bad_input(rules, cards, message):
    with pytest.raises(InvalidInput, match=message):
        Ascenseur(**rules).deal(**cards)
