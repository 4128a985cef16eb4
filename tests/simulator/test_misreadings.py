"""Input that could be taken for something else is read rightly, or refused by its cause."""

import copy
import json
import pickle
import random
import threading
from contextlib import suppress

import numpy as np
import pytest

from support import HANDS, SKAT, finish_match, play, skat_deal
from tricklab.simulator import (
    Ascenseur,
    IllegalMove,
    InvalidInput,
    ScoreKeeper,
    Skat,
    ViewBatch,
    load_game,
    read_records,
    to_iss,
    write_records,
)
from tricklab.simulator.records.rule_files import read_options

BOCK = Skat(bock=True, bock_ramsch=True)


def view_with(cards=(), **entries):
    stored = json.loads(BOCK.view(0, HANDS[0]).to_json())
    return BOCK.view_from_json(json.dumps(stored | {"cards": stored["cards"] | dict(cards)} | entries))


@pytest.mark.parametrize("kind", ["bock", "schieberamsch"])
def test_a_stored_view_has_every_keyword_of_a_view(kind):
    assert view_with({kind: True, "comment": "ours"}, note=1, players=["Ida"]) == BOCK.view(0, HANDS[0], **{kind: True})


@pytest.mark.parametrize(
    ("cards", "entries", "message"),
    [
        ({}, {"bock": True}, """'bock' belongs in "cards\""""),
        ({"Bock": True}, {}, "did you mean bock"),
        ({"schieberamsh": True}, {}, "did you mean schieberamsch"),
        ({"moves": ["18"]}, {}, "belongs beside"),
        ({"kontra": True}, {}, 'belongs in "rules"'),
        ({}, {"macth": {}}, "did you mean match"),
        ({}, {"match": {"deal": 1, "deals": 9, "totals": [0, 0, 0], "qeue": 6}}, "did you mean queue"),
        ({"bock": True}, {"match": {"deal": 1, "deals": 9, "totals": [0, 0, 0], "queue": 1}}, "not of a Bock round"),
        ({"bock": "false"}, {}, "bock must be true or false"),
    ],
)
def test_a_key_that_is_nearly_ours_or_misplaced_is_refused(cards, entries, message):
    with pytest.raises(InvalidInput, match=message):
        view_with(cards, **entries)


def test_text_is_no_switch():
    with pytest.raises(InvalidInput, match="bock must be true or false, not 'false'"):
        BOCK.deal(1, bock="false")
    with pytest.raises(InvalidInput, match="spitze_made must be true or false"):
        Skat(spitze=True).score("clubs spitze", 1, 18, 70, 6, spitze_made="no")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("kontra = true\nKontra = false", "given twice, as 'kontra' and as 'Kontra'"),
        ("[skat]\nbock-ramsch = true\nbock_ramsch = false", "given twice"),
        ("length = " + "9" * 5000, "a number of thousands of digits"),
        ("game = 0x" + "f" * 5000, "has rules for a huge int"),
        ("house.kontra = true", "a dotted key 'house'"),
        ("a." * 40_000 + "a = 1", "more than the limit of 32 dots"),
    ],
    ids=range(6),
)
def test_rule_files(tmp_path, text, message):
    (tmp_path / "rules.toml").write_text(text)
    with pytest.raises(InvalidInput, match=message):
        load_game("skat", tmp_path / "rules.toml")


def test_rules_may_stand_under_rules_and_may_not_be_spelt_two_ways(tmp_path):
    (tmp_path / "rules.toml").write_text("rules.kontra = true\nskat.bock = true")
    assert load_game("skat", tmp_path / "rules.toml") == Skat(kontra=True, bock=True)
    with pytest.raises(InvalidInput, match="given twice"):
        read_options("skat", None, ["kontra", "KONTRA=false"])


def test_a_pooled_card_cannot_be_in_the_hand_too():
    told = 0, HANDS[0], "18 pass pass revolution"
    assert len(Skat(revolution=True).view(*told, shown=HANDS[1], pooled=HANDS[2]).hand) == 20
    with pytest.raises(InvalidInput, match="CJ"):
        Skat(revolution=True).view(*told, shown=HANDS[1], pooled=HANDS[2].replace("DJ", "CJ"))


def test_a_copy_shares_nothing():
    match, batch, keeper = Skat(length=2).match(1), Skat().batch(2, 1), ScoreKeeper("skat", ["A", "B", "C"])
    match.play("18")
    assert finish_match(copy.copy(match), random.Random(0)).deals[0].moves[0] == "18"
    for twin in (copy.copy(batch), copy.deepcopy(batch), pickle.loads(pickle.dumps(batch))):
        twin.play([0], [Skat().move_code("pass")])
    copy.copy(keeper).enter("passed")
    assert (match.deal.moves, batch[0].moves, keeper.entries, len(keeper.sheet)) == (["18"], [], [], 0)


def test_threads_may_share_a_batch():
    batch = Ascenseur().batch(20_000, 1, cards=5)

    def work():
        while not batch.is_over:
            rows, views, _ = batch.waiting()
            with suppress(IllegalMove):  # the other thread came first
                batch.play(rows, views.masks().argmax(axis=1))

    threads = [threading.Thread(target=work, daemon=True) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(60)
    assert all(
        len(deal.moves) == 24 and deal.before(25) == deal for deal in map(batch.__getitem__, range(0, 20_000, 20))
    )


@pytest.mark.parametrize("tiny", [1e-8, 1e-40])
def test_tiny_weights_still_count(tiny):
    view = Ascenseur(players=3).view(0, "SA SK", turned="H4")
    plain = np.ones((4, 52))
    plain[1, Ascenseur.move_words.index("HA")] = 30
    weights = plain * np.array([1, 1, 1, tiny])[:, None]  # every layout has as many cards in the stock
    assert all(view.sample(seed, weights) == view.sample(seed, plain) for seed in range(30))
    with pytest.raises(InvalidInput, match="0 for every layout"):
        view.sample(0, plain * np.array([1, 0, 1, 1])[:, None])


def test_the_wrong_door_says_which_is_the_right_one(tmp_path):
    views = [Skat().view(1, HANDS[1])]
    for arguments in ((views,), (Skat(), views), (Skat(), np.zeros(3))):
        with pytest.raises(InvalidInput, match=r"ViewBatch\.of"):
            ViewBatch(*arguments)
    (tmp_path / "iss.sgf").write_text(to_iss(skat_deal("pass,pass,pass")))
    with pytest.raises(InvalidInput, match="read it with replay"):
        list(read_records(tmp_path / "iss.sgf"))


def test_saving_keeps_a_files_mode(tmp_path):
    (file := tmp_path / "private.jsonl").touch(0o600)
    write_records(file, play(Skat().deal(hands=HANDS, skat=SKAT), "pass"))
    assert file.stat().st_mode & 0o777 == 0o600


def test_a_moves_code_is_never_played_as_another_move():
    game = Skat()
    (deal := game.deal(seed=1)).play(game.move_code("18"))
    assert deal.bid == 18
    for number in (int(game.move_code("18")), np.int64(game.move_code("18"))):
        with pytest.raises(IllegalMove, match="192 is also the code of the move 18"):
            game.deal(seed=1).play(number)
    with pytest.raises(IllegalMove, match="hold is not legal"):  # its code is 33, which is a bid too
        game.deal(seed=1).play(game.move_code("hold"))
    (deal := game.deal(seed=1)).play(33)
    assert deal.bid == 33
