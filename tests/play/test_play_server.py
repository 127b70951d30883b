import json
import mimetypes
import re
import subprocess
import threading

import httpx
import pytest
from starlette.testclient import TestClient

from solitaire_gym import Game, IllegalMoveError, InputError, hint
from solitaire_gym.agents.registry import AGENTS
from solitaire_gym.envs.formats.records import replay
from solitaire_gym.play import api
from solitaire_gym.play.server import make_app
from solitaire_gym.play.shelf import Shelf
from tests.helpers import COMMAND, NAMES, as_seen, came_up, maria, reshuffled, run_of, spider

GAME = {"variant": "spider4", "deal": "7"}


@pytest.fixture
def client():
    """It calls the app directly, with no socket."""
    with TestClient(make_app(8765), base_url="http://127.0.0.1:8765") as client:
        yield client


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "other.example:8765"},
        {"host": "127.0.0.1:1"},
        {"origin": "http://other.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
    ],
)
def test_foreign_hosts_and_origins_are_refused(client, headers):
    assert client.post("/api/view", json=GAME, headers=headers).status_code == 403
    assert client.get("/", headers=headers).status_code == 403
    assert client.get("/").status_code == 200


@pytest.mark.parametrize(
    ("name", "request_", "status"),
    [
        ("view", GAME | {"moves": ["0>0x1"]}, 400),
        ("view", GAME | {"moves": ["deal"] * 6000}, 400),
        ("view", GAME | {"position": {}}, 400),
        ("view", GAME | {"deal": "x" * 300_000}, 413),
        ("view", [], 400),
        ("agent", GAME | {"agent": "os:getcwd"}, 400),
        ("agent", GAME | {"agent": "tests/fixtures/run"}, 400),
        ("hint", GAME | {"fair": False, "seconds": 1e6}, 400),
        ("deal", {"variant": "maria", "kind": "numbered", "number": "seeds/test.txt"}, 400),
        ("open", {"text": "{"}, 400),
        ("record", {"id": "0"}, 400),
        ("record", {"id": "games.jsonl"}, 400),
        ("position", {"text": "seeds/test.txt", "variant": "maria"}, 400),
        ("refusal", GAME | {"source": "11"}, 400),
        ("chances", GAME | {"first": -1}, 400),
        ("second-opinion", GAME, 400),
        ("view", GAME | {"moves": ["deal QH"]}, 400),
        ("faces", {"variant": "spider4", "cards": ["QH"]}, 400),
        ("faces", {"variant": "spider4", "cards": ["QH"] * 10}, 400),
        ("turned", GAME | {"move": "0>0x1", "cards": []}, 400),
        ("turned", GAME | {"move": "deal", "cards": ["??"]}, 400),
        ("other", {}, 404),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bad_requests_get_a_message(client, name, request_, status):
    response = client.post(f"/api/{name}", json=request_)
    assert response.status_code == status and response.json()["error"]


def test_a_view_holds_no_hidden_card(client):
    shuffled = {"variant": "spider4", "position": reshuffled(Game.deal("spider4", 7).to_dict(), 0)}
    for name, more in (("view", {}), ("chances", {"first": 0})):
        first, second = (client.post(f"/api/{name}", json=each | more) for each in (GAME, shuffled))
        assert first.status_code == 200 and first.json() == second.json()


def test_a_click_prefers_a_foundation_then_a_fitting_pile_then_an_empty_one(client):
    position = maria([[], ["KH"], ["KD"], ["KS", "QS"]])
    moves = client.post("/api/view", json={"variant": "maria", "position": position}).json()[
        "moves"
    ]
    assert [move["target"] for move in moves if move["source"] == 3][:4] == ["f", 1, 2, 0]


def test_a_huge_deal_number_survives_saving_and_opening(client):
    game = {"variant": "maria", "deal": str(2**63 - 1), "moves": ["deal"]}
    saved = client.post("/api/save", json=game).json()
    assert json.loads(saved["text"])["deal"] == 2**63 - 1
    assert client.post("/api/open", json=saved).json() == game


def test_moves_are_answered_during_a_hint(client, monkeypatch):
    thinking, released, real_hint = threading.Event(), threading.Event(), api.hint

    def slow_hint(game, **options):
        thinking.set()
        assert released.wait(60)
        return real_hint(game, max_nodes=1)

    monkeypatch.setattr(api, "hint", slow_hint)
    asker = threading.Thread(
        target=client.post, args=["/api/hint"], kwargs={"json": GAME | {"fair": False}}
    )
    asker.start()
    assert thinking.wait(60)
    assert client.post("/api/view", json=GAME).status_code == 200 and asker.is_alive()
    released.set()
    asker.join()


def test_the_pages_files_keep_their_types_whatever_the_system_says(monkeypatch):
    mimetypes.init()
    for suffix in (".js", ".css", ".html"):
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    assert mimetypes.guess_type("main.js")[0] == "text/plain"
    client = TestClient(make_app(8765), base_url="http://127.0.0.1:8765")
    for path, kind in {"/main.js": "javascript", "/page.css": "css", "/": "html"}.items():
        assert client.get(path).headers["content-type"].startswith(f"text/{kind}")


def test_the_menus_come_from_the_tables(client):
    variants = client.post("/api/menus", json={}).json()["variants"]
    assert [variant["name"] for variant in variants] == NAMES
    offered = {
        v["name"]: {a["name"]: a["title"] + a["note"] for a in v["agents"]} for v in variants
    }
    assert all(set(agents) == set(AGENTS) for agents in offered.values())
    assert offered["maria"]["solver"] == "Solver (sees all)"


@pytest.mark.slow
def test_following_the_pages_hints_wins(client):
    game, request = Game.deal("spider2", 3000003), {"variant": "spider2", "deal": "3000003"}
    moves = [str(game.legal_moves()[0])]
    game.play(moves[0])
    while not game.won and len(moves) < 400:
        answer = client.post("/api/hint", json=request | {"moves": moves, "fair": False}).json()
        moves.append(answer["move"]["text"])
        game.play(moves[-1])
    assert game.won


GAP = spider(
    [run_of("KQJT98"), run_of("765"), ["KS"], *[[card] for card in run_of("432A")], ["QS"], ["JS"]],
    stock=run_of("T98765432A"),
)


@pytest.mark.parametrize("variant", ["spider1", "maria"])
def test_no_two_moves_have_the_same_words(client, variant):
    for deal in range(30):
        game = {"variant": variant, "deal": str(deal), "moves": ["deal"]}
        words = [move["words"] for move in client.post("/api/view", json=game).json()["moves"]]
        assert len(set(words)) == len(words)


def test_moves_are_in_words(client):
    moves = client.post("/api/view", json={"variant": "spider1", "position": GAP}).json()["moves"]
    words = {move["text"]: move["words"] for move in moves}
    assert (words["1>0x3"], words["1>9x1"]) == ("7♠-5♠ onto 8♠", "5♠ to empty column 9")


@pytest.mark.parametrize(
    ("position", "tried", "move", "rule"),
    [
        (GAP, {"source": "stock"}, "deal", "Fill the empty column before dealing"),
        (GAP, {"source": "1", "target": "3", "count": 3}, "1>3x3", "A 7 goes on an 8"),
        (maria([["KS", "QS"]]), {"source": "0", "count": 2}, "0>1x2", "Cards move one at a time"),
    ],
)
def test_the_page_and_the_error_give_the_same_rule(client, position, tried, move, rule):
    request = {"variant": position["variant"], "position": position} | tried
    assert client.post("/api/refusal", json=request).json() == {"reason": f"{rule}."}
    with pytest.raises(IllegalMoveError, match=rule.lower()):
        Game.from_dict(position).play(move)


def test_a_game_cannot_grow_past_the_limit(client):
    game = {"variant": "maria", "position": maria([["KS"]]), "moves": ["0>1", "1>0"] * 2500}
    view = client.post("/api/view", json=game).json()
    assert view["full"] and not view["finish"]
    assert "5,000" in client.post("/api/refusal", json=game | {"source": "0"}).json()["reason"]
    assert client.post("/api/agent", json=game | {"agent": "random"}).json()["steps"] == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [("", "holds no records"), ('{"agents": {}}', "line 1: this is not a saved game")],
)
def test_a_file_without_games_is_refused_at_the_start(tmp_path, content, cause):
    (path := tmp_path / "games.jsonl").write_text(content)
    with pytest.raises(InputError, match=cause):
        Shelf(records=path)


def test_a_trained_agent_chooses_the_opening_game_and_no_request_names_it():
    shelf = Shelf(agents=["shipped:maria"])
    client = TestClient(make_app(8765, shelf), base_url="http://127.0.0.1:8765")
    menus = client.post("/api/menus", json={}).json()
    own = menus["variants"][0]["agents"][0]["name"]
    assert menus["opening"] == "maria" and "maria" not in own
    game = {"variant": "maria", "position": maria([["KS"]])}
    assert client.post("/api/agent", json=game | {"agent": "shipped:maria"}).status_code == 400
    assert client.post("/api/agent", json=game | {"agent": own}).json()["steps"]


@pytest.mark.parametrize("variant", ["spider2", "maria"])
def test_a_real_game_is_saved_as_a_plain_record_and_opens_as_it_was(client, variant):
    real, told = Game.deal(variant, 7), []
    game = {"variant": variant, "position": as_seen(real.to_dict()), "moves": told}
    for choice in (0, -1, 0, -1, 0):
        move = real.legal_moves()[choice]
        told.append(" ".join([str(move), *came_up(real, move)]))
        real.play(move)
    saved = client.post("/api/save", json=game).json()
    *_, last = replay(record := json.loads(saved["text"]))
    assert str(last) == str(real) and "??" in record["stock"]
    assert client.post("/api/open", json=saved).json() == game | {"real": True}


def test_a_dealt_ace_that_finishes_a_run_adds_a_card_to_the_question(client):
    piles = [["??"] * 8 + run_of("KQJT98765432"), *[[card] for card in run_of("23456789T")]]
    position = spider(piles, [8], ["??"] * 10)
    request = {"variant": "spider1", "position": position, "move": "deal"}
    for first, places in (("AS", "01234567890"), ("KS", "0123456789")):
        asked = client.post("/api/turned", json=request | {"cards": [first]}).json()
        assert "".join(slot["place"] for slot in asked["slots"]) == places
        assert (asked["unseen"]["AS"], asked["unseen"]["2S"]) == (3, 1)


def test_the_graph_is_the_same_in_any_stretches(client):
    game = {"variant": "maria", "deal": "7", "moves": ["deal"] * 3}
    whole, rest = (client.post("/api/chances", json=game | {"first": n}).json() for n in (0, 2))
    assert rest["chances"] == whole["chances"][2:]
    assert [each["blind"] is None for each in whole["chances"]] == [True, False, False, False]


@pytest.mark.slow
def test_the_planners_own_move_is_never_the_cause_of_a_fall(client):
    game, moves, causes = Game.deal("maria", 1), [], set()
    for _ in range(6):
        moves.append(str(hint(game, fair=True).move))
        game.play(moves[-1])
        request = {"variant": "maria", "deal": "1", "moves": moves}
        causes.add(client.post("/api/second-opinion", json=request).json()["cause"])
    assert "move" not in causes


@pytest.mark.slow
def test_the_command_serves_and_drops_the_requests_that_the_page_gave_up(tmp_path):
    (tmp_path / "slow.py").write_text(
        "import time\nclass Agent:\n    def act(self, *_):\n        return time.sleep(0.3) or 0\n"
    )
    command = [*COMMAND, "play", "--agent", "slow:Agent", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=tmp_path) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
            with httpx.Client(base_url=f"{address}api", trust_env=False, timeout=300) as client:
                slow = client.post("menus", json={}).json()["variants"][0]["agents"][0]["name"]
                for _ in range(6):  # Each would take five minutes.
                    with pytest.raises(httpx.ReadTimeout):
                        client.post("agent", json=GAME | {"agent": slow}, timeout=0.2)
                assert client.post("agent", json=GAME | {"agent": "random"}).is_success
        finally:
            server.kill()
