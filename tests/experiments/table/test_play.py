"""`tricklab play`, in a pseudo-terminal and by script."""

import os
import re
import sys
from pathlib import Path

import pexpect
import pytest
from typer.testing import CliRunner

from support import EVERY_HOUSE_RULE
from tricklab.experiments.cli import app
from tricklab.simulator import Ascenseur, InvalidInput, Skat, read_records, write_records
from tricklab.simulator.model.internals import deals_of

TRICKLAB = str(Path(sys.executable).with_name("tricklab"))


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def play(arguments, *lines):
    return CliRunner().invoke(
        app, ["play", *arguments.split()], "".join(f"{x}\n" for x in lines), catch_exceptions=False
    )


def first_legal_move(screen):
    plain = re.sub(r"\(\d+ is forbidden\), ", "", re.sub(r"\x1b\[[\d;?]*\w", "", screen))
    move = re.findall(r"legal  +([^,\r]+)", plain)[-1].strip()
    return move.split()[0] if move[0] in "♣♠♥♦" else move


def sit_down(arguments, stop_at_deal=None):
    """Plays by what the screen offers, and gives the exit status and all that was shown."""
    shown, colours = "", {"TERM": "xterm-256color", "NO_COLOR": ""}
    with pexpect.spawn(
        TRICKLAB, ["play", *arguments.split()], 120, encoding="utf-8", dimensions=(50, 200), env=os.environ | colours
    ) as child:
        child.delaybeforesend = None
        while child.expect([r"[a-z]> ", pexpect.EOF]) == 0:
            shown += child.before
            child.sendintr() if f"Deal {stop_at_deal} of" in shown else child.sendline(first_legal_move(child.before))
        shown += child.before
    return child.exitstatus, shown


@pytest.mark.parametrize("rules", ["skat --rule length=3", "ascenseur --rule max_cards=3"])
def test_a_match_that_is_interrupted_and_resumed_ends_as_an_unbroken_one(rules):
    status, shown = sit_down(f"{rules} --seed 1 --level easy", stop_at_deal=2)
    assert (status, "Traceback" in shown, "\x1b[1;" in shown) == (130, False, True)
    (saved,) = read_records(file := f"{rules.split()[0]}-match.jsonl")
    assert len(saved.deals) == 1
    status, shown = sit_down(rules.split()[0])
    assert (status, "Going on with" in shown, "Winner" in shown) == (0, True, True)
    assert sit_down(f"{rules} --seed 1 --level easy --save unbroken.jsonl")[0] == 0
    assert Path(file).read_text() == Path("unbroken.jsonl").read_text()
    assert next(read_records(file)).is_over


def test_a_typo_asks_again_and_commands_make_no_move():
    done = play("ascenseur --seed 1", "zz", "7", "0 1", ",", "", "hint", "moves", "sheet", "0", "quit")
    for text in (
        "'zz' is neither a card",
        "only 1 trick",
        "is not one move",
        "the advised one first",
        "No deal has been",
    ):
        assert text in done.stdout
    assert next(read_records("ascenseur-match.jsonl")).deal.moves[0] == "0"


def test_the_dealer_sees_the_forbidden_bet_and_how_the_scores_come_about():
    people = "--player A --player B --player C --rule players=3 --rule max_cards=1"
    shown = play(f"ascenseur {people} --seed 1", "", "0", "", "0", "", "1", "0", *[""] * 6).stdout
    assert "0, (1 is forbidden)" in shown
    assert "may not make the bets add up to 1" in shown
    assert shown.count("bet 0 and took 0: 10 + 0 = 10") == 2


def test_a_person_is_shown_no_card_that_their_seat_has_not_seen():
    for seed in range(6):
        shown = play(f"skat --seed {seed} --save {seed}.jsonl", "pass").stdout
        deal = deals_of(next(read_records(f"{seed}.jsonl")))[0]
        view = deal.view(0)
        face_up = deal.view(deal.declarer).hand if "ouvert" in " ".join(view.moves) else []
        seen = {view.game.move_words[view.game.move_code(card)] for card in re.findall(r"[♣♠♥♦]\w+", shown)}
        assert view.is_over or set(view.hand) <= seen <= {*view.hand, *view.moves, *face_up}
        assert ("lays a card down" in shown) == ("pickup" in view.moves)


def test_two_discards_go_on_one_line_or_not_at_all():
    match = Skat().match(1, ["You", "easy 1", "easy 2"])
    for move in ("pass", "pass", "18", "pickup"):
        match.play(move)
    write_records("skat-match.jsonl", match)
    first, second, third = match.view(0).hand[:3]
    play("skat", f"{first} zz", f"{first} {second} {third}", f"{second}, {third}")
    assert next(read_records("skat-match.jsonl")).deal.moves[4:] == [second, third]


def test_any_rules_and_a_table_at_which_some_sit_out():
    match = Skat(players=5, length=5, **EVERY_HOUSE_RULE).match(3, ["You", *(f"medium {n}" for n in range(1, 5))])
    write_records("match.jsonl", match)
    assert sit_down("skat --save match.jsonl")[0] == 0
    assert next(read_records("match.jsonl")).is_over


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("ascenseur --rule players=5", "has the rules Ascenseur"),
        ("ascenseur --seed 0", "has the seed 1, not 0"),
        ("ascenseur --player Bob", "has the people"),
        ("ascenseur --level hard", "has the players"),
        ("skat --save ascenseur-match.jsonl", "holds a match of ascenseur"),
        ("skat --save deal.jsonl", "something other than one match"),
        ("skat --level nobody", "unknown agent"),
        ("skat --player A --player B --player C --player D", "no room"),
        ("skat --save nowhere/match.jsonl", "cannot write"),
        ("ascenseur --save own.jsonl", "name them again with --level"),
    ],
)
def test_bad_input_harms_no_saved_match(arguments, message):
    play("ascenseur --seed 1", "0")
    write_records("deal.jsonl", Skat().deal(1))
    write_records("own.jsonl", Ascenseur().match(1, ["You", "bot 1", "bot 2", "bot 3"]))
    before = {file: file.read_bytes() for file in Path().iterdir()}
    with pytest.raises(InvalidInput, match=message):
        play(arguments)
    assert {file: file.read_bytes() for file in Path().iterdir()} == before


def test_a_finished_match_is_kept_and_the_next_gets_a_file_of_its_own():
    play("ascenseur --rule max_cards=1", "0", "")
    before = Path("ascenseur-match.jsonl").read_text()
    assert "A new match in ascenseur-match-2.jsonl" in play("ascenseur").stdout
    assert "Winner" in play("ascenseur --save ascenseur-match.jsonl").stdout
    assert Path("ascenseur-match.jsonl").read_text() == before


def test_at_a_shared_terminal_the_up_arrow_shows_nothing_that_another_has_typed():
    arguments = "play ascenseur --player A --player B --level random --rule order=9,9 --seed 1"
    with pexpect.spawn(TRICKLAB, arguments.split(), 120, encoding="utf-8", env=os.environ | {"TERM": "xterm"}) as child:
        for prompt, line in (
            ("only you can see. ", ""),
            ("bet> ", "secret"),
            ("bet> ", "1"),
            ("only you can see. ", ""),
        ):
            child.expect(prompt)
            child.sendline(line)
        child.expect("bet> ")
        child.sendline("\x1b[A" * 2 + "help")
        child.expect("bet> ")
        assert ("secret" in child.before, "Type a move" in child.before) == (False, True)
