"""Every screen at four sizes, in French and German, with the longest names: nothing overlaps or is cut.

With TRICKLAB_SCREENSHOTS set to a folder, each is also saved there.
"""

import os
from itertools import cycle

import pytest
from playwright.sync_api import expect

from browser_support import DESKTOP, FLAWS, LANDSCAPE, SHORT, SMALL, audit, find, is_saved, press
from tricklab.simulator import Ascenseur
from web_positions import HANDS, LONG_NAMES, WON_AT_30, alone, dealt, matches_before
from web_support import Client

pytestmark = pytest.mark.parametrize("locale", ["fr", "de"])


@pytest.fixture
def look(locale):
    """Gives a function that looks at a screen in every size. What it finds fails the test at its end."""
    flaws, audited = [], cycle(range(4))

    def at(page, name):
        own = next(audited)
        for number, size in enumerate((SMALL, SHORT, LANDSCAPE, DESKTOP)):
            page.set_viewport_size(size)
            page.evaluate("new Promise(requestAnimationFrame)")
            where = f"{name} {locale} {size['width']}"
            flaws.extend(f"{where}: {flaw}" for flaw in page.evaluate(FLAWS))
            if number == own:
                audit(page)
            if folder := os.environ.get("TRICKLAB_SCREENSHOTS"):
                page.screenshot(path=f"{folder}/{where}.png", full_page=not page.locator("dialog").count())

    yield at
    assert not flaws, "\n".join(flaws)


def dialogs(page, look, *paths):
    for path in paths:
        press(page, *path.split(", "))
        look(page, path)
        while page.locator("dialog").count():
            press(page, "close")


def test_the_table(locale, look, browser, server):
    kinds = "bid:jump hold:hold pickup:rum discard:ramsch declare:terms answer:accept push:take pool:card play:card"
    for game, kind in [*(("skat", x) for x in kinds.split()), ("ascenseur", "bet:blind"), ("ascenseur", "bet:hooked")]:
        match, _ = matches_before(game, has_long_names=True)[kind]
        room, tokens = server.plant(match)
        page = browser(f"/r/{room}", locale, token=tokens[match.player_to_move])
        page.locator(".actions.yours").wait_for()
        look(page, kind.replace(":", "-"))
        if kind == "pickup:rum":
            press(page, "hand", "kind grand")
            look(page, "hand game")
        page.close()
    for players, on_table in ((2, 1), (3, None), (4, 3), (5, 4), (6, 5), (7, 6)):
        match = Ascenseur(players=players, order="down").match(1, LONG_NAMES[:players])
        while on_table and (len(match.deal.trick) < on_table or not any(match.deal.tricks)):
            match.play(match.legal_moves()[0])
        room, tokens = server.plant(match)
        page = browser(f"/r/{room}", locale, token=tokens[match.player_to_move])
        page.locator(".actions.yours").wait_for()
        look(page, f"{players} players")
    dialogs(page, look, "history", "menu", "menu, cards", "menu, rules", "menu, private")
    room, tokens = server.plant(dealt(HANDS, [*WON_AT_30, "null hand ouvert", "D7"], LONG_NAMES[:3]))
    (page := browser(f"/r/{room}", locale, token=tokens[1])).locator(".open-hand").wait_for()
    look(page, "ouvert")


def test_a_hint_the_results_and_the_replay(locale, look, browser, server):
    room, token = alone(server, *WON_AT_30, "pickup")
    press(page := browser(f"/r/{room}", locale, token=token), "hint")
    expect(page.locator(".hinted")).to_have_count(2)
    look(page, "hint")
    tricks = [*WON_AT_30, "grand hand", "CA", "CT", "C7"]
    room, tokens = server.plant(dealt(HANDS, tricks, [LONG_NAMES[0], "medium 1", "medium 2"]), bots=(1, 2))
    find(page := browser(f"/r/{room}", locale, token=tokens[0]), "history").wait_for()
    look(page, "against bots")
    skat = dealt(HANDS, [*WON_AT_30, "diamonds hand"], LONG_NAMES[:3], length=1)
    for match in (skat, Ascenseur(players=7, order=[2, 3]).match(1, LONG_NAMES[:7])):
        while not match.is_over:
            match.play(match.legal_moves()[0])
        room, tokens = server.plant(match)
        page, game = browser(f"/r/{room}", locale, token=tokens[0]), match.game.name
        find(page, "luck").locator("table").wait_for()
        look(page, f"result {game}")
        press(page, "replay")
        find(page, "caption").wait_for()
        look(page, f"replay {game}")
        for size in (SMALL, LANDSCAPE):
            page.set_viewport_size(size)
            expect(find(page, "last")).to_be_in_viewport(ratio=1)
        page.goto(f"{server.url}/r/{room}/matches/1")
        find(page, "luck").locator("table").wait_for()
        look(page, f"finished {game}")
    page.goto(server.url)
    page.locator(".recent").wait_for()
    look(page, "first page")


def test_the_lobby(locale, look, browser, server):
    with server.open(game="ascenseur", name=LONG_NAMES[0], rules={"players": 7}) as host:
        for name in LONG_NAMES[1:5]:
            with Client(server, host.room) as guest:
                guest.do("join", name=name)
        press(page := browser(f"/r/{host.room}", locale, token=host.token), "house rules")
        look(page, "lobby")
        find(page := browser(f"/r/{host.room}", locale), "join").wait_for()
        look(page, "invited")


def test_the_counter(locale, look, browser, server, line):
    press(page := browser("/counter", locale), "house rules")
    look(page, "new counter")
    with server.open("counters", game="ascenseur", names=LONG_NAMES, rules={"order": "down", "made": "1200"}) as host:
        assert host.enter(*[1] * 10, [1] * 5 + [0] * 5, {"penalty": {LONG_NAMES[2]: 1500}}, 1, 0)["type"] == "ack"
    is_saved(page := browser(f"/r/{host.room}", locale, token=host.token, line=line))
    look(page, "bets")
    dialogs(page, look, "correct 1", "penalty", "menu", "menu, rename", "menu, change rules", "invite")
    line.set("down")
    press(page, *["bet 1"] * 8)
    look(page, "tricks offline")
    line.set("up")
    rules = dict.fromkeys(["kontra", "bock", "ramsch", "rum", "spitze", "revolution", "saxon_spitze"], True)
    with server.open("counters", game="skat", names=LONG_NAMES[:6], rules=rules | {"scoring": "seeger"}) as host:
        lost = {"player": LONG_NAMES[0], "game": "grand ouvert", "matadors": 4, "result": "lost", "extras": "re"}
        assert host.enter(lost)["type"] == "ack"
    is_saved(page := browser(f"/r/{host.room}", locale, token=host.token))
    press(page, "player 1", "kind diamonds", "matadors 11", "result won")
    look(page, "skat deal")
    dialogs(page, look, "correct 1", "menu, rules")
