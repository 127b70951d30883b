import gymnasium as gym
import numpy as np
import pytest

from tests.helpers import IDS, RANKS, reshuffled, run_of, spider


@pytest.mark.parametrize("env_id", IDS)
@pytest.mark.parametrize("mode", ["ansi", "rgb_array"])
def test_a_frame_shows_the_game_and_no_hidden_card(env_id, mode):
    env = gym.make(env_id, render_mode=mode, reveal=True)
    env.reset(seed=0)
    first = env.render()
    env.reset(options={"position": reshuffled(env.unwrapped.game.to_dict(), 0)})
    assert np.array_equal(env.render(), first)
    env.step(env.action_space.n - 1)
    assert not np.array_equal(env.render(), first)


def test_the_tallest_column_fits_the_frame():
    env = gym.make("Spider1Suit-v0", render_mode="rgb_array")
    env.reset(options={"position": spider([run_of(RANKS) * 8])})
    frame = env.render()
    assert (frame.shape, frame.dtype) == ((704, 896, 3), np.uint8)
    assert (frame[-1] == frame[0, 0]).all() and (frame[-14] != frame[0, 0]).any()


def test_human_mode_without_a_screen_prints_each_step(monkeypatch, capsys):
    monkeypatch.delenv("DISPLAY", raising=False)
    env = gym.make("Maria-v0", render_mode="human")
    env.reset(seed=0)
    env.step(121)
    env.close()
    output = capsys.readouterr().out
    assert output.index("stock 68") < output.index("stock 67")


@pytest.mark.slow
def test_record_video(tmp_path):
    env = gym.make("Maria-v0", render_mode="rgb_array")
    with gym.wrappers.RecordVideo(env, str(tmp_path / "videos")) as recording:
        recording.reset(seed=0)
        recording.step(121)
    [video] = tmp_path.rglob("*.mp4")
    assert video.stat().st_size > 10_000
