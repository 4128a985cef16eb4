"""`rate` and `tricklab rate`, on files of every kind."""

import gzip
import json
import random
import sys
import tracemalloc
from functools import cache

import numpy as np
import pexpect
import pytest
from scipy.stats import t
from typer.testing import CliRunner

from support import EVERY_HOUSE_RULE, EVERY_VARIANT, finish_match, reference_file
from tricklab.agents import load_agent
from tricklab.experiments import rate, tournament
from tricklab.experiments.cli import app
from tricklab.experiments.rating import ledger
from tricklab.experiments.rating.result import pair_row
from tricklab.simulator import Ascenseur, InvalidInput, Skat, to_iss, write_records
from tricklab.simulator.model.aids import GIVE_UP, HINT, PLAY_OUT, Aid
from tricklab.simulator.model.match import names_by_seat
from tricklab.simulator.model.position import player_scores

SEEGER = Skat(scoring="seeger", length=18)
FIGURES = ["raw", "raw_low", "raw_high", "rating", "low", "high"]


def played(game, seed, **specs):
    """A match between agents, each under its name."""
    match, agents = game.match(seed, list(specs)), [load_agent(spec, game) for spec in specs.values()]
    rng = np.random.default_rng(seed)
    while (player := match.player_to_move) is not None:
        match.play(agents[player].act(match.view(player), rng))
    return match


@cache
def evening():
    return [played(SEEGER, seed, Anna="heuristic", Ben="timid@1", Carl="random") for seed in range(4)]


@pytest.fixture
def file(tmp_path):
    write_records(tmp_path / "games.jsonl", evening())
    return tmp_path / "games.jsonl"


def command(*words):
    return CliRunner().invoke(app, ["rate", *map(str, words)], catch_exceptions=False).stdout


def by_name(frame):
    return frame.set_index("name").sort_index()


def test_at_one_table_raw_is_the_mean_lead_with_students_interval(file):
    rows = [player_scores(deal) for match in evening() for deal in match.deals]
    leads, found = rows - np.mean(rows, axis=1, keepdims=True), by_name(rate(file).players)
    assert list(found.deals) == [72] * 3
    assert list(found.raw) == pytest.approx(leads.mean(axis=0), abs=1e-4)
    margins = t.ppf(0.975, 71) * leads.std(axis=0, ddof=1) / 72**0.5
    assert list(found.raw_high - found.raw) == pytest.approx(margins, rel=0.1)  # a few deals share a cluster
    assert found.rating.sum() == pytest.approx(0, abs=1e-6)
    assert (found.high - found.low).sum() < (found.raw_high - found.raw_low).sum()


def test_the_command_prints_the_same_figures_as_json_and_as_tables(file):
    found, shown = json.loads(command(file, "--json")), command(file, "--against", "carl")
    assert (found["format"], found["version"], found["deals"]) == ("tricklab-ratings", 1, 72)
    assert found["players"] == rate(file).players.to_dict("records")
    assert [row["name"] for row in found["players"]][-1] == "Carl"
    for row in found["players"]:
        assert f"{row['low']:+.1f} to {row['high']:+.1f}" in shown
    assert [line.split()[1] for line in shown.splitlines() if "settled" in line] == ["Carl", "Carl"]


def test_a_terminal_gets_a_progress_bar(file):
    words = ["-m", "tricklab.experiments.cli", "rate", str(file)]
    shown = pexpect.spawn(sys.executable, words, timeout=300, encoding="utf-8").read()
    assert ("100%" in shown, "72 deals" in shown) == (True, True)


def test_an_iss_archive_is_rated_as_the_same_games_under_the_servers_scoring(file, tmp_path):
    lines = [to_iss(deal, names_by_seat(match, deal)) for match in evening() for deal in match.deals]
    (archive := tmp_path / "games.sgf.gz").write_bytes(gzip.compress("\r\n".join(lines).encode()))
    assert rate(archive).players[FIGURES].to_numpy() == pytest.approx(rate(file).players[FIGURES].to_numpy(), abs=1e-3)


def test_all_the_real_games_count_however_they_ended():
    found = rate(reference_file("iss_games.sgf"))
    assert (found.deals, found.players.deals.sum(), found.left_out) == (61, 183, {})


