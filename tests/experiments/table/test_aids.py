"""Hints, undo, giving up, and a bot that plays the deal out."""

import json
import signal
import sys
from pathlib import Path

import pexpect
import pytest

from support import HANDS, play, skat_deal
from tricklab.agents import load_agent
from tricklab.experiments import TableSession, decisions, load_moves, review
from tricklab.experiments.table.session import DealEnded
from tricklab.simulator import Aid, Ascenseur, IllegalMove, Skat, read_records, replay, to_iss, write_records


def waiting_session(game, bots=(1, 2)):
    session = TableSession(game.match(3), {player: load_agent("heuristic", game) for player in bots})
    while session.advance():
        pass
    return session


def saved(item, tmp_path):
    write_records(file := tmp_path / "saved.jsonl", item)
    return next(read_records(file)), json.loads(file.read_text().splitlines()[-1])["version"]


def test_undo_goes_back_to_the_persons_last_choice_and_the_record_notes_it(tmp_path):
    session = waiting_session(Ascenseur(players=3, order=[5]))
    before = session.match.deal.copy()
    assert saved(session.match, tmp_path)[1] == 2
    with pytest.raises(IllegalMove, match="no move of yours"):
        session.undo(0)
    session.play(0, session.hint(0).best)
    while session.advance():
        pass
    session.undo(0)
    match, version = saved(session.match, tmp_path)
    assert (match.deal, match.deal.aids, version) == (before, (Aid("hint", 0, 0), Aid("undo", 0, 0)), 2)
    with pytest.raises(IllegalMove, match="only against bots"):
        waiting_session(Skat(), bots=[1]).undo(0)


@pytest.mark.parametrize("game", [Skat(), Ascenseur(players=3, order=[4, 4])], ids=repr)
def test_a_bot_plays_out_one_deal_also_after_a_save(game, tmp_path):
    session = waiting_session(game)
    session.play_out(0)
    session = TableSession(saved(session.match, tmp_path)[0], {x: load_agent("heuristic", game) for x in (1, 2)})
    while session.advance():
        pass
    assert ([aid.kind for aid in session.match.deals[0].aids], len(session.match.deals)) == (["play out"], 1)
    assert session.waits_for == 0


@pytest.mark.parametrize(
    ("moves", "rules", "scores"),
    [
        ("pass,pass,18,clubs hand", {}, [-96, 0, 0]),
        ("pass,pass,18,clubs hand,CJ", {"scoring": "seeger"}, [-146, 40, 40]),
        ("pass,pass,18,grand hand schneider", {}, [-288, 0, 0]),
        ("pass,pass,18,null hand", {}, [-70, 0, 0]),
        ("50,hold,pass,pass,clubs hand", {}, [-120, 0, 0]),
        ("pass,pass,18,clubs hand,kontra,pass", {"kontra": True}, [-192, 0, 0]),
    ],
)
def test_a_declarer_who_gives_up_loses_at_the_value_so_far(moves, rules, scores, tmp_path):
    deal = skat_deal(moves, **rules)
    with pytest.raises(IllegalMove, match="only the declarer"):
        deal.give_up(1)
    deal.give_up(0)
    assert (deal.scores, "given up x 2" in deal.working, saved(deal, tmp_path)) == (scores, True, (deal, 2))
    assert deal.game.view_from_json(deal.view(1).to_json()) == deal.view(1)
    assert next(replay(tmp_path / "saved.jsonl")).summary["ended"] == "resigned"
    if not rules:
        (tmp_path / "iss.sgf").write_text(to_iss(deal))
        assert next(replay(tmp_path / "iss.sgf")).summary["score"] == scores[0]


def test_the_end_of_a_deal_shows_the_dealt_skat_and_the_discards():
    session = TableSession(Skat().match(3), {})
    deal = session.match.deal
    dealt, laid = deal.skat, deal.hands[0][:2]
    play(deal, f"pass,pass,18,pickup,{laid[0]},{laid[1]},grand")
    (ended,) = (event for event in session.give_up(0) if isinstance(event, DealEnded))
    assert ended.piles == {"the skat as dealt": dealt, "the discards": list(laid)}
    assert (session.match.totals[0] < 0, session.match.deal.deal_number) == (True, 2)
    with pytest.raises(IllegalMove, match="only the declarer"):
        Skat().deal(hands=HANDS).give_up(0)


