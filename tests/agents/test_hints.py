import json
import random
import sqlite3
import subprocess
import sys
from collections import Counter, OrderedDict
from contextlib import closing
from unittest.mock import Mock

import pytest

from solitaire_gym import Game, InputError, auto_complete, hint, solve
from solitaire_gym.agents import fair_lines, hints, known_lines
from solitaire_gym.agents.dead_ends import is_dead_end
from solitaire_gym.agents.solver.limits import proof_nodes
from solitaire_gym.agents.solver.search import Solution
from solitaire_gym.envs.engine.variants import find_variant
from tests.agents.helpers import winnable_deal
from tests.helpers import NAMES, RANKS, ROOT, as_seen, came_up, command_line, maria, run_of, spider

POSITIONS = ROOT / "tests" / "agents" / "positions"


@pytest.fixture(autouse=True)
def no_known_lines(tmp_path, monkeypatch):
    monkeypatch.setattr(known_lines, "FILE", tmp_path / "lines.sqlite")
    monkeypatch.setattr(known_lines, "_in_memory", OrderedDict())


def winnable(variant):
    return Game.deal(variant, winnable_deal(variant))


def from_file(name):
    return Game.from_dict(json.loads((POSITIONS / f"{name}.json").read_text()))


def cards(game):
    position = game.to_dict()
    return json.dumps([position.get(key) for key in ("tableau", "face_down", "stock", "waste")])


def as_in_a_new_process(game):
    known_lines._in_memory.clear()
    return Game.from_dict(game.to_dict())


def follow(game, between=lambda game: game):
    """Play hint after hint to a win. Each must be the next move of the first one's line."""
    line = hint(game).line
    for made, move in enumerate(line):
        game = between(game)
        advice = hint(game)
        assert (advice.move, advice.line) == (move, line[made:])
        game.play(advice.move)
    assert game.won


@pytest.mark.slow
@pytest.mark.parametrize("variant", NAMES)
def test_following_hints_wins_after_straying(variant):
    game, chance = winnable(variant), random.Random(0)
    line = hint(game).line
    for move in line[:-40]:
        game.play(move)
    game.play(chance.choice([move for move in game.legal_moves() if move != line[-40]]))
    follow(game)


@pytest.mark.slow
@pytest.mark.parametrize(
    "start",
    [lambda: from_file("solver-cycle"), lambda: Game.deal("maria", 3000007)],
    ids=["spider", "maria"],
)
def test_following_hints_wins_with_only_the_position_to_go_by(start):
    """From these, the first moves of fresh searches go round in a circle."""
    follow(start(), as_in_a_new_process)


@pytest.mark.slow
def test_another_process_keeps_to_the_line():
    game = from_file("solver-cycle")
    first, *rest = hint(game).line
    game.play(first)
    assert list(solve(game, max_nodes=proof_nodes(find_variant(game.variant))).moves) != rest
    script = (
        "import json, pathlib, sys; from solitaire_gym import Game, hint;"
        "from solitaire_gym.agents import known_lines;"
        "known_lines.FILE = pathlib.Path(sys.argv[1]);"
        "print(*hint(Game.from_dict(json.loads(sys.argv[2]))).line)"
    )
    command = [sys.executable, "-c", script, known_lines.FILE, json.dumps(game.to_dict())]
    assert subprocess.check_output(command, text=True).split() == list(map(str, rest))


@pytest.mark.parametrize("variant", NAMES)
def test_the_default_hint_repeats_the_proof_of_the_list_whatever_the_clock_says(
    variant, monkeypatch
):
    game, hours = winnable(variant), iter(range(0, 10**12, 3600))
    proof = solve(game, max_nodes=proof_nodes(find_variant(variant))).moves
    monkeypatch.setattr("time.perf_counter", lambda: next(hours))
    assert hint(game).line == proof != ()


