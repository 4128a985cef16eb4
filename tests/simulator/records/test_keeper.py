"""The score keeper, and rule files."""

import csv
import random

import pytest

from sheet_writers import typed_row
from support import DATA, EVERY_HOUSE_RULE, finish_match
from tricklab.simulator import Ascenseur, InvalidInput, Skat, load_game, read_sheet

CLIMB = (DATA / "ascenseur.csv").read_text(encoding="utf-8")
CLIMB_TOTALS = {"Anaïs": 31, "Bruno": 32, "Chloé": 10, "Didier": 21}
LIST = (DATA / "skat.csv").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "content",
    [
        CLIMB,
        CLIMB.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
        CLIMB.replace(",", "\t").encode("utf-16"),
        ("\ufeff" + CLIMB).encode("utf-16-be"),
        CLIMB.encode("utf-8-sig"),
        CLIMB.replace("\n", "\r"),
        "Friday night, round the table;;;\n\n" + CLIMB.replace(",", ";").replace("\n2", "\n;;;\n2"),
        "sep=,\n" + CLIMB.replace("round,player", "ROUND , Player").replace("2,Bruno", "2, BRUNO "),
        CLIMB.replace(",1,", ",1.0,").replace("\n", ",note\n"),
        CLIMB.replace("\n3,D", "\n,D").replace("\n3,A", "\n,A"),
        CLIMB + "4,Didier,2,\n4,Anaïs,,\n",
        CLIMB + "round,player,bet,tricks\n4,Didier,,\n5,Anaïs,,\n",
    ],
    ids=range(12),
)
def test_files_as_spreadsheets_save_them(keep, content):
    sheet = keep("ascenseur", content)
    assert (sheet.totals, sheet.is_finished, sheet.winners, sheet.leaders) == (CLIMB_TOTALS, False, [], ["Bruno"])


def test_the_rules_shape_the_sheet(keep):
    sheet = keep("ascenseur", CLIMB, max_cards=3, order="up", miss_penalty=10, per_trick=2)
    assert (sheet.totals, sheet.winners) == ({"Anaïs": 32, "Bruno": 34, "Chloé": -10, "Didier": 12}, ["Bruno"])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1,Didier,1,0", "1,Didier,0,0", "row 5, player 'Didier': a bet of 0 is forbidden"),
        ("3,Bruno,0,0", "3,Bruno,1,0", "row 13, player 'Bruno': a bet of 1 is forbidden"),
        ("2,Chloé,1,0", "2,Chloé,1,1", "row 9, player 'Anaïs': the tricks of round 2 add up to 3, not 2"),
        ("2,Chloé,1,0", "2,Chloé,3,0", "row 7, player 'Chloé': bet must be a whole number from 0 to 2"),
        ("1,Bruno,1,1", "1,Bruno,1,", "row 3, player 'Bruno': tricks is empty"),
        ("2,Chloé,1,0", "2,Cloé,1,0", "did you mean Chloé"),
        ("2,Chloé,1,0", "2,Bruno,1,0", "already in row 6"),
        ("2,Chloé,1,0\n", "", "round 2 has no row for Chloé"),
        ("2,Chloé,1,0", "2,Chloé,1,0,9", "row 7 has more cells"),
        ("\n3,", "\n4,", "expected round 3"),
        ("tricks", "mood", "lacks tricks"),
        (CLIMB, "", "there is no header"),
        (CLIMB, "PK\x03\x04\0\0", "save it as CSV"),
        (CLIMB, "\0".join(CLIMB), "or UTF-16 with its mark"),
        (CLIMB, "x" * 5_000_001, "larger than the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_an_ascenseur_sheet_is_refused_by_row_and_player(keep, old, new, message):
    with pytest.raises(InvalidInput, match=message):
        keep("ascenseur", CLIMB.replace(old, new))


def test_a_clubs_list(keep):
    sheet = keep("skat", LIST)
    assert sheet.totals == {"Anna": 48, "Ben": -54, "Carl": 30, "Dörte": -92}
    assert sheet.rows[0]["working"] == "with 2, game 3, hand 4, x 12 = 48"
    assert keep("skat", LIST, scoring="seeger").totals == {"Anna": 158, "Ben": -74, "Carl": 140, "Dörte": -112}


def test_names_stand_in_for_the_dealer_column(keep):
    typed = "player,game,result,extras\nA + C,ramsch,50,\nB,ramsch,70,maiden\nA,ramsch,durchmarsch,\n"
    assert keep("skat", typed, names=["A", "B", "C"], ramsch=True, durchmarsch=True).totals == {
        "A": 70,
        "B": -140,
        "C": -50,
    }
    with pytest.raises(InvalidInput, match="--players"):
        keep("skat", typed.replace(" + C", ""), ramsch=True, durchmarsch=True)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Ben,Carl,hearts", "Ben,Ben,hearts", "row 4, player 'Ben': Ben sits this deal out"),
        ("Dörte,Ben,diamonds", "Dörte,Ben,diamonds schneider", "only be announced in a hand game"),
        ("75,", "75,kontra", "kontra needs the house rule kontra"),
        ("75,", "75,kontar", "did you mean kontra"),
        ("75,", "120,", "fill in tricks"),
        ("75,", "given,", "schenken"),
        ("hand,2", "hand,", "clubs needs matadors"),
        ("ouvert,,", "ouvert,,48", "less than the bid"),
        ("passed", "ramsch", "needs the house rule ramsch"),
        ("bid", "reizwrt", "did you mean reizwert"),
        ("85,\n", "85,\nBen,,passed,,,,\n", "Anna deals this one"),
    ],
)
def test_a_list_is_refused_by_row_and_player(keep, old, new, message):
    with pytest.raises(InvalidInput, match=message):
        keep("skat", LIST.replace(old, new))


