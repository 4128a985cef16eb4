"""What the International Skat Server and its clients really write."""

import random

import pytest

from support import HANDS, SKAT, finish, skat_deal
from tricklab.experiments import load_archive
from tricklab.experiments.analysis.review import Subject, review
from tricklab.simulator import IllegalMove, read_records, replay, to_iss, write_records

CARDS = ".".join(" ".join([*HANDS, SKAT]).split())


@pytest.fixture
def file_of(tmp_path):
    def write(moves, result="unknown", before=""):
        (tmp_path / "game.sgf").write_text(f"{before}(;GM[Skat]MV[w {CARDS} {moves} ]R[{result}] ;)")
        return tmp_path / "game.sgf"

    return write


@pytest.mark.parametrize("shown", [HANDS[0], f"{HANDS[0]} {SKAT}", HANDS[1], "CA ??"])
@pytest.mark.parametrize("mark", [".", " 0 "])
def test_the_cards_that_an_open_declarer_shows_are_not_checked(file_of, shown, mark):
    moves = f"1 p 2 p 0 18 0 s w H8.DQ 0 NO{mark}CJ.SJ.{shown.replace(' ', '.')} 0 CA 1 C8 2 C7"
    (game,) = replay(file_of(moves, before="2024-05-01 INFO[main] table .3 end "))
    assert (game.summary["score"], game.deal().skat) == (-92, ["CJ", "SJ"])


def test_a_lone_forehand_may_name_more_than_18(file_of, tmp_path):
    (game,) = replay(file := file_of("1 p 2 p 0 35 0 NH 0 CA 1 C8 2 C7"))
    deal = game.deal()
    assert (deal.bid, deal.moves[:3], deal.before(4).bid, deal.scores[0]) == (35, ["pass", "pass", "35"], 35, -70)
    write_records(tmp_path / "ours.jsonl", deal)
    assert list(read_records(tmp_path / "ours.jsonl")) == [deal]
    assert "35" in review(file, worlds=64).move.tolist()
    with pytest.raises(IllegalMove):
        skat_deal("pass,pass,35")


def test_a_record_stops_where_an_announcement_has_failed(tmp_path):
    deal = finish(skat_deal("pass,pass,18,clubs hand schwarz,H7,HA,HK"), random.Random(0))
    (tmp_path / "game.sgf").write_text(line := to_iss(deal))
    (game,) = replay(tmp_path / "game.sgf")
    assert ("0 H7 1 HA 2 HK ]" in line, game.disagreement, game.summary["score"]) == (True, None, -192)


def test_a_review_knows_the_cards_that_the_declarer_has_shown(file_of):
    (game,) = replay(file := file_of("1 p 2 p 0 18 0 CH 0 SA 1 S9 2 S7 0 SC 0 ST 1 SQ 2 S8 1 RE 2 RE"))
    subject = Subject.recorded(game, game.deal())
    before, after = (subject.deal.before(number) for number in (6, 9))
    assert subject.view_in(before).open_hands == {}
    assert all(subject.view_in(after).sample(seed).hands[0] == after.hands[0] for seed in range(5))
    assert 9 in review(file, worlds=64).number.tolist()


def test_an_archive_tells_of_a_score_that_is_not_ours(file_of):
    with pytest.warns(UserWarning, match="line 1: score -70, but the record says -46"):
        games = load_archive(file_of("1 p 2 p 0 18 0 NH 0 CA 1 C8 2 C7", "d:0 loss v:-46"))
    assert "record says -46" in games.disagreement[0]
