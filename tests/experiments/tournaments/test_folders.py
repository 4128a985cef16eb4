"""Results on disk, other processes and clusters, experiment files, and the report."""

import errno
import json
import os
import random
import shlex
import shutil
import subprocess
import sys
import threading
import time
from html.parser import HTMLParser
from pathlib import Path

import pandas as pd
import pytest
from distributed import Client, LocalCluster

from support import DATA, EVERY_HOUSE_RULE, EVERY_VARIANT, ROOT
from tricklab.agents import AgentError, Learned
from tricklab.experiments import load_tournament, run_experiment, tournament
from tricklab.experiments.tournaments import executors
from tricklab.experiments.tournaments.files import read_experiment
from tricklab.simulator import Ascenseur, InvalidInput, Skat
from tricklab.simulator.model.position import table_scores
from tricklab.simulator.support.files import claimed

TRICKLAB = Path(sys.executable).with_name("tricklab")
TWO = ["heuristic", "random"]
BOTS = """
import os
from tricklab.agents import Agent
import habits
class Mine(Agent):
    def act(self, view, rng):
        return habits.choose(view, rng)
class Homebody(Mine):
    home = os.getpid()
    def act(self, view, rng):
        assert os.getpid() == self.home, "abroad"
        return super().act(view, rng)
"""


def figures(result):
    found = result.to_dict()
    return found | {"ratings": [row | {"ms_per_move": None} for row in found["ratings"]]}


def assert_same(first, second):
    assert figures(first) == figures(second)
    pd.testing.assert_frame_equal(first.games, second.games)


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize(
    ("game", "size"),
    [
        (Skat(), {"deals": 40}),
        (Skat(players=5, length=14, **EVERY_HOUSE_RULE), {"matches": 2}),
        (Ascenseur(no_trump_rounds=[3]), {"deals": 30}),
        (Ascenseur(players=7, **EVERY_VARIANT), {"matches": 2}),
    ],
    ids=range(4),
)
def test_every_stored_row_replays_and_the_folder_reads_back(game, size, tmp_path):
    result = tournament(game, [*TWO, "uniform"], out=tmp_path, **size)
    assert "games" not in vars(result)
    games = pd.read_parquet(tmp_path / "games")
    pd.testing.assert_frame_equal(games, result.games, check_categorical=False)
    for row in games.to_dict("records"):
        deal = result.replay(row)
        assert table_scores(deal) == [row[f"score_{seat}"] for seat in range(game.players)]
        assert " ".join(deal.moves) == row["moves"]
    assert result.replay(games.iloc[-1]) == deal
    assert_same(load_tournament(tmp_path), result)
    assert figures(tournament(game, [*TWO, "uniform"], **size)) == figures(result)


def test_a_run_is_extended_and_never_cut(tmp_path):
    whole = tournament(Skat(), TWO, 300, out=tmp_path / "whole")
    for deals in (40, 300, 100):
        result = tournament(Skat(), TWO, deals, out=tmp_path / "parts")
        assert figures(result) == figures(tournament(Skat(), TWO, deals))
        assert len(result.games) == 6 * deals
    assert_same(load_tournament(tmp_path / "parts"), whole)


def test_a_run_that_is_killed_at_random_moments_ends_the_same(tmp_path):
    whole, rng = tournament(Skat(), TWO, 30_000, out=tmp_path / "whole", workers=1), random.Random(0)
    command, games = shlex.split(whole.command)[1:], tmp_path / "killed/games"
    for _ in range(3):
        wanted = len(list(games.glob("*.parquet"))) + rng.randint(3, 15)
        with subprocess.Popen([TRICKLAB, *command, "--out", games.parent, "--workers", "2"]) as process:
            while process.poll() is None and len(list(games.glob("*.parquet"))) < wanted:
                time.sleep(rng.random() / 50)
            process.kill()
        with pytest.warns(UserWarning, match="of 30,000 deals are counted"):
            assert 0 < load_tournament(games.parent).deals < 30_000
    assert_same(tournament(Skat(), TWO, 30_000, out=games.parent, workers=2), whole)


