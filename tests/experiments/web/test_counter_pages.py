"""The counter's pages in Chromium."""

import re

from playwright.sync_api import expect

from browser_support import audit, enter, find, is_saved, press, press_twice, tap
from tricklab.simulator import read_sheet

NAMES = ["Anna", "Ben", "Carl"]
CLUBS = "kind clubs", "matadors 1", "result won", "enter"
NULL = "kind null", "result won", "enter"


def new_counter(page, game, names, *switches):
    press(page, "counter", f"game {game}")
    for number, name in enumerate(names):
        page.fill(f"[name=player{number}]", name)
    press(page, "house rules")
    for name in switches:
        tap(page.locator(f"[name={name}]"))
    audit(page)
    press(page, "start")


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
    tap(page.get_by_label("Pari, Bruno : un de plus"))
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
    expect(page.locator("h2").first).to_contain_text("BockDiese Runde gibt es für das verlorene Kontraspiel 2.")
    press(page, "ramsch", "player 0")
    find(page, "points").fill("41")
    press(page, "extra maiden")
    expect(find(page, "working")).to_contain_text("41 Augen können hier nicht die meisten sein")
    find(page, "points").fill("70")
    enter(page, "enter")
    assert downloaded_totals(page, "skat", tmp_path) == [-280, 48, -120, 0]
    press(page, "correct 2")
    expect(page.locator('dialog [data-id="working"]')).to_contain_text("Carl −120")
    audit(page)
    for name in ("extra kontra", "enter"):  # without the Kontra there is no Bock round either
        tap(page.locator(f'dialog [data-id="{name}"]'))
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
    tap(page.get_by_label("Tricks, Bo: one less"))
    enter(page, "enter")
    press(page, "players")
    page.fill("[name=newcomer]", "Cy")
    audit(page)
    enter(page, "join")
    enter(page, "players", "leaves 1")
    expect(find(page, "dealer")).to_have_text("Ada deals. Bo sits out.")
    for name in ("bet 2", "bet 1"):
        enter(page, name)
    tap(page.get_by_label("Tricks, Ada: one less"))
    enter(page, "enter")
    assert downloaded_totals(page, "ascenseur", tmp_path) == [21 - 11, 22, -16]
    press(page, "correct 1")
    tap(page.locator("dialog summary"))
    page.fill("dialog [name=penalty1]", "")
    enter(page, "enter")
    expect(find(page, "total 1")).to_have_text("−11")
    audit(page)
    press(page, "menu", "delete", "confirm")
    expect(page.locator("h1")).to_have_text("This has been deleted.")


def opened(browser, server, game="skat", names=NAMES, entries=(), locale="en", line=None, **rules):
    """The host's page of a counter with some entries, and a client that has the same rights."""
    host = server.open("counters", game=game, names=names, rules=rules)
    assert host.enter(*entries)["type"] == "ack"
    page = browser(f"/r/{host.room}#{host.token}", locale, line=line)
    is_saved(page)
    return page, host


def stored(host):
    host.do("ping")
    return host.state["counter"]["entries"]


def won(player, game="clubs", **more):
    return {"player": player, "game": game, "result": "won", "matadors": 1} | more


def test_without_a_line_entries_wait_through_a_closed_tab_and_the_page_opens(browser, server, line):
    page, host = opened(browser, server, "ascenseur", line=line)
    page.evaluate("navigator.serviceWorker.ready.then(() => 0)")
    line.set("dead")
    press(page, "bet 1")
    expect(find(page, "status")).to_have_text("No connection. One entry is waiting on this device.")
    line.set("down")
    press(page, "bet 0")
    expect(find(page, "bet 0")).to_be_disabled()
    press(page, "bet 1", "less", "enter", "bet 0", "undo", "bet 2")
    url, context = page.url, page.context
    page.close()
    (page := context.new_page()).goto(url)
    expect(find(page, "status")).to_contain_text("5 entries are waiting")
    expect(find(page, "waiting")).to_contain_text(re.compile("2Ben.2.*1Anna.1/1, Ben.0/0, Carl.1/0"))
    audit(page)
    assert stored(host) == []
    line.set("up")
    is_saved(page)
    assert stored(host) == [1, 0, 1, [1, 0, 0], 2]


def test_an_entry_whose_answer_is_lost_counts_once(browser, server, line):
    page, host = opened(browser, server, line=line)
    press(page, "passed")
    expect(find(page, "enter")).to_be_enabled()
    line.set("answers")
    press(page, "enter")
    host.until(lambda state: state["counter"]["entries"])
    press(page, "passed", "enter")
    line.set("up")
    page.reload()
    is_saved(page)
    assert stored(host) == [{"game": "passed"}] * 2


