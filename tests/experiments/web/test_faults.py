"""Whole evenings and matches in Chromium, while the line fails, pages reload, the server restarts and taps double."""

import random
from collections import Counter

import pytest
from playwright.sync_api import expect

from browser_support import controls_for, find, is_saved, press, press_twice, step_of, tap
from tricklab.simulator import Ascenseur, ScoreKeeper, Skat
from web_support import Client

NAMES = ["Anna", "Ben", "Chloé", "Dörte"]
KINDS = ["clubs", "hearts", "grand", "null"]


class Faults:
    """Strikes at random, and counts how. Each kind comes round once before any comes again."""

    def __init__(self, seed, server, line):
        self.rng, self.server, self.line, self.struck, self.due = random.Random(seed), server, line, Counter(), []

    def strike(self, page, chance):
        if self.rng.random() < chance:
            kinds = [
                "down",
                "dead",
                "answers",
                "up",
                "up",
                "reload",
                "reload",
                *["restart"] * (self.struck["restart"] < 2),
            ]
            self.due = self.due or self.rng.sample(kinds, len(kinds))
            self.struck[kind := self.due.pop()] += 1
            if kind == "restart":
                self.server.kill()
                self.server.start()
            elif kind == "reload":
                if self.line.state in ("dead", "answers"):  # the page would first wait for the server
                    self.line.set("down")
                page.reload()
            else:
                self.line.set(kind)

    def press(self, page, name):
        if is_double := self.rng.random() < 0.3:
            press_twice(page, name, lambda: page.wait_for_timeout(self.rng.choice([0, 40])))
        else:
            press(page, name)
        self.struck["double tap"] += is_double

    def check(self):
        assert set(self.struck) == {"down", "dead", "answers", "up", "reload", "restart", "double tap"}


def with_service_worker(page):
    page.evaluate("navigator.serviceWorker.ready.then(() => 0)")
    return page


def skat_deal(rng, due):
    """An entry, and the controls that make it."""
    if rng.random() < 0.15:
        return {"game": "passed"}, ["passed", "enter"]
    name, kind, result, matadors = (
        rng.choice(due.playing),
        rng.choice(KINDS),
        rng.choice(["won", "lost"]),
        rng.randint(1, 4),
    )
    entry, controls = {"player": name, "game": kind, "result": result}, [f"player {NAMES.index(name)}", f"kind {kind}"]
    if kind != "null":
        entry, controls = entry | {"matadors": matadors}, [*controls, f"matadors {matadors}"]
    if rng.random() < 0.3:
        entry, controls = entry | {"extras": "kontra"}, [*controls, "extra kontra"]
    return entry, [*controls, f"result {result}", "enter"]


def ascenseur_entry(rng, due):
    if due.player:
        bet = rng.choice([n for n in range(min(due.cards, 2) + 1) if n != due.forbidden_bet])
        return bet, [f"bet {bet}"]
    takers = [rng.choice(NAMES) for _ in range(due.cards)]
    tricks = [takers.count(name) for name in NAMES]
    steps = [(name, taken - due.bets[name]) for name, taken in zip(NAMES, tricks, strict=True)]
    return tricks, [
        *(f"Tricks, {name}: one {'more' if n > 0 else 'less'}" for name, n in steps for _ in range(abs(n))),
        "enter",
    ]


@pytest.mark.parametrize(
    ("game", "rules", "next_entry"),
    [
        ("skat", {"length": 24, "kontra": True, "bock": True}, skat_deal),
        ("ascenseur", {"max_cards": 7}, ascenseur_entry),
    ],
    ids=["skat", "ascenseur"],
)
def test_an_evenings_sheet_is_the_one_without_faults(game, rules, next_entry, browser, server, line):
    keeper, faults, rng = ScoreKeeper(game, NAMES, **rules), Faults(1, server, line), random.Random(2)
    with server.open("counters", game=game, names=NAMES, rules=rules) as host:
        page = with_service_worker(browser(f"/r/{host.room}", token=host.token, line=line))
    is_saved(page)
    while due := keeper.next_entry:
        entry, controls = next_entry(rng, due)
        for name in controls:
            faults.strike(page, 0.25)
            if name.startswith("Tricks"):  # a second tap on these is meant to count
                tap(page.get_by_label(name))
            else:
                faults.press(page, name)
        keeper.enter(entry)
        if rng.random() < 0.08:
            faults.press(page, "undo")
            keeper.undo()
    line.set("up")
    is_saved(page)
    with Client(server, host.room) as follower:
        assert follower.state["counter"]["entries"] == keeper.entries
    assert server.http.get(f"/r/{host.room}/sheet.csv").content.decode("utf-8-sig") == keeper.to_csv()
    shown = [int(find(page, f"total {player}").inner_text().replace("\N{MINUS SIGN}", "-")) for player in range(4)]
    assert shown == list(keeper.sheet.totals.values())
    faults.check()


@pytest.mark.parametrize("game", [Skat(length=2), Ascenseur(max_cards=3)], ids=["skat", "ascenseur"])
def test_two_people_among_bots_make_the_moves_that_they_meant_and_no_others(game, browser, server, line):
    bots = range(2, game.players)
    room, tokens = server.plant(game.match(3, ["Anna", "Ben", *(f"medium {x - 1}" for x in bots)]), bots)
    pages = [with_service_worker(browser(f"/r/{room}", token=token, line=line)) for token in tokens[:2]]
    faults, meant = Faults(4, server, line), []
    while not (match := server.stored_match(room)).is_over:
        page, deal = pages[min(match.player_to_move, 1)], match.deal
        if page.locator('dialog [data-id="next"]').count():
            faults.press(page, "next")
            expect(find(page, "next")).to_have_count(0)
        elif match.player_to_move < 2 and page.locator(".actions.yours").count():
            legal = deal.legal_moves()
            moves, step = legal[: 2 if deal.phase == "discard" else 1], step_of(page)
            meant += [(deal.deal_number, len(deal.moves) + at, move) for at, move in enumerate(moves)]
            for name in controls_for(moves, deal.phase):
                faults.strike(page, 0.5)
                if not page.locator(".actions.yours").count():  # it was reloaded, and a table needs the server
                    line.set("up")
                faults.press(page, name)
            line.set("up")
            expect(page.locator("[data-step]")).not_to_have_attribute("data-step", step)
        else:
            page.wait_for_timeout(20)
    made = [
        (deal.deal_number, at, move)
        for deal in match.deals
        for at, (seat, move) in enumerate(deal.history)
        if deal.players[seat] < 2
    ]
    assert made == meant
    for page in pages:
        expect(find(page, "total 0")).to_have_text(str(match.totals[0]).replace("-", "\N{MINUS SIGN}"))
    faults.check()
