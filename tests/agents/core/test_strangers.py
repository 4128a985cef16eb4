"""The families of players. The test families meet only their own kind here."""

import hashlib

import numpy as np
import pytest

from support import EVERY_HOUSE_RULE, EVERY_VARIANT
from tricklab.agents import families, load_agent, play_on
from tricklab.agents.neural.learned_belief import BELIEF_FILE, BELIEF_FORMAT
from tricklab.agents.neural.network import SHIPPED, read_tensors
from tricklab.simulator import Ascenseur, InvalidInput, Skat
from tricklab.simulator.model.internals import states_of

GAMES = pytest.mark.parametrize("game", [Skat(), Ascenseur()], ids=lambda game: game.name)
UNUSUAL = [Skat(**EVERY_HOUSE_RULE), Ascenseur(players=7, **EVERY_VARIANT), Ascenseur(players=2, suits=3, ranks=4)]


def played(game, name, deals=200):
    play_on(batch := game.batch(deals, 1), name, 1)
    return batch


@GAMES
def test_the_sets_never_change_and_the_shipped_belief_has_met_only_the_first(game):
    training, validation, test = ([name[7:] for name in families(game, x)] for x in ("training", "validation", "test"))
    assert (validation, test) == (
        ["pointer", "gambler", "novice", "dmc"],
        ["loser-counter", "solver", "imitator", "dreamer"],
    )
    assert len({*training, *validation, *test}) == len(families(game)) == 17
    learned_from = read_tensors(SHIPPED / game.name / BELIEF_FILE, BELIEF_FORMAT)[1]["trained"]["data"]
    assert [name for name, _ in learned_from] == [f"family:{name}@1" for name in training]


@pytest.mark.parametrize("game", UNUSUAL, ids=repr)
def test_every_family_plays_any_rules(game):
    for name in families(game):
        assert played(game, f"{name}:member=5", 2 if name == "family:solver" else 40).is_over


@GAMES
def test_families_differ_from_each_other_and_so_do_their_members(game):
    names = [
        *families(game, "training"),
        *families(game, "validation"),
        "family:counter:member=1",
        "family:counter:member=2",
    ]
    assert len({states_of(played(game, name, 60)).tobytes() for name in names}) == len(names)


def test_habits_do_what_they_say():
    def bets(options):
        return np.mean([sum(deal.bets) for deal in played(Ascenseur(), f"family:{options}")])

    def jumps(options):
        return np.mean([deal.moves[0] not in ("18", "pass") for deal in played(Skat(), f"family:{options}")])

    assert bets("cautious") < bets("counter") - 1 < bets("bold") - 2
    assert bets("ppo:boldness=-3") < bets("ppo") - 0.5
    assert jumps("counter") == 0
    assert 0.3 < jumps("counter:jumps=1") < jumps("counter:jumps=1,bluffs=0.5") - 0.1


@GAMES
def test_the_families_never_change(game):
    """Leads over them are compared between releases."""
    batches = [played(game, f"{name}:member=3", 3 if name == "family:solver" else 30) for name in families(game)]
    found = hashlib.sha256(repr([deal.moves for batch in batches for deal in batch]).encode()).hexdigest()[:12]
    assert found == {"skat": "4d298df86a60", "ascenseur": "569d3b1d402f"}[game.name]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("family:blufer", "did you mean bluffer"),
        ("family:spoiler", "unknown family of skat"),
        ("family:bold:boldnes=1", "did you mean boldness"),
        ("family:bold:slips=2", "slips must be a number from 0.0 to 1.0"),
        ("family:bold:member=-1", "member must be a whole number"),
    ],
)
def test_bad_names(name, message):
    with pytest.raises(InvalidInput, match=message):
        load_agent(name, Skat())