def test_a_refused_entry_is_shown_for_correction_and_those_behind_it_are_kept(browser, server, line):
    page, host = opened(browser, server, locale="fr", line=line, ramsch=True)
    line.set("down")
    press(page, "player 0", *CLUBS, "ramsch", "player 1", "extra maiden")
    find(page, "points").fill("41")
    press(page, "enter", "player 2", *NULL)
    line.set("up")
    expect(find(page, "why")).to_contain_text("Donne 2\xa0: 41 points de cartes ne peuvent pas")
    audit(page)
    expect(find(page, "total 0")).to_have_text("24")
    press(page, "mend")
    find(page, "points").fill("70")
    press(page, "enter")
    is_saved(page)
    assert host.until(lambda state: len(state["sheet"]["rows"]) == 3)["sheet"]["totals"] == [24, -140, 23]


def test_what_waits_is_not_written_over_another_phones_entries_unasked(browser, server, line):
    page, host = opened(browser, server, line=line)
    line.set("down")
    press(page, "player 0", *NULL)
    assert host.enter(won("Ben"))["type"] == "ack"
    line.set("up")
    expect(find(page, "why")).to_contain_text("changed on another device")
    assert stored(host) == [won("Ben")]
    enter(page, "anyway")
    assert [entry["player"] for entry in stored(host)] == ["Ben", "Anna"]


def test_entries_that_wait_for_a_counter_that_is_gone_get_a_new_one(browser, server, line):
    page, host = opened(browser, server, line=line, kontra=True)
    line.set("down")
    press(page, "player 0", "kind null", "extra kontra", "result won", "enter")
    host.socket.send('{"id": "last", "type": "remove"}')
    assert host.receive()["code"] == "removed"
    line.set("up")
    find(page, "rescue").wait_for()
    page.reload()
    press(page, "rescue")
    expect(find(page, "total 0")).to_have_text("46")


def test_a_private_link_hands_the_counter_over_whatever_the_address(browser, server):
    page, host = opened(browser, server)
    assert "#" not in page.url
    press(page, "private")
    page.locator("dialog img[src]").evaluate("image => image.decode()")
    audit(page)
    other = browser("/")
    press(other, "have link")
    other.fill("[name=link]", find(page, "link").input_value().replace(server.url, "http://old-address.invalid"))
    press(other, "open link")
    enter(other, "passed", "enter")
    assert len(stored(host)) == 1
    other.goto(f"{other.url}#{'x' * 32}")  # somebody else's link doesn't cost one's own place unasked
    expect(other.get_by_role("dialog")).to_contain_text("already has a place")
    press(other, "close")
    enter(other, "undo")


def test_a_second_tap_does_no_harm_and_quick_taps_on_purpose_count(browser, server):
    page, host = opened(browser, server, "ascenseur", order="down")
    press_twice(page, "bet 1", lambda: is_saved(page))
    page.evaluate("stopClock(true)")
    for name in ("bet 3", "bet 5", "more", "more", "more"):
        find(page, name).click()
    page.evaluate("stopClock(false)")
    expect(page.get_by_label("Tricks, Carl", exact=True)).to_have_text("8")
    press_twice(page, "undo", lambda: is_saved(page))
    is_saved(page)
    assert stored(host) == [1, 3]


def test_what_is_typed_outlasts_a_correction_and_a_reload(browser, server):
    entries = [won("Anna", "clubs hand spitze", extras="kontra spitze-lost")]
    page, host = opened(browser, server, entries=entries, kontra=True, spitze=True)
    press(page, "player 1", "kind grand", "matadors 2", "correct 1", "kind hearts", "term spitze")
    page.reload()
    expect(page.locator('dialog [data-id="working"]')).to_contain_text(re.compile("hand.3, ×.10.=.30, Kontra.×.2.=.60"))
    enter(page, "enter")
    enter(page, "result lost", "enter")
    assert stored(host) == [won("Anna", "hearts hand", extras="kontra"), won("Ben", "grand", result="lost", matadors=2)]


