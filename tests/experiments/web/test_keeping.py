"""What people have played or entered stays, can be exported, and goes only when somebody removes it."""

import shutil
import signal
import sqlite3
from contextlib import closing

import pytest
from typer.testing import CliRunner

from tricklab.experiments.cli import app
from tricklab.experiments.web.database import FILE
from tricklab.experiments.web.limits import Limits
from tricklab.experiments.web.store import Store
from tricklab.simulator import InvalidInput, read_records, read_sheet
from web_support import Server, ask, served, take_in, visit

TABLE = {"game": "ascenseur", "name": "Anna", "rules": {"max_cards": 1}, "bots": "easy"}
COUNTER = {"game": "ascenseur", "names": ["Ida", "Max"]}


@pytest.fixture
def rooms(tmp_path):
    """A folder with a room of each kind, all idle for a year."""
    (folder := tmp_path / "data").mkdir()
    with served(folder) as client:
        found = {name: client.post("/tables", json=TABLE).json() for name in ("untouched", "ended")}
        found["begun"] = client.post("/tables", json=TABLE | {"rules": {}}).json()
        found |= {name: client.post("/counters", json=COUNTER).json() for name in ("empty", "counter")}
        with visit(client, **found["ended"]) as own:
            ask(own, type="play_out")
            while own.state["room"]["stage"] != "over":
                take_in(own.state, own.receive_json())
        with visit(client, **found["begun"]) as own:
            ask(own, type="move", step=1, moves=["1"])
        with visit(client, **found["counter"]) as own:
            ask(own, type="enter", step=0, changes=[{"at": 0, "entries": [1, 1, [1, 0]]}])
    with closing(sqlite3.connect(folder / FILE)) as database, database:
        database.execute("UPDATE rooms SET changed = changed - 365 * 86400")
    return folder, found


def serve(folder, *words):
    done = CliRunner().invoke(app, ["serve", "--data", str(folder), *map(str, words)])
    assert done.exception is None or isinstance(done.exception, InvalidInput)
    return str(done.exception or done.stdout)


def left(client, found):
    return {name for name, x in found.items() if client.portal.call(client.store.room, x["room"])}


def test_only_rooms_that_were_never_used_expire_or_count_against_the_limit(rooms):
    folder, found = rooms
    with served(folder, rooms=1) as client:
        client.portal.call(client.store.expire, Limits(), [])
        assert left(client, found) == {"ended", "begun", "counter"}
        assert client.get(f"/r/{found['ended']['room']}/records/1").status_code == 200
        assert [client.post("/counters", json=COUNTER).status_code for _ in range(2)] == [200, 429]


def test_the_host_and_the_operator_remove_a_room(rooms):
    folder, found = rooms
    with served(folder) as client:
        with visit(client, found["counter"]["room"]) as follower:
            assert ask(follower, type="remove")["code"] == "not_host"
            with visit(client, **found["counter"]) as own:
                assert ask(own, type="remove")["code"] == "removed"
            assert follower.receive_json()["code"] == "removed"
        assert left(client, found) == {"ended", "begun"}
    assert "no table or counter 'nowhere'" in serve(folder, "--remove", "nowhere", "--remove-idle", 0)
    assert "removed: 1" in serve(folder, "--remove", f"https://cards.example.org/r/{found['begun']['room']}")
    assert ("removed: 0" in serve(folder, "--remove-idle", 400), "removed: 1" in serve(folder, "--remove-idle", 0)) == (
        True,
        True,
    )
    with closing(sqlite3.connect(folder / FILE)) as database:
        for table in ("rooms", "matches", "deals", "entries"):
            assert not database.execute(f"SELECT * FROM {table}").fetchall()


def test_everything_can_be_exported(rooms, tmp_path):
    (folder, found), out = rooms, tmp_path / "all"
    assert serve(folder, "--export-all", out).endswith(": 4\n")
    assert read_sheet("ascenseur", out / f"counter-{found['counter']['room']}.csv").totals == {"Ida": 11, "Max": 0}
    assert next(read_records(out / f"match-{found['begun']['room']}-1.jsonl")).deal.moves[0] == "1"


def test_an_export_replaces_neither_the_database_nor_an_export_that_has_more(rooms, tmp_path):
    (folder, _), out, before = rooms, tmp_path / "matches.jsonl", (rooms[0] / FILE).read_bytes()
    (tmp_path / "link").symlink_to(folder / FILE)
    for target in (folder / FILE, tmp_path / "link"):
        assert "would replace what this command reads" in serve(folder, "--export", target)
    assert [serve(folder, "--export", out)[:7] for _ in range(2)] == ["Wrote 1"] * 2
    exported = out.read_text()
    (tmp_path / FILE).touch()
    assert "holds no tables" in serve(tmp_path, "--export", out)
    Store(tmp_path).close()
    assert "no finished match" in serve(tmp_path, "--export", out)
    assert "--data is empty" in serve("", "--export", out)
    out.write_text(exported * 2 + "a match that has been removed since\n")
    assert "would be lost" in serve(folder, "--export", out)
    assert (out.read_text().startswith(exported * 2), (folder / FILE).read_bytes()) == (True, before)


def test_a_damaged_database_or_room_gets_one_message(rooms, tmp_path, caplog):
    folder, found = rooms
    with closing(sqlite3.connect(folder / FILE)) as database, database:
        database.execute("UPDATE rooms SET state = '{' WHERE kind = 'counter'")
        database.execute("DELETE FROM deals")
    with served(folder) as client:
        for name in ("counter", "begun"):
            with visit(client, **found[name]) as own:
                assert own.first["code"] == "storage"
            assert f"the room {found[name]['room']} is damaged" in caplog.text
    content = (folder / FILE).read_bytes()
    (folder / FILE).write_bytes(content[:4096] + b"\xff" * (len(content) - 4096))
    for words in (["--port", 0], ["--export", tmp_path / "out.jsonl"], ["--remove-idle", 1]):
        assert f"cannot use {folder / FILE}" in serve(folder, *words)


def test_after_sigterm_the_file_alone_has_every_entry(tmp_path):
    with Server(tmp_path / "data") as server, server.open("counters", **COUNTER) as host:
        host.enter(1, 1, [1, 0])
        server.process.send_signal(signal.SIGTERM)
        server.process.wait()
    with closing(sqlite3.connect(shutil.copy(tmp_path / "data" / FILE, tmp_path))) as copy:
        assert copy.execute("SELECT count(*) FROM entries").fetchone() == (3,)