def test_company_is_allowed_for(tmp_path):
    """Two copies of one agent: one meets only the weak, and outscores the other."""
    game = Ascenseur(players=3, max_cards=5)
    tables = [{"a": "heuristic", "x": "random", "y": "random"}, {"b": "heuristic", "c": "heuristic", "x": "random"}]
    write_records(file := tmp_path / "games", [played(game, seed, **tables[seed % 2]) for seed in range(100)])
    found = rate(file, against="b")
    (pair,) = found.pairs[found.pairs.a == "a"].itertuples()
    ratings = by_name(found.players).rating
    assert pair.low < 0 < pair.high
    assert (
        abs(pair.diff) < (ratings.a - ratings.x) / 3
    )  # which is what a's leads over the tables' means would differ by


def test_players_who_never_met_are_not_compared_and_newcomers_come_last(tmp_path):
    others = finish_match(Skat(length=1).match(1, ["X", "Y", "Z"]), random.Random(1))
    guest = played(Skat(length=2), 9, Anna="random", Ben="random", Dora="heuristic")
    write_records(file := tmp_path / "games", [*evening(), others, guest])
    found = rate(file)
    assert list(found.players.name[3:4]) == ["Dora"]
    assert list(found.players.group) == [1] * 4 + [2] * 3
    assert [{a, b} <= set("XYZ") for a, b in zip(found.pairs.a, found.pairs.b, strict=True)] == [False] * 2 + [True] * 2
    assert found.players.rating[:3].sum() == pytest.approx(0, abs=1e-6)
    assert [row["low"] for row in found.to_dict()["players"][4:]] == [None] * 3  # one deal has no interval
    assert "can't be compared" in str(found)


def test_deals_with_aids_are_rated_apart_but_giving_up_is_none(file, tmp_path):
    aided = played(SEEGER, 50, Anna="heuristic", Ben="timid@1", Carl="random")
    for number, deal in enumerate(aided.deals):
        deal.aids = (Aid((HINT, PLAY_OUT)[number % 2], 0, 0),)
    write_records(both := tmp_path / "both", [*evening(), aided])
    found = rate(both)
    assert found.players.equals(rate(file).players)
    assert (list(found.aided.deals), "Kept apart" in str(found)) == ([18] * 3, True)
    deal = SEEGER.deal(seed=1)
    for move in ("18", "pass", "pass", "grand hand"):
        deal.play(move)
    deal.give_up(1)
    assert [aid.kind for aid in deal.aids] == [GIVE_UP]
    write_records(both, deal)
    assert rate(both).deals == 1


@pytest.mark.parametrize(
    "game",
    [
        Skat(**EVERY_HOUSE_RULE | {"players": 5, "length": 20}),
        Ascenseur(**EVERY_VARIANT | {"players": 7}),
        Ascenseur(players=2, order=[1, 17]),
    ],
    ids=range(3),
)
def test_any_rules_are_rated_and_those_who_sit_out_are_not_counted(game, tmp_path):
    write_records(file := tmp_path / "games", [finish_match(game.match(x), random.Random(x)) for x in range(3)])
    found = rate(file).players
    assert found.deals.sum() == 3 * game.match_length * game.seats
    assert np.isfinite(found[FIGURES]).all(axis=None)


def test_what_is_left_out_is_told_and_a_name_stays_text(file):
    other = finish_match(Ascenseur(order=[1, 2]).match(1), random.Random(1))
    write_records(more := file.with_name("more"), [other, SEEGER.deal(seed=1)])
    iss = to_iss(evening()[0].deals[0], ["Anna", "Ben", "eve"]).replace("eve", "\x1b(0<b>")
    file.write_text(f"{file.read_text()}{more.read_text()}{iss}\n{iss[:200]}\n")
    found, shown = rate(file), command(file)
    assert found.left_out == {"deals of ascenseur": 2, "unfinished deals": 1, "broken records": 1}
    assert ("\x1b" in shown, "\\x1b(0<b>" in shown, "first broken record: line 82" in shown) == (False, True, True)
    assert rate(file, game="ascenseur").deals == 2