def test_other_settings_and_a_second_process_harm_nothing(tmp_path):
    tournament(Skat(), TWO, 40, out=tmp_path)
    before = contents(tmp_path)
    for changes, message in (
        ({"seed": 1}, "has seed 0, not 1"),
        ({"game": Skat(kontra=True)}, "has rules {}, not"),
        ({"agents": ["heuristic", "random=uniform"]}, "with the spec 'random', not"),
    ):
        with pytest.raises(InvalidInput, match=message):
            tournament(**{"game": Skat(), "agents": TWO, "deals": 90, "out": tmp_path} | changes)
    with claimed(tmp_path), pytest.raises(InvalidInput, match="another process"):
        tournament(Skat(), TWO, 90, out=tmp_path)
    with pytest.raises(InvalidInput, match="and no tournament"):
        tournament(Skat(), TWO, out=tmp_path / "games")
    (tmp_path / "games/.lock").unlink(missing_ok=True)
    assert contents(tmp_path) == before


def test_a_full_disk_and_a_damaged_shard_lose_nothing_else(tmp_path, monkeypatch):
    replace = Path.replace

    def filling_up(draft, target):
        if len(list(target.parent.glob("*.parquet"))) == 3:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return replace(draft, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", filling_up)
        with pytest.raises(InvalidInput, match="No space left"):
            tournament(Skat(), TWO, 200, out=tmp_path)
    first, *others = sorted((tmp_path / "games").iterdir())
    with pytest.warns(UserWarning, match="only 48 of 200 deals"):
        assert (len(others), load_tournament(tmp_path).deals) == (2, 48)
    first.write_bytes(first.read_bytes()[:-50])
    with pytest.raises(InvalidInput, match=f"{first.name} is damaged"):
        tournament(Skat(), TWO, 200, out=tmp_path)
    first.unlink()
    assert figures(tournament(Skat(), TWO, 200, out=tmp_path)) == figures(tournament(Skat(), TWO, 200))


def test_a_folder_of_version_1_opens():
    result = load_tournament(DATA / "tournament-v1")
    assert (result.deals, result.ratings.agent[0]) == (4, "heuristic")
    assert result.replay(result.games.iloc[7]).scores == [result.games[f"score_{seat}"][7] for seat in range(3)]


@pytest.fixture
def _bots(tmp_path, monkeypatch):
    (tmp_path / "code").mkdir()
    (tmp_path / "code/far_bots.py").write_text(BOTS)
    (tmp_path / "code/habits.py").write_text("def choose(view, rng):\n    return rng.choice(view.legal_moves[:2])")
    monkeypatch.syspath_prepend(tmp_path / "code")
    yield
    for name in ("far_bots", "habits"):
        sys.modules.pop(name, None)


@pytest.mark.usefixtures("_bots")
def test_a_long_run_of_a_python_agent_moves_into_processes(monkeypatch):
    expected = tournament(Skat(), ["far_bots:Mine", "random"], 60, workers=1)
    tournament(Skat(), ["far_bots:Homebody", "random"], 40, workers=2)
    monkeypatch.setattr(executors, "_SECONDS_WORTH_PROCESSES", 0)
    assert_same(tournament(Skat(), ["far_bots:Mine", "random"], 60, workers=2), expected)
    with pytest.raises(AgentError, match="abroad"):
        tournament(Skat(), ["far_bots:Homebody", "random"], 40, workers=2)


@pytest.mark.filterwarnings("ignore")  # Dask leaves sockets for the collector when a worker dies
@pytest.mark.usefixtures("_bots")
def test_a_cluster_that_shares_no_disk_and_loses_a_worker_gives_the_same(tmp_path):
    weights = shutil.copy(DATA / "network-v1.safetensors", tmp_path / "code")
    agents = ["far_bots:Mine", Learned(weights), "heuristic"]
    expected = tournament(Ascenseur(), agents, 400, cards=3, out=tmp_path / "here", workers=1)
    shutil.rmtree(tmp_path / "code")
    local = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    quiet = {"scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"}, "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local, **quiet) as cluster, Client(cluster) as client:
        victim, seen = next(iter(client.run(os.getpid).values())), []

        def kill_halfway():
            while len(seen) < 6:
                seen[:] = (tmp_path / "there").glob("games/*.parquet")
                time.sleep(0.01)
            os.kill(victim, 9)

        threading.Thread(target=kill_halfway, daemon=True).start()
        result = tournament(
            Ascenseur(), agents, 400, cards=3, out=tmp_path / "there", cluster=cluster.scheduler_address
        )
        assert 6 <= len(seen) < len(list(result._plan.shards()))
        assert figures(tournament(Skat(), TWO, 50, cluster=client)) == figures(tournament(Skat(), TWO, 50))
    assert_same(result, expected)


def test_an_experiment_sweeps_rules_and_agents(tmp_path):
    text = 'game = "skat"\ndeals = 20\nrules.scoring = "seeger"\n[sweep]\nrules.kontra = [false, true]\n'
    (tmp_path / "sweep.toml").write_text(text + 'agents = [["heuristic", "random"], ["heuristic", "uniform"]]')
    results = run_experiment(tmp_path / "sweep.toml", out=tmp_path / "runs")
    assert [(result.pairs.b[0], result.game.kontra) for result in results] == [
        (agent, kontra) for agent in ("random", "uniform") for kontra in (False, True)
    ]
    assert figures(results[1]) == figures(tournament(Skat(scoring="seeger", kontra=True), TWO, 20))
    command = [TRICKLAB, "experiment", "sweep.toml", "--out", "runs", "--json", "--report", "all.html"]
    lines = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout.splitlines()
    assert list(map(json.loads, lines)) == [result.to_dict() for result in results]
    assert (tmp_path / "all.html").read_text().count("<h2>") == 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("deal = 3", "did you mean deals"),
        ("sweep.seed = 3", "must be a list"),
        ("[[tournament]]\n[[tournament]]\nagents = ['mc', 'nobody']", "unknown agent 'nobody'"),
        ("version = 2", "upgrade tricklab"),
        ("rules = 3", "rules must be a table"),
        (f"sweep.seed = {list(range(1001))}", "1 to 1,000 tournaments"),
        ("deals =", "not valid TOML"),
    ],
    ids=range(7),
)
def test_a_bad_experiment_is_refused_before_any_of_it_is_played(text, message, tmp_path):
    (tmp_path / "bad.toml").write_text(f"game = 'skat'\nagents = {TWO}\n{text}")
    with pytest.raises(InvalidInput, match=rf"bad\.toml.* {message}|bad\.toml.*{message}"):
        run_experiment(tmp_path / "bad.toml", out=tmp_path / "runs")
    assert not (tmp_path / "runs").exists()


@pytest.mark.parametrize("file", sorted((ROOT / "examples/strength").glob("*.toml")), ids=lambda file: file.stem)
def test_the_shipped_experiments_can_be_read(file):
    assert read_experiment(file)


def test_in_the_report_names_stay_text_and_nothing_is_loaded(tmp_path):
    name, tags, texts = '<script>alert("$x^$")</script> & 名', [], []
    result = tournament(Ascenseur(), [f"{name}=heuristic", "random", "uniform"], 100)
    result.write_report(tmp_path / "report.html")
    parser = HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda *tag: tags.append(tag), texts.append
    parser.feed((tmp_path / "report.html").read_text(encoding="utf-8") + result._repr_html_())
    assert name in texts
    assert not {"script", "link", "a", "iframe"} & {tag for tag, _ in tags}
    assert [dict(found)["src"][:5] for tag, found in tags if tag == "img"] == ["data:"] * 3
    assert any(
        shlex.split(text)[3] == f"{name}=heuristic" for text in texts if text.startswith("tricklab tournament a")
    )
