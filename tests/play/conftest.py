"""Real Chromium, and servers of `solitaire-gym play` for it."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.play.browsing import served, shows

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def address():
    with served() as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("there is no chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def visit(browser):
    """Opens an address in a new browser profile, which must meet no error and no other site."""
    contexts, faults = [], []

    def visit(address, script=None, **options):
        options = {"viewport": {"width": 1280, "height": 680}, "reduced_motion": "reduce"} | options
        contexts.append(context := browser.new_context(**options))
        origin = address.split("?")[0]
        context.on("weberror", lambda fault: faults.append(fault.error))
        context.on("request", lambda sent: sent.url.startswith(origin) or faults.append(sent.url))
        page = context.new_page()
        if script:
            page.goto(f"{origin}page.css")
            page.evaluate(script)
        page.goto(address)
        expect(page.locator("#count")).not_to_be_empty()
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page(visit, address):
    shows(page := visit(address), 0)
    return page
