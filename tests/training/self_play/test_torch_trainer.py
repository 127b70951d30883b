"""Self-play of torch networks, and the samples for a learner of one's own."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from solitaire_gym import Game, InputError, evaluate, load_agent, self_play_samples
from solitaire_gym.agents.planner import torch_value
from solitaire_gym.agents.planner.summary_value import SummaryValue
from solitaire_gym.agents.weights import Weights
from solitaire_gym.play.shelf import Shelf
from solitaire_gym.training.self_play import torch_trainer
from tests.training.helpers import SELF_PLAY, checkpoint_of, log_of, same_tensors, train
from tests.training.self_play.other_device import DEVICE, OtherDevice

pytestmark = pytest.mark.slow


class Own(torch.nn.Module):
    def __init__(self, variant, width=4, outputs=2):
        super().__init__()
        layers = torch.nn.Linear(128, width), torch.nn.BatchNorm1d(width), torch.nn.Dropout(0.1)
        self.layers = torch.nn.Sequential(*layers, torch.nn.Linear(width, outputs))
        self.register_buffer("causal_mask", torch.full((2, 2), -torch.inf).triu(1))

    def forward(self, boards):
        assert boards.dtype == torch.uint8
        return self.layers(boards / 64)


class Bare(torch.nn.Linear):
    def __init__(self):
        super().__init__(128, 2)

    def forward(self, boards):
        return super().forward(boards / 64)


class ForSomethingElse(torch.nn.Module):
    def __init__(self, path="model.pt"):
        raise AssertionError("a stored file chose its arguments")


def with_network(name, **kwargs):
    name = name if name.islower() else f"{__name__}:{name}"
    section = {"network": name, "kwargs": kwargs, "batch_size": 128}
    return SELF_PLAY | {"self_play": SELF_PLAY["self_play"] | section, "steps": 1}


@pytest.mark.parametrize("settings", [with_network("Own", width=3), with_network("Bare")])
def test_a_run_resumes_evaluates_and_shows_in_the_page(settings, tmp_path):
    before = checkpoint_of(train(tmp_path, settings)).tensors
    after = checkpoint_of(train(tmp_path, settings | {"steps": 500}, resume=True)).tensors
    assert 0 < before["optimizer/0.step"] < after["optimizer/0.step"]
    assert [float(row["games"]) for row in log_of(tmp_path)][:2] == [3, 6]
    learned = next(name for name in before if name.startswith("network/") and "weight" in name)
    assert 0 < np.abs(before[learned] - after[learned]).max() < 0.01
    summary = evaluate("spider2", {"run": tmp_path}, "validation:3", planner_nodes=10)
    best = Weights.load(tmp_path)
    assert summary["agents"]["run"]["wins"]["count"] == best.figures["validation_wins"]
    assert any(
        offer.spec == str(tmp_path) for offer in Shelf(agents=[str(tmp_path)]).offers.values()
    )
    assert (
        0 < load_agent(tmp_path, "spider2").win_chance(Game.deal("spider2", 0).observe("board")) < 1
    )


def test_a_short_run_learns_what_positions_are_worth(tmp_path):
    settings = {"network": "summary", "nodes": 10, "final_nodes": 10, "games": 32, "reuse": 4}
    settings |= {"batch_size": 256, "learning_rate": 3e-3, "final_learning_rate": 1e-3}
    settings |= {"averaging": 1.0, "final_averaging": 1.0, "td_lambda": 0.7, "win_weight": 0.3}
    overrides = SELF_PLAY | {"self_play": settings, "validation.every": 10**9}
    run = train(tmp_path, overrides | {"steps": 40_000})
    samples = self_play_samples("spider2", "0-29", nodes=10)

    def error(value):
        said = value(samples.boards).sigmoid().numpy()
        return np.mean((said[np.arange(len(said)), samples.outputs] - samples.targets) ** 2)

    untrained = torch_value.TorchValue(SummaryValue("spider2"), torch.device("cpu"))
    assert error(torch_value.load_value(Weights.load(run))) < 0.7 * error(untrained)


@pytest.mark.filterwarnings("ignore:.*copying from a non-meta parameter")
@pytest.mark.parametrize("network", ["plain", "Own"])
def test_another_device_does_all_the_work_and_gives_the_same_weights(
    network, tmp_path, monkeypatch
):
    settings = with_network(network) | {"self_play.games": 1, "validation.deals": "0"}
    settings |= {"self_play.nodes": 1, "self_play.final_nodes": 1, "self_play.sampled_deals": 0}
    here = checkpoint_of(train(tmp_path / "here", settings))
    for module in (torch_value, torch_trainer):
        monkeypatch.setattr(module, "device_for", lambda _: DEVICE)
    with OtherDevice() as device:
        there = checkpoint_of(train(tmp_path / "there", settings))
        train(tmp_path / "there", settings | {"steps": here.figures["steps"] + 1}, resume=True)
    assert device.products["far"] > 0 == device.products["near"]
    assert same_tensors(here, there)


def test_the_device_follows_the_config_and_the_machine(tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert torch_value.device_for("cuda").type == "cpu", "a GPU's run plays anywhere"
    with pytest.raises(InputError, match="finds no GPU"):
        train(tmp_path, with_network("Bare") | {"device": "cuda"})
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert [torch_value.device_for(each).type for each in ("auto", "cpu")] == ["cuda", "cpu"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (with_network("Own", outputs=1), r"Own must give a tensor of the shape \(\d+, 2\)"),
        (with_network("Own", depth=1), "unexpected keyword argument 'depth'"),
        (with_network("Missing"), "cannot load"),
        (with_network("plane"), "choose nnue, plain"),
        (with_network("nnue", width=1), "kwargs are for a torch network"),
    ],
)
def test_a_wrong_network_is_named(settings, message, tmp_path):
    with pytest.raises(InputError, match=message):
        train(tmp_path / "run", settings)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("pathlib:Path", "not a subclass of torch.nn.Module"),
        ("builtins:print", "not a subclass of torch.nn.Module"),
        (f"{__name__}:ForSomethingElse", "no first parameter named variant"),
    ],
)
def test_a_stored_file_passes_its_values_only_to_a_value_network(name, message, tmp_path):
    section = {"network": name, "kwargs": {"path": "elsewhere"}}
    stored = Weights({}, {"variant": "maria", "algorithm": "self-play", "self_play": section}, {})
    replace(stored, leaks=[]).save(tmp_path / "weights.safetensors")
    with pytest.raises(InputError, match=message):
        load_agent(tmp_path, "maria")


def test_samples_teach_each_games_result_when_nothing_is_bootstrapped():
    samples = self_play_samples("spider4", "0-9", nodes=20, td_lambda=1, win_weight=1)
    assert 0 < samples.won.sum() < 10 and samples.boards.shape == (len(samples.targets), 128)
    assert np.array_equal(samples.targets, samples.won[samples.games])
    deals = np.bincount(samples.games, samples.outputs)
    assert (deals[samples.won] == 5).all() and not samples.outputs[::2].any()
    with pytest.raises(InputError, match="td_lambda"):
        self_play_samples("spider2", 0, td_lambda=2)
