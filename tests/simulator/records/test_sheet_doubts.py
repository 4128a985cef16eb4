"""A sheet's columns get their meaning from their headings or from every row, and what is in doubt is refused."""

import csv
import io

import openpyxl
import pytest
from typer.testing import CliRunner

from sheet_writers import rewritten, save
from tricklab.experiments.cli import app
from tricklab.simulator import InvalidInput, ScoreKeeper, read_sheet

GAMES = "Geber;Spieler;Spiel;Spitzen;{}\nUwe;Ida;Pik;mit 2;{}\nIda;Max;Karo;ohne 1;{}\nMax;Uwe;Grand;mit 3;{}\n"
ROUND = [["round", "player", "bet", "tricks"], [1, "Ida", 0, 0], [1, "Max", 1, 1], [1, "Uwe", 1, 0]]


@pytest.mark.parametrize(
    ("cells", "totals"),
    [
        (("Wert", 33, 18, 96), [33, 18, 96]),
        (("Augen", 33, 18, 96), [-66, -54, 120]),
        (("Punkte", 33, -36, 96), [33, -36, 96]),
        (("Punkte", 75, 45, 81), [33, -36, 96]),
        (("Ergebnis", "+33", "+18", "+96"), [33, 18, 96]),
        (("Ergebnis;Punkte", "gew.;33", "gew.;18", "verl.;96"), [33, 18, -192]),
        (("Ergebnis;Augen", "gew.;75.0", "verl.;45", "gew.;81"), [33, -36, 96]),
        (("Punkte;Wert", "33;33", "-36;-36", "96;96"), [33, -36, 96]),
    ],
)
def test_a_heading_or_every_row_tells_card_points_from_values(keep, cells, totals):
    assert keep("skat", GAMES.format(*cells)).totals == dict(zip(["Ida", "Max", "Uwe"], totals, strict=True))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GAMES.format("Punkte", 33, 18, 96), "may hold card points or the games' values.*'Augen'.*'Wert'"),
        (GAMES.format("Ergebnis", 33, 18, 96), "may hold card points or"),
        (GAMES.format("Punkte", 33, 19, 96), "may hold card points or"),  # one slip decides nothing
        (GAMES.format("Punkte", 44, 27, 120), "may hold card points or"),  # with levels that nobody noted
        (GAMES.format("Punkte;Wert", "33;33", "18;18", "96;96"), "may hold card points or"),
        (GAMES.format("Punkte", 33, -36, 97), "row 4: the column 'Punkte' holds neither"),
        (GAMES.format("Ergebnis", 45, 58, 850), "row 4, player 'Uwe': result must be a whole number from 0 to 120"),
        (GAMES.format("Punkte", 45, 58, 850), "row 4, player 'Uwe': card points must be a number"),
        ("player,game,result\nIda,spades,55\nMax,clubs,48\nUwe,hearts,70", "add the missing matadors"),
        ("player,value\nJörg,18\nMax,20\nUwe,22\nJörg,24\nJoerg,30\nJoerg,36", "is 'Joerg' a slip for 'Jörg'"),
        (GAMES.format("Wert", 33, 18, "96\nMontag\nUwe;Ida;Pik;mit 2;33"), "row 5 holds only 'Montag'"),
        (GAMES.format("Wert;Strafe", 33, "18;10", 96), "row 3: the column 'Strafe' holds '10'"),
        ("No,Ida,Max,Uwe\n1,18,,\n2,,20,\n3,48,,", "may hold each deal's scores or running totals.*'Ida total'"),
        ("Spieler;gewonnen;verloren\nIda;36;\nMax;;48\nUwe;;23", "row 4, player 'Uwe': 23 is not twice"),
    ],
    ids=range(14),
)
def test_what_is_in_doubt_is_refused_with_the_way_out(keep, text, message):
    with pytest.raises(InvalidInput, match=message):
        keep("skat", text)


@pytest.mark.parametrize(
    ("text", "totals"),
    [
        ("No,Ida,Max,Uwe\n1,18,0,0\n2,0,-40,0\n3,0,0,0\n4,48,0,0", [66, -40, 0]),
        ("No,Ida,Max,Uwe\n1,18,0,0\n2,18,-40,0\n3,18,-40,0\n4,66,-40,0", [66, -40, 0]),
        ("No,Ida score,Max score,Uwe score\n1,18,,\n2,,20,\n3,48,,", [66, 20, 0]),
        ("No,Ida total,Max total,Uwe total\n1,18,,\n2,,20,\n3,48,,", [48, 20, 0]),
        ("Nr;gewonnen;verloren;Ida;Max;Uwe\n1;36;;36;;\n2;;48;;-96;\n3;;23;-10;;", [-10, -96, 0]),
        ("Freitag;2026-03-13;Tisch 2\n" + GAMES.format("Wert", 33, 18, 96), [33, 18, 96]),
        (GAMES.format("Wert", 33, 18, 96) + "\nSamstag;14.03.\n" + GAMES.format("Wert", 33, 18, 96), [66, 36, 192]),
    ],
    ids=range(7),
)
def test_lists_as_other_tables_keep_them(keep, text, totals):
    sheet = keep("skat", text)
    assert (sheet.totals, sheet.differences) == (dict(zip(["Ida", "Max", "Uwe"], totals, strict=True)), [])


