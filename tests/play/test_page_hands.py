"""Quick, early and clumsy input all counts, in real Chromium."""

import pytest
from playwright.sync_api import expect

from tests.helpers import run_of, spider
from tests.play.browsing import (
    PHONE,
    SPLIT,
    Held,
    cards,
    middle,
    open_file,
    record_of,
    saved,
    says,
    shows,
    start,
)

pytestmark = pytest.mark.slow


def test_every_click_and_tap_on_the_stock_counts(visit):
    page = visit(**PHONE)
    page.emulate_media(reduced_motion="no-preference")
    start(page, "maria")
    stock = middle(cards(page, "stock"))
    page.mouse.click(*stock, click_count=8)
    shows(page, 8)
    views = Held(page, "api/view")
    for _ in range(8):
        page.touchscreen.tap(*stock)
    views.release()
    shows(page, 16)


def test_input_ahead_of_slow_replies_applies_in_order_to_the_cards_that_were_meant(page):
    open_file(page, spider([run_of("KQJT987654"), ["3S"], ["2S"], ["AS"]]))
    spots = [middle(cards(page, place)) for place in (1, 2, 3)]
    empty = middle(page.locator('.slot[data-spot="7"]'))
    views = Held(page, "api/view")
    for spot in spots[:2]:
        page.mouse.click(*spot)
    page.keyboard.press("u")
    page.mouse.move(*spots[2])
    page.mouse.down()
    page.mouse.move(*empty, steps=2)
    page.mouse.up()
    page.keyboard.press("f")
    views.release()
    says(page, "Hint: ")
    assert saved(page)["moves"] == ["1>0x1", "3>7x1"]


def test_a_second_click_on_a_card_never_moves_the_one_beneath(page):
    open_file(page, spider([run_of("KQJT987654"), ["2S", "3S"], ["AS"]]))
    spot, views = middle(cards(page, 1).last), Held(page, "api/view")
    page.mouse.dblclick(*spot)
    page.mouse.click(*spot)
    views.release()
    shows(page, 1)
    says(page, "3♠\ufe0e had already left that pile")


def test_quick_presses_all_count_while_replies_are_slow(page):
    open_file(page, record_of("maria", 7, ["deal"] * 25))
    views = Held(page, "api/view")
    page.focus("#timeline")
    for key in ["ArrowRight"] * 10 + ["r"] * 5 + ["u"] * 2 + ["d"]:
        page.keyboard.press(key)
    views.release()
    shows(page, 14)


@pytest.mark.parametrize("slow", ["main.js", "api/menus"])
def test_input_counts_while_the_page_loads(visit, server, slow):
    page = visit(waits=False)
    loading = Held(page, slow)
    page.goto(f"{server.address}?variant=maria", wait_until="commit")
    loading.wait_for(1)
    page.locator("#keys").wait_for(state="attached")
    page.keyboard.type("ddd")
    page.mouse.click(*middle(page.locator("#undo")))
    loading.release()
    shows(page, 2)


def test_a_drop_goes_where_the_card_is_and_a_slip_is_a_click(page):
    open_file(page, SPLIT)
    card, target = cards(page, 1).bounding_box(), cards(page, 0).last.bounding_box()
    page.mouse.move(card["x"] + card["width"] - 2, card["y"] + 2)
    page.mouse.down()
    page.mouse.move(target["x"] + 1.15 * card["width"], target["y"] + 2, steps=2)
    page.mouse.up()
    expect(page.locator("#last")).to_have_text("Move 1: 2♠ onto 3♠")
    x, y = middle(cards(page, 2))
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 9, y + 4)
    page.mouse.up()
    expect(page.locator("#ending")).to_have_text("Won in 2 moves!")
