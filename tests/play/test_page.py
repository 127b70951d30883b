"""Playing on the page, in real Chromium."""

import re
from itertools import pairwise

import pytest
from playwright.sync_api import expect

from solitaire_gym import Move
from solitaire_gym.agents.hints import Hint
from solitaire_gym.play import api
from tests.helpers import RANKS, maria, run_of, spider
from tests.play.browsing import (
    PHONE,
    SPLIT,
    Held,
    cards,
    deal,
    drag,
    open_file,
    record_of,
    says,
    settled,
    shows,
    start,
)

pytestmark = pytest.mark.slow
LAST_DEAL = maria([["KS", "QS"], ["KH", "QH"]], stock=["JS"])
TALL = spider([run_of(RANKS[:0:-1]) * 5, *[["AS"]] * 5])


def test_a_click_moves_or_lifts_and_outlasts_a_reload(page, server):
    open_file(page, SPLIT)
    cards(page, 1).click()
    expect(cards(page, 0)).to_have_count(12)
    expect(page.locator("#score")).to_have_text("1199")
    expect(page.locator("#last")).to_have_text("Move 1: 2♠ onto 3♠")
    expect(page.locator(".moved")).to_have_attribute("data-card", "2S")
    page.reload()
    expect(cards(page, 0)).to_have_count(12)
    page.click("#undo")
    expect(cards(page, 0)).to_have_count(11)
    loaded = page.evaluate("performance.getEntriesByType('resource').map(each => each.name)")
    assert loaded and all(name.startswith(server.address) for name in loaded)

    page.get_by_label("Click to move").uncheck()
    cards(page, 1).click()
    expect(page.locator(".lifted")).to_have_count(1)
    page.click('.slot[data-place="7"]')
    expect(cards(page, 7)).to_have_count(1)


def test_a_refused_move_names_the_rule(page):
    piles = [run_of("KQJT98"), ["7S"], ["4S"], run_of("32A") + run_of("65")]
    open_file(page, spider(piles))
    drag(page, cards(page, 1), 2)
    says(page, "A 7 goes on an 8.")
    drag(page, cards(page, 3).first, 8)
    says(page, "Cards move together only if they run down in one suit.")
    cards(page, 3).first.click(position={"x": 10, "y": 5})
    says(page, "That cannot move. Cards move together")
    page.keyboard.press("d")
    says(page, "The stock is empty.")
    shows(page, 0)
    drag(page, cards(page, 1), 5)
    expect(cards(page, 5)).to_have_count(1)


def test_a_game_is_won_from_the_keyboard(page):
    open_file(page, SPLIT)
    page.focus("#table")
    for key in ("ArrowRight", "Enter"):
        page.keyboard.press(key)
    shows(page, 1)
    for key in ("2", "Space", "0", "Space"):
        page.keyboard.press(key)
    expect(page.locator("#ending")).to_have_text("Won in 2 moves!")
    expect(page.locator("#hint")).to_have_attribute("title", re.compile("The game is won"))
    page.keyboard.press("?")
    expect(page.locator("#rules-dialog")).to_contain_text("run down in one suit")


def test_hints_are_in_words_and_say_what_they_saw(page):
    start(page, "spider1")
    for button, sight in (("#hint", "saw the hidden cards"), ("#fair-hint", "saw no hidden card")):
        page.click(button)
        says(page, re.compile(f"Hint: .+♠.* onto .+♠.* {sight}"))
        expect(page.locator(".hinted")).to_have_count(2)
    page.keyboard.press("ArrowRight")
    settled(page)
    says(page, "saw no hidden card")
    expect(page.locator(".hinted")).to_have_count(2)


def test_a_click_on_a_hinted_card_makes_the_hinted_move(page, monkeypatch):
    monkeypatch.setattr(api, "hint", lambda *_, **__: Hint(Move.parse("1>5x1"), "greedy"))
    open_file(page, SPLIT)
    page.keyboard.press("h")
    says(page, "2♠ to empty column 5")
    cards(page, 1).click()
    expect(page.locator("#last")).to_have_text("Move 1: 2♠ to empty column 5")


def test_auto_complete_waits_for_its_setting_and_not_for_a_hint(page):
    page.uncheck("#auto-complete")
    open_file(page, LAST_DEAL)
    deal(page, 1)
    page.click("#fair-hint")
    says(page, "to its foundation")
    expect(page.locator('.hinted[data-place="f"]')).to_have_count(1)
    page.keyboard.type("u")
    shows(page, 0)
    page.check("#auto-complete")
    page.keyboard.type("dh")
    expect(page.locator("#ending")).to_have_text("Won in 6 moves!")