def test_a_later_schieberamsch_stays_as_it_was_played_when_its_cause_is_corrected(browser, server, tmp_path):
    ramsch = {"player": "Carl", "game": "ramsch", "result": 70, "extras": "push"}
    entries = [won("Anna", "grand hand"), *[won("Ben")] * 3, ramsch]
    page, host = opened(browser, server, entries=entries, bock=True, bock_ramsch=True)
    enter(page, "correct 1", "term hand", "enter")
    assert downloaded_totals(page, "skat", tmp_path) == [48, 3 * 24, -140]
    enter(page, "correct 1", "term hand", "enter")
    assert stored(host) == entries


def test_a_player_is_renamed_a_deal_inserted_the_limit_set_and_the_evening_ended_and_found_again(browser, server):
    page = browser("/counter")
    press(page, "game skat")
    for number, name in enumerate(NAMES):
        page.fill(f"[name=player{number}]", name)
    page.select_option("[name=scoring]", "bierlachs")
    expect(page.locator("#about-scoring")).to_contain_text("Only minus points")
    page.fill("[name=limit]", "40")
    page.reload()
    press(page, "start")
    enter(page, "player 0", *CLUBS)
    enter(page, "correct 1", "insert", "player 1", *NULL)
    expect(find(page, "winner")).to_have_text("Carl loses")
    press(page, "menu", "change rules")
    page.fill("[name=limit]", "20")
    press(page, "save")
    expect(page.get_by_role("alert")).to_have_text("A total has reached the limit of 20 before it.")
    page.fill("[name=limit]", "301")
    press(page, "save")
    expect(page.get_by_role("dialog")).to_have_count(0)
    press(page, "menu", "rename")
    page.fill("[name=player0]", "Ännchen")
    page.reload()
    expect(page.locator("[name=player0]")).to_have_value("Ännchen")
    audit(page)
    enter(page, "save")
    enter(page, "correct 1", "take out", "confirm")
    press(page, "menu", "end")
    expect(find(page, "winner")).to_have_text("Ben and Carl lose")
    page.goto(server.url)
    expect(page.locator(".recent")).to_contain_text(re.compile(r"Score counterfinished.*20\d\d.*Ännchen.0 · Ben.−24"))
    tap(page.locator(".recent a"))
    press(page, "go on", "correct 1")
    expect(find(page, "player 0")).to_have_attribute("aria-pressed", "true")


def test_corrections_and_new_deals_that_wait_together_leave_the_deals_between_them_alone(browser, server, line):
    ramsch = {"player": "Carl", "game": "ramsch", "result": 70}
    entries = [won("Anna", "grand hand"), *[won("Ben")] * 3, ramsch]
    page, host = opened(browser, server, entries=entries, line=line, bock=True, bock_ramsch=True)
    line.set("down")
    press(page, "correct 1", "term hand", "enter", "player 0", *NULL)
    expect(find(page, "status")).to_contain_text("2 entries are waiting")
    host.enter(won("Ben", matadors=4), at=1, count=1)
    host.enter(ramsch)
    line.set("up")
    enter(page, "anyway")
    marked = ramsch | {"extras": "as-schieberamsch"}
    null = {"player": "Anna", "game": "null", "result": "won"}
    assert stored(host) == [won("Anna", "grand"), won("Ben", matadors=4), *entries[2:4], marked, marked, null]


def test_undoing_a_players_absence_restores_the_order_and_the_hook_asks_the_dealer_again(browser, server, line):
    entries = [1, 1, 0, [1, 0, 0], {"leaves": "Ben"}, 0, 0, [1, 0, 1], {"joins": "Ben"}]
    page, host = opened(browser, server, "ascenseur", entries=entries, line=line)
    line.set("down")
    press(page, *["undo"] * 5)
    line.set("up")
    is_saved(page)
    expect(page.locator("h3").first).to_have_text("The bet of Ben")
    press(page, "bet 1", "bet 0", "bet 0", "change 1", "bet 2")
    expect(page.locator("h3").first).to_have_text("The bet of Anna")
    is_saved(page)
    assert stored(host)[4:] == [2, 0]


def test_a_refusal_names_the_round_in_the_readers_language(browser, server):
    page, host = opened(browser, server, "ascenseur", NAMES[:2], entries=[1, 1, [1, 0]], locale="de")
    refusal = host.enter(0, 2)
    assert (refusal["entry"], refusal["values"]) == ({"index": 4, "number": 2}, {"name": "Anna", "n": 2, "cards": 2})
    press(page, "players", "leaves 0")
    expect(find(page, "why")).to_have_text("Runde 2: Am Tisch müssen 2 bis 10 Spieler sitzen.")
    press(page, "discard")
    expect(find(page, "bet 0")).to_be_visible()
