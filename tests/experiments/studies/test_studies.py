"""The functions behind the notebooks."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from support import ROOT
from tricklab.experiments import studies
from tricklab.experiments.tournaments.files import read_experiment
from tricklab.simulator import Ascenseur, InvalidInput, Skat

RNG = np.random.default_rng(1)
FRAME = pd.DataFrame({"x": RNG.integers(3, size=600), "z": RNG.normal(size=600), "deal": np.arange(600)})
FRAME["y"] = 2 * FRAME.x - FRAME.z + RNG.normal(size=600)


def test_an_estimate_is_students_interval_and_copies_of_a_deal_add_nothing():
    once, twice = (studies.estimate(frame, "y", "x") for frame in (FRAME, pd.concat([FRAME, FRAME])))
    assert once.loc[1, ["low", "high"]].tolist() == pytest.approx(
        stats.ttest_1samp(FRAME.y[FRAME.x == 1], 0).confidence_interval()
    )
    assert np.allclose(once.iloc[:, :3], twice.iloc[:, :3])
    assert twice.rows.sum() == 1200


def test_a_share_of_all_is_not_certain():
    (row,) = studies.estimate(pd.DataFrame({"won": [True] * 20}), "won").itertuples()
    assert row.low == pytest.approx(stats.binomtest(20, 20).proportion_ci().low)


def test_a_regression_finds_planted_slopes():
    table = studies.regression(FRAME, "y", ["x", "z"])
    assert (table.low < [2, -1]).all()
    assert (table.high > [2, -1]).all()
    assert table.high["z"] - table.low["z"] == pytest.approx(2 * 1.96 / 600**0.5, rel=0.15)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: studies.estimate(FRAME, "why"), "unknown column 'why'"),
        (lambda: studies.estimate(FRAME.assign(y="a"), "y"), "must hold numbers"),
        (lambda: studies.regression(FRAME.assign(z=1), "y", ["z"]), "is constant"),
        (lambda: studies.skat_seats(10, Ascenseur()), "this study is of Skat"),
        (lambda: studies.null_hands(10**9), "deals must be"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InvalidInput, match=message):
        call()


def test_a_plot_has_a_panel_for_each_table_and_a_series_for_each_group():
    table = studies.estimate(FRAME.assign(up=FRAME.z > 0), "y", ["x", "up"])
    figure = studies.plot_estimates({"$one^^$": table, "two": studies.regression(FRAME, "y", ["x", "z"])})
    assert [len(axes.containers) for axes in figure.axes] == [2, 1]
    assert figure.axes[0].containers[1][0].get_ydata().tolist() == table["mean"][:, True].tolist()
    assert figure._repr_png_().startswith(b"\x89PNG")


def test_skat_seats_add_up():
    seats = studies.skat_seats(300, agent="heuristic")
    by_deal = seats.groupby("deal")
    assert np.allclose(by_deal.lead.sum(), 0)
    assert by_deal.jacks.sum().between(2, 4).all()
    assert ((seats.score > 40) == (seats.declares & seats.declarer_won)).all()
    assert seats[seats.declares].trumps.mean() > seats[~seats.declares].trumps.mean() + 0.5


def test_the_skat_is_mostly_worth_taking():
    games = studies.hand_or_pickup(600, Skat())
    assert games.hand_game.str.contains("hand").all()
    assert studies.estimate(games, "gain", "chosen").high[False] < 0


def test_a_null_without_holes_cannot_be_beaten_from_behind():
    hands = studies.null_hands(900)
    assert hands.query("holes == 0 and seat > 0").holds.tolist()[:5] == [True] * 5
    assert hands.query("holes == 0 and seat > 0").holds.all()
    assert hands.query("holes > 4").holds.mean() < 0.4


def test_ascenseur_seats_add_up():
    seats = studies.ascenseur_seats(200, Ascenseur(players=5), "heuristic")
    by_deal = seats.groupby("deal")
    assert (by_deal.bet.sum() - by_deal.tricks.sum() == by_deal.excess.first()).all()
    assert (seats.score == seats.made * (10 + seats.bet)).all()
    assert (seats.excess != 0).all()


def test_one_trick_is_shared_out_exactly():
    table = studies.one_card_table()
    takes = (table.share * table.chance * np.where(table.leads, 1, table.players - 1)).groupby(table.players).sum()
    assert np.allclose(takes, 1)


def test_zero_gains_where_it_is_chosen():
    table = studies.estimate(studies.zero_bets(400), "gain", "chosen")
    assert table.high[False] < 0 < table.low[True]


def test_kontra_and_bock_widen_the_swing(tmp_path):
    (tmp_path / "rules.toml").write_text(
        'agents = ["net", "easy"]\ndeals = 300\ntournament = [{game = "skat"}, '
        '{game = "skat", rules = {kontra = true, bock = true, length = 12}}, {game = "ascenseur"}]'
    )
    table = studies.rule_effects(tmp_path / "rules.toml").set_index(["measure", "game", "rules"])["mean"]
    plain, doubled = table["swing"]["skat"]
    assert doubled > plain
    assert np.allclose(table["deals"], (1.645 * table["swing"] / table["lead"]) ** 2, rtol=0.001)


def test_the_committed_summary_is_of_its_experiment_file():
    summary = pd.read_csv(ROOT / "notebooks/house_rules.csv", keep_default_na=False).drop_duplicates(["game", "rules"])
    games = [arguments["game"] for arguments in read_experiment(ROOT / "notebooks/house_rules.toml")]
    named = [[rule.partition("=")[0] for rule in rules.split()] for rules in summary.rules]
    assert named == [list(game.options) for game in games]
