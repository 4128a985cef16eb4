"""A server of the tests' own on loopback, and clients that speak to it as the pages do."""

import json
import secrets
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from itertools import count

import httpx2
from starlette.testclient import TestClient
from websockets.sync.client import connect

from tricklab.experiments.web import store
from tricklab.experiments.web.addresses import Addresses
from tricklab.experiments.web.app import create_app
from tricklab.experiments.web.bots import Bots
from tricklab.experiments.web.database import FILE, record_of
from tricklab.experiments.web.limits import Limits
from tricklab.experiments.web.lobby import Seat, TableState
from tricklab.experiments.web.room import Services, key_of
from tricklab.simulator.records.jsonl import RecordReader


class Server:
    """`tricklab serve` in a process, on any free port. After a kill it starts again on the same one."""

    def __init__(self, folder, *options):
        self.folder, self.options, self.port = folder, options, 0
        self.start()

    def start(self):
        words = ["serve", "--port", str(self.port), "--data", str(self.folder), "--pace", "0", *self.options]
        command = [sys.executable, "-m", "tricklab.experiments.cli", *words]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.url = self.process.stdout.readline().split()[-1]
        self.port, self.http = (
            int(self.url.rpartition(":")[2]),
            httpx2.Client(base_url=self.url, trust_env=False, timeout=60),
        )

    def kill(self):
        self.process.kill()
        self.process.communicate()
        self.http.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    def socket(self, room, **options):
        return connect(f"{self.url.replace('http', 'ws')}/r/{room}/socket", proxy=None, **options)

    def open(self, kind="tables", **body):
        answer = self.http.post(f"/{kind}", json=body).json()
        return Client(self, answer["room"], answer["token"])

    def plant(self, match, bots=()):
        """Store a table at which a match is in progress. Return its name, and each player's token."""
        room, tokens, seen = secrets.token_hex(9), [secrets.token_hex(16) for _ in match.names], len(match.deals)
        seats = [
            Seat(bot="medium") if player in bots else Seat(key=key_of(token), name=name, seen=seen)
            for player, (name, token) in enumerate(zip(match.names, tokens, strict=True))
        ]
        rules = {"game": match.game.name, "rules": match.game.options}
        state = TableState(
            **rules, host=next(x.key for x in seats if x.key), seats=seats, matches=1, is_in_lobby=False, is_used=True
        )
        changes = store.match_changes(room, f"{room}/1", match, 0)
        with closing(sqlite3.connect(self.folder / FILE)) as database, database:
            for statement in (store.room_change(room, "table", True, state.model_dump_json()), *changes):
                database.execute(*statement)
        return room, tokens

    def stored_match(self, room, number=1):
        reader = RecordReader()
        with closing(sqlite3.connect(self.folder / FILE)) as database:
            for line in record_of(database, f"{room}/{number}"):
                reader.read(json.loads(line))
        return reader.match


def take_in(state, message):
    """Bring what a page knows up to date."""
    parts = dict(message.get("state", {}))
    for part, lists in message.get("kept", {}).items():
        parts[part] = parts[part] | {name: state[part][name][:kept] + parts[part][name] for name, kept in lists.items()}
    state |= parts


class Client:
    """One connection. `state` is what a page would know, and `received` is every message."""

    _ids = count()

    def __init__(self, server, room, token=None):
        self.room, self.state, self.received = room, {}, []
        self.socket = server.socket(room).__enter__()
        self.socket.send(json.dumps({"token": token}))
        self.welcome = self.receive()
        if self.welcome["type"] == "welcome":
            self.token = self.welcome["token"]
            self.receive()

    def receive(self):
        message = json.loads(self.socket.recv(timeout=60))
        self.received.append(message)
        take_in(self.state, message)
        return message

    def ask(self, kind, **words):
        """Send a command, and return its ack or its error."""
        command = {"id": str(next(self._ids)), "type": kind} | words
        self.socket.send(json.dumps(command))
        while (message := self.receive()).get("id") != command["id"]:
            pass
        return message

    def do(self, kind, **words):
        answer = self.ask(kind, **words)
        assert answer["type"] == "ack", answer
        return answer

    def until(self, holds):
        while not holds(self.state):
            self.receive()
        return self.state

    def enter(self, *entries, at=None, count=0):
        """Change a counter, by default at its end, and return the answer."""
        counter = self.state["counter"]
        change = {"at": len(counter["entries"]) if at is None else at, "count": count, "entries": entries}
        return self.ask("enter", step=counter["step"], changes=[change])

    def move(self, *moves):
        return self.do("move", step=self.state["deal"]["step"], moves=list(moves))

    def turn(self):
        """Go on past any result, and return the deal once it is this player's turn; or None if the match is over."""
        while not self.until(lambda x: x["deal"]["legal"] or x["deal"].get("is_lost") or x["result"])["deal"]["legal"]:
            if self.state["room"]["stage"] == "over":
                return None
            if self.state["result"]:
                self.do("next", number=self.state["deal"]["number"])
            else:
                self.do("accept", step=self.state["deal"]["step"])
        return self.state["deal"]

    def finish(self):
        while deal := self.turn():
            self.move(deal["legal"][0])

    def close(self):
        self.socket.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


# A server within this process.


@contextmanager
def served(folder, **limits):
    with closing(store.Store(folder)) as kept, closing(Bots([], Limits())) as bots:
        services = Services(kept, bots, Limits(**limits), pace=0)
        with TestClient(create_app(services, Addresses())) as client:
            client.store = kept
            yield client


@contextmanager
def visit(client, room, token=None):
    with client.websocket_connect(f"/r/{room}/socket") as socket:
        socket.send_json({"token": token})
        socket.first = socket.receive_json()
        socket.state = socket.receive_json()["state"] if socket.first["type"] == "welcome" else None
        yield socket


def ask(socket, **command):
    socket.send_json({"id": secrets.token_hex(4), **command})
    while (message := socket.receive_json())["type"] == "state":
        take_in(socket.state, message)
    return message
