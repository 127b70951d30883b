"""A Ray head and a second node at work. `test_ray.py` runs this in a network namespace."""

import json
import os
import signal
import sys
import tempfile
from pathlib import Path

import pytest
import ray
from ray.cluster_utils import Cluster

import solitaire_gym
from solitaire_gym.agents.weights import Weights
from solitaire_gym.common.parallel.packing import Needs
from solitaire_gym.common.parallel.workers import open_workers
from tests.helpers import FIXTURES, TINY_RUN

NODE = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "object_store_memory": 100 * 2**20}


class Doomed:
    """Plays the first allowed action. The first worker to start its third game is killed."""

    def __init__(self, folder):
        self.folder, self.games = folder, 0

    def reset(self, seed):
        self.games += 1
        if ray.is_initialized():
            (self.folder / f"node-{ray.get_runtime_context().get_node_id()}").touch()
            if self.games == 3 and not (self.folder / "killed").exists():
                (self.folder / "killed").touch()
                os.kill(os.getpid(), signal.SIGKILL)

    def act(self, observation, mask):
        return mask.argmax()


def untimed(path):
    return [json.loads(line) | {"seconds": 0} for line in path.read_text().splitlines()]


def main(folder):
    with pytest.raises(solitaire_gym.InputError, match="no Ray cluster answers"):
        solitaire_gym.solve_deals("maria", 0, ray="127.0.0.1:6379")
    cluster = Cluster(initialize_head=True, head_node_args=NODE | {"include_dashboard": False})
    try:
        cluster.add_node(**NODE, num_gpus=1)  # Ray takes a node's word for it.
        for name, address in (("here", None), ("there", cluster.address)):
            agents = {"doomed": Doomed(folder), "run": FIXTURES / "run"}
            played, solved = folder / f"{name}.played", folder / f"{name}.solved"
            solitaire_gym.evaluate("spider1", agents, "0-15", records=played, ray=address)
            if address:
                ray.init(address)  # A program's own connection is used, and left open.
            solitaire_gym.solve_deals(
                "spider2", "0-5", records=solved, max_nodes=10**6, ray=address
            )
        for kind in ("played", "solved"):
            assert untimed(folder / f"here.{kind}") == untimed(folder / f"there.{kind}")
        assert (folder / "killed").exists()
        assert len(list(folder.glob("node-*"))) == 2

        (folder / "deals.txt").write_text("1\n2\n")
        summary = solitaire_gym.sweep(
            TINY_RUN,
            folder / "sweep",
            seeds=[3],
            overrides={"validation.deals": folder / "deals.txt", "threads": 2},
            deals="1-4",
            ray=cluster.address,
        )
        [run] = summary["settings"][0]["runs"]
        assert run["wins"]["of"] == 2
        config = Weights.load(folder / "sweep" / run["folder"]).config
        assert (config["seed"], config["validation"]["deals"]) == (3, str(folder / "deals.txt"))
        with open_workers(1, cluster.address) as workers:
            processes = workers(lambda _: os.getpid(), range(2), lambda _: Needs(gpu=True))
            assert len(set(processes)) == 2, "no worker keeps a GPU"
        leaver = type("Leaver", (), {"act": lambda *_: sys.exit()})()
        with pytest.raises(solitaire_gym.InputError, match="Leaver failed on deal 4: SystemExit"):
            solitaire_gym.evaluate("maria", leaver, 4, ray=cluster.address)
    finally:
        ray.shutdown()
        cluster.shutdown()
    print("the cluster's records are the local ones")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(scratch)))
