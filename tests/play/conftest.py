"""Real Chromium, and a server for it."""

import json
import shutil
from collections import OrderedDict

import pytest
from playwright.sync_api import expect, sync_playwright

from solitaire_gym.agents import known_lines
from solitaire_gym.evaluation import chances
from tests.play.browsing import DESKTOP, served, settled

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
LEAN = ["--disable-gpu", "--disable-software-rasterizer"]

PATIENCE = 25_000
"""Milliseconds. With a cold cache, an answer may wait for a search to compile."""
FRESH_START = """
if (name && origin !== "null") {
  localStorage.clear();
  Object.assign(localStorage, JSON.parse(name));
  name = "";
}
"""
"""The tab's name brings the storage for one load. By then the last test's page is gone."""

expect.set_options(timeout=PATIENCE)


@pytest.fixture(autouse=True)
def no_known_lines(tmp_path, monkeypatch):
    monkeypatch.setattr(known_lines, "FILE", tmp_path / "lines.sqlite")
    monkeypatch.setattr(known_lines, "_in_memory", OrderedDict())


@pytest.fixture(scope="package")
def running_server():
    with served() as server:
        yield server


@pytest.fixture
def server(running_server):
    running_server.restart()
    return running_server


@pytest.fixture(scope="package")
def browser():
    if not CHROMIUM:
        pytest.skip("there is no chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET + LEAN)


@pytest.fixture(scope="package")
def tabs():
    """By their options. Tests share them, since a new one costs more than most tests do."""
    return {}


@pytest.fixture
def visit(browser, tabs, server, request, monkeypatch):
    """Opens the page with nothing stored, or with what is given. It must meet no error."""
    used, faults = [], []
    if "graph" not in request.fixturenames:
        monkeypatch.setattr(chances, "_planner", lambda _: None)

    def note(fault):
        faults.append(fault.error)

    def visit(stored=None, waits=True, **options):
        if str(options) not in tabs:
            context = browser.new_context(**DESKTOP | options)
            context.set_default_timeout(PATIENCE)
            context.add_init_script(FRESH_START)
            tabs[str(options)] = context.new_page()
            tabs[str(options)].goto(f"{server.address}page.css")
        used.append(page := tabs[str(options)])
        page.context.on("weberror", note)
        page.set_viewport_size((DESKTOP | options)["viewport"])
        page.emulate_media(reduced_motion="reduce")
        page.evaluate("stored => { window.name = stored }", json.dumps(stored or {}))
        if waits:
            page.goto(server.address)
            settled(page)
        return page

    yield visit
    for page in used:
        page.context.remove_listener("weberror", note)
        page.unroute_all()
        for other in page.context.pages[1:]:
            other.close()
    assert not faults


@pytest.fixture
def graph():
    """Asks for the planner's graph, which costs a search for each move."""


@pytest.fixture
def page(visit):
    return visit()
