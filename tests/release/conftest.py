import pytest

from tests.release.stored import unpacked


@pytest.fixture(scope="session")
def second_runs(tmp_path_factory):
    """The second release's run folders and its export. A test copies what it changes."""
    return unpacked("runs", tmp_path_factory.mktemp("released"))
