"""The pages in Chromium. Any error in a page's console fails its test, and a missing text is one."""

import json
import random
import re
import shutil
from contextlib import ExitStack
from functools import cache

import pytest
from playwright.sync_api import expect, sync_playwright

from support import EVERY_HOUSE_RULE, EVERY_VARIANT, ROOT, some_move
from tricklab.simulator import Ascenseur, Skat, read_records, read_sheet
from tricklab.simulator.model.internals import deals_of
from web_support import Server

PHONE, DESKTOP = {"width": 375, "height": 667}, {"width": 1280, "height": 800}
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("served")) as running:
        yield running


@pytest.fixture(scope="module")
def chromium():
    """Debian's, or another on the PATH, or else the one of `playwright install chromium`."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        yield browser
        browser.close()


@pytest.fixture
def browser(chromium, server):
    """Gives a function that opens a new person's browser at a path."""
    errors = []

    def open_page(path, locale="en", size=PHONE, scheme="light", token=None):
        context = chromium.new_context(locale=locale, viewport=size, color_scheme=scheme, reduced_motion="reduce")
        stack.callback(context.close)
        if token:
            context.add_init_script(f"localStorage.setItem('tricklab token {path[3:]}', '{json.dumps(token)}')")
        page = context.new_page()
        page.on(
            "console",
            lambda line: (
                line.type == "error"
                and not re.search("WebSocket|Failed to load", line.text)
                and errors.append(line.text)
            ),
        )
        page.on("pageerror", errors.append)
        page.on("request", lambda request: request.url.startswith(server.url) or errors.append(request.url))
        page.goto(server.url + path)
        return page

    with ExitStack() as stack:
        yield open_page
    assert errors == []


def find(page, name):
    return page.locator(f'[data-id="{name}"]').last


def press(page, *names):
    for name in names:
        # Only its left edge is sure to show, where a card lies under the next.
        find(page, name).click(position={"x": 9, "y": 20} if name.startswith("card") else None)


def audit(page):
    """axe finds nothing serious, nothing is wider than the screen, and no blank of a text is left unfilled."""
    page.locator("h1").wait_for()
    page.evaluate((ROOT / "node_modules/axe-core/axe.min.js").read_text(encoding="utf-8"))
    found = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
    assert [(x["id"], x["nodes"][0]["html"]) for x in found if x["impact"] in ("serious", "critical")] == []
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    assert not re.search(r"undefined|NaN|\[object|[{}]", page.inner_text("body"))


def step_of(page):
    return page.get_attribute("[data-step]", "data-step")


def make_move(page, moves, phase):
    """Make a move through the controls, and wait for the server's answer."""
    step, (move, *_) = step_of(page), moves
    if phase in ("discard", "pool"):
        press(page, *(f"card {card}" for card in moves), "confirm")
    elif phase == "play":
        press(page, f"card {move}")
    elif phase == "bet":
        press(page, f"bet {move}")
    elif move.isdecimal():
        if find(page, "jump").count():
            find(page, "jump").select_option(move)
        press(page, "bid")
    elif phase in ("pickup", "declare") and move not in ("pickup", "rum"):
        kind, *terms = move.split()
        press(page, *["hand"] * (phase == "pickup"), f"kind {kind}")
        press(page, *(f"term {term}" for term in terms if term != "hand"), "declare")
    else:
        press(page, f"move {move}")
    expect(page.locator("[data-step]")).not_to_have_attribute("data-step", step)


def play_on(server, room, pages, until):
    """Let each page make its player's moves, until something holds of the match."""
    rng = random.Random(0)
    while not until(match := server.stored_match(room)):
        page = pages[0] if (player := match.player_to_move) >= len(pages) else pages[player]
        if page.locator('[data-id="next"]').count():
            expect(
                find(page, "working") if match.deals[-1].game.name != "skat" else find(page, "total 0")
            ).to_be_visible()
            press(page, "next")
            expect(find(page, "next")).to_have_count(0)
        elif player < len(pages) and page.locator(".actions.yours").count():
            deal = server.stored_match(room).deal
            moves = rng.sample(deal.legal_moves(), 2) if deal.phase == "discard" else [deal.legal_moves()[0]]
            make_move(page, moves, deal.phase)
        else:
            page.wait_for_timeout(10)


