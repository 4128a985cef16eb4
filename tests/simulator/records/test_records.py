"""Our own records, and those of the International Skat Server."""

import bz2
import gzip
import json
import os
import random
import re
import tracemalloc
from collections import Counter, deque

import pytest

from support import DATA, HANDS, SKAT, finish, finish_match, random_rules, reference_file, skat_deal
from tricklab.agents.solver.positions import read_positions
from tricklab.simulator import (
    Ascenseur,
    BrokenRecord,
    InvalidInput,
    Skat,
    read_records,
    replay,
    to_iss,
    write_records,
)

CARDS = ".".join(" ".join([*HANDS, SKAT]).split())
LOST_NULL = "1 p 2 p 0 18 0 NH 0 CA 1 C8 2 C7"


def iss(moves, result="unknown", server="test"):
    return f"(;GM[Skat]PC[{server}]ID[7]MV[w {CARDS} {moves} ]R[{result}] ;)"


@pytest.fixture
def replayed(tmp_path):
    def run(*lines):
        (tmp_path / "games").write_text("\n".join(lines))
        return list(replay(tmp_path / "games"))

    return run


def test_the_reference_games():
    games = list(replay(reference_file("iss_games.sgf")))
    assert Counter(game.summary["ended"] for game in games) == {"played": 36, "resigned": 14, "aborted": 8, "passed": 3}
    assert all(game.disagreement is None and game.summary["score"] == game.summary["recorded_score"] for game in games)
    assert all(game.deal().declarer == game.summary["declarer"] for game in games)


def test_deals_survive_the_iss_format(replayed):
    rng = random.Random(0)
    deals = [finish(Skat().deal(seed), rng) for seed in range(400)]
    games = replayed(*map(to_iss, deals))
    for game, deal in zip(games, deals, strict=True):
        if (told := game.deal()).is_over:
            assert (told, game.summary["recorded_score"]) == (deal, sum(deal.scores))
        else:  # an announcement has failed
            assert (told, game.summary["recorded_score"] < 0) == (deal.before(len(told.moves) + 1), True)
    assert not any(game.disagreement for game in games)


def test_only_finished_official_deals_become_iss_records():
    with pytest.raises(InvalidInput, match="house rules: kontra"):
        to_iss(skat_deal("pass,pass,pass", kontra=True))
    with pytest.raises(InvalidInput, match="finished"):
        to_iss(skat_deal())
    with pytest.raises(InvalidInput, match="without brackets"):
        to_iss(skat_deal("pass,pass,pass"), ["a]MV[", "b", "c"])


