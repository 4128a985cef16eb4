"""A match of each game and a counter in Firefox, and in WebKit, on which Safari is built."""

import json
import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from subprocess import DEVNULL

import httpx2
import pytest

from browser_support import controls_for
from tricklab.simulator import Ascenseur, Skat
from web_support import Client

PATIENCE = 60  # seconds
# It also stands for the pause that a person makes between two taps, and notes what goes wrong.
PREPARE = """if (!window.faults) {
    const now = performance.now.bind(performance);
    Object.assign(window, { faults: [], ahead: 0 });
    performance.now = () => now() + window.ahead;
    addEventListener("error", (event) => faults.push(event.message));
    addEventListener("unhandledrejection", (event) => faults.push(String(event.reason)));
}"""


def program(name):
    if not (path := shutil.which(name)):
        (pytest.fail if os.environ.get("TRICKLAB_ALL_BROWSERS") else pytest.skip)(f"{name} is not installed")
    return path


class Page:
    """The little that these tests need of a browser."""

    def open(self, url):
        self.ask("Navigate", url=url)

    def run(self, expression):
        return self.ask("ExecuteScript", script=f"return {expression}", args=[], sandbox=None)

    def click(self, selector):
        (element,) = self.ask("FindElement", using="css selector", value=selector).values()
        self.ask("ElementClick", id=element)

    def until(self, holds):
        deadline = time.monotonic() + PATIENCE
        while not (found := holds()):
            assert time.monotonic() < deadline, self.run("document.body.innerText")
            time.sleep(0.02)
        return found

    def has(self, selector):
        return self.run(f"document.querySelector({selector!r}) !== null")

    def text(self, name):
        return self.run(f"""document.querySelector('[data-id="{name}"]')?.innerText""")

    def press(self, *names):
        for name in names:
            selector = f'[data-id="{name}"]:enabled'
            self.until(lambda selector=selector: self.has(selector))
            self.run(f"(() => {{ {PREPARE}; window.ahead += 1000 }})()")
            self.click(f"dialog {selector}" if self.has("dialog") else selector)


class Firefox(Page):
    """Speaks Marionette, Firefox's own form of WebDriver: JSON with its length in front."""

    def __init__(self, stream):
        self._stream = stream
        self._read()
        self.ask("NewSession")

    def _read(self):
        length = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(length)))

    def ask(self, command, **body):
        message = json.dumps([0, 1, f"WebDriver:{command}", body]).encode()
        self._stream.write(b"%d:%b" % (len(message), message))
        self._stream.flush()
        *_, error, answer = self._read()
        assert error is None, error
        return answer.get("value")


class WebKit(Page):
    """Speaks the W3C's WebDriver over HTTP."""

    def __init__(self, http):
        options = {"alwaysMatch": {"webkitgtk:browserOptions": {"args": ["--automation"]}}}
        self._http, self._session = http, http.post("/session", json={"capabilities": options}).json()["value"]

    def ask(self, command, **body):
        paths = {"Navigate": "url", "ExecuteScript": "execute/sync", "FindElement": "element"}
        path = paths.get(command) or f"element/{body.pop('id')}/click"
        answer = self._http.post(f"/session/{self._session['sessionId']}/{path}", json=body)
        assert answer.is_success, answer.text
        return answer.json()["value"]


@contextmanager
def listening(command, port):
    """Run a program with all its children for the time of a block, which begins once it listens."""
    with subprocess.Popen(command, start_new_session=True, stdout=DEVNULL, stderr=DEVNULL) as process:
        try:
            for _ in range(10 * PATIENCE):
                with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            yield
        finally:
            os.killpg(process.pid, signal.SIGTERM)


@pytest.fixture(scope="module", params=["firefox", "webkit"])
def page(request, tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    if request.param == "webkit":
        command = [
            program("xvfb-run"),
            "-a",
            "-s",
            "-screen 0 1280x1000x24",
            program("WebKitWebDriver"),
            f"--port={port}",
        ]
        address = f"http://127.0.0.1:{port}"
        with listening(command, port), httpx2.Client(base_url=address, trust_env=False, timeout=PATIENCE) as http:
            yield WebKit(http)
    else:
        profile, settings = tmp_path_factory.mktemp("firefox"), {"marionette.port": port, "network.dns.disabled": True}
        lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in settings.items())
        (profile / "user.js").write_text("".join(lines))
        command = [program("firefox-esr"), "--headless", "--marionette", "--no-remote", "--profile", profile]
        with listening(command, port), socket.create_connection(("127.0.0.1", port), PATIENCE) as connection:
            yield Firefox(connection.makefile("rwb"))


@pytest.mark.parametrize("game", [Skat(length=1), Ascenseur(max_cards=2)], ids=["skat", "ascenseur"])
def test_a_match(game, page, server):
    bots = range(1, game.players)
    room, (token, *_) = server.plant(game.match(5, ["Anna", *(f"medium {x}" for x in bots)]), bots)
    page.open(f"{server.url}/r/{room}#{token}")
    while not (match := server.stored_match(room)).is_over:
        if page.has('dialog [data-id="next"]'):
            page.press("next")
            page.until(lambda: not page.has("dialog"))
        elif match.player_to_move == 0 and page.has(".actions.yours"):
            deal, step = match.deal, page.run("document.querySelector('[data-step]').dataset.step")
            page.press(*controls_for(deal.legal_moves()[: 2 if deal.phase == "discard" else 1], deal.phase))
            page.until(lambda step=step: not page.has(f'[data-step="{step}"]'))
        else:
            time.sleep(0.02)
    assert page.until(lambda: page.text("total 0")) == str(match.totals[0]).replace("-", "\N{MINUS SIGN}")
    page.press("replay")
    page.until(lambda: page.text("caption"))
    page.until(lambda: page.run("document.querySelector('dialog .card use').getBBox().width") > 58)  # it is drawn
    assert page.run("getComputedStyle(document.body).backgroundColor") == "rgb(244, 240, 230)"
    assert page.run("window.faults") == []


def test_a_counter(page, server):
    with server.open("counters", game="ascenseur", names=["Anna", "Ben"], rules={"order": [1, 1]}) as host:
        page.open(f"{server.url}/r/{host.room}#{host.token}")
    page.press("bet 1", "bet 1", "less", "enter", "bet 0")
    page.open(f"{server.url}/r/{host.room}")
    page.press("bet 0", "more", "enter")
    page.until(lambda: page.text("winner"))
    assert [page.text("total 0"), page.text("total 1")] == ["10", "11"]
    with Client(server, host.room) as follower:
        assert follower.state["counter"]["entries"] == [1, 1, [0, 1], 0, 0, [0, 1]]
    assert page.run("window.faults") == []
