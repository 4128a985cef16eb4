"""Results that say no more than is known, and runs that lose nothing."""

import io
import json
import subprocess
import sys
import time
from pathlib import Path

import pytest

from support import HANDS, ROOT
from tricklab.agents import Agent, load_agent
from tricklab.agents.adapters.engine import Engine
from tricklab.agents.solver.positions import read_position
from tricklab.experiments import load_tournament, tournament
from tricklab.experiments.tournaments.report import summary_tables
from tricklab.simulator import Ascenseur, InvalidInput, Skat

TWO = ["heuristic", "random"]
BOT = """import json, sys
log = open(sys.argv[1], "a", buffering=1)
for line in sys.stdin:
    log.write(line)
    asked = json.loads(line)
    greeting = asked | {"agent_version": "v" + chr(0xD800)}
    print(json.dumps(greeting if "format" in asked else {"move": asked["legal_moves"][0]}), flush=True)
"""


class Labelled(Agent):
    label = "Mine"

    def act(self, view, rng):
        return view.legal_moves[0]


def test_three_wins_are_no_certainty_and_nor_are_equal_deals():
    best = tournament(Skat(), TWO, matches=3).ratings.iloc[0]
    assert (best.match_wins, best.match_wins_low < 0.45, best.match_wins_high) == (1, True, 1)
    result = tournament(Skat(), ["heuristic", load_agent("heuristic", Skat())], 50)
    assert result.pairs.low[0] < -1 < 1 < result.pairs.high[0]
    assert result.ratings.high[0] == pytest.approx(result.pairs.high[0] / 2)


def test_a_missing_shard_is_noticed_and_it_alone_is_played_again(tmp_path):
    whole = tournament(Skat(), TWO, 100, out=tmp_path)
    files = sorted((tmp_path / "games").iterdir())
    files.pop(2).unlink()
    written = [file.stat().st_mtime_ns for file in files]
    with pytest.warns(UserWarning, match="only 32 of 100 deals .* file is gone; .* --deals 100 .*--out"):
        load_tournament(tmp_path)
    tournament(Skat(), TWO, 100, out=tmp_path)
    assert load_tournament(tmp_path).pairs.equals(whole.pairs)
    assert [file.stat().st_mtime_ns for file in files] == written


def test_a_run_that_misses_its_precision_says_so():
    assert "ran out of deals before it had a precision of 0.1" in repr(tournament(Skat(), TWO, 50, precision=0.1))
    assert tournament(Skat(), TWO, 50, until_decided=True, gap=30).unmet is None


def test_no_figure_is_minus_zero():
    found = tournament(Skat(), TWO, 10).to_dict()
    found["ratings"][0] |= {"rating": -0.001, "mean_score": -0.0}
    assert "-0.00" not in f"{summary_tables(found)}"


def test_a_program_starts_once_for_a_worker_hears_the_bets_and_may_have_any_version(tmp_path):
    (tmp_path / "bot.py").write_text(BOT)
    agents = [f"exec:{sys.executable} {tmp_path / 'bot.py'} {tmp_path / 'log'}", "random"]
    tournament(Ascenseur(), agents, 4, cards=1, workers=1).write_report(tmp_path / "report.html")
    assert r"v\ud800" in (tmp_path / "report.html").read_text()
    greeting, *requests = map(json.loads, (tmp_path / "log").read_text().splitlines())
    assert "format" in greeting
    assert all(len(x["bets"]) == min(len(x["history"]), 4) and x["trump"] and x["tricks"] == [0] * 4 for x in requests)


def test_an_agents_label_is_used_and_a_folder_from_before_that_goes_on(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "labelled", sys.modules[__name__])
    agents = ["labelled:Labelled", "random"]
    tournament(Skat(), agents, 16, out=tmp_path)
    manifest = tmp_path / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"Mine"', '"labelled:Labelled"'))
    ratings = tournament(Skat(), agents, 20, out=tmp_path, anchor=agents[0]).ratings.set_index("agent")
    assert ratings.rating["Mine"] == 0


def test_misplaced_questions_get_their_cause():
    position = {"game": "clubs", "declarer": 0, "hands": HANDS, "name": "a test", "notes": ""}
    assert read_position(json.dumps(position)).trick == []
    with pytest.raises(InvalidInput, match="did you mean moves"):
        read_position(json.dumps(position | {"move": "CJ"}))
    with pytest.raises(InvalidInput, match="solver is for Skat"):
        load_agent("pimc", Skat()).act(Ascenseur().view(0, "SA", turned="H4"), 0)


@pytest.mark.slow
def test_a_scheduler_that_goes_away_gives_a_message_and_the_run_resumes(tmp_path):
    serve = "import distributed, time; c = distributed.LocalCluster(1, 1, processes=False, protocol='tcp://', "
    serve += "host='127.0.0.1', dashboard_address=None); print(c.scheduler_address, flush=True); time.sleep(600)"
    command = [Path(sys.executable).with_name("tricklab"), "tournament", "skat", *TWO, "--out", tmp_path]
    with subprocess.Popen([sys.executable, "-c", serve], stdout=subprocess.PIPE, text=True, cwd=ROOT) as scheduler:
        try:
            far = ["--deals", "10000000", "--cluster", scheduler.stdout.readline().strip()]
            with subprocess.Popen([*command, *far], stderr=subprocess.PIPE, text=True) as run:
                while len(list(tmp_path.glob("games/*.parquet"))) < 3 and run.poll() is None:
                    time.sleep(0.05)
                scheduler.kill()
                complaint = run.communicate(timeout=120)[1]
        finally:
            scheduler.kill()
    assert (run.returncode, "Traceback" in complaint, "scheduler has gone away" in complaint) == (2, False, True), (
        complaint
    )
    assert tournament(Skat(), TWO, 100, out=tmp_path).pairs.equals(tournament(Skat(), TWO, 100).pairs)


def test_a_pair_is_broken_down_by_line_up():
    result = tournament(Skat(), TWO, 40)
    agents, scores = (result.games.filter(regex=f"^{name}_").to_numpy() for name in ("agent", "score"))
    own = agents == "heuristic"
    leads = (scores * own).sum(axis=1) / own.sum(axis=1) - (scores * ~own).sum(axis=1) / (~own).sum(axis=1)
    assert result.line_ups.a_seats.tolist() == [1, 2]
    assert result.line_ups["diff"].tolist() == pytest.approx([leads[own.sum(axis=1) == n].mean() for n in (1, 2)])


def test_the_engine_answers_for_the_round_that_it_is_told():
    greeting = {"format": "tricklab-engine", "version": 1, "game": "skat", "rules": {"bock": True, "bock_ramsch": True}}
    view = {"seat": 0, "cards": {"hand": HANDS[0], "schieberamsch": True}, "moves": []}
    lines = [greeting, {"view": view, "bid": 0}, {"view": view, "bock": True}, greeting | {"kontra": True}]
    _, answer, *refusals = Engine("heuristic").answers(io.BytesIO("\n".join(map(json.dumps, lines)).encode()))
    assert answer["move"] in ("pass", "grand hand")
    assert [refusal["error"].split()[:2] for refusal in refusals] == [["'bock'", "belongs"], ["'kontra'", "belongs"]]
