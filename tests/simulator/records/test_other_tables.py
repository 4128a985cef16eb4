"""Ascenseur as other tables score it: their formulas, their decks, their penalties, and their comings and goings."""

import random
from contextlib import suppress
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tricklab.simulator import InvalidInput, ScoreKeeper, read_sheet
from tricklab.simulator.records.rule_files import read_options

NAMES = ["Ida", "Max", "Uwe"]
HEAD = "cards,Ida bet,Ida tricks,Max bet,Max tricks,Uwe bet,Uwe tricks\n"


@pytest.fixture
def keep(keep):
    return partial(keep, "ascenseur")


@pytest.mark.parametrize(
    ("rules", "totals"),
    [
        (["made=10 + bet * bet", "over=tricks", "under=-5 * off"], [19, 4, -10]),
        (["made=cards + bet^2", "miss_penalty=2"], [17, -6, -4]),
        (["over=-5", "under=(tricks - 7) // 2"], [13, -5, -3]),
        (["scoring=tricks-count"], [13, 4, 1]),
        (["scoring=miss-costs-bet"], [13, -11, -13]),
        (["scoring=squares"], [19, -30, -15]),
        (["scoring=rikiki"], [16, -6, -4]),
        (["scoring=wizard", "over=0"], [50, 0, -20]),
    ],
)
def test_any_scoring_is_three_formulas(keep, rules, totals):
    assert list(keep(HEAD + "8,3,3,1,4,3,1", **read_options("ascenseur", None, rules)).totals.values()) == totals


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("__import__('os')", "only whole numbers"),
        ("abs(bet)", "only whole numbers"),
        ("bet.real", "only whole numbers"),
        ("1 if bet else 2", "only whole numbers"),
        ("1.5 * bet", "only whole numbers"),
        ("10 +", "can't be read"),
        ("bets", "did you mean bet"),
        ("9^9^9^9", "above the limit|exponent"),
        ("1000001", "above the limit of 1,000,000"),
        ("bet / 2", "no whole number"),
        ("10 / bet", "divides by 0"),
        ("1+" * 100 + "1", "limit of 200 characters"),
        (True, "must be a formula"),
    ],
)
def test_a_formula_is_arithmetic_and_nothing_else(formula, message):
    with pytest.raises(InvalidInput, match=message):
        ScoreKeeper("ascenseur", NAMES, made=formula)


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from([*"0129()+-*/^ ", "bet", "off", "//", "e", "j", "not", "\0"]), max_size=150))
def test_no_formula_gives_anything_but_a_score_or_a_message(parts):
    with suppress(InvalidInput):
        keeper = ScoreKeeper("ascenseur", NAMES, over="".join(parts))
        keeper.replace([0, 0, 0, [1, 0, 0]])
        assert abs(keeper.sheet.totals["Ida"]) <= 10**6


def test_two_players_and_two_decks(keep):
    text = "cards,Ida bet,Ida tricks,Max bet,Max tricks\n40,25,25,16,15"
    assert keep(text, decks=2).totals == {"Ida": 35, "Max": 0}
    with pytest.raises(InvalidInput, match=r"row 2: there are too few cards.*decks=2"):
        keep(text)
    assert ScoreKeeper("ascenseur", list("ABCDEFGH"), decks=2, order="down").next_entry.special == ("no trumps",)


@pytest.mark.parametrize("penalty", ["3", "-3"])
def test_a_penalty_costs_whichever_way_it_is_written(keep, penalty):
    text = f"Runde;Spieler;Ansage;Stiche;Strafe;Summe\n1;Ida;0;0;{penalty};7\n1;Max;1;1;;11\n1;Uwe;1;0;{{}};0"
    sheet = keep(text.format("-"))
    assert (sheet.totals, sheet.differences, sheet.notes) == ({"Ida": 7, "Max": 11, "Uwe": 0}, [], [])
    with pytest.raises(InvalidInput, match="write all with a minus or all without"):
        keep(text.format(-int(penalty)))
    with pytest.raises(InvalidInput, match="the column 'Bonus' holds"):
        keep(text.format("").replace("Strafe", "Bonus"))


