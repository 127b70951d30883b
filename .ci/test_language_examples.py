"""The examples for language models, against their real libraries, on loopback."""

import json
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from openenv.core import GenericEnvClient

EXAMPLES = Path(__file__).parents[1] / "examples"


def homeward(text):
    """A reply that wins any short Maria game which needs no thought."""
    moves = text.partition("Legal moves: ")[2].split(", ")
    best = max(moves, key=lambda move: ("f" in move, move == "deal"))
    return f"<think>Move: 0>0</think>\\boxed{{{best}}}"


class StandIn(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        count, text = len(self.server.requests), request["messages"][-1]["content"]
        message = {"role": "assistant", "content": None if count == 1 else homeward(text)}
        self.send_response(400 if count == self.server.failing else 200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"index": 0, "message": message}]}).encode())


@pytest.fixture
def model():
    with HTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.requests, server.failing = [], 15
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_a_model_is_evaluated_and_goes_on_after_a_failure(model, tmp_path):
    command = [sys.executable, EXAMPLES / "openai_model.py"]
    command += [f"http://127.0.0.1:{model.server_port}/v1", "stand-in", "--variant", "maria"]
    command += ["--deals", "endgame1-test:4"]
    failed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert failed.returncode == 1 and "Error code: 400" in failed.stderr
    assert len(finished := (tmp_path / "games.jsonl").read_text().splitlines()) == 2

    output = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert re.fullmatch(r"stand-in wins 100.0% .* of 4 deals, with 1 refusals\n", output)
    assert (tmp_path / "games.jsonl").read_text().splitlines()[:2] == finished
    assert model.requests[0]["model"] == "stand-in"
    assert "solitaire Maria" in model.requests[0]["messages"][0]["content"]


@pytest.fixture
def address():
    command = [sys.executable, EXAMPLES / "openenv_server.py", "--env-id=Maria-v0", "--port=0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            for line in server.stderr:
                print(line, end="")
                if found := re.search(r"http://127\.0\.0\.1:\d+", line):
                    break
            assert found, "the server did not start"
            yield found[0]
        finally:
            server.terminate()


def test_two_clients_of_openenv_play_games_of_their_own(address):
    with GenericEnvClient(address).sync() as one, GenericEnvClient(address).sync() as other:
        result, start = one.reset(seed=1), other.reset(seed=1)
        assert result.observation == start.observation and not result.done
        assert "solitaire Maria" in start.observation["instructions"]
        while not result.done:
            result = one.step({"reply": homeward(result.observation["text"])})
        assert result.observation["won"] and result.reward > 0.9

        refused = [other.step({"reply": "Do not move: 0>f"}) for _ in range(3)]
        assert [each.done for each in refused] == [False, False, True]
        assert refused[0].observation["text"].endswith(start.observation["text"])
        assert refused[0].observation["refusal"] and refused[0].reward < 0
        assert other.state()["step_count"] == 3
