"""The compact encoding, and the manual's tables of both."""

import random
import re

import numpy as np
import pytest

from support import HANDS, ROOT, SKAT, play, positions, random_rules
from tricklab.simulator import Ascenseur, Skat, ViewBatch
from tricklab.simulator.core.encoding import translated
from tricklab.simulator.model.encoding import Encoding
from tricklab.simulator.model.internals import states_of


def parts(view):
    row = view.observation("compact")
    return {name: row[part].nonzero()[0].tolist() for name, part in view.game.observation_layout("compact").items()}


@pytest.mark.parametrize("seed", range(16))
def test_every_byte_is_written_and_actions_stand_for_the_legal_moves(seed, monkeypatch):
    game = random_rules(random.Random(seed))
    views = ViewBatch.of([deal.view(deal.seat_to_move) for deal in positions(game, seed, 5) if not deal.is_over])
    new_buffers = Encoding.new_buffers
    monkeypatch.setattr(Encoding, "new_buffers", lambda *args: [np.full_like(part, 7) for part in new_buffers(*args)])
    observations, masks, orders = Encoding(type(game), "compact").encode(states_of(views))
    assert set(np.unique(observations)) == set(np.unique(masks)) == {0, 1}
    rows, actions = map(np.ascontiguousarray, masks.nonzero())
    moves = translated(states_of(views)[rows], orders[rows], actions, are_actions=True)
    assert sorted(zip(rows, moves, strict=True)) == list(zip(*views.masks().nonzero(), strict=True))


@pytest.mark.parametrize("seed", range(8))
def test_a_reshuffle_of_the_hidden_cards_changes_nothing(seed):
    game = random_rules(random.Random(seed))
    for turn, deal in enumerate(positions(game, seed, 3)):
        view = deal.view(turn % game.seats)
        assert parts(view.sample(turn).view(view.seat)) == parts(view)


def renamed(text):
    return re.sub(r"\b[SHD](?=[2-9TQKA]\b)", lambda suit: {"S": "H", "H": "D", "D": "S"}[suit[0]], text)


def test_the_names_of_skats_side_suits_make_no_difference():
    moves = "pass,pass,18,clubs hand,SA,S9,S7,H7"
    first = play(Skat().deal(hands=HANDS, skat=SKAT), moves)
    second = play(Skat().deal(hands=list(map(renamed, HANDS)), skat=renamed(SKAT)), renamed(moves))
    assert first.view(1) != second.view(1)
    assert parts(first.view(1)) == parts(second.view(1))
    seen = parts(first.view(1))
    assert len(seen["legal"]) == len(seen["would_win"]) == 2
    assert seen["declarer"] == seen["winning"] == [2]
    assert {21 + 1, 21 + 3} < set(seen["hand"])  # the eight and the queen of trumps


def test_in_ascenseur_ranks_are_counted_among_the_live_cards():
    deal = Ascenseur(players=3).deal(hands=["CA CK", "C2 H5", "C3 D9"], turned="HA")
    seen = parts(play(deal, "1,0,0,CA,C2,C3").view(0))
    assert [card % 13 for card in seen["hand"]] == [12]
    assert parts(deal.view(1))["hand"] == [51 - 8]  # trumps come last, and the ace is turned


@pytest.mark.parametrize("game", [Skat, Ascenseur])
@pytest.mark.parametrize("encoding", ["full", "compact"])
def test_the_manual_has_the_layout(game, encoding):
    section = (ROOT / "docs/observations.md").read_text(encoding="utf-8").split(f"## {game.__name__}, {encoding}\n")[1]
    rows = re.findall(r"^\| `(\w+)` \| (\d+):(\d+) \|", section.split("\n## ")[0], re.MULTILINE)
    assert {name: slice(int(start), int(stop)) for name, start, stop in rows} == game.observation_layout(encoding)
