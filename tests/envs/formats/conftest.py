import pytest


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        path = tmp_path / "mes donnes à jouer.txt"
        path.write_bytes(text.encode(encoding))
        return path

    return save
