"""The client for the International Skat Server, against a server of the tests' own."""

import os
import signal
import subprocess
import sys
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from iss_server import PASSWORD, IssServer
from support import reference_file
from tricklab.agents import Agent, load_agent
from tricklab.experiments import rate, review
from tricklab.experiments.iss.archive import appending
from tricklab.experiments.iss.client import Client, Patience
from tricklab.experiments.iss.line import MAX_LINE_BYTES, Account
from tricklab.simulator import BrokenRecord, InvalidInput, Skat, replay
from tricklab.simulator.games.skat.iss_seat import IssSeat

GAME = Skat()
QUICK = Patience(pauses=(0.01, 0.02, 0.04), for_table=0.5)


class Noting(Agent):
    """It notes each view. Now and then it plays at random, for rare declarations."""

    def __init__(self, choose=None):
        self.views, self.choose = [], choose

    def act(self, view, rng):
        self.views.append(view.to_json())
        if self.choose:
            return self.choose(view)
        is_wild = view.phase in ("pickup", "declare") and view.hand[-1][1] == "7"
        return load_agent("uniform" if is_wild else "heuristic", GAME).act(view, len(view.to_json()))


def run(server, agent, games, out, invited=None, patience=QUICK):
    told, invited = [], [x.partition(":")[0] for x in server.others] if invited is None else invited
    with server, appending(out) as append:
        account = Account.checked(f"127.0.0.1:{server.port}", "ada", PASSWORD)
        client = Client(account, load_agent(agent, GAME), games, invited, server.seats, append, told.append, patience)
        client.run()
    assert all(line.isprintable() and PASSWORD not in line for line in told)
    return client, told


def games_then_leave(*seats, has_faults=False):
    def script(server):
        server.open_table()
        for seat in seats:
            server.live_game(seat, has_faults)
        server.let_go()

    return script


def test_300_games_through_every_fault(tmp_path):
    seats = [2, 1, 0, None] * 99 + [2, 1, 0]
    server, agent = IssServer(games_then_leave(*seats, has_faults=True), you="ada:2", seats=4), Noting()
    client, told = run(server, agent, 300, out := tmp_path / "games.sgf")
    assert (client.played, client.mind.stand_in_moves, out.read_text().splitlines()) == (300, 0, server.records)
    assert not any(isinstance(game, BrokenRecord) for game in replay(out))
    assert rate(out).players.set_index("name").deals["ada:2"] == 300
    assert set(server.views) <= set(agent.views)  # it may also have thought about a move that came too late
    assert len(set(agent.views) - set(server.views)) <= server.met["resigned"] + server.met["timeout while thinking"]
    assert not [line for line in told if not line.startswith(("game ", "at the table", "the connection", "logged in"))]
    assert told[-1] == "game 300 of 300: " + ", ".join(f"{x} {server.totals[x]}" for x in ("ada:2", *server.others))
    faults = "lobby, pieces, split declaration, open game, shown cards, resignation out of turn, resigned, lost null, "
    faults += "failed schneider, failed schwarz, timeout while thinking, return in mid-trick, sitting out"
    assert [fault for fault in faults.split(", ") if server.met[fault] < 2] == []


def test_a_move_that_crosses_the_end_of_its_game_does_no_harm(tmp_path):
    def script(server):
        server.open_table()
        server.get_ready()
        server.deal(GAME.deal(seed=1), 1)
        server.clients_move()
        server.play("w", "TI.1")
        server.end(f"(;GM[Skat]MV[w {server.moves[0][1]} w TI.1 ]R[d:-1] ;)")
        server.tell("error _game_not_started")
        server.live_game(0, has_faults=False)
        server.let_go()

    client, told = run(IssServer(script), "heuristic", 2, tmp_path / "games.sgf")
    assert (client.played, [line for line in told if "refused" in line]) == (2, [])


def test_the_real_games_pass_from_all_seats(tmp_path):
    path = reference_file("iss_games.sgf")
    lines, games = path.read_text().splitlines(), [game for game in replay(path) if not isinstance(game, BrokenRecord)]
    assert len(games) == 61
    moves, wanted = {}, set()

    def script(server):
        server.open_table()
        for game, seat in ((game, seat) for game in games for seat in range(3)):
            deal = game.deal()
            for number, (mover, move) in enumerate(deal.history, 1):
                if mover == seat:
                    wanted.add(view := deal.before(number).view(seat).to_json())
                    moves[view] = move
            server.real_game(lines[game.line - 1], deal.before(1), seat)
        server.let_go()

    agent = Noting(lambda view: moves.get(view.to_json(), view.legal_moves[0]))
    client, told = run(IssServer(script), agent, 183, tmp_path / "games.sgf")
    assert (client.played, wanted - set(agent.views), [line for line in told if "can't" in line]) == (183, set(), [])


@given(st.data())
def test_an_auction_with_any_numbers_has_a_view_with_the_same_turn_and_games(data):
    seats, deal = [IssSeat(seat) for seat in range(3)], GAME.deal(seed=1)
    hands, bid, listener = ".".join(card for hand in deal.hands[:3] for card in hand), 17, 0

    def make(who, move):
        assert who == "w" or [seat.view() is not None for seat in seats] == [own == who for own in range(3)]
        for seat in seats:
            seat.take(str(who), move)

    make("w", hands)
    for caller in (1, 2):
        while True:
            if data.draw(st.integers(0, 4)) == 0 or bid > 400:
                make(caller, "p")
                break
            make(caller, str(bid := bid + data.draw(st.sampled_from([1, 1, 1, 2, 7, 90]))))
            if data.draw(st.integers(0, 3)) == 0:
                make(listener, "p")
                listener = caller
                break
            make(listener, "y")
    view = seats[listener].view()
    assert view.bid == (0 if bid == 17 else next((value for value in GAME.bid_ladder if value >= bid), 264))