@pytest.mark.slow
@pytest.mark.parametrize("ending", [signal.SIGHUP, signal.SIGTERM, signal.SIGKILL])
def test_a_second_table_on_one_file_is_refused_and_no_signal_loses_a_move(ending, tmp_path):
    command = f"{Path(sys.executable).with_name('tricklab')} play ascenseur --rule order=5,5 --level random --seed 1"

    def heed_hangups():  # under nohup, the table would inherit an ignored SIGHUP
        signal.signal(signal.SIGHUP, signal.SIG_DFL)

    with pexpect.spawn(command, timeout=300, encoding="utf-8", cwd=tmp_path, preexec_fn=heed_hangups) as child:
        for prompt, line in (("bet", "2"), ("play", "undo"), ("bet", "1")):
            child.expect(f"{prompt}> ")
            child.sendline(line)
        child.expect("play> ")
        shown, status = pexpect.run(command, withexitstatus=True, encoding="utf-8", cwd=tmp_path)
        assert (status, "another process is at work in ascenseur-match.jsonl" in shown) == (2, True)
        child.kill(ending)
        child.expect(pexpect.EOF)
        assert "Traceback" not in child.before
    (match,) = read_records(tmp_path / "ascenseur-match.jsonl")
    assert (match.deal.bets[0], len(match.deal.moves)) == (1, 4)


def test_a_seat_that_was_handed_to_a_bot_can_be_taken_back():
    session = TableSession(Ascenseur(players=3).match(1), {})
    assert session.take_back(0) == []
    session.play_out(0)
    assert (session.waits_for, session.has_handed_over(0)) == (None, True)
    session.take_back(0)
    assert (session.waits_for, [aid.kind for aid in session.match.deal.aids]) == (0, ["play out", "take back"])


def test_every_aid_stays_in_the_record():
    session = waiting_session(Ascenseur(players=3, order=[5]))
    for _ in range(2):
        session.play(0, session.hint(0).best)
        session.undo(0)
    assert [aid.kind for aid in session.match.deal.aids] == ["hint", "undo"] * 2


@pytest.mark.parametrize("move", ["pickup", "rum"])
def test_no_undo_goes_back_past_cards_that_were_shown(move):
    session = TableSession(Skat(rum=True).match(3), dict.fromkeys((1, 2), load_agent("heuristic", Skat())))
    play(session.match.deal, f"pass,pass,18,{move}")
    session.play(0, session.match.legal_moves()[:1])
    session.undo(0)  # the discard
    assert not session.may_undo(0)
    with pytest.raises(IllegalMove, match="you have been shown cards"):
        session.undo(0)


def test_a_stand_ins_moves_are_not_credited_to_the_person(tmp_path):
    game = Ascenseur(players=3, order=[6])
    session = TableSession(game.match(3, ["Anna", "B", "C"]), {x: load_agent("heuristic", game) for x in (1, 2)})
    own = []
    for turn in range(7):
        while session.match.player_to_move:
            session.advance()
        if turn in (1, 2, 5):
            session.play_out(0)
            session.advance()
        else:
            session.take_back(0)
            own.append(len(session.match.deal.moves) + 1)
            session.play(0, session.match.legal_moves()[:1])
    while session.advance():
        pass
    write_records(file := tmp_path / "match.jsonl", session.match)
    moves = load_moves(file)
    assert (moves.number[moves.player == "Anna"].tolist(), (moves.player == "stand-in").sum()) == (own, 3)
    assert sum(len(batch.actions) for batch in decisions(file, player="Anna")) == 4
    assert {1} <= set(review(file, player="Anna", worlds=64).number) <= set(own)
    assert "stand-in" in set(review(file, worlds=64).player)
