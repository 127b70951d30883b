import sys

import pytest

from tests.isolation import run_isolated

pytestmark = [pytest.mark.slow, pytest.mark.long]


def test_a_cluster_that_loses_a_worker_gives_the_local_records():
    assert "are the local ones" in run_isolated(sys.executable, "-m", "tests.ray_scenario")


def test_the_rllib_example():
    assert "trained for 256 steps" in run_isolated(sys.executable, "examples/rllib_ppo.py")
