import os
import stat

import pytest

from solitaire_gym import InputError
from solitaire_gym.common.writing import atomic_file, write_file


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o755])
def test_a_replaced_file_keeps_its_mode_even_while_it_is_written(tmp_path, mode):
    path = tmp_path / "summary.json"
    path.write_text("earlier")
    path.chmod(mode)
    with atomic_file(path) as file:
        assert stat.S_IMODE(os.fstat(file.fileno()).st_mode) == mode
    assert (stat.S_IMODE(path.stat().st_mode), path.read_text()) == (mode, "")


def test_a_killed_write_is_cleared_and_one_under_way_is_not(tmp_path):
    path = tmp_path / "games.jsonl"
    dead, other = tmp_path / ".games.jsonl.4242.partial", tmp_path / ".games.jsonl.mine.partial"
    dead.touch()
    other.touch()
    with atomic_file(path) as slow:
        slow.write(b"slow")
        write_file(path, "quick")
    assert path.read_text() == "slow" and set(tmp_path.iterdir()) == {path, other}


def test_a_link_is_written_through_and_a_long_name_fits(tmp_path):
    target = tmp_path / ("\N{PLAYING CARD ACE OF SPADES}" * 63)
    (tmp_path / "link").symlink_to(target)
    write_file(tmp_path / "link", "text")
    assert (tmp_path / "link").is_symlink() and target.read_text() == "text"


@pytest.mark.parametrize("name", ["", "loop", "a\0b", "~no-such-user/file", "x" * 300])
def test_an_impossible_path_is_refused(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(InputError, match=r"cannot write|not a path"):
        write_file(name, "text")


def test_a_full_disk_leaves_the_earlier_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "result.txt"
    path.write_text("earlier")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        write_file(path, "later")
    assert path.read_text() == "earlier" and list(tmp_path.iterdir()) == [path]
