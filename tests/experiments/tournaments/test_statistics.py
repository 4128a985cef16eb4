"""Early stops, leagues and breakdowns."""

import runpy

import numpy as np
import pandas as pd
import pytest

from support import ROOT
from tricklab.experiments import tournament
from tricklab.experiments.tournaments.plan import pairings
from tricklab.experiments.tournaments.ratings import Design, RunningMoments
from tricklab.experiments.tournaments.stopping import OPEN, SequentialTest, Stopping
from tricklab.simulator import Ascenseur, InvalidInput, Skat

TOOL = runpy.run_path(str(ROOT / "tools/check_statistics.py"))


def test_intervals_cover_and_early_stops_keep_their_error_rates():
    found = TOOL["figures"]("Skat, 1 slip in 10", 2000, 10_000)
    assert 0.93 <= found["covered at 1,000 deals"] <= 0.97
    assert 0.93 <= found["covered after --precision"] <= 0.97
    assert found["covered after --until-decided"] >= 0.95
    assert found["false winner"] <= 0.05
    assert found["missed gap"] <= 0.05


def test_a_run_of_equal_deals_is_no_proof_that_rare_swings_are_missing():
    diffs, test = RunningMoments(1), SequentialTest(Stopping(gap=1, precision=1), 1)
    diffs.add(np.zeros((100, 1)))
    test.update(diffs, np.array([50.0**2]))
    assert (test.verdicts[0], test.is_precise) == (OPEN, False)


def test_a_tournament_stops_once_it_is_decided_or_precise():
    decided = tournament(Skat(), ["random", "heuristic", "twin=heuristic"], until_decided=True, gap=3)
    assert (decided.stopped, decided.diagnostics.verdict.tolist()) == ("decided", ["b", "b", "level"])
    assert decided.deals < 1000
    assert "b is better" in str(decided)
    precise = tournament(Ascenseur(), ["heuristic", "random"], precision=0.2, workers=3)
    assert precise.stopped == "precise"
    assert 0.15 < precise.pairs.high[0] - precise.pairs["diff"][0] <= 0.2
    assert precise.pairs.equals(tournament(Ascenseur(), ["heuristic", "random"], precise.deals).pairs)
    assert tournament(Skat(), ["heuristic", "random"], 40, precision=0.1).stopped is None
    with pytest.raises(InvalidInput, match="belong to until-decided"):
        tournament(Skat(), ["heuristic", "random"], gap=2)


def test_after_a_verdict_every_interval_is_one_that_holds_at_any_time():
    decided = tournament(Skat(length=3), ["heuristic", "random"], matches=500, until_decided=True, gap=3)
    fixed = tournament(Skat(length=3), ["heuristic", "random"], matches=decided.matches)
    for table in ("ratings", "pairs", "line_ups", "breakdown", "convergence"):
        early, usual = ((rows.high - rows.low).max() for rows in (getattr(decided, table), getattr(fixed, table)))
        assert early > 1.2 * usual, table
    assert decided.ratings.match_wins_low[0] < fixed.ratings.match_wins_low[0]
    assert (decided.diagnostics.verdict[0], decided.pairs.low[0] > 0) == ("a", True)


def test_the_saving_is_what_independent_deals_would_cost():
    result = tournament(Ascenseur(), ["heuristic", TOOL["Slipping"](10)], 4000, cards=5)
    games = result.games
    parts = sum(games[f"score_{s}"] * np.where(games[f"agent_{s}"] == "heuristic", 1, -1) for s in range(4))
    by_table = parts.to_numpy().reshape(4000, -1)
    independent = sum(np.roll(column, table) for table, column in enumerate(by_table.T))
    assert result.diagnostics.saving[0] == pytest.approx(independent.var() / by_table.sum(axis=1).var(), rel=0.1)


@pytest.mark.parametrize(("agents", "rivals"), [(2, 1), (4, 2), (5, 3), (11, 6), (24, 6), (256, 2), (256, 9)])
def test_a_leagues_pairs_recover_all_ratings(agents, rivals):
    pairs, truth = pairings(agents, rivals), np.random.default_rng(0).normal(size=agents)
    assert rivals <= min(np.bincount(np.ravel(pairs))) <= max(np.bincount(np.ravel(pairs))) <= rivals + 1
    diffs = np.array([[truth[a] - truth[b] for a, b in pairs]])
    assert np.allclose(Design(pairs, agents, 1).ratings(diffs), truth - truth[1])


def test_a_league_of_twenty():
    agents = [TOOL["Slipping"](one_in) for one_in in range(1, 21)]
    result = tournament(Ascenseur(), agents, 200, cards=5, anchor="Slipping")
    ratings = result.ratings.set_index("agent").rating
    assert (len(result.pairs), ratings["Slipping"]) == (60, 0)
    assert 0 < ratings["Slipping#2"] < ratings["Slipping#4"] < ratings["Slipping#20"]
    expected = ratings[result.pairs.a].to_numpy() - ratings[result.pairs.b].to_numpy()
    assert np.allclose(result.diagnostics.surplus, result.pairs["diff"] - expected)


def test_a_cycle_is_pointed_out():
    result = tournament(Skat(), ["heuristic", "random", "uniform"], 2000)
    assert result.diagnostics.intransitive.all()
    assert "Not transitive" in str(result)
    assert not tournament(Skat(), ["heuristic", "random", "heuristic"], 200).diagnostics.intransitive.any()


@pytest.mark.parametrize("game", [Skat(ramsch=True), Ascenseur(max_cards=4)], ids=repr)
def test_the_breakdown_follows_from_the_games(game):
    result, seats = tournament(game, ["heuristic", "random"], 400), range(game.players)
    games = result.games
    total = sum(games[f"score_{seat}"] for seat in seats)
    rows = pd.concat(
        games.assign(
            seat=s, agent=games[f"agent_{s}"], lead=games[f"score_{s}"] - (total - games[f"score_{s}"]) / seats[-1]
        )
        for s in seats
    )
    rows, found = rows[rows.agent == "heuristic"], result.breakdown.set_index(["agent", "by", "group"]).sort_index()
    if game.name == "skat":
        cases = {("kind", "grand defended"): (rows.game == "grand") & (rows.declarer != rows.seat)}
        cases |= {("role", "declarer"): rows.declarer == rows.seat, ("kind", "ramsch"): rows.game == "ramsch"}
    else:
        cases = {("cards", "3"): rows.cards == 3, ("seat", "dealer"): rows.seat == 3}
    for (way, group), chosen in cases.items():
        row, by_deal = found.loc["heuristic", way, group], rows[chosen].groupby("deal").lead.agg(["sum", "count"])
        assert (row.seats, row.lead) == (chosen.sum(), pytest.approx(rows[chosen].lead.mean()))
        drawn = by_deal.to_numpy()[np.random.default_rng(0).integers(len(by_deal), size=(2000, len(by_deal)))].sum(
            axis=1
        )
        assert row.high - row.lead == pytest.approx(2 * (drawn[:, 0] / drawn[:, 1]).std(), rel=0.15)


def test_intervals_cover_rare_differences_and_shares_of_few_matches():
    _, diffs, unpaired = TOOL["population"](Skat(scoring="seeger"), None, 2000, 50_000)
    for deals in (100, 1000):
        assert TOOL["coverage"](diffs, unpaired, deals, 2000, np.random.default_rng(0)) >= 0.93
    assert min(TOOL["share_coverage"]("random", 2000).values()) >= 0.93
