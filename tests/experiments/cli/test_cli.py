"""The `tricklab` command, run as a user runs it."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from support import DATA, HANDS, SKAT, skat_deal
from tricklab.agents import families, solver
from tricklab.experiments import tournament
from tricklab.experiments.benchmarks.beliefs import bench_beliefs
from tricklab.experiments.benchmarks.changes import CHANGES, bench_changes
from tricklab.experiments.benchmarks.envs import bench_envs
from tricklab.experiments.benchmarks.ismcts import bench_ismcts
from tricklab.experiments.benchmarks.matches import bench_matches
from tricklab.experiments.benchmarks.moves import bench_moves
from tricklab.experiments.benchmarks.search import bench_search
from tricklab.experiments.benchmarks.simulator import bench_simulator
from tricklab.experiments.benchmarks.solver import bench_solver
from tricklab.experiments.benchmarks.strangers import bench_strangers
from tricklab.experiments.benchmarks.training import bench_training
from tricklab.simulator import Skat, to_iss

BOTS = """
from tricklab.agents import Agent
class Chatty(Agent):
    def act(self, view, rng):
        print("thinking")
        return view.legal_moves[0]
class Broken(Agent):
    def act(self, view, rng):
        return {}["move"]
"""


@pytest.fixture
def tricklab(tmp_path):
    (tmp_path / "bots.py").write_text(BOTS)
    shutil.copytree(DATA, tmp_path, dirs_exist_ok=True)

    def run(arguments, status=0):
        command = [Path(sys.executable).with_name("tricklab"), *arguments.split()]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


def test_json_is_the_result_alone_and_a_rule_overrides_its_file(tricklab, tmp_path):
    (tmp_path / "club.toml").write_text('kontra = true\nramsch = true\nscoring = "seeger"')
    options = "--deals 30 --seed 5 --rules club.toml --rule ramsch=off --rule rum --json"
    found = json.loads(tricklab(f"tournament skat heuristic random mine=bots:Chatty {options}").stdout)
    assert found["rules"] == {"scoring": "seeger", "kontra": True, "rum": True}
    assert found["pairs"][0] == tournament(Skat(**found["rules"]), ["heuristic", "random"], 30, 5).to_dict()["pairs"][0]


def test_tables_keep_a_label_as_text(tricklab):
    shown = tricklab("tournament ascenseur [bold]x=heuristic random --matches 3").stdout
    assert "[bold]x" in shown
    assert "bets made" in shown
    assert "Matches" in shown


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("tournament bridge random random", "choose from skat, ascenseur"),
        ("tournament skat random expert", "choose from random, uniform"),
        ("tournament skat random random --rule contra=1", "did you mean kontra"),
        ("tournament skat random random --rule scoring=best", "one of classic, seeger"),
        ("tournament skat random random --rules missing.toml", "cannot read missing.toml"),
        ("tournament skat random bots:Broken", "agent bots:Broken raised KeyError: 'move' (in act, "),
        ("replay .", "cannot read ."),
        ("sheet ascenseur skat.csv", "lacks round, tricks"),
        ("sheet ascenseur ascenseur.csv --rule max_cards=2 --rule order=up", "ascenseur.csv, row 10, player 'Chloé'"),
        ("sheet skat skat.csv --csv skat.csv", "would replace what this command reads"),
    ],
)
def test_bad_input_gets_one_message(tricklab, arguments, message):
    done = tricklab(arguments, status=2)
    (complaint,) = [line for line in done.stderr.splitlines() if "compiling" not in line]
    assert message in complaint
    assert done.stdout == ""


def test_replay(tricklab, tmp_path):
    good = to_iss(skat_deal("pass,pass,18,null hand,CA,C8,C7"), game_id=9)
    (tmp_path / "games.sgf").write_text(good)
    expected = {
        "id": 9,
        "ended": "played",
        "declarer": 0,
        "score": -70,
        "points": 14,
        "tricks": 1,
        "recorded_score": -70,
    }
    assert json.loads(tricklab("replay games.sgf --json").stdout) == expected
    for bad, complaint in (
        (good.replace("1 C8", "1 HA"), "line 1: move 6"),
        (good.replace("v:-70", "v:35"), "line 1 disagrees"),
    ):
        (tmp_path / "games.sgf").write_text(f"{bad}\n{good}")
        done = tricklab("replay games.sgf --json", status=1)
        assert complaint in done.stderr
        assert json.loads(done.stdout.splitlines()[-1]) == expected
    assert "10 replayed (10 played), 0 in disagreement, 0 broken" in tricklab("replay records-v1.jsonl").stdout


def test_sheet(tricklab, tmp_path):
    assert json.loads(tricklab("sheet ascenseur ascenseur.csv --json").stdout)["totals"]["Bruno"] == 32
    assert "with 2, game 3, hand 4, x 12 = 48" in tricklab("sheet skat skat.csv --csv out.csv").stdout
    assert "Dörte total" in (tmp_path / "out.csv").read_text(encoding="utf-8-sig")


def test_help_does_not_wait_for_the_simulator():
    code = "import sys, tricklab.experiments.cli; sys.exit(bool({'numba', 'numpy', 'pandas'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_solve_answers_in_order_and_names_an_impossible_line(tricklab, tmp_path):
    position = {"game": "clubs", "declarer": 0, "hands": HANDS, "skat": SKAT}
    changes = [{}, {"skat": "CJ DQ"}, {"game": "Null"}, {"moves": "CJ SK"}, {"moves": "H7 HA"}, {"declarer": 3}]
    (tmp_path / "deals.jsonl").write_text("\n".join(json.dumps(position | change) for change in changes))
    done = tricklab("solve deals.jsonl --json --workers 3", status=2)
    found = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(one["line"], one["wins"], "points" in one) for one in found] == [(1, 1, 1), (3, 0, 0), (5, 1, 1)]
    assert found[0]["points"] == solver.points(skat_deal("pass,pass,18,clubs hand"))
    for complaint in ("line 2: CJ is dealt twice", "line 4: move 2: SK is not legal", "line 6: declarer must be"):
        assert complaint in done.stderr
    assert "points" not in tricklab("solve deals.jsonl --wins", status=2).stdout


def test_the_benchmark_has_its_rows():
    rows = {row["name"]: row for row in bench_simulator(scale=0.002)}
    for name in ("skat-random-deals", "ascenseur-random-deals"):
        assert rows[name]["ratio"] == rows[name]["value"] / rows[name]["baseline"]
    assert rows["iss-replay"]["value"] > 0


def test_the_environments_benchmark_has_its_rows():
    rows = {row["name"]: row for row in bench_envs(scale=0.002)}
    for game in ("skat", "ascenseur"):
        row = rows[f"{game}-observed-steps"]
        assert row["ratio"] == row["value"] / row["baseline"]
        assert rows[f"{game}-vector-steps"]["baseline"] is rows[f"{game}-single-steps"]["baseline"] is None


def test_the_solvers_benchmark_has_its_rows():
    rows = bench_solver(scale=0.02)
    assert [(row["name"], row["positions"]) for row in rows] == [("wins", 20), ("points", 20), ("null", 4)]
    assert rows[0]["nodes"] < rows[1]["nodes"]
    assert all(row["median_ms"] <= row["worst_ms"] for row in rows)


def test_the_benchmark_of_moves_times_every_move_of_whole_deals():
    rows = bench_moves(scale=0)
    assert [row["name"] for row in rows] == ["skat-net", "skat-hard", "ascenseur-net", "ascenseur-hard"]
    assert [row["moves"] for row in rows[2:]] == [2 * (4 + 40)] * 2
    assert all(0 < row["mean_ms"] < row["worst_ms"] for row in rows)


def test_the_training_benchmark_has_its_rows():
    rows = {row["name"]: row for row in bench_training(scale=0.004)}
    assert rows["skat-decisions"]["ratio"] == rows["skat-decisions"]["value"] / rows["skat-decisions"]["baseline"]
    assert sum(rows[f"percent-{part}"]["value"] for part in ("playing", "learning", "optimiser")) == pytest.approx(100)


def test_what_search_adds_is_measured_on_the_same_deals():
    rows = {
        (row["name"], row["rival"]): row["value"] for row in bench_strangers(scale=0, agents=["net", "hard:worlds=4"])
    }
    for game in "skat", "ascenseur":
        net, hard, added = (
            [rows[f"{game}-{name}", rival] for rival in families(Skat(), "validation")]
            for name in ("net", "hard:worlds=4", "hard:worlds=4 over net")
        )
        assert added == pytest.approx(np.subtract(hard, net))
        assert any(added)
        assert rows[f"{game}-net", "mean"] == pytest.approx(np.mean(net))
        assert rows[f"{game}-net", "worst: " + list(families(Skat(), "validation"))[np.argmin(net)]] == min(net)


def test_the_benchmarks_of_matches_and_of_changes():
    rows = bench_strangers(0, agents=["net@2", "net"], game="skat", in_matches=True)
    old, new, added = (row for row in rows if row["rival"] == "mean")
    assert (added["value"], added["deals"]) == (pytest.approx(new["value"] - old["value"]), 4 * 2 * 36)
    rows = bench_matches(scale=0, game="ascenseur")
    assert [row["matches"] for row in rows] == [2] * 3
    assert 0 <= rows[0]["value"] <= 100
    *picked, best = bench_changes(deals=100, game="skat")
    assert (len(picked), best["change"]) == (20, "best: " + max(picked, key=lambda row: row["value"])["change"])
    assert [len(changes) for changes in CHANGES.values()] == [20, 20]


def test_the_benchmarks_of_search_and_beliefs():
    rows = bench_search(scale=0)
    assert [row["name"].split("-")[-1] for row in rows[::2]] == ["rollouts", "mc", "ismcts", "error"]
    assert all(row["ratio"] == row["value"] / row["baseline"] for row in rows[:6])
    assert [row["gain"] == 0 for row in bench_beliefs(scale=0)] == [True, False, False, False, False] * 2


def test_hard_meets_open_spiels_ismcts():
    (row,) = bench_ismcts(scale=0)
    assert row["low"] <= row["value"] <= row["high"]
    assert row["deals"] == 2
