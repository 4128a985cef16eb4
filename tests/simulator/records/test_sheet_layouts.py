"""Sheets as tables and clubs keep them."""

import random

import openpyxl
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from sheet_writers import FILE_TYPES, LAYOUTS, rewritten, save, speaker, wide
from support import finish_match
from tricklab.simulator import Ascenseur, InvalidInput, Skat, read_sheet

NAMES = ["Anaïs", "Jörg", "Jean-Luc", "Chloé", "O'Neill", "Anne Marie", "Œdipe"]
LIST = "dealer,player,game,matadors,result{}\nUwe,Ida,hearts,2,{}\nIda,Max,spades,1,won\nMax,Uwe,null,,won\n"


@settings(max_examples=250, deadline=None, derandomize=True, database=None)
@given(st.data())
def test_a_match_reads_back_in_every_layout_language_and_type_of_file(tmp_path_factory, data):
    def one_of(*choices):
        return data.draw(st.sampled_from(choices))

    seed, name = data.draw(st.integers(0, 10**6)), one_of(*LAYOUTS)
    if name == "skat":
        options = {"scoring": one_of("classic", "seeger")}
        game = Skat(players=one_of(3, 4, 5), length=one_of(6, 20), **options)
    else:
        options = {"miss_penalty": one_of(0, 2), "per_trick_on_miss": one_of(0, 1), "exact_bonus": one_of(10, 5)}
        order = one_of("up-down", "down", "down-up", (2, 2, 5, 1))
        game = Ascenseur(players=one_of(3, 4, 7), max_cards=5, order=order, **options)
    match = finish_match(game.match(seed, random.Random(seed).sample(NAMES, game.players)), random.Random(seed))
    rows = one_of(*LAYOUTS[name])(
        match, speaker(one_of(0, 1, 2), one_of(True, False), one_of(str, str.upper, str.title))
    )
    rows = one_of([], [["Vendredi soir"], []], [["Spielliste"]]) + rows + one_of([], [[""] * len(rows[0])])
    # A row with only a name that stands nowhere else might be any note, and is refused.
    cells = [cell for row in rows for cell in row]
    assume(all(cells.count(row[0]) > 1 for row in rows if row[:1] and row[0] in NAMES and not any(row[1:])))
    sheet = read_sheet(name, save(rows, tmp_path_factory.mktemp("sheet"), one_of(*FILE_TYPES)), **options)
    assert (sheet.totals, sheet.differences, sheet.notes) == (match.sheet.totals, [], [])


@pytest.mark.parametrize(
    ("columns", "cells", "options", "score"),
    [
        (",Kontra", "lost,x", {"kontra": True}, -120),
        (",contra,RE", "won,Max,✓", {"kontra": True}, 120),
        (",Bock", "won,ja", {}, 60),
        (",Hand,Schneider,Schwarz", "won,1,x,0", {}, 50),
        (",main,schneider,annoncé", "won,oui,x,x", {}, 60),
        (",hand,ouvert", "won,x,x", {}, 90),
        (",Reizwert", "75,33", {}, -80),
        (",Enchère", "75,3.0E+01", {}, 30),
        (",Augen", "gewonnen,95", {}, 40),
        (",extras", "gewonnen,Hand Schneider angesagt", {}, 60),
    ],
)
def test_ticks_and_bids_count(keep, columns, cells, options, score):
    assert keep("skat", LIST.format(columns, cells), **options).totals == {"Ida": score, "Max": 22, "Uwe": 23}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LIST.format(",notes", "won,Kontra!"), "row 2: the column 'notes' holds 'Kontra!'"),
        (LIST.format(",", "won,mit Hand"), "row 2: the unnamed column F holds 'mit Hand'"),
        (LIST.format(",hand", "won,maybe"), "row 2, player 'Ida': 'maybe' under hand is neither a tick"),
        (LIST.format(",Reizwrt", "won,33"), "did you mean reizwert"),
        (LIST.format(",notes", 'won,"so close'), "row 2: a quote opens before 'so close' and is not closed"),
        (LIST.format(",notes", 'won,"a') + 'Uwe,Max,spades,1,won,"b\n', "row 2: a quote opens"),
        (LIST.format("", "won") + "Uve,Ida,grand,1,won", "row 5: is 'Uve' a slip for 'Uwe'"),
        ("player,value\nIda,18\nMax,20\nUwe,22\nIda,24\nIde,30", "row 6: is 'Ide' a slip for 'Ida'"),
        (LIST.format("", "won") + "Kept by Ida", "row 5 holds only 'Kept by Ida'"),
        ("player,value\nIda,18\nMax,19\nUwe,22", "row 3, player 'Max': 19 is not the value of any game"),
        ("player,value,result\nIda,18,won\nMax,20,\nUwe,22,won", "row 3, player 'Max': result is empty"),
        (LIST.format("", "won").replace("hearts", "K"), "write the game 'K' out"),
        (LIST.format("", "won").replace("hearts", "Herz Hand Schneider"), "say whether schneider was announced"),
        (LIST.format(",Augen", "verloren,95"), "marked lost, but its points"),
    ],
    ids=lambda value: value[:12],
)
def test_what_may_mean_two_things_is_refused_by_row_and_cause(keep, text, message):
    with pytest.raises(InvalidInput, match=message):
        keep("skat", text)


