"""A match of each game and a counter in Firefox, and in WebKit, on which Safari is built."""

import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import closing, contextmanager, suppress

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
    """The little that these tests need of a browser. `run` takes an expression."""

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
    def __init__(self, page):
        self.open, self.run, self._page = page.goto, page.evaluate, page

    def click(self, selector):
        self._page.click(selector)


class WebKit(Page):
    """Speaks the W3C's WebDriver protocol."""

    def __init__(self, http):
        self._http, options = http, {"webkitgtk:browserOptions": {"args": ["--automation"]}}
        self._session = "/session/" + self._post("/session", capabilities={"alwaysMatch": options})["sessionId"]

    def _post(self, path, **body):
        answer = self._http.post(path, json=body)
        assert answer.is_success, answer.text
        return answer.json()["value"]

    def open(self, url):
        self._post(f"{self._session}/url", url=url)

    def run(self, expression):
        return self._post(f"{self._session}/execute/sync", script=f"return {expression}", args=[])

    def click(self, selector):
        (element,) = self._post(f"{self._session}/element", using="css selector", value=selector).values()
        self._post(f"{self._session}/element/{element}/click")


@contextmanager
def webkit():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [program("xvfb-run"), "-a", "-s", "-screen 0 1280x1000x24", program("WebKitWebDriver"), f"--port={port}"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, start_new_session=True, **quiet) as driver:
        try:
            with httpx2.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=PATIENCE) as http:
                for _ in range(10 * PATIENCE):
                    with suppress(httpx2.TransportError):
                        if http.get("/status").is_success:
                            break
                    time.sleep(0.1)
                yield WebKit(http)
        finally:
            os.killpg(driver.pid, signal.SIGTERM)


@pytest.fixture(scope="module", params=["firefox", "webkit"])
def page(request, playwright):
    if request.param == "webkit":
        with webkit() as own:
            yield own
    else:
        with closing(
            playwright.firefox.launch(channel="moz-firefox", executable_path=program("firefox-esr"))
        ) as firefox:
            yield Firefox(firefox.new_page())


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
    assert page.run("document.querySelector('dialog .card use').getBBox().width") == pytest.approx(60, abs=2)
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
