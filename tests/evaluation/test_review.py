import json
import random
from collections import Counter
from itertools import pairwise

import pytest

from solitaire_gym import Game, solve
from solitaire_gym.agents.solver.limits import Limits
from solitaire_gym.envs.data.records import replay
from solitaire_gym.evaluation.review import ReviewJob, chances_along
from tests.agents.solver.test_search import cramped_endgame
from tests.helpers import FIXTURES, almost_won, command_line

pytestmark = pytest.mark.slow
NODES = 20_000


def careless_game(variant, seed):
    game, chance, moves = Game.from_dict(cramped_endgame(variant, seed)), random.Random(seed), []
    start = game.to_dict()
    while len(moves) < 12 and (legal := game.legal_moves()):
        game.play(move := chance.choice(legal))
        moves.append(str(move))
    return start | {"moves": moves}


def test_the_finding_is_that_of_solving_every_position():
    findings = Counter()
    for record in (careless_game("streets", seed) for seed in range(25)):
        found = ReviewJob(Limits(max_nodes=NODES))(record)
        verdicts = [solve(game, max_nodes=NODES).verdict for game in replay(record)]
        findings[finding := found["finding"]] += 1
        if finding in ("proved", "suspected"):
            last, after = found["last_winnable"], "unwinnable" if finding == "proved" else "unknown"
            assert verdicts[last : last + 2] == ["winnable", after]
            assert found["spoiled_by"]["move"] == record["moves"][last]
        elif finding == "lost from the start":
            assert "winnable" not in verdicts
        elif finding == "winnable to the end":
            assert verdicts[-1] == "winnable"
    assert (
        findings["proved"] and findings["lost from the start"] and findings["winnable to the end"]
    )


def test_a_move_is_only_suspected_without_a_proof_and_falls_are_the_largest():
    record = json.loads((FIXTURES / "evaluation.jsonl").read_text().splitlines()[0])
    record = record | {"moves": ["deal"] * 12, "won": False}
    job, chances = ReviewJob(Limits()), chances_along(list(replay(record)))
    stock = len(record["stock"])
    object.__setattr__(
        job,
        "_verdict",
        lambda game: "winnable" if len(game.to_dict()["stock"]) > stock - 5 else "unknown",
    )
    found = job(record)
    assert (found["finding"], found["last_winnable"], found["spoiled_by"]["number"]) == (
        "suspected",
        4,
        5,
    )
    falls = sorted((a - b for a, b in pairwise(chances)), reverse=True)
    assert (
        [fall["from"] - fall["to"] for fall in found["falls"]] == falls[: len(found["falls"])] != []
    )


def test_the_command_sums_up_each_agent(tmp_path, monkeypatch, capsys):
    records = [
        almost_won("maria") | {"agent": "[b]x", "moves": moves} for moves in (["0>f"], ["0>1"])
    ]
    (path := tmp_path / "games.jsonl").write_text("\n".join(map(json.dumps, records)))
    summary = tmp_path / "review.json"
    status, output, _ = command_line(monkeypatch, capsys, "review", path, "--json", summary)
    assert status == 0 and "[b]x lost 1 of 2: 1 winnable to the end." in output
    assert [game["number"] for game in json.loads(summary.read_text())["games"]] == [2]
    status, _, error = command_line(monkeypatch, capsys, "review", path, "--json", path)
    assert status == 2 and "already used" in error
