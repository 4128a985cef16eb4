"""Callbacks, dry runs, sweeps and their plots."""

import json

import pandas as pd
import pytest
from training_support import QUICK
from typer.testing import CliRunner

from tricklab.agents import Learned
from tricklab.experiments import sweep, train
from tricklab.experiments.cli import app
from tricklab.experiments.studies.plots import plot_curve
from tricklab.experiments.training.config import Settings
from tricklab.simulator import Ascenseur, InvalidInput, Skat

GAME = Ascenseur(max_cards=3)
SWEEP = """
game = "ascenseur"
rules = {max_cards = 3}
deals = 1500
seeds = [1, 2]
num_envs = 32
prior = 0
evaluations = 2
evaluation_deals = 50

[sweep]
width = [8, 32]
"""


def printed(*words):
    return CliRunner().invoke(app, [*map(str, words)], catch_exceptions=False).stdout


def test_a_callback_gets_the_logs_rows_and_can_end_the_run(tmp_path):
    rows = []
    curve = train(GAME, tmp_path, deals=10**6, callback=lambda row: rows.append(row) or len(rows) == 3, **QUICK)
    pd.testing.assert_frame_equal(pd.DataFrame(rows), log := pd.read_csv(tmp_path / "log.csv"))
    assert curve.iteration.tolist() == [Learned(tmp_path).network.facts["trained"]["iteration"]] == [3]
    assert (log.approx_kl > 0).all()
    assert (log[["clipped", "explained_variance"]].abs() < 1).all(axis=None)


def test_a_callback_may_return_other_things_and_its_exception_loses_nothing(tmp_path):
    with pytest.raises(ZeroDivisionError):
        train(GAME, tmp_path, deals=10**6, callback=lambda row: 1 / (4 - row["iteration"]), **QUICK)
    assert Learned(tmp_path).network.facts["trained"]["iteration"] == 4


def test_the_defaults_on_settings_are_those_in_force(tmp_path):
    found = train(Skat(), tmp_path, dry_run=True).set_index("setting").value
    assert found[list(vars(Settings()))].to_dict() == vars(Settings())


def test_a_dry_run_says_where_each_value_comes_from_and_writes_nothing(tmp_path):
    (file := tmp_path / "mine.toml").write_text('ent_coef = 0.5\nreward = "win"')
    words = "train", "ascenseur", "--out", tmp_path / "run", "--config", file, "--from", "net", "--against", "timid@1"
    rows = json.loads(printed(*words, "--episode", "match", "--dry-run", "--json"))["settings"]
    found = {row["setting"]: (row["value"], row["source"]) for row in rows}
    assert [found[name] for name in ("ent_coef", "reward", "width", "observation", "critic_width", "past_share")] == [
        (0.5, "the file"),
        ("win", "the file"),
        (320, "the starting network"),
        ("standings", "the reward"),
        (96, "the default for ascenseur"),
        (0, "chosen opponents"),
    ]
    assert "the starting network" in printed(*words, "--dry-run")
    assert not (tmp_path / "run").exists()


def test_a_sweep_trains_every_combination_and_goes_on(tmp_path):
    (file := tmp_path / "sweep.toml").write_text(SWEEP)
    lines = printed("sweep", file, "--out", tmp_path / "out", "--json", "--workers", 2, "--report", tmp_path / "r.html")
    rows = [json.loads(line) for line in lines.splitlines()]
    assert [(row["settings"], row["seeds"]) for row in rows] == [({"width": 8}, 2), ({"width": 32}, 2)]
    leads = [pd.read_csv(curve).lead.iloc[-1] for curve in (tmp_path / "out").glob("width-8-*/seed-*/curve.csv")]
    assert rows[0]["low"] < rows[0]["lead"] == pytest.approx(sum(leads) / 2)
    assert rows[0]["high"] - rows[0]["lead"] == pytest.approx(12.706 * abs(leads[0] - leads[1]) / 2, rel=1e-3)
    assert "width=32 seed 2" in (tmp_path / "r.html").read_text()
    assert (tmp_path / "out/curves.png").stat().st_size > 5000

    file.write_text(SWEEP.replace("[8, 32]", "[16, 8]"))
    again = sweep(file, tmp_path / "out", workers=1, progress=False)
    assert again.table.lead[1] == rows[0]["lead"]
    assert len(list((tmp_path / "out").glob("*/seed-*"))) == 6
    assert "width=16" in repr(again)
    file.write_text(SWEEP.replace("num_envs = 32", "num_envs = 64"))
    with pytest.raises(InvalidInput, match=r"seed-1 has num_envs 32, not 64"):
        sweep(file, tmp_path / "out", progress=False)
    file.write_text(SWEEP.replace("num_envs = 32", "").replace("[1, 2]", "[1, 3]"))
    with pytest.raises(InvalidInput, match="would differ in num_envs"):
        sweep(file, tmp_path / "out", progress=False)


def test_a_sweep_on_a_cluster_gives_the_same_and_extends_its_runs(tmp_path):
    from distributed import Client

    file, tables = tmp_path / "sweep.toml", []
    with Client(processes=False, n_workers=1, threads_per_worker=2, dashboard_address=None) as client:
        for cluster in (None, client):
            for deals in ("700", "1500"):
                file.write_text(SWEEP.replace("[8, 32]", "[8]").replace("1500", deals))
                result = sweep(file, tmp_path / str(bool(cluster)), workers=1, cluster=cluster, progress=False)
            tables.append(result.table)
    pd.testing.assert_frame_equal(*tables)
    assert result.curves.deals.max() >= 1500


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[8, 32]", "[8, 2]", "width must be a whole number from 8"),
        ("deals = 1500", 'start = "net"', "needs at least depth"),
        ("[8, 32]", "[8, 8]", "has a value twice"),
        ("[8, 32]", "8", "width must be a list"),
        ("width", "widht", "did you mean width"),
        ("[1, 2]", "3", "seeds must be a list"),
        ("[1, 2]", str(list(range(200))), "must not be above 250"),
        ('game = "ascenseur"', "", "game is missing"),
        ("deals = 1500", "version = 2", "upgrade tricklab"),
    ],
)
def test_a_bad_sweep_trains_nothing(old, new, message, tmp_path):
    (file := tmp_path / "sweep.toml").write_text(SWEEP.replace(old, new, 1))
    with pytest.raises(InvalidInput, match=f"sweep.toml: .*{message}"):
        sweep(file, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_several_runs_are_plotted_as_their_mean():
    runs = [
        pd.DataFrame({"deals": [10, 20, 30], "rival": "x", "lead": [a, 2 * a, 3 * a], "low": 0, "high": 9})
        for a in (1, 3)
    ]
    (line, *_) = plot_curve(pd.concat(runs)).axes[0].lines
    assert (list(line.get_xdata()), list(line.get_ydata())) == ([10, 20, 30], [2, 4, 6])
    named = plot_curve(pd.concat([run.assign(run=name) for run, name in zip(runs, "ab", strict=True)]))
    assert [text.get_text() for text in named.legends[0].texts] == ["a, over x", "b, over x"]