def test_a_tournaments_folder_gives_its_own_ratings_and_its_games_in_a_file_have_no_luck_left(tmp_path):
    result = tournament(Skat(), ["heuristic", "timid@1"], 40, out=tmp_path / "run", workers=1, progress=False)
    found = rate(tmp_path / "run", against="heuristic")
    expected = result.ratings[["rating", "low", "high"]].to_numpy()
    assert (found.players[FIGURES].to_numpy() == np.tile(expected, 2)).all()
    assert (list(found.players.deals), found.pairs["diff"][0]) == ([40, 40], -result.pairs["diff"][0])
    with pytest.raises(InvalidInput, match="cancelled"):
        rate(tmp_path / "run", policies={"heuristic": "heuristic"})
    lines = [
        to_iss(result.replay(row), ["{0}", "{1}", "{2}"]).format(row.agent_0, row.agent_1, row.agent_2)
        for _, row in result.games.iterrows()
    ]
    (file := tmp_path / "games.sgf").write_text("\n".join(lines))
    once = rate(file).players
    assert list(once.rating) == pytest.approx(list(once.raw), abs=1e-3)
    file.write_text("\n".join(lines * 4))  # the same cards again are no new evidence
    assert list(rate(file).players.raw_low) == pytest.approx(list(once.raw_low), abs=0.3)


def test_a_policy_changes_only_ratings_with_drawn_moves_and_a_wrong_one_is_refused(file):
    plain = by_name(rate(file).players)
    known = by_name(rate(file, policies={"carl": "random", "Anna": "heuristic"}).players)
    assert known.raw.equals(plain.raw)
    assert 0 < abs(known.rating - plain.rating).Carl < (plain.high - plain.rating).Carl
    assert by_name(rate(file, policies={"Ben": "timid@1"}).players).equals(plain)  # it draws nothing
    for wrong in ("Ben=heuristic", "Anna=random", "Carl=net:temperature=1"):
        with pytest.raises(InvalidInput, match="did not play as"):
            command(file, "--policy", wrong)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--policy", "Ana=easy"], "unknown player 'Ana'"),
        (["--policy", "Anna=eazy"], "unknown agent"),
        (["--against", "Dora"], "unknown player 'Dora'"),
        (["--game", "ascenseur"], "no finished deal of ascenseur"),
        (["--game", "poker"], "unknown game"),
    ],
)
def test_a_bad_option_gets_one_message(words, message, file):
    with pytest.raises(InvalidInput, match=message):
        command(file, *words)


def test_a_bad_source_gets_one_message(file, tmp_path, monkeypatch):
    for text, message in {"": "no finished deal", "a,b\n": "another kind", "(;GM[Skat]MV[w": r"\(line 1: "}.items():
        (tmp_path / "bad").write_text(text)
        with pytest.raises(InvalidInput, match=message):
            rate(tmp_path / "bad", progress=True)
    for source, message in {tmp_path / "none": "cannot read", tmp_path: "manifest"}.items():
        with pytest.raises(InvalidInput, match=message):
            rate(source)
    monkeypatch.setattr(ledger, "MAX_PLAYERS", 2)
    with pytest.raises(InvalidInput, match="limit of 2 players"):
        rate(file)


def test_the_deals_to_settle_follow_the_usual_power_calculation():
    """A lead of 2 with a spread of 50 a deal takes (2.8 * 50 / 2) ** 2 deals."""
    assert pair_row("a", "b", (2.0, 2 - 9.8, 2 + 9.8), deals=100)["deals_to_settle"] == 4900
    assert np.isnan(pair_row("a", "b", (0.0, -1.0, 1.0), deals=100)["deals_to_settle"])


def test_memory_does_not_grow_with_the_file_and_the_disk_changes_no_figure(tmp_path, monkeypatch):
    lines = [to_iss(deal, names_by_seat(match, deal)) + "\n" for match in evening() for deal in match.deals]
    (short := tmp_path / "short").write_text("".join(lines * 8))
    (long := tmp_path / "long").write_text("".join(lines * 32))
    in_memory, peaks = rate(short).players[FIGURES].to_numpy(), []
    monkeypatch.setattr(ledger, "_DEALS_IN_A_CHUNK", 100)
    monkeypatch.setattr(ledger, "_BYTES_IN_MEMORY", 1000)
    assert rate(short).players[FIGURES].to_numpy() == pytest.approx(in_memory)
    for source in (short, long):
        tracemalloc.start()
        rate(source)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < 30 * 24 * len(lines)  # less than a row of the ledger for each deal more
