"""Weights and checkpoints come from strangers, so reading them must run no pickle."""

import json
import os
import pickle
import shutil
import sys

import pytest
import torch

import solitaire_gym
from solitaire_gym import InputError, load_agent
from tests.helpers import FIXTURES
from tests.training.helpers import (
    checkpoint_of,
    train,
)

pytestmark = pytest.mark.slow

WATCHERS = []


def note_unpickling(event, arguments):
    """Every unpickler reports each class that it looks up. Numba's own cache is a pickle."""
    if WATCHERS and event == "pickle.find_class":
        frame = sys._getframe(1)
        if not frame.f_globals["__name__"].startswith(("numba", "solitaire_gym.envs.jit")):
            WATCHERS[-1].append(arguments)


sys.addaudithook(note_unpickling)


@pytest.fixture
def unpickled(monkeypatch):
    """The classes that are unpickled during a test, other than by Numba."""
    monkeypatch.setattr(
        "torch.load", None
    )  # It has an unpickler of its own, which reports nothing.
    WATCHERS.append([])
    yield WATCHERS[-1]
    WATCHERS.pop()


class Trap:
    def __init__(self, folder):
        self.folder = folder

    def __reduce__(self):
        return os.mkdir, (self.folder,)


def test_the_watcher_sees_a_pickle(unpickled, tmp_path):
    pickle.loads(pickle.dumps(Trap(str(tmp_path / "sprung"))))
    assert [name for _, name in unpickled] == ["mkdir"] and (tmp_path / "sprung").exists()


@pytest.mark.parametrize("save", [pickle.dump, torch.save])
def test_a_pickle_in_place_of_weights_is_refused_unread(tiny_run, tmp_path, save):
    run, sprung = shutil.copytree(tiny_run, tmp_path / "run"), tmp_path / "sprung"
    for name in ("weights", "checkpoint"):
        with (run / f"{name}.safetensors").open("wb") as file:
            save(Trap(str(sprung)), file)
    for use in (
        lambda: load_agent(run, "spider1"),
        lambda: train(run, resume=True),
        lambda: train(tmp_path / "next", {"start_from": run}),
        lambda: solitaire_gym.export(run, tmp_path / "agent.zip"),
    ):
        with pytest.raises(InputError, match="not safetensors"):
            use()
    assert not sprung.exists()


def test_a_released_run_folder_plays_as_it_did_and_resumes(tmp_path, unpickled):
    run = shutil.copytree(FIXTURES / "run", tmp_path / "run")
    solitaire_gym.evaluate("spider1", run, 7, records=tmp_path / "now.jsonl")
    now, then = (
        json.loads(p.read_text()) for p in (tmp_path / "now.jsonl", FIXTURES / "record.jsonl")
    )
    assert now["moves"] == then["moves"]
    steps = checkpoint_of(run).figures["steps"] + 1
    solitaire_gym.train(
        run / "config.yaml", run, overrides={"steps": steps}, resume=True, progress=False
    )
    assert checkpoint_of(run).figures["steps"] >= steps
    assert unpickled == []
