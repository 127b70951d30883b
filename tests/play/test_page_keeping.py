"""No game is lost, in real Chromium."""

import json
import re

import pytest
from playwright.sync_api import expect

from solitaire_gym.play.shelf import Shelf
from tests.helpers import ROOT
from tests.play.browsing import (
    AGENTS,
    SPLIT,
    cards,
    choose_file,
    deal,
    open_file,
    record_of,
    resume,
    saved,
    says,
    settled,
    shows,
    start,
)

pytestmark = pytest.mark.slow


def test_another_address_or_deal_leaves_the_game_within_reach(page, server):
    start(page, "maria")
    deal(page, 1)
    other = page.context.new_page()
    for tab in (other, page):
        tab.goto(f"{server.address}?variant=spider1")
        expect(tab.locator("#title")).to_contain_text("Spider, 1 suit")
    page.bring_to_front()
    page.select_option("#kind", "random")
    page.locator("#start").click(click_count=11)
    resume(page, "Maria · deal 7 (1 move, score 0)")
    shows(page, 1)
    other.goto(f"{server.address}?variant=maria")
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


def test_every_line_is_kept_and_listed_under_its_deal(page):
    start(page, "spider1")
    page.keyboard.type("dddu")
    shows(page, 2)
    page.locator(".movable").first.click(position={"x": 9, "y": 5})
    says(page, "Playing on in a copy")
    lines = [r"Line 1 \(3 moves, score 497\) · .*20\d\d", r"Line 2, from move 3 \(3 moves"]
    expect(page.locator("#lines option")).to_have_text(list(map(re.compile, lines)))
    expect(page.locator("#games option", has_text="deal 7 (")).to_contain_text(["2 lines"])
    page.keyboard.type("ud")
    says(page, "Playing on in an earlier line")
    assert saved(page)["moves"] == ["deal"] * 3

    page.evaluate("window.confirm = () => true; 0")
    page.click("#forget-line")
    expect(page.locator("#lines")).to_be_hidden()
    assert saved(page)["moves"][2] != "deal"
    page.click("#forget")
    expect(page.locator("#games option")).to_have_count(1)
    expect(page.locator("#title")).not_to_have_text(re.compile("deal 7$"))


def test_the_first_releases_game_and_settings_open(visit):
    game = {"start": {"variant": "maria", "deal": "7"}, "moves": ["deal"] * 3, "shown": 2}
    stored = {"solitaire-gym/game/1": json.dumps(game), "solitaire-gym/autoplay": "false"}
    page = visit(stored)
    shows(page, 2)
    expect(page.locator("#autoplay")).not_to_be_checked()
    page.reload()
    shows(page, 2)
    expect(page.locator("#games option")).to_have_count(1)
    assert saved(page)["moves"] == game["moves"]


def test_the_second_releases_games_open_whole(visit):
    stored = json.loads((ROOT / "tests/fixtures/481f7f4/browser.json").read_text())
    games = [json.loads(text) for key, text in stored.items() if "/games/" in key]
    page = visit(stored)
    expect(page.locator("#auto-complete")).not_to_be_checked()
    expect(page.locator("#games option")).to_have_count(len({str(game["start"]) for game in games}))
    for game in games:
        entries = page.locator("#games option").evaluate_all("all => all.map(each => each.value)")
        ids = [other["id"] for other in games if other["start"] == game["start"]]
        page.select_option("#games", next(entry for entry in entries if entry in ids))
        settled(page)
        if len(ids) > 1:
            page.select_option("#lines", game["id"])
        shows(page, game["shown"])
        expect(page.locator("#standing")).to_contain_text(re.compile(r"moves?, .+ · .*20\d\d"))
        record, agent = saved(page), game.get("record", {}).get("agent", "page")
        assert (record["moves"], record["agent"]) == (game["moves"], agent)
        assert record.items() >= game["start"].get("position", {}).items()


def test_a_damaged_game_is_named_and_another_is_dealt(visit):
    game = {"start": {"variant": "maria", "deal": "7"}, "moves": ["0>0"], "shown": 1}
    page = visit({"solitaire-gym/game/1": json.dumps(game)})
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
        (picture, "bad.jsonl is not a saved game"),
        (damaged, "Move 1: 0>0 is illegal"),
        (b'{"tableau": "x"}\n{"tableau": 1}', "bad.jsonl is not a saved game"),
        (damaged + b"\n" + damaged + b"\n" + damaged, "Move 1: 0>0 is illegal"),
        (summary, "bad.jsonl is not a saved game"),
    ):
        choose_file(page, content, "bad.jsonl")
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


def test_moves_outlast_a_server_that_does_not_answer(page):
    start(page, "maria")
    page.route("**/api/*", lambda route: route.abort())
    page.keyboard.type("dd")
    says(page, "The server is not answering")
    page.unroute("**/api/*")
    shows(page, 2)
    expect(page.locator("#message")).to_be_empty()


def test_an_open_tab_gets_no_other_agent_or_record_after_a_restart(visit, server, tmp_path):
    def restart(*agents):
        records = [record_of("spider1", 7, ["deal"], agent=f"by {agent}") for agent in agents]
        (path := tmp_path / "games.jsonl").write_text("\n".join(map(json.dumps, records)))
        server.restart(Shelf(None, [f"{AGENTS}:{agent}" for agent in agents], path))

    restart("Broken", "Dealer")
    page = visit()
    restart("Dealer", "Broken")
    resume(page, "by Dealer", "#records")
    assert saved(page)["agent"] == "by Dealer"
    page.click("#step")
    says(page, "RuntimeError: out of luck")

    restart("Dealer")
    page.click("#step")
    says(page, "started again with other agents")
    shows(page, 0)
    expect(page.locator("#agent option:checked")).to_contain_text("Dealer")
    expect(page.locator("#records option:enabled")).to_have_count(1)
