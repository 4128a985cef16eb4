import time

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tricklab.agents import Agent, AgentError, load_agent
from tricklab.experiments import tournament
from tricklab.experiments.tournaments.plan import seatings
from tricklab.simulator import Ascenseur, InvalidInput, Skat, View

THREE = ["heuristic", "random", "uniform"]


class Dicey(Agent):
    def act(self, view, rng):
        return rng.choice(view.legal_moves[:2])


def without_times(result):
    found = result.to_dict()
    return found | {"ratings": [row | {"ms_per_move": None} for row in found["ratings"]]}


@pytest.mark.parametrize("players", range(2, 8))
def test_both_agents_get_every_seat_equally_often(players):
    tables = {tuple(table) for table in seatings(players)}
    assert len(tables) == len(seatings(players)) <= 2 * players
    assert (
        {tuple(np.roll(table, 1)) for table in tables}
        == {tuple(1 - side for side in table) for table in tables}
        == tables
    )
    assert players != 3 or len(tables) == 6


@pytest.mark.parametrize(
    "game", [Skat(), Ascenseur(players=5, max_cards=3), Skat(players=4, length=6, bock=True)], ids=repr
)
def test_the_result_depends_on_the_seed_alone(game):
    one, many, other = (
        tournament(game, ["mc:worlds=2", "random", Dicey()], 40, seed, workers=n)
        for seed, n in ((1, 1), (1, 5), (2, 1))
    )
    assert without_times(one) == without_times(many) != without_times(other)
    pd.testing.assert_frame_equal(one.games, many.games)


def test_a_longer_run_begins_with_the_shorter_one():
    short, long = (tournament(Skat(), THREE, deals).games for deals in (70, 200))
    pd.testing.assert_frame_equal(short, long[: len(short)])


def by_seat(games, players):
    parts = [games.rename(columns={f"agent_{seat}": "agent", f"score_{seat}": "score"}) for seat in range(players)]
    return pd.concat(parts, ignore_index=True)


@pytest.mark.parametrize(
    ("game", "unit"),
    [(Skat(), "deal"), (Ascenseur(), "deal"), (Skat(players=5, length=5, scoring="seeger"), "match")],
    ids=repr,
)
def test_the_figures_follow_from_the_games(game, unit):
    result = tournament(game, THREE, 300)
    means = by_seat(result.games, game.players).groupby(["pair", "agent", unit], observed=True).score.mean()
    diffs = np.array([means[pair, row.a] - means[pair, row.b] for pair, row in result.pairs.iterrows()])
    design = [
        [(agent == row.a) - (agent == row.b) for agent in result.ratings.agent] for row in result.pairs.itertuples()
    ]
    ratings = np.linalg.lstsq(np.array(design, float), diffs, rcond=None)[0]
    for found, column, samples in ((result.pairs, "diff", diffs), (result.ratings, "rating", ratings)):
        interval = stats.ttest_1samp(samples, 0, axis=1).confidence_interval()
        assert np.allclose([found[column], (found.low + found.high) / 2], samples.mean(axis=1))
        widening = (found.high - found.low) / (interval.high - interval.low)
        if (diffs == 0).mean(axis=1).max() > 0.75:  # a pair that rarely differs
            assert (widening.min() > 0.9999, 1.0001 < widening.max() < 2) == (True, True)
        else:
            assert np.allclose(widening, 1)
    assert np.allclose(result.ratings.mean_score, means.groupby("agent", observed=True).mean()[result.ratings.agent])
    assert result.ratings.rating.is_monotonic_decreasing


def test_columns():
    result = tournament(Skat(), THREE, 20)
    assert list(result.ratings) == ["agent", "rating", "low", "high", "mean_score", "ms_per_move"]
    assert list(result.pairs) == ["a", "b", "diff", "low", "high"]
    assert result.to_dict()["ratings"] == result.ratings.to_dict("records")
    assert (len(result.games), result.deals, result.matches) == (20 * 3 * 6, 20, None)
    assert "95% interval" in str(result)


def test_the_style_follows_from_the_games():
    result = tournament(Skat(), ["heuristic", "random"], 500)
    games = result.games[result.games.declarer >= 0]
    declarers = games[["agent_0", "agent_1", "agent_2"]].to_numpy()[range(len(games)), games.declarer]
    own, style = games[declarers == "heuristic"], result.style.set_index("agent").loc["heuristic"]
    expected = len(own) / (500 * 9), own.won.mean(), (own.game == "grand").mean(), own[own.hand].won.mean()
    assert np.allclose(style[["declared", "won", "grand", "hand_won"]], expected)


def test_twins_are_told_apart_and_luck_cancels_exactly():
    result = tournament(Ascenseur(), ["random", "random", "x=random"], 50)
    assert set(result.ratings.agent) == {"random", "random#2", "x"}
    assert not result.pairs[["diff", "low", "high"]].any(axis=None)


def test_an_anchor():
    free, anchored = (
        tournament(Skat(), THREE, 50, anchor=anchor).ratings.set_index("agent") for anchor in (None, "random")
    )
    assert free.rating.sum() == pytest.approx(0, abs=1e-9)
    assert np.allclose(anchored.rating, free.rating - free.rating["random"])
    assert anchored.loc["random", "high"] == 0