@pytest.mark.parametrize("game", ["skat", "ascenseur"])
def test_two_friends_and_bots_play_a_match_through_a_reload_and_a_restart(game, browser, server, tmp_path):
    anna = browser("/", "fr-CA")
    anna.fill("[name=name]", "Anaïs")
    anna.locator(f'[data-id={game}] [data-id="lobby"]').click()
    expect(find(anna, "local")).to_contain_text("que sur cet ordinateur")
    assert anna.evaluate("async () => (await document.querySelector('.invitation img').decode(), true)")
    anna.fill(length := "[name=length]" if game == "skat" else "[name=max_cards]", "2")
    anna.press(length, "Tab")
    press(anna, "house rules")
    anna.locator("[name=ramsch]" if game == "skat" else "[name=indian]").click()
    link = find(anna, "link").input_value()
    ben, room = browser(link.removeprefix(server.url), "de", DESKTOP, "dark"), link.rpartition("/")[2]
    expect(ben.locator(".rule-list")).to_contain_text("Ramsch" if game == "skat" else "Stirnrunde")
    audit(ben)
    ben.fill("[name=name]", "Bne")
    press(ben, "join", "edit")
    ben.fill("[name=name]", "<i>Ben</i>")
    ben.keyboard.press("Enter")
    expect(anna.locator(".seat-list")).to_contain_text("<i>Ben</i>")
    audit(anna)
    find(anna, "seat 2").select_option("hard")
    press(anna, *["fill"] * (game != "skat"), "start")
    pages, watcher = [anna, ben], browser(f"/r/{room}")
    expect(find(watcher, "prompt")).to_contain_text("You are watching")

    play_on(server, room, pages, lambda match: match.deal.trick and match.player_to_move < 2)
    mover = pages[server.stored_match(room).player_to_move]
    expect(mover.locator(".actions.yours")).to_be_visible()
    before = mover.locator("main").aria_snapshot()
    mover.reload()
    expect(mover.locator("main")).to_match_aria_snapshot(before)
    server.kill()
    expect(anna.locator(".offline")).to_contain_text("Pas de connexion")
    server.start()
    for page in (*pages, watcher):
        expect(page.locator(".offline")).to_be_empty()
    expect(mover.locator("main")).to_match_aria_snapshot(before)
    for page in (*pages, watcher):
        audit(page)

    play_on(server, room, pages, lambda match: match.is_over)
    expect(find(ben, "winner")).to_be_visible()
    audit(ben)
    with ben.expect_download() as download:
        press(ben, "record")
    download.value.save_as(tmp_path / "match.jsonl")
    (match,) = read_records(tmp_path / "match.jsonl")
    shown = [
        int(find(ben, f"total {player}").inner_text().replace("\N{MINUS SIGN}", "-"))
        for player in range(len(match.names))
    ]
    assert (shown, match.names[:3], len(match.deals)) == (
        match.totals,
        ("Anaïs", "<i>Ben</i>", "hard 1"),
        2 + (game != "skat"),
    )
    expect(find(anna, "winner")).to_be_visible()
    press(anna, "rematch")
    expect(ben.locator(".seat-list")).to_contain_text("Gastgeber")


KINDS = {
    "skat": "bid:pass bid:18 bid:jump hold:hold hold:pass pickup:pickup pickup:rum pickup:hand pickup:revolution "
    "discard:card discard:ramsch declare:plain declare:terms kontra:kontra kontra:pass re:re re:pass offer:offer "
    "offer:pass answer:accept answer:refuse grand_hand:grand_hand grand_hand:pass push:take push:push pool:card "
    "play:card",
    "ascenseur": "bet:blind bet:hooked play:card",
}


