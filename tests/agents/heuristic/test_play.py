"""The heuristic and Monte Carlo play as a club player would, and rank as they should."""

from collections import Counter

import numpy as np
import pytest

from support import EVERY_HOUSE_RULE, EVERY_VARIANT, SKAT_CARDS, play
from tricklab.agents import load_agent
from tricklab.experiments import tournament
from tricklab.simulator import Ascenseur, Skat

both = pytest.mark.parametrize("name", ["heuristic", "mc"])
PASS = "pass,pass,18"


def move(name, view):
    return load_agent(name, view.game).act(view, np.random.default_rng(0))


def with_hand(seat, hand, moves, schieberamsch=False, **rules):
    rest = [card for card in SKAT_CARDS if card not in hand]
    hands = [rest[0:20:2], rest[1:20:2]]
    hands.insert(seat, hand)
    return play(Skat(**rules).deal(hands=hands, schieberamsch=schieberamsch), moves).view(seat)


def self_play(game, deals):
    batch, agent = game.match_batch(deals // game.match_length, seed=1), load_agent("heuristic", game)
    while True:
        while not batch.is_over:
            rows, views, dice = batch.waiting()
            batch.play(rows, agent.act_codes(views, dice))
        yield from batch
        if not batch.next_deals():
            return


def test_the_heuristic_bids_up_to_its_game_and_no_further():
    hearts_with_one = "CJ HJ HK HQ H9 H8 CA S7 SK D7"
    assert move("heuristic", with_hand(0, hearts_with_one, "20")) == "hold"
    assert move("heuristic", with_hand(0, hearts_with_one, "22")) == "pass"


@both
def test_a_poor_hand_passes_and_a_fine_one_plays_grand(name):
    assert move(name, with_hand(1, "CK CQ C8 SK S9 HQ HT DK D9 D8", "")) == "pass"
    assert move(name, with_hand(0, "CJ SJ HJ DJ CA CT SA ST HA HT", PASS)) == "grand hand ouvert"


@both
def test_a_safe_null_is_played_open(name):
    safe = "C7 C8 C9 S7 S8 S9 H7 H8 D7 D8"
    assert move(name, with_hand(1, safe, "18,pass,pass")) == "null hand ouvert"
    assert move(name, with_hand(1, safe, "18,pass,pass", revolution=True)) == "revolution"


def test_bare_tens_go_into_the_skat():
    hand, skat = "CJ SJ CA CT CK C9 SA S7 HT C8", "DT S8"
    first = move("heuristic", Skat().view(0, hand, "pass pass 18 pickup", skat=skat))
    second = move("heuristic", Skat().view(0, hand, f"pass pass 18 pickup {first}", skat=skat))
    assert {first, second} == {"HT", "DT"}


@both
def test_the_declarer_draws_trumps(name):
    assert move(name, with_hand(0, "CJ SJ CA CK C9 C8 SA ST HA D7", f"{PASS},clubs hand")) in ("CJ", "SJ")


@both
def test_points_go_to_the_partner_and_not_to_the_declarer(name):
    hand = "DJ C7 ST SK S7 H9 H8 DK D9 D8"
    assert move(name, Skat().view(2, hand, "pass pass 18 clubs hand SA S9")) == "S7"
    assert move(name, Skat().view(2, hand, "18 pass pass clubs hand SA S9")) == "ST"


@both
def test_kontra_on_a_strong_defence_only(name):
    strong, weak = "CJ SJ HA HT HK CA SA ST DA D7", "C7 C8 S7 S8 S9 H7 D7 D8 D9 DQ"
    assert [move(name, Skat(kontra=True).view(0, hand, "18 pass pass pickup hearts")) for hand in (strong, weak)] == [
        "kontra",
        "pass",
    ]


@both
def test_points_are_avoided_in_a_ramsch(name):
    view = Skat(ramsch=True).view(2, "CA C7 S7 S8 H7 H9 D7 D8 D9 DK", "pass pass pass CT CK")
    assert move(name, view) == "C7"


@both
def test_a_schieberamsch_is_taken_as_a_grand_or_pushed_with_a_safe_hand(name):
    rules = {"bock": True, "bock_ramsch": True}
    assert move(name, with_hand(0, "CJ SJ HJ CA CT SA ST HA D7 D8", "", True, **rules)) == "grand hand"
    assert move(name, with_hand(0, "C7 C8 C9 S7 S8 S9 H7 H8 D7 D8", "pass,pass,pass", True, **rules)) == "push"
    assert move(name, with_hand(0, "CJ CA CT SA SK HT HK DA DQ D9", "pass,pass,pass", True, **rules)) == "take"


def test_the_heuristic_uses_every_special_game_and_mostly_wins_it():
    said, won = Counter(), Counter()
    for deal in self_play(Skat(**EVERY_HOUSE_RULE, length=12), 60_000):
        words = set(" ".join(deal.moves).split())
        said.update(words)
        won.update(words if deal.declarer is not None and deal.scores[deal.declarer] > 0 else ())
    for word in ("rum", "spitze", "saxon", "revolution", "ouvert", "schneider", "accept"):
        assert said[word] >= 5, word
        assert won[word] > 0.67 * said[word], word
    assert 0 < won["kontra"] < 0.6 * said["kontra"]
    assert min(said["take"], said["push"]) > 100


@both
def test_ascenseur_wins_or_ducks_by_what_it_needs(name):
    game = Ascenseur(players=3, hook="never")
    assert move(name, game.view(2, "SA S2 D3", "1 1 1 S9 ST", turned="H4")) == "SA"
    assert move(name, game.view(2, "SA S9 S2", "1 1 0 SK ST", turned="H4")) == "S9"
    assert move(name, game.view(0, "HA HK HQ", turned="H4")) == "3"
    assert move(name, game.view(1, "S2 D3 C2", "1", turned="H4")) == "0"


@both
def test_an_indian_bet_follows_the_cards_in_sight(name):
    game = Ascenseur(indian=True)
    assert move(name, game.view(0, turned="H4", shown="S2 D3 C2")) == "1"
    assert move(name, game.view(0, turned="H4", shown="S2 HK C2")) == "0"


def test_the_same_cards_are_worth_fewer_tricks_at_a_larger_table():
    bets = [int(move("heuristic", Ascenseur(players=n).view(0, "HK H8 SA SK DK CQ C9", turned="H4"))) for n in (3, 7)]
    assert bets[0] > bets[1]


def test_three_skat_heuristics_look_like_a_club():
    style = tournament(Skat(scoring="seeger"), ["heuristic"] * 2, 20_000).style.iloc[0]
    assert style.passed < 0.10
    assert 0.75 < style.won < 0.85
    assert style.null > 0.01


def test_four_ascenseur_heuristics_make_their_bets():
    assert tournament(Ascenseur(), ["heuristic"] * 2, 20_000, cards=10).style.bets_made[0] > 0.58


@pytest.mark.parametrize(
    ("game", "size"),
    [
        (Skat(scoring="seeger"), {"deals": 300}),
        (Ascenseur(), {"deals": 300, "cards": 10}),
        (Skat(players=5, length=10, scoring="seeger", **EVERY_HOUSE_RULE), {"matches": 16}),
        (Ascenseur(players=7, **EVERY_VARIANT), {"matches": 48}),
    ],
    ids=["skat", "ascenseur", "house rules", "variants"],
)
def test_mc_beats_heuristic_beats_random(game, size):
    assert tournament(game, ["mc:worlds=50", "heuristic"], **size).pairs.low[0] > 0
    assert tournament(game, ["heuristic", "random"], **size).pairs.low[0] > 0
