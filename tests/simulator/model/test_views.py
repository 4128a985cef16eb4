"""Views from what one player tells, and their JSON."""

import json

import pytest

from support import HANDS, SKAT, play, skat_deal
from tricklab.simulator import Ascenseur, InvalidInput, Skat


def test_a_view_needs_no_deal():
    view = Skat().view(seat=1, hand=HANDS[1].lower(), moves="18 hold")
    assert view == skat_deal("18,hold").view(1)
    assert (view.seat, view.bid, view.legal_moves[:2], view.history) == (
        1,
        18,
        ["pass", "20"],
        [(1, "18"), (0, "hold")],
    )


@pytest.mark.parametrize("discards", ["", "?? ??", "H7 D7"])
def test_anothers_discards_are_unseen_however_they_are_told(discards):
    expected = skat_deal("pass,pass,18,pickup,H8,DQ,clubs,CJ").view(1)
    assert Skat().view(1, HANDS[1], f"pass pass 18 pickup {discards} clubs CJ") == expected


def test_a_declarer_tells_the_skat_apart_or_after_the_hand():
    moves, expected = "pass pass 18 pickup H7 DQ grand", skat_deal("pass,pass,18,pickup,H7,DQ,grand").view(0)
    assert Skat().view(0, HANDS[0], moves, skat=SKAT) == Skat().view(0, f"{HANDS[0]} {SKAT}", moves) == expected
    assert expected.laid_down == expected.skat == ["H7", "DQ"]


def test_an_open_game_needs_the_shown_cards():
    told = Skat().view(2, HANDS[2], "pass, pass, 18, ouvert hand null, H7", shown=HANDS[0])
    assert told == skat_deal("pass,pass,18,null hand ouvert,H7").view(2)


def test_an_ascenseur_view():
    game = Ascenseur(players=3)
    deal = play(game.deal(hands=["SA H2", "S3 D4", "H5 C6"], turned="H9"), "1,0,0,SA,S3")
    assert game.view(2, "H5 C6", [1, 0, 0, "SA", "S3"], turned="H9") == deal.view(2)


@pytest.mark.parametrize(
    ("seat", "moves", "message"),
    [
        (1, "18 hold 18", "move 3: 18 is not legal for middlehand"),
        (0, "pass pass 18 pickup", "move 4: .* give them as skat"),
        (1, "pass pass 18 grand ouvert", "give them as shown"),
        (1, "pass pass 18 grand hand HJ", "move 5: forehand cannot hold HJ"),
        (1, "pass pass 18 grand hand CA CQ CA", "it has been played"),
        (1, "pass pass 18 grand hand CA CQ H7 CT C8 C7", "hold none of its suit"),
        (1, "pass pass 18 grand hand CA HA", "must follow suit"),
        (1, "pass pass 18 grand hand ??", "stands only for a card"),
        (2, "pass pass 18 clubs hand spitze", "forehand cannot hold C7"),
        (3, "", "seat must be"),
    ],
)
def test_an_impossible_story_is_refused_at_its_move(seat, moves, message):
    with pytest.raises(InvalidInput, match=message):
        Skat(spitze=True).view(seat, HANDS[seat % 3], moves)


def test_a_story_is_refused_when_no_layout_is_left():
    # Neither defender follows, yet five hearts are unseen and the skat holds two.
    with pytest.raises(InvalidInput, match="move 7: no deal of the unseen cards fits"):
        Skat().view(0, HANDS[0], "pass pass 18 grand hand H7 S9 S8")


def test_json_names_no_hidden_card():
    text = skat_deal("pass,pass,18,pickup,H7,DQ,grand,CA").view(1).to_json()
    assert {card for card in Skat.move_words[:32] if card in text} == {*HANDS[1].split(), "CA"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "upgrade tricklab"),
        ({"format": "other"}, "expected the format"),
        ({"rules": {"kontra": True}}, "not of Skat()"),
        ({"game": "ascenseur", "rules": {"deck": 32}}, "not of Skat()"),
        ({"seat": "1"}, "must be a whole number"),
        ({"cards": {"hand": 5}}, "must be cards"),
        ({"moves": [["18"]]}, "move 1"),
        ({"match": {"deal": 9, "deals": 3, "totals": [0, 0, 0]}}, "from 1 to 3"),
        ({"match": 7}, "match must map"),
    ],
)
def test_bad_json(change, message):
    stored = json.loads(skat_deal("18").view(0).to_json()) | change
    with pytest.raises(InvalidInput, match=message):
        Skat().view_from_json(json.dumps(stored))
