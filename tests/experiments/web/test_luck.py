"""What the page tells of the cards and the play once a match is over."""

import random

from playwright.sync_api import expect

from browser_support import audit, find, press
from support import finish, finish_match
from tricklab.experiments.rating.match import match_luck
from tricklab.simulator import Skat

NAMES = ["<b>Anna</b>", "Ben", "Carl"]


def test_only_a_finished_match_has_it_and_only_as_totals(server):
    match = Skat(length=3).match(1, NAMES)
    finish(match.deal, random.Random(1))
    assert server.http.get(f"/r/{server.plant(match)[0]}/matches/1/luck").status_code == 404
    luck = match_luck(finish_match(match, random.Random(1)))
    shares = [{"cards": cards, "play": play} for cards, play in luck.shares]
    answer = server.http.get(f"/r/{server.plant(match)[0]}/matches/1/luck").json()
    assert answer == {"shares": shares, "margin": luck.margin, "aided": 0}


def test_each_player_reads_their_own_and_can_ask_again_after_a_failure(browser, server):
    match = finish_match(Skat(length=3).match(1, NAMES), random.Random(1))
    (room, tokens), luck = server.plant(match), match_luck(match)
    page = browser(f"/r/{room}", token=tokens[1])
    expect(find(page, "own luck")).to_contain_text(f" {abs(luck.shares[1].cards)} ")
    expect(find(page, "luck").locator("tbody th")).to_have_text(NAMES)
    expect(find(page, "luck").locator(".own td")).to_have_text([f"{x:+}".replace("-", "−") for x in luck.shares[1]])
    audit(page)
    page.route("**/luck", lambda route: route.abort(), times=1)
    page.goto(f"{server.url}/r/{room}/matches/1")
    press(page, "luck again")
    expect(find(page, "luck").locator("tbody th")).to_have_text(NAMES)
    audit(page)
