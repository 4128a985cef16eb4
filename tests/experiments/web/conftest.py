"""Chromium at the tests' own server. Any error in a page's console fails its test, and a missing text is one."""

import re
import shutil
from contextlib import ExitStack, closing

import pytest

from web_support import Server

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("served")) as running:
        yield running


@pytest.fixture(scope="module")
def playwright():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as running:
        yield running


@pytest.fixture(scope="module")
def chromium(playwright):
    """Debian's, or another on the PATH, or else the one of `playwright install chromium`."""
    with closing(playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)) as browser:
        yield browser


@pytest.fixture
def line(server):
    from browser_support import Line

    with closing(Line(server)) as own:
        yield own


@pytest.fixture
def browser(chromium, server):
    """Gives a function that opens a new person's browser at a path. Through a `line`, it may have a service worker."""
    from browser_support import CLOCK, PHONE

    errors = []

    def watch(page):
        is_fault = lambda line: line.type == "error" and not re.search("WebSocket|Failed to load", line.text)  # noqa: E731
        page.on("console", lambda line: is_fault(line) and errors.append(line.text))
        page.on("pageerror", errors.append)

    def open_page(path, locale="en", size=PHONE, scheme="light", token=None, line=None):
        looks = {"locale": locale, "viewport": size, "color_scheme": scheme, "reduced_motion": "reduce"}
        context = chromium.new_context(**looks, service_workers="allow" if line else "block")
        stack.callback(context.close)
        context.add_init_script(CLOCK)
        url = (line or server).url
        context.on("page", watch)
        context.on("request", lambda request: url in request.url or errors.append(request.url))
        page = context.new_page()
        page.goto(url + path + (f"#{token}" if token else ""))
        return page

    with ExitStack() as stack:
        yield open_page
    assert errors == []