def kind_of(deal, move):
    if deal.phase in ("discard", "pool", "play"):
        what = "ramsch" if deal.phase == "discard" and deal.is_schieberamsch else "card"
    elif deal.phase == "bet":
        what = "blind" if deal.cards == 1 else "hooked" if deal.forbidden_bet is not None else "plain"
    elif deal.phase == "declare":
        what = "terms" if " " in move else "plain"
    else:
        what = (
            "hand"
            if deal.phase == "pickup" and " " in move
            else "jump"
            if move.isdecimal() and move != deal.legal_moves()[1]
            else move
        )
    return f"{deal.phase}:{what}".replace(" ", "_")


@cache
def matches_before(game):
    """For each kind of decision a match in which it is due, with the moves to make."""
    rules = Skat(**EVERY_HOUSE_RULE | {"players": 4}) if game == "skat" else Ascenseur(**EVERY_VARIANT | {"players": 7})
    rng, found = random.Random(1), {}
    while found.keys() < set(KINDS[game].split()):
        match = rules.match(rng.randrange(10**6))
        while not match.is_over:
            deal = match.deal
            picked = {"discard": 2, "pool": 10}.get(deal.phase)
            moves = (
                rng.sample(deal.legal_moves(), picked)
                if picked
                else ["grand" if "grand" in deal.legal_moves() and rng.random() < 0.3 else some_move(deal, rng)]
            )
            if (kind := kind_of(deal, moves[0])) in KINDS[game].split() and kind not in found:
                found[kind] = match.copy(), moves
            for move in moves:
                match.play(move)
    return found


@pytest.mark.parametrize(("game", "kind"), [(game, kind) for game in KINDS for kind in KINDS[game].split()])
def test_each_kind_of_decision_is_made_through_the_page(game, kind, browser, server):
    (match, moves), number = matches_before(game)[kind], KINDS[game].split().index(kind)
    (room, tokens), deal = server.plant(match), match.deal
    scheme = ("light", "dark")[number % 2]
    page = browser(f"/r/{room}", ("en", "fr", "de")[number % 3], scheme=scheme, token=tokens[match.player_to_move])
    expect(page.locator(".actions.yours")).to_be_visible()
    audit(page)
    if kind == "bet:hooked":
        expect(find(page, f"bet {deal.forbidden_bet}")).to_be_disabled()
    if kind == "bet:blind":
        assert (page.locator(".forehead").count(), find(page, "card null").count()) == (6, 1)
    if kind == "play:card":
        assert page.locator(".hand button:not(.dimmed)").count() == len(deal.legal_moves())
    make_move(page, moves, deal.phase)
    assert deals_of(server.stored_match(room))[deal.deal_number - 1].moves == deal.moves + moves


def declaring_alone(server):
    """Anna has won the auction at 30 with a hand that is good for hearts with 1, and for nothing else."""
    match = Skat(length=2).match(0, ["Anna", "medium 1", "medium 2"])
    hands = ["CJ HA HT HK HQ H9 H8 CA SA D7", "SJ HJ CT CK CQ C9 ST SK DA DT", "DJ H7 C8 C7 SQ S9 DK DQ D9 D8"]
    deal = match.game.deal(hands=hands)
    for field in ("length", "number"):
        deal._states[field] = match.deal._states[field]
    deals_of(match)[0] = deal
    for move in ("30", "hold", "pass", "pass", "pickup", "S7", "S8"):
        match.play(move)
    room, (token, *_) = server.plant(match, bots=(1, 2))
    return room, token


def test_values_hints_undo_giving_up_and_the_replay(browser, server):
    room, token = declaring_alone(server)
    page = browser(f"/r/{room}", token=token)
    press(page, "kind hearts")
    expect(page.locator(".worth")).to_contain_text("With 1, value 20. Overbid!")
    press(page, "kind grand")
    expect(page.locator(".worth")).to_have_text("With 1, value 48.")
    audit(page)
    press(page, "hint")
    expect(find(page, "hint text")).to_contain_text(
        re.compile(r"(Grand|Hearts)\. You then win the game \d+% of the time")
    )
    make_move(page, ["diamonds"], "declare")
    expect(page.locator("#news")).to_contain_text("Anna: Diamonds")
    press(page, "undo")
    expect(find(page, "prompt")).to_have_text("What do you play?")
    make_move(page, ["diamonds"], "declare")
    press(page, "menu")
    audit(page)
    press(page, "give up", "confirm")
    expect(find(page, "working")).to_have_text(
        re.compile(r"with.1, game.2, ×.9.=.18, overbid.at.30:.4.×.9.=.36, given.up.×.2.=.−72")
    )
    press(page, "replay")
    expect(find(page, "mistake 8")).to_contain_text("Anna: “Diamonds” cost about")
    press(page, "mistake 8")
    expect(find(page, "caption")).to_contain_text(re.compile("Better was “(Grand|Hearts)”"))
    assert page.locator(".open-table li .card").count() == 30
    audit(page)
    press(page, "result", "next", "menu", "play out")
    expect(find(page, "winner")).to_be_visible()
    press(page, "rematch")
    expect(page.locator("h1")).to_contain_text("Deal 1 of 2")


