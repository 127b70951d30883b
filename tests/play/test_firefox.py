"""A whole game in real Firefox, which Playwright cannot drive. `.ci/try-firefox` installs it."""

import re
import shutil
import subprocess

import httpx
import pytest

from solitaire_gym import Game, solve
from tests.helpers import came_up

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("geckodriver"), reason="no geckodriver on the PATH"),
]
OPTIONS = {
    "args": ["-headless", "-width=1300", "-height=1300"],
    "prefs": {"network.dns.disabled": True, "ui.prefersReducedMotion": 1},
}
WHEN_THERE = """
const [selector, done] = arguments;
const look = () => {
  const found = document.querySelector(`body:has(#table[aria-busy="false"]) ${selector}`);
  found ? done([found.textContent, found.getBoundingClientRect().toJSON()]) : setTimeout(look, 10);
};
look();
"""


class Firefox:
    """The few commands of the WebDriver protocol that a game needs."""

    def __init__(self, client):
        self._client, self._session = client, "session"
        wanted = {"moz:firefoxOptions": OPTIONS, "timeouts": {"script": 300_000}}
        self._session += "/" + self.ask("", capabilities={"alwaysMatch": wanted})["sessionId"]

    def ask(self, path, **body):
        response = self._client.post(f"{self._session}{path}", json=body)
        assert response.is_success, response.text
        return response.json()["value"]

    def find(self, selector):
        """An element's text and box, once it is there and all input has been drawn."""
        return self.ask("/execute/async", script=WHEN_THERE, args=[selector])

    def drag(self, *selectors):
        """From the top of one element to that of another. With only one, this is a click."""
        boxes = [self.find(selector)[1] for selector in selectors]
        first, *rest = (
            {"type": "pointerMove", "x": int(box["x"]) + 20, "y": int(box["y"]) + 5, "duration": 0}
            for box in boxes
        )
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        self._act("pointer", [first, down, *rest, up])

    def type(self, text):
        self._act("key", [{"type": t, "value": key} for key in text for t in ("keyDown", "keyUp")])

    def quit(self):
        self._client.delete(self._session)

    def _act(self, device, actions):
        self.ask("/actions", actions=[{"type": device, "id": device, "actions": actions}])


@pytest.fixture
def firefox():
    command = ["geckodriver", "--port=0", "--websocket-port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as driver:
        try:
            address = re.search(r"127\.0\.0\.1:\d+", driver.stdout.readline())[0]
            with httpx.Client(base_url=f"http://{address}", trust_env=False, timeout=330) as client:
                yield (firefox := Firefox(client))
                firefox.quit()
        finally:
            driver.terminate()


def test_a_real_game_is_followed_from_its_opening_to_a_win(firefox, server):
    real = Game.deal("spider1", 7)
    line = solve(real, max_nodes=200_000).moves
    firefox.ask("/url", url=server.address)
    firefox.drag("#real")
    firefox.type("".join(pile[-1][0] for pile in real.to_dict()["tableau"]) + "f")
    firefox.find(".hinted")
    for move in line:
        if move.source is None:
            firefox.drag('.card[data-spot="stock"]')
        else:
            grip = f'.card[data-spot="{move.source}"][data-count="{move.count}"]'
            firefox.drag(grip, f'.slot[data-spot="{move.target}"]')
        if row := came_up(real, move):
            firefox.type("".join(card[0] for card in row))
        real.play(move)
        assert firefox.find("#score")[0] == str(real.score)
    firefox.find("#curve[d^=M]")
    firefox.ask("/refresh")
    assert firefox.find("#ending")[0] == f"Won in {len(line)} moves!"
