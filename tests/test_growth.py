"""Work grows no faster than what is asked. It is counted in calls and bytes, which no load on the machine changes."""

import asyncio
import cProfile
import json
import pstats
from contextlib import closing

import pytest

from tricklab.agents import load_agent
from tricklab.experiments import TableSession
from tricklab.experiments.table.terminal import Terminal
from tricklab.experiments.web.bots import Bots
from tricklab.experiments.web.commands import Change, Enter, Move, Preview
from tricklab.experiments.web.counter import Counter, CounterState
from tricklab.experiments.web.limits import Limits
from tricklab.experiments.web.lobby import Seat, TableState
from tricklab.experiments.web.room import Services, Visitor
from tricklab.experiments.web.store import Store
from tricklab.experiments.web.table import Table
from tricklab.simulator import ScoreKeeper, Skat, read_sheet

NAMES = ["Ida", "Max", "Uwe"]


def calls_in(work):
    with cProfile.Profile() as profile:
        work()
    return pstats.Stats(profile).total_calls


def costs_in_a_room(folder, make_room, command_for):
    """The calls, the bytes stored and the bytes sent for the commands of the 48th deal, and of the 480th."""

    async def on_this_thread(work):
        return work()

    async def measure(services):
        stored, found, visitor = [], [], Visitor("host")

        async def write(statements):
            stored.append(json.dumps(statements))

        services.store.write, services.bots.sums.offer = write, on_this_thread
        await (room := await make_room(services)).admit(visitor)
        for deal in range(1, 481):
            stored.clear()
            visitor.outbox, profile = asyncio.Queue(), cProfile.Profile()
            for key, words in command_for(room, deal):
                visitor.key = key
                with profile:
                    await room.handle(visitor, words)
            if deal in (48, 480):
                sent = sum(len(visitor.outbox.get_nowait()) for _ in range(visitor.outbox.qsize()))
                found.append((pstats.Stats(profile).total_calls, sum(map(len, stored)), sent))
        return found

    with closing(Store(folder)) as store, closing(Bots([], Limits())) as bots:
        return zip(*asyncio.run(measure(Services(store, bots, Limits(), 0))), strict=True)


def test_an_entry_late_in_a_counter_costs_what_an_early_one_does(tmp_path):
    async def counter(services):
        room = Counter("room", CounterState(game="skat", rules={"length": 500}, host="host", names=NAMES), services)
        await room.open()
        return room

    def commands(room, deal):
        at, entry = deal - 1, {"player": "Ida", "value": 18}
        yield "host", Preview(id=f"{deal:03}", type="preview", step=at, at=at, entry=entry)
        yield "host", Enter(id=f"{deal:03}", type="enter", step=at, changes=[Change(at=at, entries=[entry])])

    for early, late in costs_in_a_room(tmp_path, counter, commands):
        assert 0 < late < 1.2 * early


def test_a_move_late_in_a_match_costs_what_an_early_one_does(tmp_path):
    async def table(services):
        seats = [Seat(key=name, name=name) for name in NAMES]
        room = Table("room", TableState(game="skat", rules={"length": 500}, host="Ida", seats=seats), services)
        await room.start()
        return room

    def commands(room, deal):
        for turn in range(3):
            mover = NAMES[room._session.match.player_to_move]
            yield mover, Move(id=f"{deal:03} {turn}", type="move", step=room.state.step, moves=["pass"])

    for early, late in costs_in_a_room(tmp_path, table, commands):
        assert 0 < late < 1.2 * early


def test_so_it_does_in_the_terminal(tmp_path, capsys):
    game = Skat(length=500)
    terminal = Terminal(TableSession(game.match(1), {1: load_agent("random", game)}), tmp_path / "match.jsonl")

    def a_deal():
        for _ in range(3):
            for event in terminal.session._make("pass"):
                terminal._show(event)

    costs = []
    for deals in (47, 479):
        while len(terminal.match.deals) < deals:
            terminal.match.play("pass")
        a_deal()
        costs.append(calls_in(a_deal))
    assert costs[1] < 1.2 * costs[0]


def test_so_it_does_in_a_keeper():
    keeper, costs = ScoreKeeper("skat", NAMES, length=500), []
    for deals in (48, 480):
        keeper.replace(["passed"] * deals)
        costs.append(calls_in(lambda: (keeper.enter("passed"), keeper.correct(-1, "passed"), keeper.undo())))
    assert costs[1] < 1.2 * costs[0]


@pytest.mark.parametrize(
    ("game", "head", "row"),
    [
        ("skat", "player,value,Bock", lambda n: f"{NAMES[n % 3]},18,0"),
        ("skat", "player,game,matadors,points", lambda n: f"{NAMES[n % 3]},clubs,2,75"),
        ("ascenseur", "cards,Ida bet,Ida total,Max bet,Max total", lambda n: f"1,1,{11 * n},1,0\ntotal,,{11 * n},,0"),
    ],
    ids=["bock", "points", "totals"],
)
def test_a_sheet_ten_times_as_long_takes_ten_times_the_work(game, head, row, tmp_path):
    costs = []
    for rows in (48, 48, 480):
        (tmp_path / "sheet.csv").write_text("\n".join([head, *map(row, range(1, rows + 1))]))
        costs.append(
            calls_in(lambda: read_sheet(game, tmp_path / "sheet.csv", **{"length": 500} if game == "skat" else {}))
        )
    assert costs[2] < 11 * costs[1]
