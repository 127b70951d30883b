"""What a person does on the page."""

import json
import re
import subprocess
from contextlib import contextmanager

from playwright.sync_api import expect

from solitaire_gym import Game
from tests.helpers import COMMAND, run_of, spider

SPLIT = spider([run_of("KQJT9876543"), ["2S"], ["AS"]])
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}


@contextmanager
def served(*arguments, port=0, cwd=None):
    command = [*COMMAND, "play", *map(str, arguments), "--port", str(port), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=cwd) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
        finally:
            server.kill()


def record_of(variant, deal, moves, **more):
    return Game.deal(variant, deal).to_dict() | {"deal": deal, "moves": moves} | more


def choose_file(page, content):
    page.set_input_files("#file", {"name": "g.jsonl", "mimeType": "text/plain", "buffer": content})


def open_file(page, *records, encoding="utf-8"):
    before = page.url
    choose_file(page, "\r\n".join(map(json.dumps, records)).encode(encoding))
    expect(page).not_to_have_url(before)
    says(page, re.compile("Step through|A position"))


def start(page, variant, kind="numbered", number="7"):
    page.select_option("#variant", variant)
    page.select_option("#kind", kind)
    if kind == "numbered":
        page.fill("#number", number)
    page.click("#start")
    expect(page.locator("#table")).to_be_focused()


def saved(page):
    with page.expect_download() as saving:
        page.click("#save")
    return json.loads(saving.value.path().read_text())


def resume(page, text):
    option = page.locator("#games option", has_text=text)
    page.select_option("#games", option.get_attribute("value"))


def cards(page, place):
    return page.locator(f'.card[data-place="{place}"]')


def deal(page, count):
    cards(page, "stock").last.click()
    shows(page, count)


def drag(page, card, target):
    card.hover(position={"x": 10, "y": 5})
    box = page.locator(f'.slot[data-spot="{target}"]').bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + 20, box["y"] + 40, steps=3)
    page.mouse.up()


def shows(page, moves):
    expect(page.locator("#count")).to_have_text(str(moves))


def says(page, text):
    expect(page.locator("#message")).to_contain_text(text)


class Held:
    """Holds back the replies of one route, as a slow server would."""

    def __init__(self, page, name):
        self._page, self._routes, self._holding = page, [], True
        page.route(f"**/api/{name}", self._hold)

    def _hold(self, route):
        self._routes.append(route) if self._holding else route.continue_()

    def wait_for(self, count):
        for _ in range(3000):
            if len(self._routes) >= count:
                return self._routes[count - 1].request.post_data_json
            self._page.wait_for_timeout(20)
        raise AssertionError(f"only {len(self._routes)} requests came")

    def release(self):
        self._holding = False
        for route in self._routes:
            route.continue_()
