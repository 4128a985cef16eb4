"""The official rules."""

import csv
import random

import pytest

from support import HANDS, SKAT, SKAT_CARDS, finish, forehand_plays, play, reference_file, skat_deal
from tricklab.simulator import IllegalMove, InvalidInput, Skat, UnknownMove
from tricklab.simulator.model.position import table_scores

LADDER = """18 20 22 23 24 27 30 33 35 36 40 44 45 46 48 50 54 55 59 60 63 66 70 72 77 80 81 84 88 90 96 99 100 108
110 117 120 121 126 130 132 135 140 143 144 150 153 154 156 160 162 165 168 170 176 180 187 192 198 204 216 240 264"""


def test_the_ladder_has_the_63_official_values():
    assert Skat().bid_ladder == [int(value) for value in LADDER.split()]
    assert skat_deal().legal_moves() == ["pass", *LADDER.split()]


def test_a_deck_goes_out_as_three_skat_four_three():
    deal = Skat().deal(deck=SKAT_CARDS)
    assert set(deal.skat) == set(SKAT_CARDS[9:11])
    assert set(deal.hands[0]) == {*SKAT_CARDS[0:3], *SKAT_CARDS[11:15], *SKAT_CARDS[23:26]}
    assert set(deal.hands[2]) == {*SKAT_CARDS[6:9], *SKAT_CARDS[19:23], *SKAT_CARDS[29:32]}


@pytest.mark.parametrize(
    ("moves", "movers", "declarer", "bid"),
    [
        ("18,pass,pass", [1, 0, 2], 1, 18),
        ("18,hold,pass,pass", [1, 0, 1, 2], 0, 18),
        ("18,hold,48,pass,50,hold,pass", [1, 0, 1, 0, 2, 1, 2], 1, 50),
        ("pass,18,hold,20,pass", [1, 2, 0, 2, 0], 2, 20),
        ("pass,pass,18", [1, 2, 0], 0, 18),
        ("264,hold,pass,pass", [1, 0, 1, 2], 0, 264),
    ],
)
def test_auction(moves, movers, declarer, bid):
    deal = skat_deal(moves)
    assert deal.history == list(zip(movers, moves.split(","), strict=True))
    assert (deal.declarer, deal.seat_to_move, deal.bid, deal.phase) == (declarer, declarer, bid, "pickup")


def test_the_listener_only_holds_or_passes_and_forehand_alone_plays_at_18():
    assert skat_deal("18").legal_moves() == ["pass", "hold"]
    assert skat_deal("pass,pass").legal_moves() == ["pass", "18"]
    assert skat_deal("240,pass").legal_moves() == ["pass", "264"]


def test_a_passed_deal_scores_nothing():
    deal = skat_deal("pass,pass,pass", scoring="seeger")
    assert (deal.is_over, deal.seat_to_move, deal.scores, deal.legal_moves()) == (True, None, [0, 0, 0], [])


def test_there_are_29_declarations():
    hand_games = skat_deal("pass,pass,18").legal_moves()
    after_pickup = skat_deal("pass,pass,18,pickup,H7,H8").legal_moves()
    assert after_pickup == ["diamonds", "hearts", "spades", "clubs", "grand", "null", "null ouvert"]
    assert hand_games[0] == "pickup"
    assert len(hand_games[1:] + after_pickup) == 29


@pytest.mark.parametrize(
    ("bid", "nulls"),
    [
        (23, ["null", "null ouvert", "null hand", "null hand ouvert"]),
        (24, ["null ouvert", "null hand", "null hand ouvert"]),
        (36, ["null ouvert", "null hand ouvert"]),
        (48, ["null hand ouvert"]),
        (60, []),
    ],
)
def test_a_null_must_cover_the_bid(bid, nulls):
    moves = (
        skat_deal(f"{bid},hold,pass,pass,pickup,H7,H8").legal_moves() + skat_deal(f"{bid},hold,pass,pass").legal_moves()
    )
    assert [move for move in moves if "null" in move] == nulls
    assert "diamonds" in moves


@pytest.mark.parametrize(
    ("said", "printed"),
    [
        ("Hand  CLUBS", "clubs hand"),
        ("grand ouvert", "grand hand ouvert"),
        ("ouvert schwarz schneider hand grand", "grand hand ouvert"),
        ("schwarz hearts schneider", "hearts hand schwarz"),
        ("ouvert null hand", "null hand ouvert"),
    ],
)
def test_a_declaration_is_read_in_any_order_and_printed_one_way(said, printed):
    assert skat_deal(f"pass,pass,18,{said}").declaration == printed


