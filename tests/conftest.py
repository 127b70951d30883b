import gc
import json
import signal
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, settings

import solitaire_gym
from solitaire_gym.agents import known_lines
from solitaire_gym.agents.planner.agent import DEFAULT_NODES, OTHER_DEFAULT_NODES
from tests.helpers import TINY_RUN

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# A shell starts a background job with Ctrl-C ignored, which the tests' commands would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)

# With torch and Numba loaded, each full collection walks millions of objects.
gc.set_threshold(50_000, 20, 100)


@pytest.fixture(scope="session", autouse=True)
def own_hint_lines(tmp_path_factory):
    """The user's file may hold the lines of another planner."""
    known_lines.FILE = tmp_path_factory.mktemp("hints") / "lines.sqlite"


@pytest.fixture(scope="session", autouse=True)
def quick_planner():
    """Hints and reviews take the default budget, which is slow. This one looks ahead too."""
    with patch.dict(DEFAULT_NODES, dict.fromkeys(DEFAULT_NODES, OTHER_DEFAULT_NODES)):
        yield


@pytest.fixture(scope="session")
def outside():
    """Reads games that other programs recorded. They are not part of this project."""

    def read(name):
        path = Path(__file__).parents[2] / "shared" / "outside" / f"{name}.jsonl"
        if not path.exists():
            pytest.skip(f"the games recorded by other programs are not at {path}")
        return [json.loads(line) for line in path.read_text().splitlines()]

    return read


@pytest.fixture(scope="session")
def tiny_run(tmp_path_factory):
    return solitaire_gym.train(TINY_RUN, tmp_path_factory.mktemp("runs") / "tiny", progress=False)