def test_a_column_that_is_passed_over_is_named_once(keep):
    sheet = keep("skat", LIST.format(",Bemerkung,empty", 'won,"a good hand,\nwell played, too"') + "Summe,,,,\n")
    assert (sheet.notes, list(sheet.totals)) == (["the column 'Bemerkung' was passed over"], ["Ida", "Max", "Uwe"])
    assert repr(sheet).count("Bemerkung") == 1


def test_a_ruled_line_is_no_deal_and_a_blank_deal_is_named(keep):
    sheet = keep("skat", LIST.format("\n---,---,,-,", "won") + "Uwe,,,,\nIda,Max,null,,won\n=====")
    assert (len(sheet), sheet.notes) == (5, ["row 6 has no player and no game, and is taken as a passed deal"])


def test_a_lists_own_values_and_totals_are_compared(keep):
    head = "Nr;Grundwert;mit;ohne;Hand;gewonnen;verloren;Uwe;Ida;Max\n"
    sheet = keep(
        "skat",
        head + "1;10;2;;;30;;;30;\n2;12;;1;x;;70;;-40;\n3;9;1;;;18;;;-22;\n4;23;;;;23;;23;;\nSumme;;;;;;;23;-22;0",
    )
    assert sheet.totals == {"Ida": -24, "Max": 0, "Uwe": 23}
    assert sheet.differences == [
        "row 3: the sheet gives the game 70, and the rules give -72",
        "row 3: the sheet gives Ida a total of -40, and the rules give -42",
        "row 6: the sheet gives Ida a total of -22, and the rules give -24",
    ]


def test_a_german_form_with_a_header_of_two_rows(keep):
    text = """Spielliste;Tisch 3
    Spiel;Grundwert;Spitzen;;Gewinnstufen;;;Spielwert;;Uwe;;;Ida;;;Max;;;eingepasst
    ;;mit;ohne;Hand;Schneider;angesagt;+;-;Punkte;gew.;verl.;Punkte;gew.;verl.;Punkte;gew.;verl.;
    1;24;2;;x;x;;120;;;;;120;1;;;;;
    2;;;;;;;;;;;;;;;;;;x
    3;11;;3;;;;;88;;;;32;;1;;;;
    4"""
    sheet = keep("skat", text)
    assert (sheet.totals, sheet.differences, len(sheet)) == ({"Ida": 32, "Max": 0, "Uwe": 0}, [], 3)


