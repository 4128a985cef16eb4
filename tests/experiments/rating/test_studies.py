"""Small runs of the studies in tools/check_ratings.py, and of the fit of the cards' values."""

import importlib
import subprocess
import sys

import numpy as np
import pytest

from support import ROOT
from tricklab.agents.neural.network import read_tensors
from tricklab.experiments.rating.cards import CardLuck
from tricklab.experiments.rating.games import MODELS
from tricklab.experiments.rating.model import MODEL_FORMAT
from tricklab.simulator import Ascenseur, Skat
from tricklab.simulator.model.internals import states_of


@pytest.fixture
def studies(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "tools")
    return importlib.import_module("check_ratings")


@pytest.mark.parametrize(
    ("game", "policies"),
    [(Skat(length=18), ()), (Skat(length=18), ("random",)), (Ascenseur(players=3, max_cards=6), ())],
)
def test_intervals_cover_the_truth_and_errors_have_no_bias(game, policies, studies):
    errors, margins = (part[..., 1] for part in studies.coverage(game, [(2, 4, 5)], policies, repeats=200, seed=1))
    assert 0.92 < (abs(errors) <= margins).mean() < 0.98
    assert (abs(errors.mean(axis=0)) < 0.3 * errors.std(axis=0)).all()  # about three standard errors, with the truth's


@pytest.mark.parametrize(("game", "explains"), [(Skat(scoring="seeger"), 0.44), (Ascenseur(), 0.25)])
def test_most_of_the_variance_that_the_cards_explain_is_removed(game, explains, studies):
    explained, removed = studies.variance(game, studies.BOTS, deals=1000, playings=5, seed=1)
    assert explained[0] == pytest.approx(explains, rel=0.2)  # a sample this small, and other bots, move it by a tenth
    assert 0.74 < removed[0] < 0.95


def test_a_known_policy_removes_more(studies):
    gain, margin = studies.gain_of_policies(Ascenseur(), [*studies.BOTS[:3], "random"], ["random"], deals=800, seed=1)
    assert gain > margin


def test_luck_is_taken_out_where_players_keep_their_seats(studies):
    """The deals' own mean would hide it there, so a seat's average comes from fresh shuffles."""
    firsts, starts, _ = studies.replayed_cards(game := Skat(), ["heuristic"], 400, 1, seed=1)
    values = MODELS["skat"].values(game, starts)
    lucky = [firsts[row]._replace(names=list("abc")) for row in np.argsort(values[:, 0] - values.mean(axis=1))[-100:]]
    fit = studies.fitted([lucky])[0]
    assert fit.raw.ratings[0] > 25
    assert abs(fit.corrected.ratings[0]) < fit.raw.ratings[0] / 3


@pytest.mark.parametrize("game", [Skat(), Ascenseur(order=[3, 3])], ids=["skat", "ascenseur"])
def test_a_deals_value_depends_on_its_cards_alone_and_fresh_shuffles_are_like_real_ones(game):
    starts, luck = states_of(game.batch(600, seed=1)), CardLuck()
    values, _ = luck.add(game, starts)
    starts["totals"][:, 0], starts["number"], starts["length"] = 90, 1, 2
    assert CardLuck().add(game, starts[7:9])[0] == pytest.approx(values[7:9], abs=1e-3)
    (kind,) = luck.kinds.values()
    kind.shuffle(600, key=1)
    assert kind.doubt.diagonal() * 1200 == pytest.approx(values.var(axis=0), rel=0.2)
    assert (abs(kind.averages - values.mean(axis=0)) < 4 * kind.doubt.diagonal() ** 0.5).all()


def test_the_fit_runs_and_makes_the_like_of_the_shipped_models(tmp_path):
    command = [sys.executable, ROOT / "tools/fit_card_values.py", "--scale=0.002", "--out", tmp_path]
    subprocess.run(command, check=True, capture_output=True)
    for model in MODELS.values():
        made, _ = read_tensors(tmp_path / model.file.name, MODEL_FORMAT)
        assert {name: x.shape for name, x in made.items()} == {name: x.shape for name, x in model.tensors.items()}
        assert all(np.isfinite(tensor).all() for tensor in made.values())