def test_bierlachs_is_not_scored_for_a_first_dealer_who_is_guessed(keep):
    with pytest.raises(InvalidInput, match="add a dealer column"):
        keep("skat", "No,value,Ida,Max,Uwe,Eva\n1,18,18,,,", scoring="bierlachs")


def test_a_number_counts_however_a_spreadsheet_writes_it(keep):
    text = "player,game,with,result,push,hand\nIda,grand,2.0,75,,1.0\n" + "Max,null,,won\n" * 3 + "Uwe,ramsch,,70,2.0"
    sheet = keep("skat", text, names=["Ida", "Max", "Uwe"], bock=True, bock_ramsch=True)
    assert sheet.totals == {"Ida": 96, "Max": 3 * 46, "Uwe": -280}


def test_a_total_of_values_is_compared_and_a_difference_sets_the_exit_status(tmp_path):
    for total, status in (("Summe;;;;147", 0), ("Summe;;;;150", 1), ("Summe;Max;;;18", 0), ("Summe;Max;;;20", 1)):
        (tmp_path / "list.csv").write_text(GAMES.format("Wert", 33, 18, 96) + total)
        done = CliRunner().invoke(app, ["sheet", "skat", str(tmp_path / "list.csv")], catch_exceptions=False)
        assert (done.exit_code, "Differs in row 5" in done.stdout) == (status, bool(status))


def test_scores_beside_bets_that_fit_two_ways_are_refused(keep):
    text = "cards,Ida bet,Ida points,Max bet,Max points\n2,0,10,1,\n2,0,10,0,\n"
    with pytest.raises(InvalidInput, match=r"may hold each round's scores or running totals.*head them 'total'"):
        keep("ascenseur", text)
    assert keep("ascenseur", text.replace("points", "total")).totals == {"Ida": 10, "Max": 0}


@pytest.mark.parametrize(("cell", "what"), [("#DIV/0!", "the error '#DIV/0!'"), ("=C3-1", ".*formula")])
@pytest.mark.parametrize("file_type", ["xlsx", "utf-8 ;"])
def test_a_cell_without_a_value_is_refused_by_its_address(cell, what, file_type, tmp_path):
    with pytest.raises(InvalidInput, match=f"cell D2 holds {what}"):
        read_sheet("ascenseur", save([ROUND[0], [1, "Ida", 0, cell], *ROUND[2:]], tmp_path, file_type))


@pytest.mark.parametrize(
    "cell",
    [
        b'table:formula="of:=[.C3]"/>',
        b'xmlns:x="urn:x" x:value-type="error" office:value-type="float" office:value="0"/>',
    ],
)
def test_so_it_is_in_an_open_document(cell, tmp_path):
    def broken(xml):
        before, _, after = xml.rpartition(b"</table:table-row>")
        return before + b"<table:table-cell " + cell + b"</table:table-row>" + after

    with pytest.raises(InvalidInput, match="cell E4 holds"):
        read_sheet("ascenseur", rewritten(save(ROUND, tmp_path, "ods"), "content.xml", broken))


def test_a_hidden_worksheet_is_never_read(tmp_path):
    book = openpyxl.Workbook()
    for sheet, rows in ((book.active, [[*ROUND[0], "cards"], [1, "Old", "#REF!"]]), (book.create_sheet("new"), ROUND)):
        for row in rows:
            sheet.append(row)
    book.active, book.worksheets[0].sheet_state = 1, "hidden"
    book.save(tmp_path / "book.xlsx")
    sheet = read_sheet("ascenseur", tmp_path / "book.xlsx")
    assert (sheet.totals["Max"], sheet.notes) == (11, ["the hidden worksheet 'Sheet' was passed over"])


@pytest.mark.parametrize("delimiter", ",;\t|")
def test_no_name_becomes_a_formula_wherever_a_spreadsheet_splits(delimiter, tmp_path):
    names = ["x;=1+1;", 'y|"@A1', "'=z; -2"]
    keeper = ScoreKeeper("ascenseur", names)
    keeper.replace([0, 0, 0, [1, 0, 0]])
    for text in (keeper.to_csv(tmp_path / "kept.csv"), keeper.sheet.to_csv()):
        cells = [cell for row in csv.reader(io.StringIO(text), delimiter=delimiter) for cell in row]
        assert not [cell for cell in cells if cell.lstrip(' "').startswith(("=", "+", "-", "@"))]
    assert read_sheet("ascenseur", tmp_path / "kept.csv").totals == keeper.sheet.totals


@pytest.mark.parametrize("text", ["", "\ufeff"])
def test_an_empty_file_gets_one_message(keep, text, caplog):
    with pytest.raises(InvalidInput, match="there is no header"):
        keep("skat", text)
    assert caplog.text == ""
