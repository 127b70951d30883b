import shutil
from dataclasses import replace

import numpy as np
import pytest

from solitaire_gym import InputError
from solitaire_gym.agents import weights as module
from solitaire_gym.agents.migrations import leaks_of
from solitaire_gym.agents.weights import SHIPPED, Weights
from tests.helpers import FIXTURES
from tests.release.stored import unpacked


def test_no_damaged_byte_goes_unnoticed(tmp_path):
    saved = Weights({"w": np.ones(3, np.float32)}, {"variant": "maria"}, {"steps": 5}, leaks=[])
    saved.save(path := tmp_path / "weights")
    whole = path.read_bytes()
    assert Weights.load(path).digest == saved.digest
    for place in range(len(whole)):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        with pytest.raises(InputError):
            Weights.load(path)


@pytest.mark.parametrize("pattern", ["drilled-*", "ppo-*", "plain-*", "refined-*", "self-play-*"])
def test_shipped_weights_are_checked_and_met_no_test_deal(pattern, tmp_path):
    for path in SHIPPED.glob(pattern):
        assert Weights.load(path).leaks == []
        (tmp_path / "damaged").write_bytes(path.read_bytes()[:-4096] + b"\1" * 4096)
        with pytest.raises(InputError, match="checksum does not match"):
            Weights.load(tmp_path / "damaged")


def test_a_card_scorer_of_any_release_refuses_another_planner(tmp_path, monkeypatch):
    scorers = {
        "refined-spider1": SHIPPED / "ppo-spider1.safetensors",
        "self-play-spider1": unpacked("runs", tmp_path) / "card-scorer-run",
    }
    digests = {name: Weights.find(f"shipped:{name}").digest for name in scorers}
    for name, scorer in scorers.items():
        assert Weights.load(scorer).reads == {name: digests[name]}
        shutil.copy(SHIPPED / "self-play-spider2.safetensors", tmp_path / f"{name}.safetensors")
    monkeypatch.setattr(module, "SHIPPED", tmp_path)
    for name, scorer in scorers.items():
        with pytest.raises(InputError, match=f"{name} with the digest {digests[name]}"):
            Weights.load(scorer)


def test_old_weights_tell_of_test_deals_by_their_configs(tmp_path):
    old = Weights.load(FIXTURES / "run")
    assert old.leaks is None and leaks_of(old) == set()
    other = Weights.load(FIXTURES / "mlp-run")
    replace(other, config=other.config | {"deals": "test:5"}).save(tmp_path / "first")
    config = {"start_from": str(tmp_path / "first"), "validation": {"deals": "test:2"}}
    assert leaks_of(replace(old, config=old.config | config)) == {"trained", "validated"}