@pytest.mark.parametrize("players", [3, 4, 5, 6])
@pytest.mark.parametrize(
    "rules", [{"scoring": "seeger"}, {"ramsch": True, "schenken": True, "bock": True}, EVERY_HOUSE_RULE], ids=len
)
def test_a_simulated_list_typed_in_gives_the_same_sheet(tmp_path, rules, players):
    match = finish_match(Skat(players=players, length=150, **rules).match(players), random.Random(players))
    with (tmp_path / "list.csv").open("w", newline="") as file:
        writer = csv.DictWriter(
            file, ["player", "game", "matadors", "hand matadors", "bid", "result", "tricks", "extras"]
        )
        writer.writeheader()
        writer.writerows(typed_row(deal, match.names) for deal in match.deals)
    sheet = read_sheet("skat", tmp_path / "list.csv", match.names, length=150, **rules)
    assert sheet.rows == match.sheet.rows
    assert list(sheet.totals.values()) == match.totals


@pytest.mark.parametrize(
    "content",
    [
        b'players = 4\nkontra = true\nscoring = "seeger"\n',
        '# Würzburg\r\ngame = "skat"\r\nPlayers = 4\r\nkontra = "yes"\r\nscoring = "Seeger"\r\n'.encode("cp1252"),
        '[ascenseur]\ndeck = 32\n[skat]\nplayers = 4\nkontra = true\nscoring = "seeger"'.encode("utf-16"),
    ],
)
def test_rule_files(tmp_path, content):
    (tmp_path / "club.toml").write_bytes(content)
    assert load_game("skat", tmp_path / "club.toml") == Skat(players=4, kontra=True, scoring="seeger")
    assert load_game("skat", tmp_path / "club.toml", kontra=False) == Skat(players=4, scoring="seeger")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("hook = never", "not valid TOML"),
        ("kontra = true", "unknown Ascenseur option"),
        ("[skat]\nrum = true", "none for ascenseur"),
        ("deck = [[1]]", "one of 32, 52"),
    ],
)
def test_bad_rule_files(tmp_path, content, message):
    (tmp_path / "club.toml").write_text(content)
    with pytest.raises(InvalidInput, match=message):
        load_game("ascenseur", tmp_path / "club.toml")


def test_options_make_the_game_again():
    for game in (Skat(players=5, length=7, rum=True), Ascenseur(players=3, no_trump_rounds=[2, 1], max_cards=4)):
        assert load_game(game.name, **game.options) == game
