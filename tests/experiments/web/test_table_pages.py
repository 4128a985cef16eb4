"""The table and its lobby under a clumsy thumb, with friends who come and go."""

import re

import pytest
from playwright.sync_api import expect

from browser_support import SMALL, audit, find, make_move, press, press_twice, tap
from tricklab.simulator import Ascenseur
from web_positions import HANDS, WON_AT_30, alone, dealt, matches_before
from web_support import Client


def seated(browser, place, locale="en", **options):
    return browser(f"/r/{place[0]}", locale, token=place[1], **options)


def lobby(browser, server, game="ascenseur", **rules):
    with server.open(game=game, name="Anna", rules=rules or None) as host:
        return seated(browser, (host.room, host.token)), host.room


def hand_of(page):
    return " ".join(x.get_attribute("data-id")[5:] for x in page.locator(".hand button").all())


def test_a_double_tap_opens_one_table_and_plays_one_card(browser, server):
    page, posts = browser("/"), []
    page.route("**/tables", lambda route: posts.append(route))  # a slow line
    press(page, "lobby", "lobby", "play easy")
    posts[0].continue_()
    expect(find(page, "start")).to_be_visible()
    assert len(posts) == 1
    room, tokens = server.plant(dealt(HANDS, [*WON_AT_30, "grand hand", "D7", "DT", "D8", "C9", "C7"], list("ABC")))
    page = seated(browser, (room, tokens[0]))
    press_twice(page, "card CA", lambda: expect(find(page, "card CA")).to_have_count(0))  # it takes the trick
    page.reload()
    assert server.stored_match(room).deal.moves[-1] == "CA"


def test_a_second_enter_starts_no_rematch(browser, server):
    match = Ascenseur(players=3, order=[1]).match(1, ["medium 1", "medium 2", "Anna"])
    while len(match.deal.trick) < 2:
        match.play(match.legal_moves()[0])
    room, tokens = server.plant(match, bots=(0, 1))
    page = seated(browser, (room, tokens[2]))
    page.locator(".hand button").press("Enter")
    for _ in range(3):
        expect(find(page, "rematch")).to_be_visible()
        page.evaluate("aMomentPasses()")
        page.keyboard.press("Enter")
    page.reload()
    assert server.stored_match(room, 2) is None


@pytest.mark.parametrize("locale", ["fr", "de"])
def test_no_control_moves_while_a_hand_game_is_chosen(locale, browser, server):
    page = seated(browser, alone(server, *WON_AT_30, spitze=True), locale, size=SMALL)
    press(page, "hand")

    def places():
        page.mouse.move(0, 0)
        return [x.bounding_box() for x in page.locator("main button").all()]

    before = places()
    for name in ("kind diamonds", "kind null", "term ouvert", "kind grand", "term schneider", "kind hearts"):
        press(page, name)
        assert places() == before
    press(page, "kind null", "term ouvert", "kind clubs")
    assert page.locator('[data-id^="term"][aria-pressed=true]').count() == 0


def test_undo_gives_both_discards_back_and_the_card_that_loses_a_null(browser, server):
    page = seated(browser, place := alone(server, "18", "hold", "pass", "pass", "pickup"))
    make_move(page, ["CJ", "CA"], "discard")
    press(page, "undo")
    expect(page.locator(".hand button")).to_have_count(12)
    make_move(page, ["CJ", "CA"], "discard")
    make_move(page, ["null ouvert"], "declare")
    expect(find(page, "open")).to_have_text("all see your cards")
    for choice in ("take card back", "accept"):
        make_move(page, ["HA"], "play")
        expect(find(page, "prompt")).to_have_text("With this card your game is lost.")
        assert page.locator(".trick .card").count() == 3
        assert server.http.get(f"/r/{place[0]}/matches/1/deals/1").status_code == 404  # no card is shown yet
        audit(page)
        press(page, choice)
        expect(find(page, choice)).to_have_count(0)
    expect(page.locator(".verdict")).to_have_text("Anna loses Null ouvert")


def test_a_bid_above_the_hands_worth_has_a_warning(browser, server):
    page = seated(browser, alone(server, "77"))
    expect(page.locator(".worth")).to_have_text("77 is a lot: without announcements, these cards are worth 72 at most.")
    page = seated(browser, alone(server, "72"))
    expect(find(page, "move hold")).to_be_visible()
    expect(page.locator(".worth")).to_be_empty()


def test_a_schieberamsch_says_its_cause_and_shows_what_was_passed_on_as_such(browser, server):
    match, moves = matches_before("skat")["discard:ramsch"]
    room, tokens = server.plant(match)
    page = seated(browser, (room, tokens[match.player_to_move]))
    expect(find(page, "remark")).to_have_text(re.compile(r"This round is for .* in deal \d"))
    make_move(page, moves, "discard")
    expect(page.locator(".middle figcaption")).to_have_text("You passed on")
    room, tokens = server.plant(match, bots=set(range(4)) - {match.player_to_move})
    page = seated(browser, (room, tokens[match.player_to_move]))
    press(page, "hint")
    expect(page.locator(".hand .hinted")).to_have_count(2)
    expect(find(page, "hint text")).to_contain_text(re.compile(r"^\w+ of \w+ \+ \w+ of \w+\. "))


