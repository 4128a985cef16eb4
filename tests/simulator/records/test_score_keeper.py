"""The keeper that is fed one entry at a time."""

import csv
import io
import json
import random

import pytest

from sheet_writers import typed_row
from support import EVERY_HOUSE_RULE, EVERY_VARIANT, finish, some_move
from tricklab.simulator import Ascenseur, InvalidInput, ScoreKeeper, Skat, read_sheet

NAMES = ["Ida", "Max", "Uwe"]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"players": 7, **EVERY_VARIANT},
        {"players": 3, "order": [4, 4, 1], "exact_bonus": 5, "zero_bonus": 7, "per_trick": 3, "per_trick_on_miss": 1},
    ],
    ids=range(3),
)
def test_it_follows_a_simulated_climb(options):
    match, rng = Ascenseur(**options).match(1), random.Random(1)
    keeper = ScoreKeeper("ascenseur", match.names, **options)
    while not match.is_over:
        deal = match.deal
        seated = tuple(match.names[player] for player in deal.players)
        while deal.phase == "bet":
            due = keeper.next_entry
            assert (due.asks, due.number, due.cards, due.playing) == ("bet", deal.deal_number, deal.cards, seated)
            assert (due.dealer, due.player, due.forbidden_bet) == (
                seated[-1],
                seated[deal.seat_to_move],
                deal.forbidden_bet,
            )
            assert ("no trumps" in due.special) == (deal.trump is None)
            deal.play(some_move(deal, rng))
            keeper.enter(deal.bets[-1])
        assert (keeper.next_entry.asks, keeper.next_entry.weight) == ("tricks", deal.weight)
        keeper.enter(dict(zip(seated, finish(deal, rng).tricks, strict=True)))
    assert (keeper.next_entry, keeper.sheet.rows) == (None, match.sheet.rows)


@pytest.mark.parametrize("players", [3, 4, 6])
def test_it_follows_a_simulated_list(players):
    match, rng = Skat(players=players, length=80, **EVERY_HOUSE_RULE).match(1), random.Random(1)
    keeper, specials = ScoreKeeper("skat", match.names, **match.game.options), set()
    while not match.is_over:
        deal, due = match.deal, keeper.next_entry
        assert (*due.playing, *due.sitting_out) == tuple(match.names[player] for player in deal.players)
        assert due.special == ("bock",) * deal.is_bock + ("schieberamsch",) * deal.is_schieberamsch
        keeper.enter({name.replace(" ", "_"): cell for name, cell in typed_row(finish(deal, rng), match.names).items()})
        assert due.dealer == match.sheet.rows[-1]["dealer"]
        specials.add(due.special)
    assert (keeper.sheet.rows, len(specials)) == (match.sheet.rows, 3)


def test_an_earlier_entry_is_corrected_or_nothing_changes():
    keeper = ScoreKeeper("ascenseur", NAMES)
    keeper.replace([1, 0, 1, {"ida": 1}, 2])
    keeper.correct(3, [0, 0, 1])
    assert keeper.sheet.totals == {"Ida": 0, "Max": 10, "Uwe": 11}
    with pytest.raises(InvalidInput, match="entry 2: a bet of 1 is forbidden"):
        keeper.correct(0, 0)
    with pytest.raises(InvalidInput, match="Uwe's bet must be a whole number from 0 to 2"):
        keeper.enter(3)
    assert json.loads(json.dumps(keeper.entries)) == [1, 0, 1, [0, 0, 1], 2]
    keeper.undo()
    assert keeper.next_entry.player == "Max"


def test_a_correction_moves_the_bock_round():
    keeper = ScoreKeeper("skat", NAMES, bock=True)
    keeper.replace(
        [{"player": "Ida", "game": "Pik", "matadors": "mit 1", "result": 61}, {"player": "Max", "value": 18}]
    )
    keeper.correct(0, keeper.entries[0] | {"result": 60})
    assert (keeper.sheet.totals, keeper.next_entry.special) == ({"Ida": -44, "Max": 36, "Uwe": 0}, ("bock",))


def test_ten_play_ascenseur_on_paper():
    keeper = ScoreKeeper("ascenseur", list("ABCDEFGHIJ"), order="down")
    assert keeper.next_entry.cards == 5
    keeper.replace([*[0] * 10, {"J": 5}])
    assert sum(keeper.sheet.totals.values()) == 90
    assert max(map(len, keeper.sheet.to_text(80).splitlines())) <= 80
    with pytest.raises(InvalidInput, match="2 to 10 players, not 11"):
        ScoreKeeper("ascenseur", list("ABCDEFGHIJK"))


def test_bierlachs_writes_minus_points_up_to_its_limit():
    keeper = ScoreKeeper("skat", [*NAMES, "Eva"], scoring="bierlachs", limit=101)
    keeper.replace([{"player": "Ida", "value": 48}, "eingepasst", {"player": "Uwe", "value": 30, "result": "lost"}])
    assert keeper.sheet.totals == {"Ida": 0, "Max": -48, "Uwe": -108, "Eva": 0}
    assert (keeper.next_entry, "Loser: Uwe" in repr(keeper.sheet)) == (None, True)
    with pytest.raises(InvalidInput, match="reached the limit of 101"):
        keeper.enter("passed")


@pytest.mark.parametrize("names", [["Anna", "Ben", "Carl"], ["=1+1", "Total", 'a;b,"c'], ["bet", "7", "Zoë", "player"]])
@pytest.mark.parametrize("delimiter", ",;")
def test_a_keepers_file_is_read_back_with_its_rules_and_no_flags(names, delimiter, tmp_path):
    skat = ScoreKeeper("skat", names, scoring="seeger", kontra=True, ramsch=True)
    skat.enter({"player": names[1], "game": "clubs hand", "matadors": -2, "result": "lost", "extras": "kontra"})
    skat.enter({"player": names[2], "game": "ramsch", "result": 70})
    ascenseur = ScoreKeeper("ascenseur", names, order="down", max_cards=3, miss_penalty=2)
    ascenseur.replace([*[0] * len(names), {names[1]: 3}, 1])
    for game, keeper in (("skat", skat), ("ascenseur", ascenseur)):
        with (file := tmp_path / f"{game}.csv").open("w", newline="", encoding="utf-8") as saved:  # by a spreadsheet
            title, *rows = csv.reader(io.StringIO(keeper.to_csv()))
            csv.writer(saved, delimiter=delimiter).writerows([title + [""] * (len(rows[0]) - 1), *rows])
        assert read_sheet(game, file).to_dict() == keeper.sheet.to_dict()
    assert read_sheet("ascenseur", file, miss_penalty=0).totals[names[1]] == 0
    file.write_text(f"Friday\n\n{ascenseur.to_csv()}", encoding="utf-8")
    assert read_sheet("ascenseur", file).totals == ascenseur.sheet.totals
    file.write_text(ascenseur.to_csv().replace('""version"": 2', '""version"": 3'), encoding="utf-8")
    with pytest.raises(InvalidInput, match="upgrade tricklab"):
        read_sheet("ascenseur", file)
