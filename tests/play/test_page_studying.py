"""Agents, records and the graph, in real Chromium."""

import json
import re

import pytest
from playwright.sync_api import expect

from solitaire_gym import evaluate
from solitaire_gym.evaluation.reports.page import report_html
from solitaire_gym.play.shelf import Shelf
from tests.helpers import ROOT, run_of, spider
from tests.play.browsing import (
    AGENTS,
    PHONE,
    Held,
    deal,
    open_file,
    record_of,
    resume,
    saved,
    says,
    shows,
    start,
)

pytestmark = pytest.mark.slow


def test_ppo_shows_its_odds_and_plays_to_a_win(page):
    open_file(page, spider([[card] for card in run_of("2345678")] + [run_of("KQJT9"), ["AS"]]))
    page.click("#step")
    shows(page, 1)
    expect(page.locator("#odds li").first).to_contain_text(re.compile("(onto|to empty).*%"))
    page.fill("#speed", "6")
    page.click("#watch")
    expect(page.locator("#ending")).to_contain_text("Won in")
    expect(page.locator("#watch")).to_have_text("Play")


def test_a_second_press_cancels_and_another_agent_takes_over(page):
    start(page, "spider1")
    page.select_option("#agent", "random")
    thinking = Held(page, "api/agent")
    page.click("#watch")
    thinking.wait_for(1)
    page.click("#watch")
    expect(page.locator("#watch")).to_have_text("Play")
    expect(page.locator("#message")).to_be_empty()
    page.focus("#agent")
    page.keyboard.press("p")
    assert thinking.wait_for(2)["agent"] == "random"
    page.select_option("#agent", "greedy")
    assert thinking.wait_for(3)["agent"] == "greedy"
    thinking.release()
    expect(page.locator("#count")).not_to_have_text("0")
    page.click("#fair-hint")
    says(page, "Hint: ")
    expect(page.locator("#watch")).to_have_text("Play")


def test_the_graph_marks_the_falls_and_a_click_goes_to_the_move(page, graph):
    chances = Held(page, "api/chances")
    open_file(page, record_of("spider1", 7, ["deal"] * 5))
    page.click("#redo")
    shows(page, 1)
    expect(page.locator("#chance")).to_contain_text("…")
    chances.release()
    expect(page.locator("#chance")).to_contain_text("%")
    expect(page.locator("#falls")).to_contain_text("by luck")
    expect(page.locator("#falls")).not_to_contain_text("Asking the planner")
    fall = page.locator("#falls button.move").last
    expect(fall).to_contain_text(re.compile(r"a row. That cost \d+ points: the planner prefers"))
    expect(page.locator(".dot")).to_have_count(page.locator("#falls button").count())
    number = int(re.match(r"Move (\d)", fall.inner_text())[1])
    fall.click()
    shows(page, number - 1)
    expect(page.locator(".hinted").first).to_be_visible()
    box = page.locator("#graph").bounding_box()
    page.mouse.click(box["x"] + box["width"] - 2, box["y"] + box["height"] / 2)
    shows(page, 5)


def test_the_report_fits_a_phone_and_names_its_figures(visit):
    summary = evaluate("spider1", {"greedy" * 9: "greedy", "random": "random"}, "0-9")
    page = visit(waits=False, **PHONE).context.new_page()
    page.set_content(report_html(summary, "evaluate"))
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]
    unnamed = page.locator("td:not(:first-child, [data-of], :has(svg))")
    assert not unnamed.count() and page.locator(".zero").count() == 1
    assert "step limit" in page.inner_text("body") and "step_limit" not in page.inner_text("body")


def test_taking_over_leaves_the_record_whole(page):
    record = record_of("spider1", 7, ["deal"] * 3, agent="dealer", end="step_limit")
    open_file(page, record)
    says(page, "It ends after 3 moves: the step limit was reached.")
    page.click("#redo")
    shows(page, 1)
    page.select_option("#agent", "greedy")
    page.click("#step")
    says(page, "Playing on in a copy")
    shows(page, 2)
    assert saved(page)["moves"][1] != "deal"
    resume(page, "record of dealer", "#lines")
    page.fill("#timeline", "3")
    expect(page.locator("#ending")).to_contain_text("the step limit was reached")
    deal(page, 4)
    resume(page, "record of dealer", "#lines")
    shows(page, 3)
    assert saved(page).items() >= record.items()


def test_the_command_line_adds_agents_and_records(visit, server, tmp_path):
    names = [f"runs/{'long-' * 20}{end}" for end in ("a", "b\udcff")]
    records = [
        record_of("spider1", number, ["deal"] * (number + 1), agent=agent)
        for agent in names
        for number in range(2)
    ]
    (path := tmp_path / "games.jsonl").write_text("\n".join(map(json.dumps, records)))
    weights = ROOT / "agents/shipped/ppo-spider1.safetensors"
    server.restart(Shelf(None, [str(weights), f"{AGENTS}:Dealer"], path))
    page = visit()
    expect(page.locator("#badge")).to_have_text(f"Record of {names[0]}")
    resume(page, "-b\\udcff", "#by-agent")
    page.fill("#by-deal", "1")
    expect(page.locator("#records option:enabled")).to_contain_text(["deal 1, not won"])
    resume(page, "4. runs/", "#records")
    expect(page.locator("#badge")).to_contain_text("long-b\\udcff")
    page.select_option("#by-result", "won")
    expect(page.locator("#records option")).to_have_text(["0 games"])

    open_file(page, record_of("maria", 7, []))
    expect(page.locator("#by-file option")).to_have_text(["--records", "g.jsonl"])
    expect(page.locator("#agent option:disabled").first).to_contain_text("plays only Spider, 1")
    page.click("#step")
    expect(page.locator("#last")).to_have_text("Move 1: turn a card from the stock")
