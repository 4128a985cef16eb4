"""The two promises: a program written against a release keeps working, and what it stored still opens.

Later code may add names, arguments, flags, keys and columns, and may correct an interval.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
from release import behaviour, later_formats
from release.behaviour import GAMES, plain

from tricklab.agents import Learned, load_agent
from tricklab.experiments import load_tournament, run_experiment, tournament, train
from tricklab.simulator import Ascenseur, InvalidInput, Skat, read_records, read_sheet
from web_support import served, visit

RELEASES = sorted(file.parent for file in Path(__file__).parent.glob("*/surface.json"))
IN_THE_CHANGELOG = {"agents.ISMCTS": ["weighting"], "agents.PIMC": ["weighting"]}  # each with its upgrade step
POSITIONAL = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


def recorded(release, name):
    return json.loads((release / f"{name}.json").read_text())


def assert_holds(now, then, place="", but=()):
    """Everything that was there still is."""
    if isinstance(then, dict):
        for key in then:
            assert key in now, f"{place}/{key} is gone"
            if key not in but:
                assert_holds(now[key], then[key], f"{place}/{key}", but)
    elif isinstance(then, list):
        assert len(now) == len(then), place
        for number, pair in enumerate(zip(now, then, strict=True)):
            assert_holds(*pair, f"{place}/{number}", but)
    else:
        assert now == (pytest.approx(then) if isinstance(then, float) else then), place


def broken_calls(now, then):
    """The parameters that would make a call, which was right then, fail or mean something else."""
    by_name = {name: (place, kind, default) for place, (name, kind, default) in enumerate(now)}
    kinds = {kind for _, kind, _ in now}
    for place, (name, kind, default) in enumerate(then):
        new_place, new_kind, new_default = by_name.get(name, (None, None, None))
        if kind.startswith("VAR_"):
            is_kept = kind in kinds
        elif kind in POSITIONAL:
            is_kept = new_place == place and new_kind in (kind, "POSITIONAL_OR_KEYWORD")
        else:
            is_kept = new_kind in (kind, "POSITIONAL_OR_KEYWORD")
        if not is_kept or default not in (None, new_default):
            yield name
    old = {name for name, _, _ in then}
    yield from (name for name, kind, default in now if name not in old and default is None and "VAR_" not in kind)


def test_the_comparison_of_signatures_notices_each_kind_of_break():
    then = behaviour.parameters(lambda a, b=1, *, c=2: None)
    assert not list(broken_calls(behaviour.parameters(lambda a, b=1, c=2, *, d=3: None), then))
    for changed in (
        lambda b, a=1, *, c=2: None,
        lambda a, *, b=1, c=2: None,
        lambda a, b=5, *, c=2: None,
        lambda a, b=1: None,
        lambda a, b=1, *, c=2, d: None,
    ):
        assert list(broken_calls(behaviour.parameters(changed), then))


def test_names_and_arguments_are_kept(release):
    now, then = behaviour.surface(), recorded(release, "surface")
    assert not then.keys() - now.keys()
    broken = {name: list(broken_calls(now[name], signature)) for name, signature in then.items() if signature}
    assert {name: found for name, found in broken.items() if found} == IN_THE_CHANGELOG


@pytest.mark.parametrize("observe", behaviour.OBSERVED[1:], ids=lambda observe: observe.__name__)
def test_flags_and_seeded_results_are_kept(release, observe):
    assert_holds(plain(observe()), recorded(release, observe.__name__))


def test_records_and_views_open(release):
    stored = recorded(release, "stored")
    assert_holds(plain([behaviour.told(item) for item in read_records(release / "records.jsonl")]), stored["records"])
    for name, view in stored["views"].items():
        assert_holds(plain(behaviour.seen(GAMES[name].view_from_json(view["json"]))), view["seen"])


def test_the_engine_answers_as_it_did(release):
    answers = behaviour.engine_answers((release / "requests.jsonl").read_text())
    assert_holds(answers, recorded(release, "stored")["answers"])


def test_a_tournaments_folder_opens_and_goes_on(release, tmp_path):
    stored, folder = recorded(release, "stored"), shutil.copytree(release / "tournament", tmp_path / "tournament")
    result = load_tournament(folder)
    assert_holds(behaviour.without_timings(result), stored["result"], but=("low", "high", "version"))
    assert set(result.games.columns) >= set(stored["columns"])
    assert behaviour.scores(result) == stored["scores"]
    assert result.replay(result.games.iloc[-1]).scores == stored["scores"][-1]
    longer = tournament(GAMES["skat"], ["random", "uniform"], 40, 5, out=folder, progress=False)
    assert longer.deals == 40
    assert behaviour.scores(longer)[: len(stored["scores"])] == stored["scores"]


def test_an_experiment_file_plays_as_it_did(release):
    results = run_experiment(release / "experiment.toml", progress=False)
    assert [behaviour.scores(result) for result in results] == recorded(release, "stored")["experiment"]


@pytest.mark.parametrize("name", ["skat", "ascenseur"])
def test_a_network_makes_its_moves_but_for_near_ties(release, name):
    decisions = changed = 0
    for match in read_records(release / name / "games.jsonl.gz"):
        views, moves = [], []
        for finished in match.deals:
            deal = finished.before(1)
            for seat, move in finished.history:
                if len(deal.legal_moves()) > 1:
                    views.append(deal.view(seat))
                    moves.append(move)
                deal.play(move)
        chosen = load_agent(str(release / name), match.game).act_batch(views, [0] * len(views))
        decisions += len(views)
        changed += sum(now != then for now, then in zip(chosen, moves, strict=True))
    assert decisions > 2000
    assert changed < decisions / 100


def test_levels_load(release):
    for level, stored in recorded(release, "stored")["levels"].items():
        agent = load_agent(f"{release / 'run'}:level={level}", behaviour.RUN_GAME)
        assert (agent.blur, agent.worlds) == (stored["blur"], stored["worlds"])


def test_a_run_resumes(release, tmp_path):
    folder = shutil.copytree(release / "run", tmp_path / "run")
    before = pd.read_csv(folder / "log.csv")
    train(behaviour.RUN_GAME, folder, deals=4000, seed=1, workers=1, progress=False, **behaviour.RUN_SETTINGS)
    after = pd.read_csv(folder / "log.csv")
    pd.testing.assert_frame_equal(after[before.columns][: len(before)], before)
    assert after.iteration.tolist() == list(range(1, len(after) + 1))
    assert after.deals.iloc[-1] >= 4000 > before.deals.iloc[-1]


LATER = [folder for folder in RELEASES if (folder / "later.json").exists()]


@pytest.fixture(params=LATER, ids=lambda folder: folder.name)
def later(request):
    return request.param


def test_aids_sheets_and_onnx_files_open(later):
    stored = recorded(later, "later")
    assert later_formats.aids_in(later / "aids.jsonl.gz") == stored["aids"]
    for game, sheet in stored["sheets"].items():
        assert_holds(plain(read_sheet(game, later / f"{game}.csv").to_dict()), sheet)
    for name, moves in stored["networks"].items():
        assert later_formats.moves_of(later / name, Ascenseur() if name == "own-run" else Skat()) == moves


@pytest.mark.parametrize(
    ("name", "game", "settings"),
    [("own-run", Ascenseur(max_cards=2), later_formats.OWN_RUN), ("jump-run", Skat(), later_formats.JUMP_RUN)],
    ids=["own", "ours"],
)
def test_later_runs_resume_and_remember_their_random_jumps(later, name, game, settings, tmp_path):
    folder = shutil.copytree(later / name, tmp_path / name)
    for deals in (2000, 2300):  # the second time from a checkpoint of today's version
        train(game, folder, deals=deals, **settings)
    network = Learned(folder).network
    assert (network.facts["trained"]["deals"] >= 2300, network.met_random_jumps) == (True, True)


def test_a_tournament_of_older_bots_opens_and_is_not_mixed_with_newer_ones(later, tmp_path):
    folder = shutil.copytree(later / "bots-tournament", tmp_path / "tournament")
    stored = load_tournament(folder)
    assert sorted(stored.ratings.agent) == sorted(later_formats.BOTS)
    with pytest.raises(InvalidInput, match="in place of the agent 'medium' one with the version"):
        tournament(Skat(), later_formats.BOTS, 40, 5, out=folder, progress=False)
    assert behaviour.scores(load_tournament(folder)) == behaviour.scores(stored)


def test_a_servers_folder_opens_with_its_links_and_seats(later, tmp_path):
    folder = shutil.copytree(later / "server", tmp_path / "server")
    with closing(sqlite3.connect(folder / "tables.sqlite")) as database, database:
        database.execute("UPDATE rooms SET changed = unixepoch() WHERE NOT is_used")  # or the lobby would expire
    with served(folder) as client:
        for room, then in recorded(later, "later")["rooms"].items():
            with visit(client, room, then["token"]) as own:
                assert (own.state["room"]["leads"], own.state["room"].get("you")) == (
                    True,
                    then["state"]["room"].get("you"),
                )
                for part, names in {"sheet": ["totals"], "counter": ["entries"], "deal": ["seats", "legal"]}.items():
                    for name in names * bool(then["state"].get(part)):
                        assert own.state[part][name] == then["state"][part][name]
            if "record" in then:
                assert client.get(f"/r/{room}/records/1").text == then["record"]
