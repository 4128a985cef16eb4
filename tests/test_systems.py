"""What Windows and macOS do otherwise, imitated here. tools/check_windows.py runs the real thing under Wine."""

import fcntl
import io
import mimetypes
import os
import socket
from contextlib import ExitStack, closing
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from tricklab.experiments.cli import _set_up_streams
from tricklab.experiments.iss.archive import appending
from tricklab.experiments.support.terminal import as_text, table
from tricklab.experiments.web import database
from tricklab.experiments.web.addresses import network_url
from tricklab.experiments.web.app import _BoundedListener
from tricklab.simulator import InvalidInput
from tricklab.simulator.support import files
from tricklab.simulator.support.system import join_command, split_command
from web_support import served


@pytest.fixture
def pretend(monkeypatch):
    """Only our own modules are told of another system, since libraries would reach for its parts."""

    def pretend(platform, function, **streams):
        monkeypatch.setitem(function.__globals__, "sys", SimpleNamespace(platform=platform, **streams))

    return pretend


def refuse(*_):
    raise PermissionError(13, "it is in use")


@pytest.mark.parametrize(
    ("platform", "words", "joined"),
    [
        ("linux", ["C:binpy", "my bots\\a.py", "#1"], "play 'our match'"),
        ("win32", ["C:\\bin\\py", "my bots\\a.py", "#1"], 'play "our match"'),
    ],
)
def test_a_command_is_split_and_joined_as_its_system_does(platform, words, joined, pretend):
    pretend(platform, split_command)
    assert split_command(r'C:\bin\py "my bots\a.py" #1') == words
    assert join_command(["play", "our match"]) == joined


def test_on_windows_saving_waits_for_a_reader_and_keeps_the_old_file_if_that_stays(pretend, monkeypatch, tmp_path):
    pretend("win32", files.replace_file)
    monkeypatch.setattr(files, "_PAUSES_FOR_READERS", (0, 0))
    tries = iter([refuse, refuse, Path.replace, refuse, refuse, refuse])
    monkeypatch.setattr(Path, "replace", lambda *paths: next(tries)(*paths))
    files.write_atomically(tmp_path / "kept", [b"first"])
    with pytest.raises(InvalidInput, match="kept: it is in use"):
        files.write_atomically(tmp_path / "kept", [b"second"])
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"first"]


def test_a_claim_ends_well_where_an_open_file_cannot_be_removed(monkeypatch, tmp_path):
    monkeypatch.setattr(Path, "unlink", refuse)
    for _ in range(2):
        with files.claimed_file(tmp_path / "match"):
            pass


@pytest.mark.parametrize("drive_can", [True, False])
def test_a_mac_empties_the_drives_cache_or_else_syncs(drive_can, pretend, monkeypatch, tmp_path):
    pretend("darwin", files.sync)
    calls = []
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", "full", raising=False)
    monkeypatch.setattr(fcntl, "fcntl", (lambda _, command: calls.append(command)) if drive_can else refuse)
    monkeypatch.setattr(os, "fsync", lambda _: calls.append("plain"))
    files.write_atomically(tmp_path / "file", [b"content"])  # the file, and its folder
    with appending(tmp_path / "games.sgf"):
        assert calls == ["full" if drive_can else "plain"] * 3


def test_on_windows_pipes_carry_the_suits(pretend, monkeypatch):
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    typed, shown = (io.TextIOWrapper(io.BytesIO(content), "cp1252") for content in ("♠J".encode(), b""))
    pretend("win32", _set_up_streams, stdin=typed, stdout=shown, stderr=None)
    _set_up_streams()
    print(typed.read(), end="", file=shown, flush=True)
    assert (typed.encoding, shown.buffer.getvalue().decode()) == ("utf-8", "♠J")


@pytest.mark.parametrize(("encoding", "rule"), [("utf-8", "──"), ("cp1252", "--")])
def test_a_table_can_be_printed_in_an_old_code_page(encoding, rule, pretend):
    pretend("win32", as_text, stdout=SimpleNamespace(encoding=encoding))
    assert rule in as_text(table("Ratings", ["agent"], [["easy"]]))


def test_scripts_have_their_type_whatever_the_registry_says(monkeypatch, tmp_path):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    assert mimetypes.guess_type("main.js")[0] == "text/plain"
    with served(tmp_path) as client:
        assert client.get("/static/main.js").headers["content-type"].startswith("text/javascript")


def test_the_database_syncs_fully_and_is_read_under_any_name(tmp_path):
    (folder := tmp_path / "Jörg's 100% #1?").mkdir()
    with closing(database.connect(folder)) as kept, database.snapshot(folder) as copy:
        assert kept.execute("PRAGMA fullfsync").fetchone() == (1,)
        assert copy.execute("SELECT 1 FROM sqlite_master").fetchone()


def test_an_adapter_without_a_network_comes_last(monkeypatch):
    own = {"Bluetooth": "169.254.3.4", "Unlisted": "192.168.0.9", "WLAN": "10.0.0.7"}
    addresses = {name: [SimpleNamespace(family=socket.AF_INET, address=address)] for name, address in own.items()}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: addresses)
    monkeypatch.setattr(
        psutil, "net_if_stats", lambda: dict.fromkeys(["Bluetooth", "WLAN"], SimpleNamespace(isup=True))
    )
    assert network_url("0.0.0.0", 8000) == "http://10.0.0.7:8000"


def test_a_bounded_listener_hangs_up_until_there_is_room_again():
    with ExitStack() as stack:
        listener = stack.enter_context(_BoundedListener(socket.create_server(("127.0.0.1", 0)), 1))
        callers = [stack.enter_context(socket.create_connection(listener.getsockname())) for _ in range(3)]
        with listener.accept()[0], pytest.raises(ConnectionAbortedError):
            listener.accept()
        assert callers[1].recv(1) == b""
        listener.accept()[0].close()
