"""The card players' tutorials can be followed, and the words that they quote in bold are the pages' own.

With TRICKLAB_SCREENSHOTS set to a folder, the steps are followed in every language, and the pictures are saved there.
Those of the manual are in docs/tutorials/pictures.
"""

import json
import os
import re
from collections import defaultdict
from contextlib import nullcontext
from io import BytesIO
from urllib.parse import urlsplit

import pytest
from PIL import Image
from playwright.sync_api import expect

from browser_support import enter, find, is_saved, press, tap
from support import ROOT
from tricklab.experiments.web.pages import STATIC
from web_support import Server

TUTORIALS = {
    "en": ("evening-with-friends.md", "keeping-score.md"),
    "fr": ("soiree-entre-amis.md", "compter-les-points.md"),
    "de": ("abend-mit-freunden.md", "punkte-zaehlen.md"),
}
FILES = [json.loads(file.read_text(encoding="utf-8")) for file in (STATIC / "texts").iterdir()]
PICTURES = os.environ.get("TRICKLAB_SCREENSHOTS")
FOLLOWED = list(TUTORIALS) if PICTURES else ["en"]
NAMES = ["Anna", "Ben", "Clara"]
TOTALS = ".sheet thead strong"


def wording(text):
    """A text without its blanks, or the names and numbers that fill them. The pages may capitalise its first letter."""
    plain = re.sub("|".join([r"\{\w+\}", r"\d+", *NAMES]), "_", " ".join(text.split()))
    return plain[0].upper() + plain[1:]


def quoted_keys(language, name):
    """Each bold passage of a tutorial, with the keys of the texts that it can be."""
    keys = defaultdict(set)
    for key, texts in (item for file in FILES for item in file.items()):
        for form in texts[list(TUTORIALS).index(language)].split("|"):
            keys[wording(form)].add(key)
    page = (ROOT / "docs/tutorials" / name).read_text(encoding="utf-8")
    return [(quote, keys[wording(quote)]) for quote in re.findall(r"\*\*(.+?)\*\*", page, re.DOTALL)]


@pytest.mark.parametrize("names", list(zip(*TUTORIALS.values(), strict=True)), ids=lambda names: names[0])
def test_the_three_languages_quote_the_same_texts_of_the_pages(names):
    quotes = [quoted_keys(language, name) for language, name in zip(TUTORIALS, names, strict=True)]
    assert [quote for own in quotes for quote, keys in own if not keys] == []
    assert quotes[0]
    for versions in zip(*quotes, strict=True):
        assert set.intersection(*(keys for _, keys in versions)), versions


@pytest.fixture(scope="module")
def server(server, tmp_path_factory):
    """For the pictures, one that words its invitations as on a home network. It too listens on loopback."""
    home = ("--url", "http://192.168.1.20:8000")
    with Server(tmp_path_factory.mktemp("served"), *home) if PICTURES else nullcontext(server) as running:
        yield running


def picture(page, name, language):
    if PICTURES:
        page.mouse.move(0, 0)
        small = Image.open(BytesIO(page.screenshot())).convert("RGB").quantize(128, Image.Quantize.FASTOCTREE)
        small.save(f"{PICTURES}/{name}-{language}.png", optimize=True)


def invitation_of(page):
    return urlsplit(find(page, "link").input_value()).path


@pytest.mark.parametrize("language", FOLLOWED)
def test_an_evening_with_friends(language, browser):
    anna = browser("/", language)
    anna.fill("[name=name]", "Anna")
    tap(find(anna, "ascenseur").locator("[data-id=lobby]"))
    anna.fill("#rule-max_cards", "3")
    anna.select_option("#rule-order", "down")
    ben = browser(invitation_of(anna), language)
    ben.fill("[name=name]", "Ben")
    press(ben, "join")
    expect(anna.locator(".seat-list")).to_contain_text("Ben")
    press(anna, "fill")
    expect(find(anna, "start")).to_be_enabled()
    anna.evaluate("scrollTo(0, 0)")
    picture(anna, "lobby", language)
    press(anna, "start")

    for page in (anna, ben):
        page.locator(".actions.yours").wait_for()
        if page is ben:
            picture(ben, "bet", language)
        press(page, "bet 1")
    for page in (anna, ben):
        press(page, "menu", "play out")
    expect(ben.locator("dialog [data-id=next]")).to_be_visible()
    picture(ben, "result", language)
    press(ben, "next")
    ben.reload()
    expect(ben.locator(".hand button")).to_have_count(2)
    ben.goto(ben.url.partition("/r/")[0])
    expect(ben.locator(".recent")).to_contain_text("Anna")


def new_counter(browser, language, game):
    press(page := browser("/", language), "counter", f"game {game}")
    for at, name in enumerate(NAMES):
        page.fill(f"[name=player{at}]", name)
    return page


@pytest.mark.parametrize("language", FOLLOWED)
def test_keeping_score(language, browser):
    page = new_counter(browser, language, "ascenseur")
    page.fill("#rule-max_cards", "3")
    page.select_option("#rule-order", "down")
    press(page, "start")
    is_saved(page)
    enter(page, "bet 1")
    enter(page, "bet 1")
    expect(find(page, "bet 1")).to_have_attribute("aria-disabled", "true")
    picture(page, "bets", language)
    enter(page, "bet 0")
    expect(find(page, "enter")).to_be_disabled()
    tap(page.locator("tbody tr", has_text="Ben").locator("[data-id=more]"))
    picture(page, "tricks", language)
    enter(page, "enter")
    expect(page.locator(TOTALS)).to_have_text(["11", "0", "10"])
    find(page, "invite").scroll_into_view_if_needed()
    picture(page, "sheet", language)
    press(page, "correct 1")
    tap(page.locator("dialog tbody tr", has_text="Anna").locator("[data-id=more]").last)
    tap(page.locator("dialog tbody tr", has_text="Ben").locator("[data-id=less]").last)
    enter(page, "enter")
    press(page, "invite")
    expect(browser(invitation_of(page), language).locator(TOTALS)).to_have_text(["0", "11", "10"])

    page = new_counter(browser, language, "skat")
    press(page, "start")
    is_saved(page)
    press(page, "player 0", "kind clubs", "term hand", "sign 1", "matadors 2", "result won")
    expect(find(page, "working")).to_contain_text("Anna +48")
    find(page, "working").scroll_into_view_if_needed()
    picture(page, "skat", language)
    enter(page, "enter")
    expect(page.locator(TOTALS)).to_have_text(["48", "0", "0"])