@pytest.mark.parametrize(
    ("moves", "server", "ended", "score"),
    [
        (LOST_NULL, "test", "played", -70),
        ("1 19 0 y 1 21 0 y 1 p 2 p 0 NH 0 CA 1 C8 2 C7", "test", "played", -70),
        ("1 p 2 p 0 18 0 s w H8.DQ 0 N 0 H7.D7 0 CA 1 C8 2 C7", "test", "played", -46),
        (f"1 p 2 p 0 18 0 s w DQ.H8 0 NO.H8.DQ.{HANDS[0].replace(' ', '.')} 0 CA 1 C8 2 C7", "test", "played", -92),
        ("1 p 2 p 0 18 0 GO 0 H7 1 HA 2 H9", "test", "played", -432),
        ("1 p 2 p 0 18 0 GHS 0 D7 1 D8 2 DA 2 HK 0 H7 1 HA 1 HT 2 HQ 0 ST", "test", "played", -288),
        ("1 p 2 p 0 18 0 SH 0 SC 1 RE 0 CA 2 RE", "test", "resigned", 5),
        ("1 p 2 p 0 18 0 HH 0 RE", "test", "resigned", 5),
        ("1 p 2 p 0 18 0 HH 1 RE", "ISS2", "resigned", 5),
        ("1 p 2 p 0 18 0 HH 0 ?? w TI.0", "test", "aborted", 5),
        ("1 p 2 p 0 18 0 s w H8.DQ 0 G w LE.0", "test", "aborted", 5),
        ("1 p 2 p 0 p", "test", "passed", 0),
    ],
)
def test_how_iss_games_end(replayed, moves, server, ended, score):
    (game,) = replayed(iss(moves, "d:0 v:5", server))
    assert (game.summary["ended"], game.summary["score"]) == (ended, score)
    assert (game.disagreement is not None) == (ended in ("played", "passed"))


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (iss("1 p 2 p 0 18 0 GH 0 CA 1 HA"), "move 6 '1 HA': HA is not legal for middlehand: they must follow suit"),
        (iss("1 p 0 p"), "move 2 '0 p': it is the turn of seat 2"),
        (iss("1 20 0 y 1 19"), "at least 21"),
        (iss("1 500"), "move 1 '1 500'"),
        (iss("1 p 2 p 0 18 0 s w H8.DA"), "the skat that was dealt is H8 DQ"),
        (iss("1 p 2 p 0 18 0 s w H8.DQ 0 G.H8.HA"), "HA is not legal"),
        (iss("1 p 2 p 0 18 0 s w H8.DQ 0 GH.H8.DQ"), "the skat has been taken up"),
        (iss("1 p 2 p 0 18 0 HH 1 RE"), "before the game is over"),
        (iss("1 p 2 p 0 18 0 HH 0 RE 0 CA"), "already resigned"),
        (iss(f"{LOST_NULL} 0 CT"), "already over"),
        (iss("1 p 2"), "no move"),
        (iss("1 p").replace("SJ", "CJ"), "CJ is dealt twice"),
        (iss("1 p").replace(".SJ", ""), "31 cards"),
        (iss(LOST_NULL)[:70], "cut short"),
        (iss(LOST_NULL) * 2, "more than one game"),
        ("hello", "'hello' is not an ISS record"),
        ("(;" + "x" * 300_000, "longer than the limit"),
        ('{"format": "tricklab-deal", ', "not valid JSON"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_broken_record_is_reported_and_the_rest_are_read(replayed, line, reason):
    first, broken, last = replayed(iss(LOST_NULL), "", line, iss(LOST_NULL))
    assert isinstance(broken, BrokenRecord)
    assert (first.line, broken.line, last.line, last.summary["score"]) == (1, 3, 4, -70)
    assert reason in broken.reason


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lambda text: text.decode().encode("utf-16")])
def test_packed_and_recoded_files(tmp_path, pack):
    (tmp_path / "games").write_bytes(pack(f"{iss(LOST_NULL)}\r\n".encode() * 3))
    assert [game.summary["score"] for game in replay(tmp_path / "games")] == [-70] * 3


