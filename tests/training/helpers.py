import csv

import numpy as np
import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy

import solitaire_gym
from solitaire_gym.agents.weights import Weights
from tests.helpers import TINY_RUN

SELF_PLAY = {"algorithm": "self-play", "variant": "spider2", "policy": {}, "ppo": {}}
SELF_PLAY |= {"device": "auto"}
SELF_PLAY |= {"self_play": {"nodes": 10, "final_nodes": 10, "games": 3, "sampled_deals": 1}}
TORCH_SELF_PLAY = SELF_PLAY | {"self_play.network": "summary", "variant": "maria"}
MLP = {"policy.name": "mlp", "env.observation": "flat", "validation.deals": "0"}
OWN_POLICY = MLP | {"policy.name": f"{__name__}:OwnPolicy"}
IMITATION = {"imitation.share": 0.5, "imitation.nodes": 20}


class OwnPolicy(MaskableActorCriticPolicy):
    def __init__(self, *args, **kwargs):
        super().__init__(*args, activation_fn=torch.nn.GELU, **kwargs)
        self.register_buffer("causal_mask", torch.full((2, 2), -torch.inf).triu(1))


def train(out, overrides=None, resume=False):
    return solitaire_gym.train(TINY_RUN, out, overrides=overrides, resume=resume, progress=False)


def log_of(run):
    return list(csv.DictReader((run / "progress.csv").read_text().splitlines()))


def checkpoint_of(run):
    return Weights.load(run / "checkpoint.safetensors")


def same_tensors(one, other):
    assert one.tensors and one.tensors.keys() == other.tensors.keys()
    return all(np.array_equal(one.tensors[name], other.tensors[name]) for name in one.tensors)
