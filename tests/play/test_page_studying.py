"""Agents, records, the graph and pasted positions, in real Chromium."""

import json
import re

import pytest
from playwright.sync_api import expect

from solitaire_gym import Game, evaluate
from tests.helpers import ROOT
from tests.play.browsing import (
    Held,
    cards,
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
OWN_AGENTS = """
class Dealer:
    def act(self, observation, mask):
        return int(mask.nonzero()[0][-1])

class Broken:
    def act(self, observation, mask):
        raise RuntimeError("out of luck")
"""


def test_ppo_shows_its_odds_and_plays_to_a_win(page):
    won = next(
        n for n in range(9) if evaluate("spider1", "ppo", n)["agents"]["ppo"]["wins"]["count"]
    )
    start(page, "spider1", "numbered", str(won))
    page.click("#step")
    shows(page, 1)
    expect(page.locator("#odds li").first).to_contain_text(re.compile("(onto|deal).*%"))
    page.fill("#speed", "0")
    page.click("#watch")
    expect(page.locator("#count")).not_to_have_text("1")
    page.click("#watch")
    expect(page.locator("#watch")).to_have_text("Play")
    page.fill("#speed", "6")
    page.click("#watch")
    expect(page.locator("#ending")).to_contain_text("Won in")


def test_a_second_press_cancels_and_another_agent_takes_over(page):
    start(page, "spider1")
    page.select_option("#agent", "random")
    thinking = Held(page, "agent")
    page.dblclick("#watch")
    expect(page.locator("#watch")).to_have_text("Play")
    expect(page.locator("#message")).to_be_empty()
    page.focus("#agent")
    page.keyboard.press("p")
    assert thinking.wait_for(2)["agent"] == "random"
    page.select_option("#agent", "ppo")
    assert thinking.wait_for(3)["agent"] == "ppo"
    thinking.release()
    expect(page.locator("#odds li").first).to_be_visible()
    page.click("#fair-hint")
    says(page, "Hint: ")
    expect(page.locator("#watch")).to_have_text("Play")


def test_the_graph_marks_the_falls_and_a_click_goes_to_the_move(page):
    chances = Held(page, "chances")
    open_file(page, record_of("spider1", 7, ["deal"] * 5))
    page.click("#redo")
    shows(page, 1)
    expect(page.locator("#chance")).to_contain_text("…")
    chances.release()
    expect(page.locator("#chance")).to_contain_text("%")
    fall = page.locator("#falls button").last
    expect(fall).to_contain_text(re.compile("Played: deal a row. The planner prefers .+ onto"))
    expect(page.locator(".dot")).to_have_count(page.locator("#falls button").count())
    number = int(re.match(r"Move (\d)", fall.inner_text())[1])
    fall.click()
    shows(page, number - 1)
    expect(page.locator(".hinted").first).to_be_visible()
    box = page.locator("#graph").bounding_box()
    page.mouse.click(box["x"] + box["width"] - 2, box["y"] + box["height"] / 2)
    shows(page, 5)


def test_taking_over_leaves_the_record_whole(page):
    record = record_of("spider1", 7, ["deal"] * 3, agent="dealer")
    open_file(page, record)
    page.click("#redo")
    shows(page, 1)
    page.select_option("#agent", "greedy")
    page.click("#step")
    says(page, "Playing on in a copy")
    shows(page, 2)
    assert saved(page)["moves"][1] != "deal"
    resume(page, "record of dealer")
    page.fill("#timeline", "3")
    shows(page, 3)
    deal(page, 4)
    resume(page, "record of dealer")
    shows(page, 3)
    assert saved(page).items() >= record.items()


def test_a_pasted_position_gets_a_fair_hint(page):
    page.click("#paste")
    page.fill("#position", "maria\n8S XX")
    page.click("#paste-hint")
    expect(page.locator("#paste-error")).to_contain_text("line 2")
    page.fill("#position", str(game := Game.deal("spider2", 7)))
    reading = Held(page, "position")
    page.click("#paste-hint")
    with page.expect_event("requestfailed"):
        page.click("#paste-cancel")
    reading.release()
    page.click("#paste")
    page.click("#paste-hint")
    says(page, "saw no hidden card")
    expect(page.locator("#hint")).to_be_disabled()
    cards(page, game.legal_moves()[0].source).last.click()
    says(page, "a card that is not known")
    page.reload()
    expect(page.locator("#title")).to_have_text("Spider, 2 suits · position")


def test_the_command_line_adds_agents_and_records(visit, tmp_path):
    (tmp_path / "mine.py").write_text(OWN_AGENTS)
    records = [
        record_of("spider1", number, ["deal"] * (number + 1), agent=agent)
        for agent in "ab"
        for number in range(2)
    ]
    (tmp_path / "games.jsonl").write_text("\n".join(map(json.dumps, records)))
    weights = ROOT / "agents/shipped/primer.safetensors"
    agents = [f"--agent={each}" for each in (weights, "mine:Dealer", "mine:Broken")]
    with served(*agents, "--records", "games.jsonl", cwd=tmp_path) as address:
        page = visit(address)
        expect(page.locator("#badge")).to_have_text("Record of a")
        page.select_option("#by-agent", "b")
        page.fill("#by-deal", "1")
        expect(page.locator("#records option:enabled")).to_have_text(["4. b, deal 1, not won"])
        page.select_option("#records", "3")
        expect(page.locator("#badge")).to_have_text("Record of b")
        page.select_option("#by-result", "won")
        expect(page.locator("#records option")).to_have_text(["0 games"])

        page.click("#step")
        expect(page.locator("#odds li").first).to_be_visible()
        page.select_option("#agent", label="mine:Broken")
        page.click("#step")
        says(page, "RuntimeError: out of luck")
        start(page, "maria")
        expect(page.locator("#agent option", has_text="primer")).to_have_count(0)
        page.select_option("#agent", label="mine:Dealer")
        page.click("#step")
        expect(page.locator("#last")).to_have_text("Move 1: turn a card from the stock")
