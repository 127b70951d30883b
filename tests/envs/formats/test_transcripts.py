import json

import gymnasium as gym
import pytest

from solitaire_gym import Game, InputError, TextPlay, evaluate, transcripts
from solitaire_gym.envs.formats.records import read_records
from tests.helpers import FIXTURES, as_seen, command_line, maria, run_of, spider


def replies(chat):
    return [each["content"] for each in chat["messages"] if each["role"] == "assistant"]


def test_a_chat_is_what_the_text_env_shows_and_takes(tmp_path):
    evaluate("spider1", "greedy", "endgame2-test:2", records=tmp_path / "games.jsonl")
    env, path = TextPlay(gym.make("Spider1Suit-v0")), tmp_path / "games.jsonl"
    for record, chat in zip(read_records(path), transcripts(path), strict=True):
        text, _ = env.reset(options={"position": record})
        wanted = [{"role": "system", "content": env.instructions}]
        for move in record["moves"]:
            wanted += [{"role": "user", "content": text}]
            wanted += [{"role": "assistant", "content": f"Move: {move}"}]
            text, *_ = env.step(move)
        about = {"variant": "spider1", "deal": "", "agent": "greedy", "sees_all": False}
        assert chat == {"messages": wanted, "won": record["won"]} | about


def test_the_games_of_an_agent_that_saw_hidden_cards_are_marked(tmp_path):
    path = tmp_path / "games.jsonl"
    evaluate("maria", {"a": "greedy", "b": "solver"}, maria([["KS"]], stock=["QS"]), records=path)
    assert [chat["sees_all"] for chat in transcripts(path)] == [False, True]
    assert next(transcripts(FIXTURES / "journal.jsonl"))["sees_all"]


def test_a_game_with_a_repeat_is_told_no_rule_against_it():
    [chat] = transcripts([maria([["KS"]]) | {"moves": ["0>1", "1>0", "0>f"]}])
    assert "repeat" not in chat["messages"][0]["content"] and len(replies(chat)) == 3


def test_a_split_onto_a_later_empty_pile_takes_the_two_moves_that_the_env_allows():
    [chat] = transcripts([spider([run_of("KQJT98765432"), ["AS"]]) | {"moves": ["0>5x2"]}])
    assert replies(chat) == ["Move: 0>2x2", "Move: 2>5x2"]


def test_cards_that_are_not_known_do_not_matter():
    position, moves = Game.deal("maria", 0).to_dict(), {"moves": ["deal"]}
    seen = as_seen(position)
    seen["stock"][0] = position["stock"][0]
    assert list(transcripts([seen | moves])) == list(transcripts([position | moves]))


def test_a_record_with_no_move_is_left_out_and_a_false_one_is_refused():
    assert list(transcripts([maria([["KS"]])])) == []
    with pytest.raises(InputError, match="do not win"):
        list(transcripts([maria([["KS"]]) | {"moves": ["0>1"], "won": True}]))


def test_the_command_replaces_only_transcripts(tmp_path, monkeypatch, capsys):
    def run(*arguments):
        return command_line(monkeypatch, capsys, "transcripts", *arguments)

    games, out, other = (tmp_path / name for name in ("games.jsonl", "chats.jsonl", "other.jsonl"))
    games.write_text(json.dumps(maria([["KS"]]) | {"moves": ["0>f"], "deal": 7}))
    other.write_text('{"messages": []}\n')
    assert run(games, out)[0] == run(games, out)[0] == 0
    assert [json.loads(out.read_text())] == list(transcripts(games))
    assert run(games, other)[0] == run(games, games, "--force")[0] == 2
    assert run(games, other, "--force")[0] == 0 and other.read_text() == out.read_text()
