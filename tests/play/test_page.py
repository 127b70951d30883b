"""The page in real Chromium, against `solitaire-gym play`."""

import json
import re
import shutil
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

from solitaire_gym import Game, evaluate
from tests.helpers import COMMAND, RANKS, maria, run_of, spider

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
SPLIT = spider([run_of("KQJT9876543"), ["2S"], ["AS"]])

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on the PATH"),
]
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def address():
    command = [*COMMAND, "play", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
        finally:
            server.kill()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def page(browser, address):
    page, faults = browser.new_page(viewport={"width": 1280, "height": 680}), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda sent: sent.url.startswith(address) or faults.append(sent.url))
    page.goto(address)
    expect(page.locator("#count")).to_have_text("0")
    yield page
    page.close()
    assert not faults


def open_file(page, *records, encoding="utf-8"):
    content = "\r\n".join(map(json.dumps, records)).encode(encoding)
    page.set_input_files("#file", {"name": "g.jsonl", "mimeType": "text/plain", "buffer": content})
    expect(page.locator("#message")).to_contain_text("Step through")


def start(page, variant, kind, number=None):
    page.select_option("#variant", variant)
    page.select_option("#kind", kind)
    if number:
        page.fill("#number", number)
    page.click("#start")
    expect(page.locator("#table")).to_be_focused()


def cards(page, place):
    return page.locator(f'.card[data-place="{place}"]')


def drag(page, source, target):
    cards(page, source).last.hover()
    box = page.locator(f'.slot[data-place="{target}"]').bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + 30, box["y"] + 60, steps=3)
    page.mouse.up()


def test_click_undo_and_reload(page):
    open_file(page, SPLIT)
    cards(page, 1).click()
    expect(cards(page, 0)).to_have_count(12)
    expect(page.locator("#score")).to_have_text("1199")
    page.reload()
    expect(cards(page, 0)).to_have_count(12)
    page.click("#undo")
    expect(cards(page, 0)).to_have_count(11)


def test_without_autoplay_a_click_only_lifts(page):
    open_file(page, SPLIT)
    page.uncheck("#autoplay")
    cards(page, 1).click()
    expect(page.locator(".lifted")).to_have_count(1)
    page.click('.slot[data-place="7"]')
    expect(cards(page, 7)).to_have_count(1)


def test_drag_and_an_illegal_drag(page):
    open_file(page, SPLIT)
    drag(page, 2, 0)
    expect(page.locator("#message")).to_contain_text("not allowed")
    expect(page.locator("#count")).to_have_text("0")
    drag(page, 1, 5)
    expect(cards(page, 5)).to_have_count(1)


def test_a_game_is_won_from_the_keyboard(page):
    open_file(page, SPLIT)
    page.focus("#table")
    for key in ("ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#count")).to_have_text("1")
    for key in ("2", "Space", "0", "Space"):
        page.keyboard.press(key)
    expect(page.locator("#ending")).to_have_text("Won in 2 moves!")


def test_hints(page):
    start(page, "spider1", "numbered", "7")
    for button, source in (("#hint", "solver"), ("#fair-hint", "planner")):
        page.click(button)
        expect(page.locator("#message")).to_contain_text(f"({source}: ")
        expect(page.locator(".hinted").first).to_be_visible()


def test_only_agents_that_play_the_variant_are_offered(page):
    expect(page.locator("#agent")).to_have_value("ppo")
    page.select_option("#agent", "greedy")
    start(page, "streets", "random")
    expect(page.locator('#agent option[value="ppo"]')).to_have_count(0)
    expect(page.locator("#agent")).to_have_value("greedy")


def test_auto_complete_and_its_setting(page):
    position = maria([["KS", "QS"], ["KH", "QH"]], stock=["JS"])
    page.uncheck("#auto-complete")
    open_file(page, position)
    cards(page, "stock").click()
    expect(page.locator("#count")).to_have_text("1")
    page.wait_for_timeout(300)
    expect(page.locator("#count")).to_have_text("1")
    page.check("#auto-complete")
    expect(page.locator("#ending")).to_have_text("Won in 6 moves!")
    open_file(page, position)
    cards(page, "stock").click()
    expect(page.locator("#ending")).to_have_text("Won in 6 moves!")


def test_ppo_shows_its_odds_and_plays_to_a_win(page):
    won = next(
        n for n in range(9) if evaluate("spider1", "ppo", n)["agents"]["ppo"]["wins"]["count"]
    )
    start(page, "spider1", "numbered", str(won))
    page.click("#step")
    expect(page.locator("#count")).to_have_text("1")
    expect(page.locator("#odds li").first).to_contain_text("%")
    page.fill("#speed", "0")
    page.click("#watch")
    expect(page.locator("#count")).not_to_have_text("1")
    page.click("#watch")
    expect(page.locator("#watch")).to_have_text("Play")
    page.fill("#speed", "6")
    page.click("#watch")
    expect(page.locator("#ending")).to_contain_text("Won in")


def test_records_open_as_text_step_and_save(page):
    game = Game.deal("maria", 7).to_dict() | {"deal": 7, "moves": ["deal", "deal"]}
    open_file(page, game | {"agent": "<img src=x>"}, SPLIT, encoding="utf-16")
    expect(page.locator("#records option").first).to_contain_text("<img src=x>")
    assert page.locator("img").count() == 0
    page.click("#redo")
    with page.expect_download() as saving:
        page.click("#save")
    saved = json.loads(saving.value.path().read_text())
    assert (saved["deal"], saved["moves"], saved["stock"]) == (7, ["deal"], game["stock"])


@pytest.mark.parametrize("kind", ["random", "winnable", "daily"])
def test_kinds_of_deal(page, kind):
    start(page, "forty-thieves", kind)
    expect(page.locator("#title")).to_have_text(re.compile(r"Forty Thieves · deal \d+"))


def test_a_stuck_game_says_so_and_its_tall_column_fits(page):
    rest = run_of(RANKS[1:-1]) * 8 + ["KS"] * 7
    open_file(page, spider([rest, *[["AS"]] * 8, ["KS"]], [20]))
    expect(page.locator("#ending")).to_contain_text("Stuck")
    box = cards(page, 0).last.bounding_box()
    assert box["y"] + box["height"] <= 680
    assert page.evaluate("document.documentElement.scrollHeight") == 680
