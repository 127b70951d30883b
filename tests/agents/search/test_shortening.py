from solitaire_gym import Game
from solitaire_gym.agents.search.shortening import shorten
from solitaire_gym.envs.engine.moves import unpack
from solitaire_gym.envs.game import packed_moves, tables_of
from tests.helpers import run_of, spider


def test_shortening_drops_detours():
    game = Game.from_dict(spider([run_of("KQJT9876543"), ["2S"], ["AS"]]))
    root, line = tables_of(game), []
    for text in ("2>5x1", "1>6x1", "5>7x1", "6>0x1", "7>0x1"):
        line += [packed for move, packed in packed_moves(game).items() if str(move) == text]
        game.play(text)
    assert game.won and len(shorten(root, line)) == 2
    # Short of the win, the Two lies on the Three and the Ace is alone, in whichever column.
    assert [unpack(move) for move in shorten(root, line[:-1])] == [(1, 0, 1)]