def test_a_truncated_archive_gives_what_it_can(tmp_path):
    packed = gzip.compress("".join(iss(LOST_NULL).replace("ID[7", f"ID[{n}") + "\n" for n in range(5000)).encode())
    (tmp_path / "games.gz").write_bytes(packed[: len(packed) // 2])
    *games, damage = replay(tmp_path / "games.gz")
    assert len(games) > 1000
    assert "is damaged after line" in str(damage)


@pytest.mark.slow
def test_replay_streams(tmp_path):
    (tmp_path / "games").write_text(f"{iss(LOST_NULL)}\n" * 20_000)
    next(replay(tmp_path / "games"))
    tracemalloc.start()
    deque(replay(tmp_path / "games"), maxlen=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < (tmp_path / "games").stat().st_size / 10


@pytest.mark.parametrize("seed", range(12))
def test_matches_and_deals_survive_our_format(tmp_path, seed):
    rng, path = random.Random(seed), tmp_path / ["games.jsonl", "games.jsonl.gz", "games.bz2"][seed % 3]
    game = random_rules(rng)
    match, deal = finish_match(game.match(seed), rng), finish(game.deal(seed=seed), rng)
    write_records(path, [deal, match, game.deal(seed=1)])
    first, second, third = read_records(path)
    assert (first, second.deals, second.sheet.rows, third) == (deal, match.deals, match.sheet.rows, game.deal(seed=1))
    games = list(replay(path))
    assert [game.summary["scores"] for game in games[:-1]] == [each.scores for each in (deal, *match.deals)]
    assert games[-1].summary["ended"] == "unfinished"


def test_an_unfinished_match_goes_on_as_it_would_have(tmp_path):
    match = Ascenseur(max_cards=3).match(5, ["a", "b", "c", "d"])
    finish(match.deal, random.Random(0))
    match.play("1")
    write_records(tmp_path / "match", match)
    (resumed,) = read_records(tmp_path / "match")
    assert finish_match(resumed, random.Random(1)).sheet.rows == finish_match(match, random.Random(1)).sheet.rows


@pytest.fixture
def match_lines(tmp_path):
    write_records(tmp_path / "match", finish_match(Ascenseur(max_cards=2).match(1), random.Random(0)))
    return (tmp_path / "match").read_text().splitlines()


def test_a_changed_score_is_a_disagreement(replayed, match_lines, tmp_path):
    match_lines[3] = json.dumps(json.loads(match_lines[3]) | {"scores": [1, 2, 3, 4]})
    assert [bool(game.disagreement) for game in replayed(*match_lines)] == [False, False, True]
    with pytest.raises(InvalidInput, match="line 4: the moves score"):
        list(read_records(tmp_path / "games"))


def test_a_match_with_a_deal_missing(replayed, match_lines):
    assert "does not follow on" in replayed(*match_lines[:2], match_lines[3])[-1].reason
    assert "lacks its last 1 recorded deal" in replayed(*match_lines[:3])[-1].reason


@pytest.mark.parametrize(
    "junk", [None, 1.5, True, -1, 10**30, "x", [], [[]], {}, {"cls": 1}, {"players": []}], ids=repr
)
def test_junk_in_any_entry_is_never_a_crash(replayed, junk):
    for line in (DATA / "records-v1.jsonl").read_text().splitlines():
        stored = json.loads(line)
        changed = [stored | {name: junk} for name in stored]
        changed += [
            stored | {part: stored[part] | {name: junk}}
            for part in ("cards", "match", "rules")
            for name in stored.get(part, ())
        ]
        assert len(replayed(*map(json.dumps, changed))) >= len(changed) - 2


def test_a_failed_write_keeps_the_old_file(tmp_path):
    (tmp_path / "games").write_text("old")
    with pytest.raises(InvalidInput, match="only deals and matches"):
        write_records(tmp_path / "games", [skat_deal(), "junk"])
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_version_1_files_still_open():
    skat_list, climb, deal = read_records(DATA / "records-v1.jsonl")
    assert (skat_list.totals, climb.totals, deal.scores) == ([-7724, -476, -13456, -7580], [10, 22, 20], [0, -400, 0])
    view = Skat(rum=True).view_from_json((DATA / "view-v1.json").read_text())
    assert view == skat_deal("pass,pass,18,rum,H7,DQ,grand,CA", rum=True).view(1)


@pytest.mark.parametrize("line", ["12:00 started", '{"level": "info"}', "(;GM[1]SZ[19];B[aa])", "for(;;) {}"])
def test_a_file_of_another_kind_gets_one_message(line, replayed, tmp_path):
    (log := tmp_path / "other.log").write_text(f"{line}\n" * 500)
    for read in (replay, read_positions):
        with pytest.raises(InvalidInput, match=r"other\.log is a file of another kind\. Line 1"):
            next(read(log))
    broken, game = replayed(*[line] * 500, iss(LOST_NULL))
    assert (broken.reason.endswith("the next 499"), game.line) == (True, 501)


def test_each_line_of_a_joined_archive_is_decoded_by_itself(tmp_path):
    line = to_iss(skat_deal("pass,pass,pass"), ["Jörg", "Chloé", "Œdipe"]) + "\n"
    (tmp_path / "games").write_bytes(b"".join(line.encode(code) for code in ("utf-8", "cp1252", "utf-8-sig")))
    assert [game.names for game in replay(tmp_path / "games")] == [["Jörg", "Chloé", "Œdipe"]] * 3


def test_a_failed_announcement_is_written_as_the_server_writes_it(tmp_path):
    stopped = skat_deal("pass,pass,18,clubs hand schwarz,H7,HA,HK")
    line = to_iss(stopped)
    assert re.search(r"v:-192 .* t:0 s:0 z:0", line)
    assert to_iss(finish(stopped.copy(), random.Random(0))) == line
    (tmp_path / "iss.sgf").write_text(line)
    assert to_iss(next(replay(tmp_path / "iss.sgf")).deal()) == line


def test_a_file_is_on_the_disk_before_it_replaces_the_old_one_and_names_no_draft(tmp_path, monkeypatch):
    file, synced = tmp_path / "games.jsonl.gz", []
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append((os.fstat(descriptor).st_size, file.exists())))
    write_records(file, skat_deal())
    assert (synced[0], synced[1][1]) == ((file.stat().st_size, False), True)  # the file, and then its folder
    assert b".tmp" not in file.read_bytes()
    assert json.loads(gzip.decompress(file.read_bytes()))["version"] == 2
