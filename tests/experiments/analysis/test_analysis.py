"""Advice, review and archives."""

import json
import random

import numpy as np
import pytest
from typer.testing import CliRunner

from support import EVERY_HOUSE_RULE, EVERY_VARIANT, HANDS, finish_match, play, positions, reference_file, skat_deal
from tricklab.agents import load_agent, one_card_odds
from tricklab.experiments import advise, load_archive, review
from tricklab.experiments.cli import app
from tricklab.simulator import Ascenseur, InvalidInput, Skat, to_iss, write_records


def command(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def played_out(deal):
    bot = load_agent("net", deal.game)
    while not deal.is_over:
        deal.play(bot.act(deal.view(deal.seat_to_move), 0))
    return deal


ONE_CARD_VIEWS = [
    *(Ascenseur(players=n).view(0, card, turned="H4") for n in (3, 5, 7) for card in ("HA", "H6", "SA", "S9", "D2")),
    Ascenseur().view(0, "CQ"),
    Ascenseur(indian=True).view(0, turned="H4", shown="S5 D9 C3"),
    Ascenseur().view(2, "H8", "0 1", turned="H4"),
    Ascenseur().view(1, "SA", "0", turned="H4"),
]


@pytest.mark.parametrize("view", ONE_CARD_VIEWS, ids=range(len(ONE_CARD_VIEWS)))
def test_one_card_bets_agree_with_the_exact_odds(view):
    """The odds read nothing into earlier bets."""
    chance = float(one_card_odds(view))
    moves, exact = (
        advise(view, read_moves=not view.moves).moves.set_index("move"),
        {"0": 10 - 10 * chance, "1": 11 * chance},
    )
    assert moves.success["1"] == pytest.approx(chance, abs=0.02)
    assert moves.value.to_dict() == pytest.approx(exact, abs=0.22)
    assert exact[moves.index[0]] > max(exact.values()) - 0.2


def test_the_intervals_hold_the_exact_value_about_19_times_in_20():
    view = Ascenseur().view(0, "SA", turned="H4")
    rows = [advise(view, worlds=512, seed=seed).moves.set_index("move").loc["1"] for seed in range(200)]
    assert 0.9 < np.mean([row.low <= 11 * one_card_odds(view) <= row.high for row in rows]) < 0.995


@pytest.mark.parametrize("game", [Skat(**EVERY_HOUSE_RULE), Ascenseur(players=7, **EVERY_VARIANT)], ids=range(2))
def test_it_ranks_every_legal_move_at_any_point(game):
    phases = {deal.phase: deal.copy() for deal in positions(game, 1, deals=40) if not deal.is_over}
    for deal in phases.values():
        view = deal.view(deal.seat_to_move)
        advice = advise(view, worlds=64)
        assert sorted(advice.moves.move) == sorted(view.legal_moves)
        assert view.phase == "bid" or advice.moves.value[1:].round(6).is_monotonic_decreasing
        assert ((advice.moves.low <= advice.moves.value) & (advice.moves.value <= advice.moves.high)).all()
        assert np.allclose(advice.cards.sum(axis=1), 1)
        assert advice.best in repr(advice)
        assert json.dumps(advice.to_dict(), allow_nan=False)


def test_it_reads_where_the_cards_lie():
    view = Skat().view(1, HANDS[1], "18 hold pass pass pickup grand D7")
    assert advise(view, worlds=512).cards.forehand["CJ"] > 0.65
    assert advise(view, read_moves=False).cards.forehand["CJ"] == pytest.approx(9 / 21, abs=0.04)
    shown_out = advise(Ascenseur(players=3).view(2, "SA S2 D3", "1 1 0 SK H9", turned="H4"), worlds=256).cards
    assert shown_out.filter(regex="^S", axis=0)["seat 1"].max() == 0


def test_it_says_how_high_to_bid_and_for_which_game():
    strong = advise(Skat().view(0, "CJ SJ HJ CA CT CK SA ST HA D7"), worlds=256)
    assert strong.best is None
    assert strong.bid_limit >= 72
    assert strong.bid_game.startswith("grand")
    assert advise(Skat().view(1, "CK CQ C8 SK SQ S9 HK HQ DQ D9"), worlds=256).bid_limit == 0
    assert "null" in advise(Skat().view(2, "C7 C8 C9 S7 S9 SJ H7 H8 D7 D8"), worlds=256).games.game[0]


def test_the_command_prints_json_and_refuses_an_impossible_story_at_its_move():
    asked = "advise", "ascenseur", "--seat", 1, "--hand", "HA S2", "--turned", "H4", "--json"
    moves = json.loads(command(*asked, "--moves", "1").stdout)["moves"]
    assert moves[0]["move"] == "1"
    assert all({"move", "value", "low", "high"} <= move.keys() for move in moves)
    for words, message in (
        (["--moves", "1 1 0 1 HA"], "move 5: seat 0 cannot hold HA"),
        (["--skat", "C7 C8"], "--skat has no meaning in Ascenseur"),
        (["--worlds", "1"], "worlds must be a whole number from 64"),
    ):
        with pytest.raises(InvalidInput, match=message):
            command(*asked, *words)
    with pytest.raises(InvalidInput, match="the deal is over"):
        advise(skat_deal("pass,pass,pass").view(0))


def blundered():
    """Forehand bets on one of two tricks with the two highest trumps."""
    return played_out(play(Ascenseur().deal(hands=["HA HK", "S2 S3", "D2 D3", "C2 C3"], turned="H4"), "1"))


def test_review_finds_a_planted_blunder(tmp_path):
    (row,) = review(blundered()).query("verdict == 'mistake'").itertuples()
    assert (row.number, row.better, row.loss) == (1, "2", 12)

    # A safe null, until the declarer takes a trick that the seven would have ducked.
    hands = ["C8 SA SK SQ HA HK HQ DA DK DQ", "C7 C9 CJ CK S7 S8 H7 H8 D7 D8", "CA CQ CT SJ ST HJ HT DJ DT D9"]
    deal = played_out(play(Skat().deal(hands=hands), "18,pass,pass,null hand,C8,CK"))
    (tmp_path / "game.sgf").write_text(to_iss(deal))
    worst = review(tmp_path / "game.sgf", worlds=256).sort_values("loss").iloc[-1]
    assert (worst.number, worst.verdict, worst.better, worst.open_best) == (6, "mistake", "C7", "C7")


def test_review_tells_bad_luck_from_a_mistake():
    deal = played_out(play(Ascenseur().deal(hands=["HK", "HA", "D2", "C2"], turned="H4"), "1"))
    first = review(deal).iloc[0]
    assert (first.verdict, first.loss, first.open_best, first.open_loss) == ("hindsight", 0, "0", 10)


def test_the_order_of_two_discards_is_no_mistake():
    for discards in ("H7,H8", "H8,H7"):
        rows = review(skat_deal(f"pass,pass,18,pickup,{discards},grand"), worlds=256).query("phase == 'discard'")
        assert len(rows) == 2
        assert not {*rows.better, *rows.open_best} & {"H7", "H8"}


def test_review_gets_through_the_reference_games():
    done = command("review", reference_file("iss_games.sgf"), "--worlds", 64, "--json")
    games = [json.loads(line) for line in done.stdout.splitlines()]
    assert (done.exit_code, len(games)) == (0, 61)
    assert {row["verdict"] for game in games for row in game["decisions"]} == {None, "mistake", "hindsight"}


def test_the_command_goes_on_past_a_broken_record_and_writes_pages(tmp_path):
    file = tmp_path / "games.jsonl"
    write_records(file, blundered())
    file.write_text("nonsense\n" + file.read_text())
    done = command("review", file, "--pages", tmp_path / "pages")
    assert (done.exit_code, "line 1" in done.stderr) == (1, True)
    assert "move 1, seat 0, 1: mistake; 2 gains 12.0" in done.stdout
    assert "2 gains 12.0" in (tmp_path / "pages/line-2.html").read_text()
    assert command("review", file, "--player", "Nobody").exit_code == 2
    with pytest.warns(UserWarning, match="1 broken"):
        assert len(load_archive(file)) == 1


def test_a_match_is_reviewed_by_name_and_loads_as_a_table(tmp_path):
    match = finish_match(Ascenseur(players=3, max_cards=2).match(1, ["Anna", "Ben", "Carl"]), random.Random(1))
    write_records(tmp_path / "match.jsonl", match)
    direct, from_file = (review(games, player="anna", worlds=64) for games in (match, tmp_path / "match.jsonl"))
    assert set(direct.player) == {"Anna"}
    assert direct.drop(columns="id").equals(from_file.drop(columns="id"))
    games = load_archive(tmp_path / "match.jsonl")
    assert games.cards.tolist() == [1, 2, 1]
    assert sum(games[f"score_{seat}"][games[f"player_{seat}"] == "Ben"].sum() for seat in range(3)) == match.totals[1]


def test_the_reference_games_load_with_their_recorded_results():
    games = load_archive(reference_file("iss_games.sgf"))
    decided = games[games.score.fillna(0) != 0]
    assert len(games) == 61
    assert (decided.won == (decided.score > 0)).all()
    assert (games.game[games.ended == "passed"] == "passed").all()
    assert games.iloc[0][["id", "player_1", "game", "declarer", "score"]].tolist() == [25, "player2", "null", 1, -118]


def test_a_discard_is_advised_as_a_pair_with_its_game():
    hand = "CJ SJ HJ HA HT HK H8 H7 CA S9"
    advice = advise(Skat().view(0, hand, "pass pass 18 pickup", skat="D8 H9"), worlds=256)
    best = advice.discards.iloc[0]
    assert (set(best.discard.split()), best.game in ("hearts", "grand"), len(advice.moves)) == ({"S9", "D8"}, True, 12)
    assert advice.reason.startswith(f"With {best.discard} away and {best.game}, you win the game")
    halfway = advise(Skat().view(0, hand, "pass pass 18 pickup D8", skat="D8 H9"), worlds=256)
    assert halfway.discards.discard[0] == "D8 S9"


def test_no_jump_is_ranked_above_the_next_bid_by_luck():
    view = Skat().view(1, "CJ SJ HJ CA CT CK SA ST HA D7", "18 hold")
    assert {advise(view, worlds=256, seed=seed).best for seed in range(6)} == {"20"}


def test_no_interval_has_no_width_and_the_reason_tells_of_a_ruff():
    sure = advise(Ascenseur().view(0, "HA", turned="H4"), worlds=64).moves.iloc[0]
    assert sure.low < sure.value == 11 < sure.high
    view = Ascenseur(players=3).view(0, "SA SK S2", "2 1 1 SA H9 S3 D2 D3", turned="H4")
    assert "ruff" not in advise(view, worlds=64).reason  # it plays last
    view = Ascenseur(players=7, deck=32).view(0, "SA SK SQ SJ", "1 1 1 1 1 1 1", turned="H7")
    assert float(advise(view, worlds=256).reason.rpartition("a ruff is ")[2].rstrip("%.")) > 60
