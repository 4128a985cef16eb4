"""A person at the pages in Chromium, and a line to the server that can fail."""

import re
import socket
import threading
from contextlib import suppress

from playwright.sync_api import expect

from support import ROOT

SMALL, SHORT, LANDSCAPE = {"width": 320, "height": 568}, {"width": 375, "height": 553}, {"width": 844, "height": 390}
PHONE, DESKTOP = {"width": 375, "height": 667}, {"width": 1280, "height": 800}
expect.set_options(timeout=30_000)

# The page's clock can be put forward, so that a test needn't wait as a person does between two taps. While it is
# stopped, two taps are a double tap however slow the machine is.
CLOCK = """{
    const now = performance.now.bind(performance);
    let [ahead, stoppedAt] = [0, null];
    performance.now = () => (stoppedAt ?? now()) + ahead;
    window.aMomentPasses = () => void (ahead += 1000);
    window.stopClock = (stops) => void (stoppedAt = stops ? now() : null);
}"""
FLAWS = (ROOT / "tests/layout_flaws.js").read_text(encoding="utf-8")
AXE = (ROOT / "node_modules/axe-core/axe.min.js").read_text(encoding="utf-8")


def find(page, name):
    return page.locator(f'[data-id="{name}"]').last


def spot(name):
    """Only its left edge is sure to show, where a card lies under the next."""
    return {"x": 9, "y": 20} if re.match("card [A-Z]", name) else None


def tap(locator, position=None):
    locator.wait_for()
    locator.page.evaluate("aMomentPasses()")
    locator.click(position=position)


def press(page, *names):
    for name in names:
        tap(find(page, name), spot(name))


def press_twice(page, name, between=lambda: None):
    """Tap a control, and then the same point again, whatever is there by then."""
    (control := find(page, name)).click(position=spot(name), trial=True)
    box = control.bounding_box()
    at = spot(name) or {"x": box["width"] / 2, "y": box["height"] / 2}
    page.evaluate("aMomentPasses(), stopClock(true)")
    page.mouse.click(box["x"] + at["x"], box["y"] + at["y"])
    between()
    page.mouse.click(box["x"] + at["x"] + 3, box["y"] + at["y"] + 2)
    page.evaluate("stopClock(false)")


def audit(page):
    """axe finds nothing, nothing is wider than the screen, and no blank of a text is left unfilled."""
    page.locator("h1").wait_for()
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE)
    found = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
    assert [(x["id"], x["nodes"][0]["html"]) for x in found] == []
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    assert not re.search(r"undefined|NaN|\[object|[{}]", page.inner_text("body"))


def step_of(page):
    return page.get_attribute("[data-step]", "data-step")


def controls_for(moves, phase):
    """The controls that make a move, but for the list of higher bids."""
    move, *_ = moves
    if phase in ("discard", "pool"):
        return [*(f"card {card}" for card in moves), "confirm"]
    if phase in ("play", "bet"):
        return [f"{'card' if phase == 'play' else 'bet'} {move}"]
    if phase in ("pickup", "declare") and move not in ("pickup", "rum"):
        kind, *terms = move.split()
        return [
            *["hand"] * (phase == "pickup"),
            f"kind {kind}",
            *(f"term {x}" for x in terms if x != "hand"),
            "declare",
        ]
    return ["bid" if move.isdecimal() else f"move {move}"]


def make_move(page, moves, phase):
    """Make a move through the controls, and wait for the server's answer."""
    step = step_of(page)
    if phase == "bid" and moves[0].isdecimal() and find(page, "jump").count():
        find(page, "jump").select_option(moves[0])
    press(page, *controls_for(moves, phase))
    expect(page.locator("[data-step]")).not_to_have_attribute("data-step", step)


def is_saved(page):
    expect(find(page, "status")).to_have_attribute("data-state", "sent")


def enter(page, *names):
    """Make an entry of a counter, and wait until the server has it."""
    step = step_of(page)
    press(page, *names)
    expect(page.locator("[data-step]")).not_to_have_attribute("data-step", step)
    is_saved(page)


class Line:
    """Passes connections on to the tests' server. It is "up", "down", "dead" without a sign, or loses "answers"."""

    def __init__(self, server):
        self.server, self.state, self.sockets = server, "up", []
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self.listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def set(self, state):
        """A connection that has lost bytes is of no more use, so all end when the line comes back."""
        has_lost = self.state in ("dead", "answers")
        self.state = state
        if state == "down" or has_lost:
            while self.sockets:
                self._end(self.sockets.pop())

    def close(self):
        self.set("down")
        self._end(self.listener)

    @staticmethod
    def _end(connection):
        with suppress(OSError):
            connection.shutdown(socket.SHUT_RDWR)
        connection.close()

    def _accept(self):
        with suppress(OSError):
            while near := self.listener.accept()[0]:
                try:
                    if self.state == "down":
                        raise ConnectionError
                    far = socket.create_connection(("127.0.0.1", self.server.port))
                except OSError:
                    near.close()
                    continue
                self.sockets += [near, far]
                for ends in ((near, far, ("up", "answers")), (far, near, ("up",))):
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._pass_on, args=ends, daemon=True).start()

    def _pass_on(self, source, target, states):
        with suppress(OSError):
            while data := source.recv(65536):
                if self.state in states:
                    target.sendall(data)
        self._end(target)
