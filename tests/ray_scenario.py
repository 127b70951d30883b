"""A Ray head and a second node at work. `test_ray.py` runs this in a network namespace."""

import json
import os
import signal
import sys
import tempfile
from pathlib import Path

import pytest
import ray
import torch
from ray.cluster_utils import Cluster

import solitaire_gym
from solitaire_gym.agents.weights import Weights
from solitaire_gym.common.parallel.cluster import ray_stream
from solitaire_gym.common.parallel.packing import Needs
from solitaire_gym.common.parallel.workers import open_workers
from solitaire_gym.training.config.loading import load_config
from solitaire_gym.training.self_play.actors import Actors
from solitaire_gym.training.self_play.learner import SelfPlayLearner
from tests.helpers import FIXTURES, TINY_RUN
from tests.training.helpers import SELF_PLAY, log_of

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


class Mortal(torch.nn.Linear):
    """A value. The first worker to call it is killed, and the others say where they are."""

    def __init__(self, variant, folder, learner):
        super().__init__(128, 2)
        self.folder, self.learner = Path(folder), learner

    def forward(self, boards):
        if os.getpid() != self.learner:
            (self.folder / f"node-{ray.get_runtime_context().get_node_id()}").touch()
            (self.folder / f"weights-{self.bias[0].item()}").touch()
            if not (self.folder / "killed").exists():
                (self.folder / "killed").touch()
                os.kill(os.getpid(), signal.SIGKILL)
        return super().forward(boards / 64)


def self_play(folder, cluster):
    """The cluster's second node joins while the run is under way."""
    (notes := folder / "notes").mkdir()
    section = {"network": "tests.ray_scenario:Mortal", "nodes": 1, "final_nodes": 1, "games": 2}
    section["kwargs"] = {"folder": str(notes), "learner": os.getpid()}
    config = {"variant": "maria", "algorithm": "self-play", "steps": 10**9, "self_play": section}
    learner = SelfPlayLearner(config := load_config(config), 0)
    with ray_stream(cluster.address) as stream:
        learner.actors = Actors(config, stream)
        assert len(learner.learn(0).wins) == 2 and (notes / "killed").exists()
        cluster.add_node(**NODE, num_gpus=1)  # Ray takes a node's word for it.
        while len(list(notes.glob("node-*"))) < 2 or len(list(notes.glob("weights-*"))) < 3:
            assert len(learner.learn(0).wins) == 2


def untimed(path):
    return [json.loads(line) | {"seconds": 0} for line in path.read_text().splitlines()]


def main(folder):
    with pytest.raises(solitaire_gym.InputError, match="no Ray cluster answers"):
        solitaire_gym.solve_deals("maria", 0, ray="127.0.0.1:6379")
    with pytest.raises(solitaire_gym.InputError, match="no Ray cluster answers"):
        solitaire_gym.train(TINY_RUN, folder / "run", overrides=SELF_PLAY, ray="127.0.0.1:6379")
    with pytest.raises(solitaire_gym.InputError, match="only self-play"):
        solitaire_gym.train(TINY_RUN, folder / "run", ray="127.0.0.1:6379")
    assert not (folder / "run").exists()
    cluster = Cluster(initialize_head=True, head_node_args=NODE | {"include_dashboard": False})
    try:
        self_play(folder, cluster)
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
        overrides = SELF_PLAY | {"steps": 3000, "self_play.games": 6}
        run = solitaire_gym.train(
            TINY_RUN, folder / "run", overrides=overrides, ray=cluster.address
        )
        assert [float(row["games"]) for row in log_of(run)][:2] == [6, 12]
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
