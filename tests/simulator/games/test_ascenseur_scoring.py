"""The schedules and the scorings that other tables play."""

import gymnasium
import pytest

from support import episode, play
from tricklab.experiments import tournament
from tricklab.simulator import Ascenseur, InvalidInput, load_game, read_records, write_records

OTHER = {"exact_bonus": 5, "zero_bonus": 2, "per_trick": 3, "per_trick_on_miss": 1, "miss_penalty": 4}


def test_schedules():
    assert Ascenseur(order="down", max_cards=3).schedule == (3, 2, 1)
    game = Ascenseur(order=[5, 5, 2], no_trump_at_max=True)
    assert (game.schedule, game.match(1).deal.trump, load_game("ascenseur", **game.options)) == ((5, 5, 2), None, game)


@pytest.mark.parametrize(("bets", "scores"), [("2,0,1", [5 + 3 * 2, 2, -4]), ("0,1,0", [2 - 2 * 4, -4, 2])])
def test_each_number_of_the_scoring_counts(bets, scores, tmp_path):
    deal = Ascenseur(players=3, **OTHER).deal(hands=["SA SK", "S2 S3", "S4 S5"], turned="H4")
    assert play(deal, f"{bets},SA,S2,S4,SK,S3,S5").scores == scores
    write_records(tmp_path / "deal.jsonl", deal)
    assert list(read_records(tmp_path / "deal.jsonl")) == [deal]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"order": [3, 14]}, "each size in order, with 4 players and 52 cards, must be a whole number from 1 to 13"),
        ({"order": []}, "the number of rounds in order"),
        ({"order": range(1, 10**9), "max_cards": 3}, "from 1 to 3"),
        ({"order": "dwn"}, "did you mean down"),
        ({"exact_bonus": 1001}, "from 0 to 1,000"),
        ({"per_trick_on_miss": -1}, "from 0 to 100"),
    ],
)
def test_limits(options, message):
    with pytest.raises(InvalidInput, match=message):
        Ascenseur(**options)


def test_an_environment_pays_them():
    env = gymnasium.make("tricklab/Ascenseur-v0", order=[1], reward="score", **OTHER)
    assert {episode(env, seed)[-1][1] for seed in range(60)} == {8, 2, -3, -4}
    assert env.unwrapped.illegal_reward == -5


@pytest.mark.slow
def test_the_bots_search_under_a_scoring_that_they_never_met():
    """A bet of 0 is worth nothing here, and the network alone would make it all the time."""
    game = Ascenseur(zero_bonus=0, per_trick=10, per_trick_on_miss=1)
    result = tournament(game, ["net", "easy", "heuristic"], 60, cards=3)
    assert result.ratings.agent[0] == "net"
    assert result.pairs.low[1] > 1