def test_cards_look_and_lie_as_one_likes(browser, server):
    page = seated(browser, alone(server, "18"), "de")
    expect(find(page, "move pass")).to_have_text("Weg")
    assert hand_of(page) == "CJ CA SA HA HT HK HQ H9 H8 D7"
    press(page, "menu", "cards", "order alternating")
    assert hand_of(page) == "CJ CA HA HT HK HQ H9 H8 SA D7"
    press(page, "order plain", "direction rising", "look german")
    audit(page)
    page.reload()
    expect(find(page, "card CJ")).to_have_accessible_name("Eichel Unter")
    assert hand_of(page) == "D7 SA H8 H9 HT HQ HK HA CJ CA"
    assert len({server.http.get(f"/cards/{look}/de.svg").text for look in ("french", "four-colours", "german")}) == 3


def test_two_play_a_match_of_ascenseur(browser, server):
    page, room = lobby(browser, server)
    page.select_option("[name=players]", "2")
    expect(page.locator(".seat-list li")).to_have_count(2)
    expect(page.locator("[name=max_cards]")).to_have_attribute("max", "17")
    page.fill("[name=max_cards]", "1")
    press(page, "fill", "start")
    for phase in ("bet", "play"):
        page.locator(".actions.yours").wait_for()
        make_move(page, server.stored_match(room).legal_moves()[:1], phase)
    expect(find(page, "rematch")).to_be_visible()
    assert server.stored_match(room).is_over


def test_what_is_typed_in_a_lobby_stays_and_start_heeds_it(browser, server):
    page, room = lobby(browser, server, players=7, max_cards=7)
    page.select_option("[name=players]", "4")
    expect(page.locator(".seat-list li")).to_have_count(4)
    expect(page.locator("[name=max_cards]")).to_have_value("7")
    press(page, "house rules", "fill")
    page.fill("[name=max_cards]", "3")
    page.evaluate("aMomentPasses(), document.querySelector('[name=indian]').click()")  # as on a phone, with no blur
    expect(page.locator("h1")).to_contain_text("5 rounds")
    page.fill("[name=miss_penalty]", "-4")
    press(page, "house rules", "start")
    page.reload()
    expect(page.locator("[name=miss_penalty]")).to_have_value("-4")
    press(page, "start")
    expect(page.locator("[name=miss_penalty]")).to_be_focused()
    page.fill("[name=miss_penalty]", "4")
    page.evaluate("aMomentPasses(), document.querySelector('[data-id=start]').click()")
    expect(page.locator(".table")).to_be_visible()
    assert server.stored_match(room).game == Ascenseur(max_cards=3, indian=True, miss_penalty=4)


def test_a_friend_takes_over_from_a_host_who_is_gone_and_a_private_link_gives_the_seat_back(browser, server):
    anna, room = lobby(browser, server)
    expect(find(anna, "local")).to_contain_text("tricklab serve --host 0.0.0.0")
    press(anna, "private")
    link = anna.locator('dialog [data-id="link"]').input_value()
    ben = browser(f"/r/{room}")
    ben.fill("[name=name]", "Bot 1")
    press(ben, "join")
    expect(ben.get_by_role("alert")).to_contain_text("That name is taken")
    ben.fill("[name=name]", "Ben")
    press(ben, "join")
    anna.close()
    press(ben, "take over")
    find(ben, "seat 2").select_option("easy")
    assert find(ben, "delete").count() == 0
    press(ben, "fill", "start")
    anna = browser(link.removeprefix(server.url))
    expect(anna.locator(".own-row .name")).to_have_text("Anna")
    assert anna.locator(".felt .name").all_inner_texts() == ["Ben", "Bot 1", "Bot 2"]


def test_one_who_reads_a_result_is_told_of_their_turn_and_one_who_was_away_goes_on(browser, server):
    match = Ascenseur(players=3, order=[1, 1, 1]).match(1, ["Anna", "Ben", "medium 1"])
    room, tokens = server.plant(match, bots=[2])
    anna, ben = Client(server, room, tokens[0]), seated(browser, (room, tokens[1]))
    anna.move("0")
    expect(find(ben, "bet 0")).to_be_visible()
    make_move(ben, ["0"], "bet")
    anna.move(anna.turn()["legal"][0])
    tap(ben.locator(".actions.yours ~ .hand button"))
    expect(ben.get_by_role("dialog")).to_be_visible()
    assert find(ben, "awaited").count() == 0
    anna.do("next", number=1)
    expect(find(ben, "awaited")).to_be_visible()
    assert ben.title().startswith("Your turn")
    anna.do("hand_over", player=1)
    for _ in range(2):
        anna.move(anna.turn()["legal"][0])
    expect(ben.get_by_role("dialog")).to_contain_text("Round 2")
    press(ben, "next")
    expect(ben.locator("h1")).to_contain_text("Round 3")
    expect(find(ben, "take back")).to_have_count(0)
    anna.close()