def test_a_slow_or_failing_agent_is_stood_in_for_within_the_clock(tmp_path):
    over = threading.Event()

    def choose(view):
        if view.phase != "play":
            raise RuntimeError("no idea")
        over.wait()
        return view.legal_moves[0]

    server = IssServer(games_then_leave(0, 1, 2))
    server.clock = 13.0
    client, told = run(server, Noting(choose), 3, out := tmp_path / "games.sgf")
    over.set()
    assert (client.played, server.met["played out"]) == (3, 3)
    assert (sum("too slow" in line for line in told), any("no idea" in line for line in told)) == (1, True)
    assert "ada" in set(review(out, player="ada", worlds=64).player)


def test_it_takes_an_invitation_and_shows_nothing_of_the_servers_raw(tmp_path):
    def script(server):
        server.log_in()
        server.say("x" * 3 * MAX_LINE_BYTES)
        server.say(f"error \x1b[2J {PASSWORD} {'long ' * 1000}")
        server.say("invite kermit .7 door")
        server.say("invite eve .9 pw")
        server.expect("join .7 door")
        server.seat()
        server.state()
        server.live_game(1, has_faults=False)
        server.let_go()

    client, told = run(IssServer(script), "heuristic", 1, tmp_path / "games.sgf", invited=[])
    assert (client.played, max(map(len, told)) < 120, "\\x1b[2J ..." in told[1]) == (1, True, True)


def test_a_refused_move_is_made_again_and_a_game_that_makes_no_sense_is_resigned(tmp_path):
    def script(server):
        server.open_table()
        server.get_ready()
        server.deal(GAME.deal(seed=1), 1)
        server.clients_move()
        server.tell("error play : _bad_bid_given_got")
        server.play(1, server.clients_move())
        server.play(0, "XX")
        assert server.clients_move() == "RE"
        server.end("(;GM[Skat]MV[\x07];)")
        server.let_go()

    client, told = run(IssServer(script), "heuristic", 1, out := tmp_path / "games.sgf")
    assert (client.mind.stand_in_moves, "resigns" in told[-2], out.read_text()) == (1, True, "(;GM[Skat]MV[];)\n")


def test_it_returns_from_a_dead_line_without_taking_its_ready_back_and_gives_up_in_the_end(tmp_path):
    def script(server):
        server.open_table()
        server.get_ready()
        while server.stream.readline():  # no sign of life is answered
            pass
        server.hang_up()
        server.log_in()
        server.seat()
        server.state(ready=True)
        server.deal(GAME.deal(seed=1), 1)
        assert server.clients_move() in ("p", "18")

    with pytest.raises(InvalidInput, match="still away after 3 tries"):
        run(IssServer(script), "heuristic", 1, tmp_path / "games.sgf", patience=QUICK._replace(keep_alive=0.3))


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["password:", "error _id_pw_mismatch"], "the name or the password is wrong"),
        (["password:", "Welcome ada version 15.1"], "version '15.1'"),
        (["SSH-2.0"], "refused the login: 'SSH-2.0'"),
    ],
)
def test_a_refused_login_is_not_tried_again(lines, message, tmp_path):
    def script(server):
        server.accept()
        for line in lines:
            server.hear()
            server.say(line)
        server.expect("")

    with pytest.raises(InvalidInput, match=message):
        run(IssServer(script), "heuristic", 1, tmp_path / "games.sgf")


def test_games_are_appended_behind_a_cut_line_and_to_no_other_kind_of_file(tmp_path):
    (out := tmp_path / "games.sgf").write_text("(;GM[Skat]MV[w")
    with appending(out) as append:
        append("(;GM[Skat];)")
        with pytest.raises(InvalidInput), appending(out):
            pass
    assert out.read_text() == "(;GM[Skat]MV[w\n(;GM[Skat];)\n"
    (notes := tmp_path / "notes.txt").write_text("my notes\n")
    for path in (notes, tmp_path / "games.sgf.gz", tmp_path):
        with pytest.raises(InvalidInput), appending(path):
            pass
    assert notes.read_text() == "my notes\n"


def test_the_command_finishes_its_game_on_ctrl_c_and_leaves(tmp_path):
    def script(server):
        server.open_table()
        deal = server.deal

        def deal_and_interrupt(*cards):
            deal(*cards)
            peeked, server.clients_move = server.clients_move, lambda: first.pop() if first else peeked()
            first = [peeked()]
            process.send_signal(signal.SIGINT)
            assert "leaving after this game" in process.stderr.readline()

        server.deal = deal_and_interrupt
        server.live_game(1, has_faults=False)
        server.let_go()

    with IssServer(script) as server:
        words = (
            f"iss heuristic --server 127.0.0.1:{server.port} --name ada --games 5 --out g.sgf --invite kermit kermit"
        )
        process = subprocess.Popen(
            [sys.executable, "-m", "tricklab.experiments.cli", *words.split()],
            cwd=tmp_path,
            env=os.environ | {"TRICKLAB_ISS_PASSWORD": PASSWORD},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
    shown = "".join(process.communicate())
    assert (process.returncode, shown.splitlines()[-1]) == (0, "Games appended to g.sgf: 1")
    assert PASSWORD not in shown + (tmp_path / "g.sgf").read_text()
