"""Deals, views and environments that are given their place in a match, and the encoding that shows it."""

import numpy as np
import pytest

from tricklab.envs import TrickEnv
from tricklab.simulator import Ascenseur, InvalidInput, Skat

GAMES = [Skat(), Skat(players=5), Ascenseur(max_cards=4)]


@pytest.mark.parametrize("game", GAMES, ids=repr)
@pytest.mark.parametrize("deals_left", [None, 0, 2])
def test_a_deal_and_its_views_keep_their_standings(game, deals_left):
    standings = [100 * seat - 50 for seat in range(game.players)]
    deal = game.deal(seed=1, standings=standings, deals_left=deals_left)
    view = deal.view(1)
    typed = game.view(
        1,
        view.hand,
        standings=standings,
        deals_left=deals_left,
        **({"turned": deal.turned} if game.name == "ascenseur" else {}),
    )
    assert (deal.standings, deal.deals_left) == (standings, deals_left or 0)
    assert typed == view == game.view_from_json(view.to_json())


def flags_of(view):
    row, extended = view.observation("standings"), view.observation("extended")
    assert (row[: len(extended)] == extended).all()
    layout = view.game.observation_layout("standings")
    found = {name: row[layout[name]].reshape(6, -1).sum(axis=1)[:3].tolist() for name in ("ahead_of", "behind")}
    return found | {
        x: row[layout[x]].sum() for x in ("deals_to_come", "ahead_of_all", "behind_leader", "players_above")
    }


def test_the_encoding_shows_gaps_by_how_safe_they_are():
    game, standings = Skat(players=4), [400, 300, 250, 300]
    last, earlier = (game.deal(seed=1, standings=standings, deals_left=left) for left in (0, 3))
    assert flags_of(last.view(1)) == {
        "ahead_of": [2, 0, 0],
        "behind": [0, 4, 0],
        "deals_to_come": 0,
        "ahead_of_all": 0,
        "behind_leader": 8,
        "players_above": 1,
    }
    assert flags_of(earlier.view(0)) == {
        "ahead_of": [2, 3, 2],
        "behind": [0, 0, 0],
        "deals_to_come": 3,
        "ahead_of_all": 4,
        "behind_leader": 0,
        "players_above": 0,
    }


def episode(env, **options):
    _, info = env.reset(seed=1, options=options)
    first, numbers, has_ended = env.view, set(), False
    while not has_ended:
        numbers.add(env.view.deal_number)
        _, reward, has_ended, _, info = env.step(info["action_mask"].argmax())
    return first.standings, sorted(numbers), reward


@pytest.mark.parametrize("in_reset", [False, True])
@pytest.mark.parametrize("own", [-1000, 1000])
def test_an_environment_plays_on_from_its_standings(in_reset, own):
    game, place = Ascenseur(players=3, max_cards=3), {"standings": [own, 0, 0], "deals_left": 1}
    for kind, numbers in (("match", [4, 5]), ("deal", [4])):
        env = TrickEnv(game, episode=kind, reward="win", seat=0, **{} if in_reset else place)
        found = episode(env, **place if in_reset else {})
        assert found[:2] == ([own, 0, 0], numbers)
        assert kind == "deal" or found[2] == np.sign(own)
        assert (episode(env)[0] == [0, 0, 0]) == in_reset


def test_standings_go_with_given_cards():
    env = TrickEnv(Ascenseur(players=3, max_cards=3), episode="match", seat=0)
    assert episode(env, hands=["SA", "S2", "D7"], turned="H4", standings=[1, 2, 3], deals_left=0)[:2] == (
        [1, 2, 3],
        [5],
    )


@pytest.mark.parametrize(
    ("place", "message"),
    [
        ({"standings": [1, 2]}, "a list of 4 totals"),
        ({"standings": "1234"}, "a list of 4 totals"),
        ({"standings": [1, 2, 3, 0.5]}, "a total must be a whole number"),
        ({"deals_left": 7}, "in a match of 7, must be a whole number from 0 to 6"),
        ({"deals_left": 0, "cards": 2}, "cards"),
    ],
)
def test_impossible_standings_are_refused(place, message):
    for make in (GAMES[2].deal, lambda **place: TrickEnv(GAMES[2], **place)):
        with pytest.raises(InvalidInput, match=message):
            make(**place)
