import os

import pytest

from solitaire_gym.common.writing import write_file


def test_a_full_disk_leaves_the_earlier_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "result.txt"
    path.write_text("earlier")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        write_file(path, "later")
    assert path.read_text() == "earlier" and list(tmp_path.iterdir()) == [path]
