"""Hands, positions, sheets and pages as pictures."""

import copy
import json
import random
import re
from xml.etree import ElementTree

import pytest

from support import EVERY_HOUSE_RULE, EVERY_VARIANT, finish, finish_match, positions, skat_deal
from tricklab.simulator import Ascenseur, Hand, InvalidInput, Skat
from tricklab.simulator.model.scenes import scene_of, tricks_of

GAMES = [Skat(**EVERY_HOUSE_RULE), Ascenseur(players=3), Ascenseur(players=7, **EVERY_VARIANT)]
HOSTILE = "<script>alert(1)</script>"


def cards_in(svg):
    """Also checks that the picture is well formed, and has all that it uses."""
    root = ElementTree.fromstring(svg)
    used = [use.get("href")[1:] for use in root.iterfind(".//{*}use")]
    assert set(used) <= {part.get("id") for part in root.iter()}
    return [name[3:] for name in used if len(name) == 5]


def test_a_hand_is_a_list_that_draws_its_cards_in_order():
    hand = Hand("cj, 10h ♠2")
    assert hand == copy.deepcopy(hand) == json.loads(json.dumps(hand)) == ["CJ", "HT", "S2"]
    assert cards_in(hand._repr_svg_()) == hand
    assert cards_in(Hand(Ascenseur.move_words[:52]).to_svg()) == list(Ascenseur.move_words[:52])
    assert cards_in(skat_deal().view(0).hand._repr_svg_()) == skat_deal().hands[0]
    with pytest.raises(InvalidInput, match="is no card"):
        Hand([HOSTILE]).to_svg()


@pytest.mark.parametrize("game", GAMES, ids=range(3))
def test_a_deal_shows_every_hand_and_a_view_nothing_hidden(game):
    for turn, deal in enumerate(positions(game, 2, deals=5)):
        assert set(cards_in(deal._repr_svg_())) >= {card for hand in deal.hands for card in hand}
        view = deal.view(turn % game.seats)
        assert set(cards_in(view._repr_svg_())) >= set(view.hand)
        assert view.sample(turn).view(view.seat).to_svg() == view.to_svg()


def test_hands_are_sorted_for_the_game():
    def held(position):
        return " ".join(scene_of(position).seats[0].cards)

    assert held(skat_deal("pass,pass,18,hearts hand")) == "CJ SJ H7 CA CT CK C9 SA ST D7"
    assert held(skat_deal("pass,pass,18,null hand")) == "CA CK CJ CT C9 SA SJ ST H7 D7"
    assert held(Ascenseur().view(0, "CA D2 SK", turned="D5")) == "D2 CA SK"


@pytest.mark.parametrize("game", GAMES, ids=range(3))
def test_each_trick_goes_to_its_winner(game):
    for deal in positions(game, 3, deals=5):
        winners = [trick.winner for trick in tricks_of(deal)]
        assert [winners.count(seat) for seat in range(game.seats)] == deal.tricks


def test_a_page_has_a_step_for_each_trick_and_needs_nothing_else(tmp_path):
    deal = finish(skat_deal("pass,pass,18,clubs hand"), random.Random(1))
    deal.write_page(tmp_path / "deal.html", [HOSTILE, "Ben", "Carl"], {8: HOSTILE})
    page = (tmp_path / "deal.html").read_text()
    steps = dict(re.findall(r"<section><h2>(.*?)</h2>(.*?)</section>", page))
    assert list(steps)[1:-1] == ["Before the first lead", *(f"Trick {number}" for number in range(1, 11))]
    assert [title for title, step in steps.items() if "<p>" in step] == ["Trick 2"]
    assert page.count("<script>") == 1
    assert not re.search(r'src=|href="[^#]', page)
    with pytest.raises(InvalidInput, match="give 3 names"):
        deal.write_page(tmp_path / "deal.html", ["Anna"])


@pytest.mark.parametrize(
    "game", [Skat(length=8, **EVERY_HOUSE_RULE), Ascenseur(max_cards=3, indian=True)], ids=range(2)
)
def test_any_deal_of_a_match_goes_back_to_any_move(game, tmp_path):
    match = game.match(1)
    while not match.is_over:
        deal, earlier = match.deal, []
        while not deal.is_over:
            earlier.append(deal.copy())
            deal.play(random.Random(len(earlier)).choice(deal.legal_moves()[:3]))
        assert [deal.before(number + 1) for number in range(len(earlier))] == earlier
        deal.write_page(tmp_path / "deal.html")


def test_a_sheet_shows_its_totals_and_keeps_names_as_text():
    match = finish_match(Ascenseur(players=3, max_cards=2).match(1, [HOSTILE, "Ben", "Carl"]), random.Random(1))
    table = match._repr_html_()
    assert "<script>" not in table
    assert list(map(int, re.findall(r'class="total">(.*?)<', table)[-3:])) == match.totals