def test_a_game_against_bots_is_one_click_away_and_can_be_played_by_keyboard_alone(browser, server):
    page = browser("/", "es", DESKTOP)
    for language, title in (("en", "How to play"), ("de", "Spielregeln"), ("fr", "Règles du jeu")):
        find(page, "language").select_option(language)
        for game in KINDS:
            page.locator(f'[data-id={game}] [data-id="rules"]').press("Enter")
            expect(page.get_by_role("dialog")).to_contain_text(title)
            page.keyboard.press("Escape")
    audit(page)
    page.locator('[data-id=ascenseur] [data-id="play easy"]').press("Enter")
    expect(page.locator(".actions.yours")).to_be_visible()
    for _ in range(3):  # the first round's bet and card, and on from its result
        expect(page.locator(":focus")).to_have_attribute("data-id", re.compile("bet|card|next"))
        step = step_of(page), find(page, "next").count()
        page.keyboard.press("Enter")
        while (step_of(page), find(page, "next").count()) == step:
            page.wait_for_timeout(10)
        page.locator('.actions.yours, dialog [data-id="next"]').wait_for()
    expect(page.locator("h1")).to_contain_text("Manche 2 sur 13")
    page.goto(server.url)
    expect(page.locator(".recent")).to_contain_text("Invité")


def test_the_host_gives_an_absent_players_seat_to_a_bot_and_they_take_it_back(browser, server):
    match = Ascenseur(players=3, order="down").match(1, ["Anna", "Ben", "medium 1"])
    match.play("4")
    room, tokens = server.plant(match, bots=[2])
    anna = browser(f"/r/{room}", token=tokens[0])
    press(anna, "hand over 1")
    expect(find(anna, "plate 1")).to_contain_text("a bot plays")
    ben = browser(f"/r/{room}", token=tokens[1])
    press(ben, "take back")
    expect(find(anna, "plate 1")).not_to_contain_text("a bot plays")
    make_move(anna, server.stored_match(room).legal_moves(), "play")
    expect(ben.locator(".actions.yours")).to_be_visible()
    audit(ben)


def test_a_link_that_leads_nowhere_says_so(browser):
    expect(browser("/r/0123", "de").locator("h1")).to_contain_text("führt ins Leere")


def new_counter(page, game, names, *switches):
    press(page, "counter", f"game {game}")
    for number, name in enumerate(names):
        page.fill(f"[name=player{number}]", name)
    press(page, "house rules")
    for name in switches:
        page.locator(f"[name={name}]").click()
    audit(page)
    press(page, "start")


def enter(page, *names):
    step = step_of(page)
    press(page, *names)
    expect(page.locator("[data-step]")).not_to_have_attribute("data-step", step)


def downloaded_totals(page, game, folder):
    with page.expect_download() as download:
        press(page, "download")
    download.value.save_as(folder / "sheet.csv")
    return list(read_sheet(game, folder / "sheet.csv").totals.values())


