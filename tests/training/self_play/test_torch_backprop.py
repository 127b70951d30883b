"""Learning the shipped kind of network on a GPU."""

import numpy as np
import pytest
import torch

from solitaire_gym.training.config.loading import load_config
from solitaire_gym.training.self_play import torch_backprop
from solitaire_gym.training.self_play.nnue_trainer import _learning_on_gpu
from tests.training.helpers import SELF_PLAY, checkpoint_of, train
from tests.training.self_play.other_device import DEVICE, OtherDevice

pytestmark = pytest.mark.slow

# The network that plays never changes, so that both runs learn from the same games.
RUN = SELF_PLAY | {"start_from": "shipped:refined-spider2", "steps": 1500, "validation.deals": "0"}
RUN |= {"self_play.averaging": 1e-9, "self_play.final_averaging": 1e-9}


def learn_elsewhere(*arguments):
    with OtherDevice():
        return torch_backprop.learn(*arguments, device=DEVICE)


def test_torch_takes_the_steps_of_the_compiled_code(tmp_path, monkeypatch):
    here = checkpoint_of(train(tmp_path / "here", RUN)).tensors
    if not torch.cuda.is_available():
        monkeypatch.setattr(torch_backprop, "learning_on_gpu", lambda: learn_elsewhere)
    there = checkpoint_of(train(tmp_path / "there", RUN | {"device": "cuda"})).tensors
    assert here["optimizer/updates"] == there["optimizer/updates"] > 3
    change = np.abs(here["latest"] - here["average"]).max()
    assert 0 < np.abs(here["latest"] - there["latest"]).max() < change / 100
    for name in ("optimizer/scales", "optimizer/means", "optimizer/squares"):
        assert np.linalg.norm(here[name] - there[name]) < np.linalg.norm(here[name]) / 100


@pytest.mark.parametrize(
    ("device", "batch_size", "asks"),
    [("cpu", 1024, False), ("auto", 64, False), ("auto", 1024, True), ("cuda", 64, True)],
)
def test_a_gpu_is_taken_for_large_batches_or_on_demand(device, batch_size, asks, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    config = load_config("refined-spider2", {"device": device, "self_play.batch_size": batch_size})
    assert (_learning_on_gpu(config) is not None) == asks


def test_with_no_gpu_the_cpu_learns_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.warns(UserWarning, match="finds no GPU, so the CPU learns"):
        run = train(tmp_path, RUN | {"device": "cuda", "steps": 600})
    assert checkpoint_of(run).tensors["optimizer/updates"] > 0
