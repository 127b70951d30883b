import json

import pytest

from solitaire_gym import Game, InputError
from solitaire_gym.envs.formats.records import make_record, read_records, replay
from tests.helpers import FIXTURES


def test_a_released_record_opens_and_a_doctored_one_does_not(saved):
    [record] = read_records(FIXTURES / "record.jsonl")
    assert record["won"] and len(record["moves"]) > 50
    for change, message in [
        ({"moves": ["0>0x1"]}, "line 1: move 1: 0>0x1 is illegal"),
        ({"moves": record["moves"][:-1]}, "do not win"),
        ({"moves": "deal"}, "must be a list"),
    ]:
        with pytest.raises(InputError, match=message):
            list(read_records(saved(json.dumps(record | change))))


def test_a_record_that_starts_in_mid_game_keeps_the_score(saved):
    start = Game.deal("spider2", 7)
    start.play("deal")
    [record] = read_records(saved(json.dumps(make_record(start, None, "me", ["deal"], False, 0))))
    assert [game.score for game in replay(record)] == [499, 498]