def test_hand_sizes_follow_the_schedule_unless_fixed():
    game = Ascenseur(max_cards=3)
    assert tournament(game, THREE[:2], 7).games.groupby("deal").cards.first().tolist() == [1, 2, 3, 2, 1, 1, 2]
    assert set(tournament(game, THREE[:2], 7, cards=2).games.cards) == {2}


@pytest.mark.parametrize(
    ("game", "deals", "matches"),
    [(Skat(bock=True), 100, 3), (Skat(players=4), 10, 2), (Skat(kontra=True), 10, None)],
    ids=repr,
)
def test_matches_are_used_where_the_rules_need_them(game, deals, matches):
    assert tournament(game, THREE[:2], deals).matches == matches


def test_the_share_of_matches_won_follows_from_the_games():
    result = tournament(Ascenseur(players=3, max_cards=2), THREE[:2], matches=40)
    seats = pd.concat(
        result.games.assign(
            player=(result.games.deal + s) % 3, agent=result.games[f"agent_{s}"], score=result.games[f"score_{s}"]
        )
        for s in range(3)
    )
    totals = seats.groupby(["match", "table", "player", "agent"], observed=True).score.sum()
    winners = totals == totals.groupby(["match", "table"]).transform("max")
    shares = (winners / winners.groupby(["match", "table"]).transform("sum")).groupby("agent", observed=True).sum() / (
        40 * 6
    )
    assert np.allclose(result.ratings.match_wins, shares[result.ratings.agent])
    assert result.ratings.match_wins[0] > 0.5


def test_one_deal_has_no_interval():
    assert tournament(Skat(), THREE, 1).to_dict()["pairs"][0]["low"] is None


def test_an_agent_with_memory_remembers_one_seat_of_one_playing():
    class Diarist(Dicey):
        needs_memory = True

        def __init__(self):
            self.turns = []

        def act(self, view, rng):
            assert self.turns == [turn for turn, (seat, _) in enumerate(view.history) if seat == view.seat]
            self.turns.append(len(view.history))
            return super().act(view, rng)

    diarist = Diarist()
    tournament(Ascenseur(max_cards=3), [diarist, "random"], matches=3)
    assert diarist.turns == []


def test_an_agent_gets_only_views_and_one_call_at_a_time():
    class Spy(Agent):
        inside = calls = 0

        def act_batch(self, views, rngs):
            self.inside += 1
            time.sleep(0.0005)
            assert self.inside == 1
            assert all(isinstance(view, View) and not view.open_hands for view in views)
            self.inside, self.calls = 0, self.calls + 1
            return [int(view.legal_moves[0]) if view.phase == "bet" else view.legal_moves[0] for view in views]

    spy = Spy()
    tournament(Ascenseur(), [spy, "random"], 64, cards=2, workers=4)
    assert 0 < spy.calls <= 4 * 12


@pytest.mark.parametrize(
    ("method", "body", "message"),
    [
        (
            "act",
            lambda *_: "CJ",
            "agent Faulty made an illegal move: CJ is not legal for middlehand: .* legal moves: pass, 18",
        ),
        ("act", lambda *_: None, "agent Faulty made an illegal move: .* not None; legal moves: pass"),
        (
            "act",
            lambda *_: 1 / 0,
            r"agent Faulty raised ZeroDivisionError: division by zero \(in <lambda>, .*test_tournament.py",
        ),
        ("act_batch", lambda *_: ["pass"], r"must return \d+ moves"),
        ("act_batch", lambda *_: None, r"must return \d+ moves"),
        ("act_codes", lambda _, views, dice: np.full(len(views), 10**6), "not the number of a move"),
    ],
)
def test_a_faulty_agent_is_named(method, body, message):
    with pytest.raises(AgentError, match=message):
        tournament(Skat(), [type("Faulty", (Agent,), {method: body})(), "random"], 10**8)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"agents": ["random"]}, "2 to 256 agents, not 1"),
        ({"agents": "random"}, "a list of"),
        ({"agents": ["=random", "random"]}, "not empty"),
        ({"game": "skat"}, "a rule set such as"),
        ({"deals": 0}, "deals must be"),
        ({"deals": 10**12}, "1,000,000,000"),
        ({"deals": 5, "matches": 5}, "not both"),
        ({"seed": 1.5}, "seed must be"),
        ({"workers": 0}, "workers must be"),
        ({"cards": 5}, "every hand has 10"),
        ({"game": Ascenseur(), "cards": 14}, "from 1 to 13"),
        ({"game": Ascenseur(), "cards": 3, "matches": 2}, "follow their schedule"),
        ({"anchor": "mc"}, "unknown anchor"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(InvalidInput, match=message):
        tournament(**{"game": Skat(), "agents": THREE} | arguments)


@pytest.mark.parametrize("game", [Skat(kontra=True), Ascenseur(players=5)], ids=repr)
def test_quick_agents_play_the_same_inside_the_compiled_loop_as_when_they_are_asked(game):
    asked = [type(name, (type(load_agent(name, game)),), {})() for name in ("heuristic", "random", "uniform")]
    assert tournament(game, asked, 60).games.equals(tournament(game, ["heuristic", "random", "uniform"], 60).games)
