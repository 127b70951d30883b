"""TorchRL's PPO with masks, on the batched env. It needs `torchrl`."""

import sys

import gymnasium as gym
import torch
from tensordict.nn import TensorDictModule
from torchrl.collectors import Collector
from torchrl.data import Binary, Composite
from torchrl.envs import DTypeCastTransform, GymWrapper, default_info_dict_reader
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

GAMES, FRAMES = 128, 4096
steps = int(sys.argv[1]) if len(sys.argv) > 1 else 200_000
torch.manual_seed(0)

# TorchRL resets the games that have ended by itself, and reads the mask from `info`.
envs = gym.make_vec(
    "solitaire_gym:Spider1Suit-v0",
    GAMES,
    autoreset_mode="Disabled",
    on_illegal="raise",
)
inputs, actions = envs.single_observation_space.shape[0], int(envs.single_action_space.n)
mask = Composite(action_mask=Binary(actions, (GAMES, actions), dtype=torch.int8), shape=(GAMES,))
env = GymWrapper(envs, categorical_action_encoding=True)
env.set_info_dict_reader(default_info_dict_reader(["action_mask"], mask))
env = env.append_transform(DTypeCastTransform(torch.int8, torch.bool, ["action_mask"]))
env.set_seed(0)

actor = ProbabilisticActor(
    TensorDictModule(MLP(inputs, actions, num_cells=[64, 64]), ["observation"], ["logits"]),
    in_keys={"logits": "logits", "mask": "action_mask"},
    distribution_class=MaskedCategorical,
    return_log_prob=True,
)
critic = ValueOperator(MLP(inputs, 1, num_cells=[64, 64]))
advantage = GAE(gamma=0.98, lmbda=0.9, value_network=critic)
objective = ClipPPOLoss(actor, critic, normalize_advantage=True)
optimizer = torch.optim.Adam(objective.parameters(), 2e-3)

rewards = []
sizes = {"frames_per_batch": FRAMES, "total_frames": steps // FRAMES * FRAMES}
for batch in Collector(env, actor, auto_register_policy_transforms=False, **sizes):
    rewards.append(batch["next", "reward"].mean().item())
    with torch.no_grad():
        samples = advantage(batch).reshape(-1)
    for picks in torch.randperm(FRAMES).split(512):
        losses = objective(samples[picks])
        optimizer.zero_grad()
        (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
        optimizer.step()
print(f"trained for {len(rewards) * FRAMES} steps; the last earned {rewards[-1]:.4f} each")