def test_the_counter_at_ascenseur(browser, server, tmp_path):
    page = browser("/", "fr")
    new_counter(page, "ascenseur", ["Anaïs", "Bruno", "Chloé"])
    expect(find(page, "dealer")).to_have_text("Chloé donne.")
    for bet in (1, 0):
        enter(page, f"bet {bet}")
    expect(find(page, "bet 0")).to_be_disabled()
    audit(page)
    enter(page, "bet 1")
    expect(page.locator("h2").first).to_contain_text("chargée")
    expect(find(page, "enter")).to_be_disabled()
    press(page, "less")
    audit(page)
    enter(page, "enter")
    follower = browser(page.url.removeprefix(server.url), "de", scheme="dark")
    expect(find(follower, "total 0")).to_have_text("11")
    assert follower.locator('[data-id^="bet"], [data-id^="correct"]').count() == 0
    enter(page, "bet 2")
    enter(page, "change 1", "bet 1")
    press(page, "correct 1")
    page.get_by_label("Pari, Bruno : un de plus").click()
    audit(page)
    enter(page, "enter")
    expect(find(follower, "total 1")).to_have_text("0")
    audit(follower)
    assert downloaded_totals(page, "ascenseur", tmp_path) == [11, 0, 0]


def test_the_counter_at_skat(browser, tmp_path):
    page = browser("/", "de", scheme="dark")
    new_counter(page, "skat", ["Anna", "Ben", "Carl", "Dörte"], "kontra", "durchmarsch", "bock")
    press(page, "player 1", "kind clubs", "term hand", "matadors 2", "result won")
    expect(find(page, "working")).to_contain_text(re.compile(r"mit.2, Spiel.3, Hand.4, ×.12.=.48"))
    audit(page)
    enter(page, "enter")
    expect(find(page, "dealer")).to_have_text("Anna gibt. Anna setzt aus.")
    enter(
        page,
        "player 2",
        "kind hearts",
        "sign -1",
        "matadors 1",
        "result lost",
        "level schneider",
        "extra kontra",
        "enter",
    )
    expect(page.locator("h2").first).to_contain_text("Bock")
    press(page, "ramsch", "player 0")
    find(page, "points").fill("41")
    press(page, "extra maiden")
    expect(find(page, "working")).to_contain_text("Das lassen die Regeln nicht zu")
    find(page, "points").fill("70")
    enter(page, "enter")
    assert downloaded_totals(page, "skat", tmp_path) == [-280, 48, -120, 0]
    press(page, "correct 2")
    expect(page.locator('dialog [data-id="working"]')).to_contain_text("Carl −120")
    audit(page)
    for name in ("extra kontra", "enter"):  # without the Kontra there is no Bock round either
        page.locator(f'dialog [data-id="{name}"]').click()
    expect(find(page, "total 0")).to_have_text("−140")
    enter(page, "undo")
    assert downloaded_totals(page, "skat", tmp_path) == [0, 48, -60, 0]


def test_the_counter_scores_as_other_tables_do_and_can_be_deleted(browser, server, tmp_path):
    page = browser("/")
    press(page, "counter")
    for number, name in enumerate(["Ada", "Bo"]):
        page.fill(f"[name=player{number}]", name)
    page.select_option("[name=scoring]", "miss-costs-bet")
    press(page, "house rules")
    page.fill("[name=made]", "20 + bet")
    page.press("[name=made]", "Tab")
    audit(page)
    press(page, "start", "penalty")
    page.fill("[name=penalty1]", "5")
    audit(page)
    enter(page, "enter")
    for name in ("bet 1", "bet 1"):
        enter(page, name)
    page.get_by_label("Tricks, Bo: one less").click()
    enter(page, "enter")
    press(page, "players")
    page.fill("[name=newcomer]", "Cy")
    audit(page)
    enter(page, "join")
    enter(page, "players", "leaves 1")
    expect(find(page, "dealer")).to_have_text("Ada deals. Bo sits out.")
    for name in ("bet 2", "bet 1"):
        enter(page, name)
    page.get_by_label("Tricks, Ada: one less").click()
    enter(page, "enter")
    assert downloaded_totals(page, "ascenseur", tmp_path) == [21 - 11, 22, -16]
    press(page, "correct 1")
    page.locator("dialog summary").click()
    page.fill("dialog [name=penalty1]", "")
    enter(page, "enter")
    expect(find(page, "total 1")).to_have_text("−11")
    audit(page)
    press(page, "delete", "confirm")
    expect(page.locator("h1")).to_have_text("This has been deleted.")