def test_a_hint_says_who_chose_it_and_claims_only_a_line_that_it_has():
    game = Game.deal("spider1", 7)
    solved, unsolved, fair = hint(game), hint(game, max_nodes=10), hint(game, fair=True)
    assert [each.source for each in (solved, unsolved, fair)] == ["solver", "greedy", "planner"]
    assert solved.move == solve(game).moves[0] and "winning line" in solved.reason
    for advice in (unsolved, fair):
        assert (advice.verdict, advice.line) == ("unknown", ())
        assert advice.move in game.legal_moves() and "winning" not in advice.reason


def test_when_the_search_fails_the_hint_leads_back_to_the_line(monkeypatch):
    game = Game.from_dict(spider([run_of("KQJT9876543"), ["2S"], ["AS"]]))
    line = hint(game).line
    monkeypatch.setattr(hints, "solve", lambda *_, **__: Solution("unknown", (), 0, 0))
    game.play("0>5x3")
    game.play("5>6x1")
    assert hint(game).line[2:] == line
    follow(game)


@pytest.mark.parametrize("damage", ["cut short", "wrong moves", "not writable"])
def test_a_bad_file_of_lines_costs_only_a_search(damage):
    game = from_file("solver-cycle")
    line = hint(game).line
    if damage == "cut short":
        known_lines.FILE.write_bytes(known_lines.FILE.read_bytes()[:5000])
    elif damage == "wrong moves":
        with closing(sqlite3.connect(known_lines.FILE)) as file, file:
            file.execute("UPDATE lines SET rest = ?", [str(game.legal_moves()[-1])])
    else:
        known_lines.FILE /= "inside a file"
    assert hint(as_in_a_new_process(game)).line == line
    follow(game, Game.copy if damage == "not writable" else as_in_a_new_process)


def test_the_oldest_lines_are_forgotten(monkeypatch):
    monkeypatch.setattr(known_lines, "MAX_POSITIONS", 150)
    for deal in range(3):
        hint(Game.deal("spider1", deal))
    with closing(sqlite3.connect(known_lines.FILE)) as file:
        kept = [key for [key] in file.execute("SELECT position FROM lines ORDER BY rowid")]
    assert len(kept) == 150 and kept == list(known_lines._in_memory)


@pytest.mark.slow
@pytest.mark.parametrize("options", [{"fair": True}, {"max_nodes": 1}], ids=["fair", "greedy"])
@pytest.mark.parametrize(
    "start",
    [lambda: from_file("fair-cycle"), lambda: Game.deal("spider1", 3000004)],
    ids=["position", "deal"],
)
def test_a_hint_with_no_line_never_leads_back(start, options):
    game = start()
    seen = {cards(game)}
    while not game.won and len(seen) < 80:
        game = game.copy()
        game.play(hint(game, **options).move)
        assert cards(game) not in seen
        seen.add(cards(game))


def retyped(game):
    known_lines._in_memory.clear()
    return Game.from_text(str(game))


@pytest.mark.slow
def test_fair_hints_for_a_position_typed_afresh_reach_the_next_card(monkeypatch):
    """They keep to one line, since the first moves of two lines could undo each other."""
    game, seen = Game.from_text((POSITIONS / "two-moves-to-a-card.txt").read_text()), set()
    monkeypatch.setattr(fair_lines, "_line_of", planning := Mock(wraps=fair_lines._line_of))
    with pytest.raises(InputError, match="turns up a card that is not known"):
        while cards(game) not in seen:
            seen.add(cards(game))
            game.play(hint(retyped(game), fair=True).move)
    assert len(seen) > 1 and planning.call_count == 1


@pytest.mark.slow
@pytest.mark.parametrize("variant", ["spider4", "maria"])
def test_a_game_that_is_typed_afresh_gets_the_hints_of_one_that_goes_on(variant):
    real = Game.deal(variant, 1)
    game, seen = Game.from_dict(as_seen(real.to_dict())), set()
    for _ in range(30):
        move = hint(retyped(game), fair=True).move
        assert hint(game, fair=True).move == move and cards(game) not in seen
        seen.add(cards(game))
        game.play(move, turned=came_up(real, move))
        real.play(move)


