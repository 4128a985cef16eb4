"""Limits, expiry, addresses and the database, on a server within this process."""

import asyncio
import sqlite3
from contextlib import ExitStack, closing

import pytest
from starlette.websockets import WebSocketDisconnect

from support import DATA
from tricklab.experiments.web.addresses import Addresses, checked_url, network_url
from tricklab.experiments.web.bots import Workers
from tricklab.experiments.web.database import FILE
from tricklab.experiments.web.limits import Rate
from tricklab.experiments.web.store import Store
from tricklab.experiments.web.upkeep import export_matches
from tricklab.simulator import InvalidInput, read_records
from web_support import ask, served, visit

LOBBY = {"game": "ascenseur", "name": "Anna", "rules": {"max_cards": 1}}


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        ({"rooms": 2}, "limit of 2 tables"),
        ({"new_rooms": Rate(2, 0)}, "too many new"),
        ({"requests": Rate(2, 0)}, "too many req"),
    ],
)
def test_rooms_and_requests_are_limited(limits, message, tmp_path):
    with served(tmp_path, **limits) as client:
        answers = [client.post("/tables", json=LOBBY) for _ in range(3)]
    assert [answer.status_code for answer in answers] == [200, 200, 429]
    assert message in answers[-1].json()["error"]


@pytest.mark.parametrize("limit", ["connections", "connections_per_address", "connections_per_room"])
def test_connections_are_limited_and_a_closed_one_makes_room(limit, tmp_path):
    with served(tmp_path, **{limit: 2}) as client, ExitStack() as stack:
        room = client.post("/tables", json=LOBBY).json()["room"]
        stack.enter_context(visit(client, room))
        with visit(client, room), visit(client, room) as third:
            assert (third.first["code"], "2" in third.first["error"]) == ("crowded", True)
        assert stack.enter_context(visit(client, room)).first["type"] == "welcome"


def test_messages_are_limited(tmp_path):
    with (
        served(tmp_path, messages=Rate(3, 0)) as client,
        visit(client, **client.post("/tables", json=LOBBY).json()) as own,
    ):
        assert [ask(own, type="ping").get("code") for _ in range(4)] == [None, None, None, "rate"]


def test_work_that_waits_is_limited():
    async def crowd(workers):
        return await asyncio.gather(*(workers.offer(lambda: 1) for _ in range(3)), return_exceptions=True)

    with closing(Workers(1, most_waiting=2)) as workers:
        assert [getattr(found, "code", found) for found in asyncio.run(crowd(workers))] == [1, 1, "busy"]


def test_a_move_that_cannot_be_stored_is_not_shown_and_the_player_and_the_operator_are_told(tmp_path, caplog):
    with served(tmp_path) as client:
        opened = client.post("/tables", json=LOBBY | {"bots": "easy"}).json()
        with visit(client, **opened) as own:
            before = own.state
            client.store._database.execute("PRAGMA query_only = ON")
            assert ask(own, type="move", step=1, moves=["1"])["code"] == "storage"
            with pytest.raises(WebSocketDisconnect):
                own.receive_json()
        assert f"cannot use {tmp_path / FILE}: attempt to write a readonly database" in caplog.text
        assert client.post("/tables", json=LOBBY).status_code == 503
        client.store._database.execute("PRAGMA query_only = OFF")
        with visit(client, **opened) as again:
            assert again.state == before
            assert ask(again, type="move", step=1, moves=["1"])["type"] == "ack"


def test_a_database_of_version_1_opens_whole(tmp_path):
    with closing(sqlite3.connect(tmp_path / FILE)) as database:
        database.executescript((DATA / "tables-v1.sql").read_text())
        database.execute("UPDATE rooms SET changed = unixepoch()")
        database.commit()
    with served(tmp_path) as client:
        with visit(client, "table", "t" * 22) as own:
            assert (own.state["room"]["you"], own.state["room"]["records"], own.state["deal"]["legal"]) == (
                0,
                1,
                ["0", "1"],
            )
        with visit(client, "counter", "c" * 22) as own:
            assert (own.state["room"]["leads"], own.state["sheet"]["totals"]) == (True, [48, 0, 0])
    export_matches(tmp_path, tmp_path / "all.jsonl", None)
    assert [match.is_over for match in read_records(tmp_path / "all.jsonl")] == [True]


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("PRAGMA user_version = 3", "upgrade tricklab"),
        ("PRAGMA application_id = 1", "not written by"),
        (None, "not a database"),
    ],
)
def test_another_database_is_refused_and_left_alone(script, message, tmp_path):
    if script:
        Store(tmp_path).close()
        with closing(sqlite3.connect(tmp_path / FILE)) as database:
            database.execute(script)
    else:
        (tmp_path / FILE).write_text("my notes" * 100)
    before = (tmp_path / FILE).read_bytes()
    with pytest.raises(InvalidInput, match=message):
        Store(tmp_path)
    assert (tmp_path / FILE).read_bytes() == before


def test_an_invitation_uses_the_best_address_and_says_if_it_is_only_local():
    public, network = (
        Addresses(checked_url("HTTPS://Cards.example.org:443/")),
        Addresses(None, network_url("192.168.1.5", 80)),
    )
    assert Addresses().invitation("ws", "localhost:8000", "/r/a") == ("http://localhost:8000/r/a", True)
    assert Addresses().invitation("ws", "[::1]:8000", "/r/a") == ("http://[::1]:8000/r/a", True)
    assert network.invitation("ws", "localhost", "/r/a") == ("http://192.168.1.5:80/r/a", False)
    assert network.invitation("ws", "pi.local", "/r/a") == ("http://pi.local/r/a", False)
    assert public.invitation("ws", "127.0.0.1:8000", "/r/a") == ("https://cards.example.org/r/a", False)
    assert not public.is_foreign({"origin": "https://cards.example.org", "host": "127.0.0.1:8000"})
    assert not network.is_foreign({"origin": "http://pi.local", "host": "pi.local"})
    assert public.is_foreign({"origin": "http://cards.example.org", "host": "cards.example.org"})
