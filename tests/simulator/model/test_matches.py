"""Matches and their score sheets."""

import csv
import io
import random

import pytest

from support import EVERY_HOUSE_RULE, finish, finish_match, play, random_rules
from tricklab.simulator import Ascenseur, InvalidInput, Skat


@pytest.mark.parametrize(("players", "steps"), [(3, [1, 2, 0]), (4, [1, 2, 3]), (5, [1, 2, 4]), (6, [1, 2, 5])])
def test_who_plays_a_skat_deal(players, steps):
    match = Skat(players=players).match(seed=1)
    for number in range(12 * players):
        dealer = (number - 1) % players
        assert match.deal.players[:3] == [(dealer + step) % players for step in steps]
        assert match.player_to_move == match.deal.players[1]
        play(match.deal, "pass,pass,pass")
    assert match.is_over
    assert match.winners == list(range(players))


def test_those_who_sit_out_are_credited_and_see_nothing():
    match = Skat(players=5, scoring="seeger").match(seed=1)
    with pytest.raises(InvalidInput, match="no cards in this deal"):
        match.view(2)
    lost = finish(play(match.deal, "264,pass,pass,diamonds hand"), random.Random(0))
    assert match.totals == [24, lost.scores[1], 24, 24, 24]


@pytest.mark.parametrize("seed", range(30))
def test_totals_standings_and_the_sheet_agree(seed):
    rng = random.Random(seed)
    game = random_rules(rng)
    match = game.match(seed)
    while not match.is_over:
        view = match.view(match.player_to_move)
        assert view.standings == [match.totals[player] for player in view.players]
        assert view.deals_left == game.match_length - len(match.deals) - 1
        finish(match.deal, rng)
    assert list(match.sheet.totals.values()) == match.totals
    assert all(match.totals[player] == max(match.totals) for player in match.winners)
    assert match.winners


def test_a_view_tells_what_is_still_to_be_played():
    match = Ascenseur(max_cards=3).match(seed=1)
    finish(match.deal, random.Random(0))
    assert match.view(0).rounds_left == [3, 2, 1]
    match = Skat(bock=True, bock_ramsch=True).match(seed=1)
    finish(play(match.deal, "pass,pass,18,grand hand"), random.Random(0))
    assert (match.view(0).is_bock, match.view(0).special_deals_left) == (True, 5)


def test_a_batch_of_matches_begins_with_the_match_of_its_seed():
    game = Skat(players=4, length=5)
    assert game.match_batch(3, seed=2)[0] == game.match(seed=2).deal


def test_the_sheet_as_a_table_a_frame_and_a_csv(tmp_path):
    names = ["=cmd()", "Zoë", "+1", "@d", "李"]
    match = finish_match(Skat(players=5, length=10, **EVERY_HOUSE_RULE).match(3, names), random.Random(3))
    sheet, frame = match.sheet, match.sheet.to_frame()
    assert frame["Zoë score"].cumsum().tolist() == frame["Zoë total"].tolist()
    assert frame["winner"].iloc[-1] == ", ".join(sheet.winners)
    assert f"Winner: {' and '.join(sheet.winners)} with {max(match.totals)}" in str(sheet)
    sheet.to_csv(tmp_path / "sheet.csv")
    cells = list(csv.reader(io.StringIO((tmp_path / "sheet.csv").read_text(encoding="utf-8-sig"))))
    assert len(cells) == 11
    assert "'=cmd() total" in cells[0]
    assert not [cell for row in cells for cell in row if cell.startswith(("=", "+", "@"))]
    assert int(cells[-1][cells[0].index("Zoë total")]) == match.totals[1]


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("ABC", "a list"),
        (["A", "B"], "needs 3 names"),
        (["A", "a", "B"], "two players"),
        (["A", "B", "\x1b[2J"], "printable"),
    ],
)
def test_bad_names(names, message):
    with pytest.raises(InvalidInput, match=message):
        Skat().match(1, names)
