"""What a person does on the page."""

import json
import socket
import threading
from contextlib import contextmanager

import uvicorn
from playwright.sync_api import expect

from solitaire_gym import Game
from solitaire_gym.play.server import HOST, make_app
from tests.helpers import run_of, spider

AGENTS = "tests.play.agents"
SPLIT = spider([run_of("KQJT9876543"), ["2S"], ["AS"]])
LATE = spider(
    [["2S", *run_of("KQJT9")], ["AS", "8S"], *[[card] for card in run_of("KQJT9876")]],
    face_down=[1, 1],
    stock=run_of("765435432A"),
)
"""Two runs are left to make, with two cards to turn and a row to deal."""
DESKTOP = {"viewport": {"width": 1280, "height": 680}}
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}


class Server:
    """Serves the page from a thread. It keeps its port through a restart, so none can take that."""

    def __init__(self, port):
        self._port, self.address = port, f"http://{HOST}:{port}/"
        self.restart()

    def restart(self, shelf=None):
        self._app = make_app(self._port, shelf)

    async def __call__(self, scope, receive, send):
        await self._app(scope, receive, send)


@contextmanager
def served():
    with socket.create_server((HOST, 0)) as listener:
        server = Server(listener.getsockname()[1])
        running = uvicorn.Server(uvicorn.Config(server, log_config=None, lifespan="off"))
        (thread := threading.Thread(target=running.run, args=[[listener]])).start()
        try:
            yield server
        finally:
            running.should_exit = True
            thread.join()


def record_of(variant, deal, moves, **more):
    return Game.deal(variant, deal).to_dict() | {"deal": deal, "moves": moves} | more


def choose_file(page, content, name="g.jsonl"):
    page.set_input_files("#file", {"name": name, "mimeType": "text/plain", "buffer": content})
    settled(page)


def settled(page):
    """Wait until all input has been applied and drawn."""
    expect(page.locator("#table")).to_have_attribute("aria-busy", "false")


def open_file(page, *records, encoding="utf-8"):
    choose_file(page, "\r\n".join(map(json.dumps, records)).encode(encoding))


def start(page, variant, kind="numbered", number="7"):
    page.select_option("#variant", variant)
    page.select_option("#kind", kind)
    if kind == "numbered":
        page.fill("#number", number)
    page.click("#start")
    settled(page)


def saved(page):
    with page.expect_download() as saving:
        page.click("#save")
    return json.loads(saving.value.path().read_text())


def resume(page, text, menu="#games"):
    settled(page)
    option = page.locator(f"{menu} option", has_text=text)
    page.select_option(menu, option.get_attribute("value"))
    settled(page)


def cards(page, place):
    return page.locator(f'.card[data-place="{place}"]')


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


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
    settled(page)
    expect(page.locator("#count")).to_have_text(str(moves))


def says(page, text):
    expect(page.locator("#message")).to_contain_text(text)


class Held:
    """Holds back the replies of one route, as a slow server would."""

    def __init__(self, page, path):
        self._page, self._routes, self._holding = page, [], True
        page.route(f"**/{path}", self._hold)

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