@pytest.mark.parametrize("spelling", ["ST", "st", "S10", "10S", "♠10", "10♠", "♠\ufe0f10", " ts "])
def test_card_spellings(spelling):
    assert skat_deal(f"pass,pass,18,clubs hand,{spelling}").trick == ["ST"]


def test_forehand_leads_and_a_jack_is_no_card_of_its_suit():
    deal = skat_deal("18,pass,pass,grand hand")
    assert deal.seat_to_move == 0
    assert play(deal.copy(), "H7").legal_moves() == ["HA", "HT"]
    assert play(deal.copy(), "CJ").legal_moves() == ["HJ"]
    assert skat_deal("18,pass,pass,clubs hand,CJ").legal_moves() == ["HJ", "CQ", "C8"]
    assert skat_deal("18,pass,pass,null hand,H7").legal_moves() == ["HJ", "HA", "HT"]


def test_the_ten_ranks_above_the_king_except_in_a_null():
    assert skat_deal("pass,pass,18,grand hand,H7,HT,HK").seat_to_move == 1
    assert skat_deal("pass,pass,18,null hand,H7,HT,HQ").seat_to_move == 2
    assert skat_deal("pass,pass,18,null hand,H7,HJ,H9").seat_to_move == 1


def test_a_null_ends_at_the_declarers_first_trick():
    deal = skat_deal("pass,pass,18,null hand,CA,C8,C7")
    assert (deal.is_over, deal.scores) == (True, [-70, 0, 0])


def test_ouvert_shows_the_ten_cards_and_never_the_skat():
    view = skat_deal("pass,pass,18,pickup,CA,CT,null ouvert").view(1)
    assert set(view.open_hands[0]) == set(f"{HANDS[0]} {SKAT}".split()) - {"CA", "CT"}
    assert (view.skat, view.moves[4:6]) == ([], ["??", "??"])


def test_the_skat_of_a_hand_game_is_unseen_but_counts():
    deal = skat_deal("pass,pass,18,clubs hand")
    assert deal.view(0).skat == []
    finish(deal, random.Random(1))
    assert deal.points == deal.trick_points[0] + 3


def test_the_skat_can_turn_a_hand_game_into_an_overbid():
    hand, moves = "HJ DJ CA CT CK CQ C9 SA HA DA", "46,hold,pass,pass,clubs hand"
    deal = forehand_plays(Skat(), hand, "CJ D7", moves, lambda deal: deal.points == 74)
    assert (deal.matadors, deal.scores) == (1, [-96, 0, 0])
    assert deal.working == "with 1, game 2, hand 3, x 12 = 36, overbid at 46: 4 x 12 = 48, lost x 2 = -96"


def test_the_working_is_what_a_club_would_say():
    deal = forehand_plays(Skat(), HANDS[0], SKAT, "pass,pass,18,clubs hand", lambda deal: deal.points == 75)
    assert (deal.scores, deal.working) == ([48, 0, 0], "with 2, game 3, hand 4, x 12 = 48")


@pytest.mark.parametrize(("players", "share"), [(3, 40), (4, 30), (5, 24), (6, 20)])
def test_seeger_fabian(players, share):
    game = Skat(players=players, scoring="seeger")
    assert forehand_plays(game, HANDS[0], SKAT, "pass,pass,18,clubs hand", lambda d: d.points == 75).scores == [
        98,
        0,
        0,
    ]
    lost = play(game.deal(hands=HANDS), "pass,pass,18,null hand,CA,C8,C7")
    assert table_scores(lost) == [-120] + [share] * (players - 1)


@pytest.mark.parametrize(
    ("declaration", "matadors", "bid", "points", "tricks", "score"),
    [
        ("spades", 3, 18, 61, 5, 44),
        ("spades", 3, 18, 60, 5, -88),
        ("spades", -3, 18, 89, 7, 44),
        ("spades", -3, 18, 90, 7, 55),
        ("spades", 3, 18, 31, 3, -88),
        ("spades", 3, 18, 30, 3, -110),
        ("spades", 3, 18, 120, 9, 55),
        ("spades", 3, 18, 120, 10, 66),
        ("spades", 3, 18, 14, 0, -132),
        ("spades", 3, 50, 80, 7, -110),
        ("spades", 3, 50, 90, 7, 55),
        ("grand hand schneider", 2, 18, 90, 8, 144),
        ("grand hand schneider", 2, 18, 20, 1, -288),
        ("grand hand schwarz", 2, 18, 120, 9, -384),
        ("grand ouvert", 2, 18, 120, 10, 216),
        ("null hand ouvert", 0, 59, 10, 0, 59),
        ("null", 0, 23, 0, 1, -46),
    ],
)
def test_scores(declaration, matadors, bid, points, tricks, score):
    assert Skat().score(declaration, matadors=matadors, bid=bid, points=points, tricks=tricks) == score