def test_auto_complete_goes_on_after_a_reload(page):
    open_file(page, LAST_DEAL)
    views = Held(page, "api/view")
    cards(page, "stock").click()
    views.wait_for(1)
    page.reload()
    views.release()
    expect(page.locator("#ending")).to_have_text("Won in 6 moves!")


def test_kinds_of_deal(page):
    for kind in ("daily", "random", "winnable"):
        start(page, "forty-thieves", kind)
        expect(page.locator("#title")).to_have_text(re.compile(r"Forty Thieves · deal \d+"))
        if kind != "winnable":  # Which may be the daily one.
            expect(page.locator("#badge")).to_have_text("Daily deal" if kind == "daily" else "")
        if kind == "daily":
            deal(page, 1)
            start(page, "forty-thieves", "random")
            start(page, "forty-thieves", "daily")
            says(page, "goes on where you left it")
            shows(page, 1)


def test_a_refused_number_keeps_the_focus_and_a_clicked_button_gives_it_back(page):
    start(page, "maria", "numbered", "pysol")
    expect(page.locator("#number-error")).to_contain_text("pysol")
    page.keyboard.type("pysol:617\n")
    expect(page.locator("#title")).to_have_text("Maria · deal pysol:617")
    expect(page.locator("#number-error")).to_be_empty()
    open_file(page, record_of("maria", 7, ["deal"] * 3))
    page.fill("#timeline", "3")
    page.click("#undo")
    page.keyboard.press("Control+z")
    shows(page, 1)
    for key in ("w", "ArrowLeft", "Enter"):
        page.keyboard.press(key)
    shows(page, 2)


def test_a_stuck_game_and_a_dead_end_say_so(page):
    rest = run_of(RANKS[1:-1]) * 8 + ["KS"] * 7
    open_file(page, spider([rest, *[["AS"]] * 8, ["KS"]], [20]))
    expect(page.locator("#ending")).to_contain_text("Stuck")
    rest = [card for card in rest if card != "QS"] + ["QS"] * 7
    open_file(page, spider([[*rest, "AS"], *[["AS"]] * 7, ["KS", "QS"], []], [20]))
    expect(page.locator("#ending")).to_contain_text("Dead end")
    page.click("#again")
    expect(page.locator("#banner")).to_be_hidden()


def test_cards_glide_unless_motion_is_reduced(page):
    spy = "Element.prototype.animate = () => (window.glides += 1); window.glides = 0"
    for motion, glides in (("no-preference", 1), ("reduce", 0)):
        page.emulate_media(reduced_motion=motion)
        open_file(page, SPLIT)
        page.evaluate(spy)
        drag(page, cards(page, 1), 5)
        shows(page, 1)
        assert page.evaluate("window.glides") == glides


def test_a_tall_column_and_a_long_waste_stay_readable(page):
    for width, height in ((1280, 680), (640, 680), (390, 844)):
        page.set_viewport_size({"width": width, "height": height})
        open_file(page, TALL)
        tops = cards(page, 0).evaluate_all("cards => cards.map(card => card.offsetTop)")
        assert len(tops) == 60 and min(b - a for a, b in pairwise(tops)) >= 12
        page.click(".more")
        expect(cards(page, 0).last).to_be_in_viewport()
        cards(page, 0).last.click()
        shows(page, 1)
        open_file(page, record_of("maria", 7, ["deal"] * 68))
        page.fill("#timeline", "68")
        expect(chips := page.locator("#waste .chip")).to_have_count(68)
        page.locator("#waste").scroll_into_view_if_needed()
        expect(chips.last).to_be_in_viewport(ratio=1)
        assert 0 < page.locator("#waste .red").count() < 68
        assert page.evaluate("document.documentElement.scrollWidth") == width


def test_a_phone_shows_messages_and_plays_by_touch(visit):
    page = visit(**PHONE)
    start(page, "maria")
    page.locator("#save").scroll_into_view_if_needed()
    page.keyboard.press("u")
    says(page, "There is no move to undo")
    expect(page.locator("#message")).to_be_in_viewport(ratio=1)
    open_file(page, SPLIT)
    cards(page, 1).tap()
    shows(page, 1)
    start_, end = cards(page, 2).bounding_box(), cards(page, 0).last.bounding_box()
    finger = page.context.new_cdp_session(page)
    for kind, box in (("touchStart", start_), ("touchMove", end), ("touchEnd", None)):
        points = [{"x": box["x"] + 15, "y": box["y"] + 20}] if box else []
        finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    expect(page.locator("#ending")).to_have_text("Won in 2 moves!")
