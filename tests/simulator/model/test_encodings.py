"""The compact and the extended encoding, and the manual's tables of all three."""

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
    row = view.observation("extended")
    return {name: row[part].nonzero()[0].tolist() for name, part in view.game.observation_layout("extended").items()}


@pytest.mark.parametrize("seed", range(16))
def test_every_byte_is_written_and_actions_stand_for_the_legal_moves(seed, monkeypatch):
    game = random_rules(random.Random(seed))
    views = ViewBatch.of([deal.view(deal.seat_to_move) for deal in positions(game, seed, 5) if not deal.is_over])
    new_buffers = Encoding.new_buffers
    monkeypatch.setattr(Encoding, "new_buffers", lambda *args: [np.full_like(part, 7) for part in new_buffers(*args)])
    observations, masks, orders = Encoding(type(game), "extended").encode(states_of(views))
    compact = Encoding(type(game), "compact").encode(states_of(views))
    assert np.array_equal(compact[0], observations[:, : compact[0].shape[1]])
    assert np.array_equal(compact[1], masks)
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
    seen, renamed_seen = parts(first.view(1)), parts(second.view(1))
    assert seen.pop("bid_for") != renamed_seen.pop("bid_for")  # 18 is the value of diamonds
    assert seen == renamed_seen
    assert len(seen["legal"]) == len(seen["would_win"]) == 2
    assert seen["declarer"] == seen["winning"] == [2]
    assert {21 + 1, 21 + 3} < set(seen["hand"])  # the eight and the queen of trumps


def test_in_ascenseur_ranks_are_counted_among_the_live_cards():
    deal = Ascenseur(players=3).deal(hands=["CA CK", "C2 H5", "C3 D9"], turned="HA")
    seen = parts(play(deal, "1,0,0,CA,C2,C3").view(0))
    assert [card % 13 for card in seen["hand"]] == [12]
    assert parts(deal.view(1))["hand"] == [51 - 8]  # trumps come last, and the ace is turned


def test_the_order_of_play_shows_in_the_extended_encoding_alone():
    def view(*tricks):
        return play(Skat().deal(hands=HANDS, skat=SKAT), ",".join(["pass,pass,18,clubs hand", *tricks])).view(0)

    first, second = view("SA,S9,S7", "ST,SK,S8"), view("SA,SK,S8", "ST,S9,S7")
    assert np.array_equal(first.observation("compact"), second.observation("compact"))
    assert parts(first)["last_trick"] != parts(second)["last_trick"]
    seen = parts(view("H7,HA,H9", "SK,S7,SA"))
    assert (len(seen["led"]), len(seen["to_own_side"]), seen["thrown"]) == (1, 2, [])
    assert seen["led"][0] < 32  # by the seat on the left


def test_a_jump_shows_by_its_size():
    steps = [len(parts(play(Skat().deal(seed=0), bid).view(0))["skipped"]) for bid in ("18", "20", "27", "48", "216")]
    assert steps == [0, 1, 2, 3, 4]


def test_an_ascenseur_seat_that_wants_tricks_and_loses_one_is_taken_to_lack_the_top_cards():
    def lacks_top(bet):
        deal = Ascenseur(players=3, hook="never").deal(hands=["CQ H3", "C2 H5", "C3 D9"], turned="S2")
        return parts(play(deal, f"0,{bet},0,CQ,C2").view(2))["lacks_top"]

    assert len(lacks_top(1)) == 2
    assert lacks_top(0) == []


@pytest.mark.parametrize("game", [Skat, Ascenseur])
@pytest.mark.parametrize("encoding", ["full", "compact", "extended"])
def test_the_manual_has_the_layout(game, encoding):
    page = (ROOT / "docs/reference/observations.md").read_text(encoding="utf-8")
    section = page.split(f"## {game.__name__}, {encoding}\n")[1]
    rows = re.findall(r"^\| `(\w+)` \| (\d+):(\d+) \|", section.split("\n## ")[0], re.MULTILINE)
    shared = game.observation_layout("compact") if encoding == "extended" else {}
    listed = {name: slice(int(start), int(stop)) for name, start, stop in rows}
    assert shared | listed == game.observation_layout(encoding)
