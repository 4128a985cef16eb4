"""Ascenseur for two, and with fewer suits and ranks."""

import random

import pytest
from training_support import QUICK

from support import finish_match
from tricklab.envs import TrickEnv
from tricklab.experiments import tournament, train
from tricklab.simulator import Ascenseur, InvalidInput, read_records, write_records

SMALL = [
    Ascenseur(players=2),
    Ascenseur(players=2, suits=2, ranks=4, indian=True),
    Ascenseur(players=3, suits=1, deck=32),
]


def test_the_deck_has_the_highest_ranks_of_the_first_suits():
    deal = Ascenseur(players=2, suits=2, ranks=3).deal(seed=1)
    assert (sorted(card for hand in deal.hands for card in hand), deal.turned) == (
        ["DA", "DK", "DQ", "HA", "HK", "HQ"],
        None,
    )
    assert (Ascenseur(players=2).max_cards, Ascenseur(ranks=13)) == (17, Ascenseur())


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Ascenseur(suits=1, ranks=3), "not everybody gets a card"),
        (lambda: Ascenseur(deck=32, ranks=9), "ranks, in a deck of 32, must be a whole number from 1 to 8"),
        (
            lambda: SMALL[1].view(0, "SA DA"),
            "SA in the hand is not in a deck of 8, which runs from J to ace in diamonds, hearts",
        ),
    ],
)
def test_what_a_small_deck_lacks_is_refused(make, message):
    with pytest.raises(InvalidInput, match=message):
        make()


@pytest.mark.parametrize("game", SMALL, ids=repr)
def test_they_have_records_views_samples_pictures_and_environments(game, tmp_path):
    write_records(tmp_path / "match.jsonl", match := finish_match(game.match(1), random.Random(0)))
    assert next(read_records(tmp_path / "match.jsonl")).deals == match.deals
    view = match.deals[1].before(game.players + 2).view(0)
    assert game.view_from_json(view.to_json()) == view == view.sample(0).view(0)
    assert view.to_svg().count('href="#tl-back"') >= game.players - 1
    for observation in ("full", "compact", "standings"):
        env, usual = TrickEnv(game, observation=observation), TrickEnv("ascenseur", observation=observation)
        assert (env.observation_space, env.action_space) == (usual.observation_space, usual.action_space)
        assert env.reset(seed=0)[0] in env.observation_space


@pytest.mark.parametrize("game", SMALL[:2], ids=repr)
def test_they_are_trained_and_rated(game, tmp_path):
    train(game, tmp_path, deals=2000, **QUICK)
    result = tournament(game, ["random", "heuristic", "mc:worlds=8", str(tmp_path)], 200)
    assert (result.pairs.query("a == 'random'").high < 0).all()
