"""The table's pages in Chromium."""

import random
import re

import pytest
from playwright.sync_api import expect

from browser_support import DESKTOP, audit, find, make_move, press, step_of, tap
from tricklab.simulator import Ascenseur, read_records
from tricklab.simulator.model.internals import deals_of
from web_positions import KINDS, declaring_alone, matches_before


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
    tap(anna.locator(f'[data-id={game}] [data-id="lobby"]'))
    expect(find(anna, "local")).to_contain_text("que sur cet ordinateur")
    assert anna.evaluate("async () => (await document.querySelector('.invitation img').decode(), true)")
    anna.fill(length := "[name=length]" if game == "skat" else "[name=max_cards]", "2")
    anna.press(length, "Tab")
    press(anna, "house rules")
    tap(anna.locator("[name=ramsch]" if game == "skat" else "[name=indian]"))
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


def test_values_hints_undo_giving_up_and_the_replay(browser, server):
    room, token = declaring_alone(server)
    page = browser(f"/r/{room}", token=token)
    press(page, "kind hearts")
    expect(page.locator(".worth")).to_contain_text("Hearts: with 1, value 20. Overbid!")
    press(page, "kind grand")
    expect(page.locator(".worth")).to_have_text("Grand: with 1, value 48.")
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
    press(page, "give up")
    expect(page.get_by_role("dialog")).to_contain_text("You lose the game, and score \N{MINUS SIGN}72.")
    press(page, "confirm")
    expect(find(page, "working")).to_have_text(
        re.compile(r"with.1, game.2, ×.9.=.18, overbid.at.30:.4.×.9.=.36, given.up.×.2.=.−72")
    )
    press(page, "replay")
    expect(find(page, "mistake 8")).to_contain_text("Anna: “Diamonds” cost about")
    press(page, "mistake 8")
    expect(find(page, "caption")).to_contain_text(re.compile("Better was “(Grand|Hearts)”"))
    assert page.locator(".open-table li .card").count() == 30
    audit(page)
    page.go_back()
    expect(find(page, "working")).to_be_visible()
    press(page, "next", "menu", "play out")
    expect(find(page, "winner")).to_be_visible()
    press(page, "rematch")
    expect(page.locator("h1")).to_contain_text("Deal 1 of 2")
    press(page, "menu")
    tap(page.get_by_text("First page"))
    assert page.locator(".recent .tag").all_inner_texts() == ["just begun", "finished"]
    audit(page)
    tap(page.locator(".recent a").last)
    expect(page.locator(".sheet")).to_contain_text("\N{MINUS SIGN}72")
    audit(page)
    with page.expect_download():
        press(page, "record")
    press(page, "replay 1")
    expect(find(page, "mistake 8")).to_be_visible()
    press(page, "close")
    page.go_back()
    expect(page.locator(".recent")).to_be_visible()


def test_a_game_against_bots_is_one_click_away_and_can_be_played_by_keyboard_alone(browser, server):
    page = browser("/", "es", DESKTOP)
    for language, title in (("en", "How to play"), ("de", "Spielregeln"), ("fr", "Règles du jeu")):
        find(page, "language").select_option(language)
        for game in KINDS:
            page.locator(f'[data-id={game}] [data-id="rules"]').press("Enter")
            expect(page.get_by_role("dialog")).to_contain_text(title)
            expect(find(page, "guide")).to_contain_text("1827364554" if game == "skat" else "22+12")
            page.keyboard.press("Escape")
    audit(page)
    page.locator('[data-id=ascenseur] [data-id="play easy"]').press("Enter")
    expect(page.locator(".actions.yours")).to_be_visible()
    for _ in range(3):  # the first round's bet and card, and on from its result
        expect(page.locator(":focus")).to_have_attribute("data-id", re.compile("bet|card|next"))
        step = step_of(page), find(page, "next").count()
        page.evaluate("aMomentPasses()")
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