def test_the_reference_scores():
    with reference_file("skat_scores.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 70
    for row in rows:
        numbers = {name: int(row[name]) for name in ("matadors", "bid", "points", "tricks")}
        if row["score"] == "refused":
            with pytest.raises(InvalidInput):
                Skat().score(row["declaration"], **numbers)
        else:
            assert Skat().score(row["declaration"], **numbers) == int(row["score"]), row


@pytest.mark.parametrize(
    ("declaration", "changes", "message"),
    [
        ("clubs schneider", {}, "only be announced in a hand game"),
        ("null", {"bid": 24}, "less than the bid of 24"),
        ("grand", {"matadors": 5}, "from -4 to 4"),
        ("clubs", {"matadors": 0}, "needs matadors"),
        ("clubs", {"bid": 19}, "the nearest are 18 and 20"),
        ("clubs", {"points": 121}, "points must be"),
        ("clubs", {"tricks": 10}, "10 tricks cannot have 70 points"),
        ("saxon", {}, "house rule saxon_spitze"),
        ("clubs spades", {}, "must name one game"),
        ("clubs hnad", {}, "did you mean hand"),
    ],
)
def test_a_score_that_the_rules_forbid(declaration, changes, message):
    with pytest.raises(ValueError, match=message):
        Skat().score(declaration, **{"matadors": 1, "bid": 18, "points": 70, "tricks": 6} | changes)


@pytest.mark.parametrize(
    ("moves", "move", "message"),
    [
        ("20,hold", "18", "not above 20"),
        ("18", "20", "hold or pass; legal moves: pass, hold"),
        ("pass,pass", "20", "only play at 18"),
        ("pass,pass,18", "clubs", "pick the skat up first"),
        ("pass,pass,18", "rum", "house rule rum"),
        ("pass,pass,18,pickup", "clubs", "lay a card down"),
        ("pass,pass,18,pickup,H7,H8", "clubs hand", "the skat has been taken up"),
        ("24,hold,pass,pass,pickup,H7,H8", "null", "worth 23, less than the bid of 24"),
        ("pass,pass,18,clubs hand", "HA", "not in their hand"),
        ("pass,pass,18,clubs hand,SA", "HA", "must follow suit; legal moves: SK, SQ, S9"),
        ("pass,pass,pass", "18", "the deal is over"),
    ],
)
def test_an_illegal_move_says_why_and_changes_nothing(moves, move, message):
    deal = skat_deal(moves)
    with pytest.raises(IllegalMove, match=message):
        deal.play(move)
    assert deal == skat_deal(moves)


@pytest.mark.parametrize("move", ["19", "C2", "", None, 1.5, True, ["pass"], 10**5000, "9" * 5000], ids=type)
def test_words_that_are_no_move(move):
    with pytest.raises(UnknownMove, match="legal moves: pass, 18"):
        skat_deal().play(move)


@pytest.mark.parametrize(
    ("cards", "message"),
    [
        ({"hands": HANDS, "skat": "H8 CJ"}, "CJ is dealt twice: in forehand's hand and in the skat"),
        ({"hands": [HANDS[0].replace("SJ", "CJ"), *HANDS[1:]]}, "CJ is dealt twice"),
        ({"hands": HANDS[:2]}, "a list of 3 hands"),
        ({"hands": [HANDS[0][3:], *HANDS[1:]]}, "must have 10 cards, not 9"),
        ({"hands": HANDS, "skat": "H8 D2"}, "'D2' in the skat is no card"),
        ({"hands": HANDS, "seed": 1}, "just one of"),
        ({"seed": -1}, "seed must be"),
        ({"bock": True}, "house rule bock"),
    ],
)
def test_bad_cards(cards, message):
    with pytest.raises(InvalidInput, match=message):
        Skat().deal(**cards)