def test_a_fair_hint_leaves_a_line_that_leads_back_or_is_illegal():
    game = Game.from_dict(spider([run_of("KQJT9876543"), ["2S"], ["AS"]]))
    game.play("1>5x1")
    for line in ("5>1x1 1>0x1 2>0x1", "5>6x1 6>1x1 1>0x1 2>0x1", "0>0x1"):
        known_lines._in_memory[known_lines._key(game, "planner")] = line
        assert str(hint(game, fair=True).move) in ("5>0x1", "2>5x1")


@pytest.mark.parametrize("again", [Game.copy, as_in_a_new_process])
def test_a_fair_hint_is_refused_when_every_move_leads_back(again):
    buried = run_of("3456789TJQ") * 8 + ["2S"] * 6 + ["AS"] * 7
    piles = [[*buried, "KS"], ["2S", "AS"], ["2S"], *[["KS"]] * 7]
    game = Game.from_dict(spider(piles, [20]))
    game.play(hint(game, fair=True).move)
    with pytest.raises(InputError, match="every move leads back"):
        hint(again(game), fair=True)


def test_wrong_arguments_are_named():
    game = Game.deal("spider1", 7)
    for function in (hint, auto_complete):
        with pytest.raises(InputError, match="needs a Game"):
            function(game.to_dict())
    with pytest.raises(InputError, match="seconds"):
        hint(game, seconds=0)
    with pytest.warns(UserWarning, match="does not use the solver's"):
        hint(game, fair=True, seconds=1)


@pytest.fixture
def ask(monkeypatch, capsys):
    return lambda *flags: command_line(monkeypatch, capsys, "hint", "spider1", "--deals", *flags)


@pytest.mark.parametrize("written", [" ".join, ", ".join, json.dumps, "\n".join])
def test_the_command_shows_the_line_and_takes_the_moves_so_far(ask, written):
    line = ask(7, "--line")[1].splitlines()[1].split()
    assert line == list(map(str, hint(Game.deal("spider1", 7)).line))
    typed = written(line[1:20]).upper().replace(">", " > ")
    advice, rest = ask(7, "--line", "--moves", line[0], "--moves", typed)[1].splitlines()
    assert advice.startswith(f"{line[20]}  (solver: ") and rest.split() == line[20:]


def test_the_command_shows_no_line_that_it_does_not_have(ask):
    [advice] = ask(7, "--line", "--max-nodes", 1)[1].splitlines()
    assert "found no win" in advice


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([7, "--moves", "deal 0>0x1"], "move 2 of --moves: 0>0x1 is illegal"),
        ([7, "--moves", "3"], "move 1 of --moves: '3' is not a move"),
        (["7-8", "--moves", "deal"], "one deal"),
        ([7, "--fair", "--line"], "no winning line"),
    ],
)
def test_the_command_refuses(ask, flags, cause):
    status, _, errors = ask(*flags)
    assert status == 2 and cause in errors


def test_auto_complete_finishes_only_what_cannot_be_lost():
    game = Game.from_dict(maria([["KS", "QH", "JS"], ["KH", "QS"]], waste=["KC", "QC"]))
    for move in auto_complete(game):
        game.play(move)
    assert game.won
    assert auto_complete(Game.from_dict(maria([["QS", "KS"]]))) is None
    assert auto_complete(Game.from_dict(maria([["KS"]], stock=["QS"]))) is None
    assert auto_complete(Game.deal("spider1", 0)) is None


@pytest.mark.parametrize(("last", "is_dead"), [("KS", True), ("2S", False)])
def test_a_dead_end_has_only_idle_moves(last, is_dead):
    """The Queen can go from King to King. A 2 in place of one would let an Ace uncover a card."""
    tops = [["AS"]] * 7 + [["KS", "QS"], [last]]
    rest = Counter(run_of(RANKS) * 8) - Counter(["AS", *(card for pile in tops for card in pile)])
    game = Game.from_dict(spider([[*rest.elements(), "AS"], *tops], [rest.total()]))
    assert not game.stuck and is_dead_end(game) == is_dead