@pytest.mark.parametrize(
    ("rows", "totals", "dealers"),
    [
        ("1,0,0,1,1,1,0\n2,1,1,0,1,,\n3,2,2,0,1,,", [33, 11, 0], "Uwe Ida Max"),
        ("1,,,1,1,1,0\n2,1,1,0,0,2,1", [11, 21, 0], "Uwe Ida"),
        ("1,0,0,1,1,1,0\n2,parti,,0,0,1,2\n3,2,2,0,1,0,0", [22, 21, 10], "Uwe Max Uwe"),
        ("1,0,0,1,1,1,0\n26,20,20,5,6,,", [40, 11, 0], "Uwe Ida"),
    ],
)
def test_players_leave_and_join(keep, rows, totals, dealers):
    sheet = keep(HEAD + rows)
    assert (list(sheet.totals.values()), [row["dealer"] for row in sheet.rows]) == (totals, dealers.split())
    assert len(sheet.notes) == ("parti" not in rows)


@pytest.mark.parametrize(
    "rows",
    ["1,0,0,1,1,1,0\n2,,,0,0,1,2\n3,2,2,0,1,0,0", "1,,,1,1,1,\n2,,,1,1,2,1\n3,2,2,1,1,1,"],
    ids=["in the middle", "where a blank is 0"],
)
def test_blanks_that_may_be_a_forgotten_bet_are_refused(keep, rows):
    with pytest.raises(InvalidInput, match=r"player 'Ida': bet is empty.*write 'out'"):
        keep(HEAD + rows)


def test_a_player_who_joins_gets_rows_of_their_own(keep):
    text = "round,player,bet,tricks\n1,Ida,0,0\n1,Max,0,1\n2,Max,1,1\n2,Eva,0,0\n2,Ida,0,1"
    assert keep(text).totals == {"Ida": 10, "Max": 11, "Eva": 10}


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"leaves": "Eva"}, "unknown player 'Eva'"),
        ({"joins": "ida"}, "Ida is at the table already"),
        ({"joins": "Eva", "before": "Ida"}, "unknown key 'before'"),
        ({"penalty": {"Ida": "five"}}, "a penalty must be a whole number"),
        ({"penalty": "Ida"}, "gives the points by name"),
    ],
)
def test_a_bad_extra_entry_changes_nothing(entry, message):
    keeper = ScoreKeeper("ascenseur", NAMES)
    keeper.replace([0, 0, 0, [1, 0, 0]])
    before = keeper.sheet.to_dict()
    with pytest.raises(InvalidInput, match=message):
        keeper.enter(entry)
    assert keeper.sheet.to_dict() == before


@pytest.mark.parametrize("seed", range(20))
def test_an_evening_with_all_of_that_reads_back_and_can_be_undone(seed, tmp_path):
    rng, people = random.Random(seed), [*NAMES, "Eva", "Jo"]
    keeper, states = ScoreKeeper("ascenseur", NAMES, order="down", scoring="squares"), []
    while (due := keeper.next_entry) and len(states) < 30 + 3 * seed:
        name, state = rng.choice(people), keeper.sheet.to_dict()
        usual = rng.randint(0, 3) if due.player else {rng.choice(due.playing): due.cards}
        extras = [{"leaves": name}, {"joins": name}, {"joins": name, "after": "Ida"}, {"penalty": {name: 4}}]
        with suppress(InvalidInput):
            keeper.enter(rng.choice(extras) if rng.random() < (0.1 if due.bets else 0.7) else usual)
            states.append(state)
    keeper.to_csv(tmp_path / "kept.csv")
    sheet = read_sheet("ascenseur", tmp_path / "kept.csv")
    assert (sheet.rows, sheet.notes, sheet.differences) == (keeper.sheet.rows, [], [])
    assert (sheet.next_entry.playing, sheet.next_entry.penalties) == (
        keeper.next_entry.playing,
        keeper.next_entry.penalties,
    )
    for state in reversed(states):
        keeper.undo()
        assert keeper.sheet.to_dict() == state