@pytest.mark.parametrize(
    "text",
    [
        "Spieler;Wert\nIda;36\nMax;-96\nUwe;+23",
        "player,game,value,result\nIda,clubs,36,won\nMax,grand,48,lost\nUwe,null,23,won",
        "joueur;points\nIda;36\nMax;\N{MINUS SIGN}96\nUwe;23",
        "Spieler;gewonnen;verloren\nIda;36;\nMax;;96\nUwe;23;",
    ],
)
def test_the_declarer_and_the_value_are_enough(keep, text):
    assert keep("skat", text).totals == {"Ida": 36, "Max": -96, "Uwe": 23}


def test_a_blank_is_zero_where_the_others_have_all_the_tricks_and_is_named_where_not(keep):
    head = "round,Ida bid,Ida tricks,Max bid,Max tricks,Uwe bid,Uwe tricks\n"
    assert keep("ascenseur", head + "1,0,,1,1,1,-").totals == {"Ida": 10, "Max": 11, "Uwe": 0}
    sheet = keep("ascenseur", head + "1,0,,1,1,1,\n2,1,1,0,,0,")
    assert sheet.notes == ["round 2 is not counted, since row 3 has no tricks for Max"]
    with pytest.raises(InvalidInput, match="row 2, player 'Ida': bet is empty; if it was 0"):
        keep("ascenseur", head + "1,,0,1,1,1,0")


@pytest.mark.parametrize("first", ["cards,3,2,1", "Runde,3,2,1", "round,1,2,3"])
def test_a_descending_match_needs_no_option(keep, first):
    rows = [",Ida,,Max,,Uwe,", ",1,1,1,2,0,0", ",0,0,0,0,1,2", ",0,1,0,0,0,0"]
    sheet = keep("ascenseur", "\n".join(map(str.__add__, first.split(","), rows)))
    assert (sheet.totals, sheet.is_finished) == ({"Ida": 21, "Max": 20, "Uwe": 20}, True)


def test_our_own_csv_reads_back(tmp_path):
    match = finish_match(Ascenseur(max_cards=4).match(1, ["=Ida", "Max", "Uwe", "Eva"]), random.Random(1))
    match.sheet.to_csv(tmp_path / "ours.csv")
    sheet = read_sheet("ascenseur", tmp_path / "ours.csv")
    assert (sheet.rows, sheet.notes, sheet.differences) == (match.sheet.rows, [], [])


@pytest.mark.parametrize("game", [Ascenseur(players=7, miss_penalty=100), Skat(players=6, scoring="seeger")], ids=repr)
def test_a_large_table_fits_80_columns(game):
    match = finish_match(game.match(1, NAMES[: game.players]), random.Random(1))
    text = match.sheet.to_text(80)
    assert max(map(len, text.splitlines())) <= 80
    assert all(name in text and str(total) in text for name, total in match.sheet.totals.items())


def test_a_spreadsheet_that_unpacks_past_the_limits_is_refused(tmp_path):
    rows = wide(finish_match(Ascenseur(max_cards=2).match(1), random.Random(1)), str)
    with pytest.raises(InvalidInput, match="unpacks to more than the limit"):
        read_sheet(
            "ascenseur", rewritten(save(rows, tmp_path, "xlsx"), "sheet1.xml", lambda xml: xml + b" " * 6_000_000)
        )
    book = openpyxl.load_workbook(path := save(rows, tmp_path, "xlsx"))
    book.active["XFD1048576"] = "far"
    book.save(path)
    repeated = b'<table:table-row table:number-rows-repeated="99999999">'
    for file in (
        path,
        rewritten(save(rows, tmp_path, "ods"), "content.xml", lambda xml: xml.replace(b"<table:table-row>", repeated)),
    ):
        with pytest.raises(InvalidInput, match="more than the limit of 500,000 cells"):
            read_sheet("ascenseur", file)
    with pytest.raises(InvalidInput, match="it is damaged"):
        read_sheet("ascenseur", rewritten(save(rows, tmp_path, "xlsx"), "workbook.xml", lambda xml: xml[:99]))
