"""No game is lost, in real Chromium."""

import json
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.helpers import ROOT
from tests.play.browsing import (
    SPLIT,
    Held,
    cards,
    choose_file,
    deal,
    open_file,
    record_of,
    resume,
    saved,
    says,
    served,
    shows,
    start,
)

pytestmark = pytest.mark.slow


def test_another_address_or_deal_leaves_the_game_within_reach(page, address):
    start(page, "maria")
    deal(page, 1)
    other = page.context.new_page()
    for tab in (other, page):
        tab.goto(f"{address}?variant=spider1")
        expect(tab.locator("#title")).to_contain_text("Spider, 1 suit")
    page.bring_to_front()
    for _ in range(11):
        start(page, "spider2", "random")
    resume(page, "Maria · deal 7 (1 move)")
    shows(page, 1)
    other.goto(f"{address}?variant=maria")
    shows(other, 1)


def test_two_tabs_on_one_game_each_keep_their_own(page):
    open_file(page, SPLIT)
    (other := page.context.new_page()).goto(page.url)
    shows(other, 0)
    cards(page, 1).click()
    shows(page, 1)
    cards(other, 2).click()
    shows(other, 1)
    for tab, move in ((page, "2♠ onto 3♠"), (other, "A♠ onto 2♠")):
        tab.reload()
        expect(tab.locator("#last")).to_contain_text(move)


def test_going_back_in_a_second_tab_keeps_the_first_tabs_moves(page):
    start(page, "spider1")
    deal(page, 1)
    (other := page.context.new_page()).goto(page.url)
    other.click("#undo")
    shows(other, 0)
    other.locator(".movable").first.click()
    says(other, "Playing on in a copy")
    page.reload()
    page.click("#redo")
    expect(page.locator("#last")).to_have_text("Move 1: deal a row")


def test_the_menu_of_games_follows_the_table_and_forgets_on_request(page):
    start(page, "maria")
    start(page, "streets")
    views = Held(page, "view")
    resume(page, "Maria")
    page.click("#fair-hint")
    views.release()
    expect(page.locator("#games option:checked")).to_contain_text("Streets")
    page.once("dialog", lambda dialog: dialog.accept())
    page.click("#forget")
    expect(page.locator("#title")).to_contain_text("Maria")
    expect(page.locator("#games")).not_to_contain_text("Streets")


def test_the_first_releases_game_and_settings_open(visit, address):
    game = {"start": {"variant": "maria", "deal": "7"}, "moves": ["deal"] * 3, "shown": 2}
    stored = {"solitaire-gym/game/1": json.dumps(game), "solitaire-gym/autoplay": "false"}
    page = visit(address, f"Object.assign(localStorage, {json.dumps(stored)}); 0")
    shows(page, 2)
    expect(page.locator("#autoplay")).not_to_be_checked()
    page.reload()
    shows(page, 2)
    expect(page.locator("#games option")).to_have_count(1)
    assert saved(page)["moves"] == game["moves"]


def test_a_damaged_game_is_named_and_another_is_dealt(visit, address):
    game = {"start": {"variant": "maria", "deal": "7"}, "moves": ["0>0"], "shown": 1}
    page = visit(address, f"localStorage['solitaire-gym/game/1'] = '{json.dumps(game)}'")
    says(page, "That game cannot be opened")
    expect(page.locator("#games option")).to_have_count(2)


def test_a_browser_that_keeps_nothing_says_so(page):
    page.evaluate("Storage.prototype.setItem = () => { throw new Error('full') }; 0")
    deal(page, 1)
    expect(page.locator("#badge")).to_contain_text("cannot keep the game")


def test_a_wrong_file_changes_nothing(page):
    open_file(page, record_of("maria", 7, ["deal"]), SPLIT)
    summary = json.dumps({"variant": "maria", "agents": {}}, indent=2).encode()
    damaged = json.dumps(record_of("maria", 7, ["0>0"])).encode()
    picture = (ROOT / "docs/page.png").read_bytes()
    for content, message in (
        (picture, "g.jsonl is not a saved game"),
        (damaged, "Move 1: 0>0 is illegal"),
        (b'{"tableau": "x"}\n{"tableau": 1}', "g.jsonl is not a saved game"),
        (damaged, "Move 1: 0>0 is illegal"),
        (summary, "g.jsonl is not a saved game"),
    ):
        choose_file(page, content)
        says(page, message)
        expect(page.locator("#records option:enabled")).to_have_count(2)
        expect(page.locator("#title")).to_have_text("Maria · deal 7")


def test_records_open_as_text_and_are_saved_whole(page):
    record = record_of("maria", 2**63 - 1, ["deal", "deal"], agent="<img src=x>")
    open_file(page, record, SPLIT, encoding="utf-16")
    expect(page.locator("#records option").first).to_contain_text(f"<img src=x>, deal {2**63 - 1}")
    assert page.locator("img").count() == 0
    assert saved(page).items() >= record.items()
    start(page, "maria")
    deal(page, 1)
    page.click("#undo")
    shows(page, 0)
    assert saved(page)["moves"] == ["deal"]


def test_a_move_outlasts_a_restart_of_the_server(visit):
    with served() as address:
        page = visit(address)
        deal(page, 1)
    cards(page, "stock").last.click()
    says(page, "The server is not answering")
    with served(port=urlsplit(address).port):
        shows(page, 2)
        expect(page.locator("#message")).to_be_empty()
