"""The value network of `planner-v1`, learned by TD(lambda) from that planner's own games."""

import numpy as np
import torch
from stable_baselines3.common.utils import get_device
from torch import Tensor, nn

from solitaire_gym.agents.features import maria, spider
from solitaire_gym.agents.features.layout import SUMMARY_SIZE
from solitaire_gym.agents.features.summary import summary_scale
from solitaire_gym.agents.features.value import LAYER_SIZES, OUTPUTS, pack_network
from solitaire_gym.agents.planner.version1.search import new_workspace
from solitaire_gym.agents.planner.version1.selfplay import MAX_SAMPLES, SAMPLE, play_and_learn
from solitaire_gym.agents.ppo.networks import load_tensors, tensors_of
from solitaire_gym.agents.ppo.scoring import perceptron
from solitaire_gym.agents.weights import Tensors, Weights
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.engine.variants import MARIA, SPIDER, Variant, find_variant
from solitaire_gym.envs.formats.deal_sets import Deal, read_deals, start_table
from solitaire_gym.training.config.schema import Config
from solitaire_gym.training.protocol import Round, between, draw_deal
from solitaire_gym.training.self_play.memory import ReplayMemory
from solitaire_gym.training.torch_support import TorchContext, load_moments, moments_of

# Players' advice, in log-odds for each unit. A search guided by a random network learns slowly.
_FIRST_GUESS = {
    SPIDER: {
        spider.HIDDEN: -0.05,
        spider.SUIT_LINKS: 0.05,
        spider.GAPS: -0.04,
        spider.INVERSIONS: -0.05,
        spider.EMPTY_AT_LEAST: 0.15,
        spider.EMPTY_AT_LEAST + 1: 0.15,
        spider.EMPTY_AT_LEAST + 2: 0.1,
        spider.CHANCE_TO_FIT: 0.01,
    },
    MARIA: {
        maria.CARDS_HOME: 0.02,
        maria.WASTE_SIZE: -0.06,
        maria.BREAKS: -0.05,
        maria.OVER_LOWER: -0.02,
        maria.EMPTY_AT_LEAST: 0.1,
        maria.EMPTY_AT_LEAST + 1: 0.1,
    },
}


class ValueNetwork(nn.Module):
    """The torch twin of `agents.value`: a linear part, and a perceptron that starts silent."""

    def __init__(self, variant: Variant) -> None:
        super().__init__()
        self.deep = nn.Sequential(*perceptron(LAYER_SIZES))
        self.direct = nn.Linear(SUMMARY_SIZE, OUTPUTS, bias=False)
        for parameter in (*self.deep[-1].parameters(), self.direct.weight):
            nn.init.zeros_(parameter)
        for feature, worth in _FIRST_GUESS[variant.family].items():
            self.direct.weight.data[:, feature] = worth / float(summary_scale(variant)[feature])

    def forward(self, summaries: Tensor) -> Tensor:
        values: Tensor = self.deep(summaries) + self.direct(summaries)
        return values


class PlannerLearner:
    """Its steps are moves played, as PPO's are."""

    def __init__(self, config: Config, seed: int) -> None:
        self._settings = config.planner
        self._variant, self.planner_nodes = find_variant(config.variant), config.planner.nodes
        self._device, self._random = get_device(config.device), np.random.default_rng(seed)
        self._deals = None if config.deals is None else read_deals(self._variant, config.deals)
        self._torch = TorchContext(config)
        with self._torch():
            torch.manual_seed(seed)
            self._network = ValueNetwork(self._variant).to(self._device)
        self._optimizer = torch.optim.Adam(self._network.parameters(), fused=True)
        self._space = new_workspace(config.planner.nodes)
        self._samples = np.zeros(MAX_SAMPLES, SAMPLE)
        self._memory = ReplayMemory(config.planner.memory, SAMPLE)

    def network(self) -> Tensors:
        return tensors_of(self._network)

    def load_network(self, tensors: Tensors) -> None:
        load_tensors(self._network, tensors)

    def state(self) -> Tensors:
        return moments_of(self._optimizer, "optimizer")

    def load_state(self, tensors: Tensors) -> None:
        load_moments(self._optimizer, "optimizer", tensors)

    def warm_up(self) -> None:
        self._play(self._packed(), 0)

    def learn(self, progress: float) -> Round:
        settings, network, before = self._settings, self._packed(), self._memory.added
        steps, wins = 0, []
        for _ in range(settings.games):
            tables, samples = self._play(network, draw_deal(self._deals, self._random))
            self._memory.add(samples)
            steps += max(int(tables["moves"][0]), 1)
            wins.append(rules.is_won(tables[0]))

        rate = between(settings.learning_rate, settings.final_learning_rate, progress)
        self._optimizer.param_groups[0]["lr"] = rate
        updates = max(settings.reuse * (self._memory.added - before) // settings.batch_size, 1)
        with self._torch():
            loss = sum(self._update() for _ in range(updates)) / updates
        return Round(steps, wins, {"value_loss": loss, "learning_rate": rate})

    def _packed(self) -> Array:
        return pack_network(Weights(self.network(), {"variant": self._variant.name}, {}))

    def _play(self, network: Array, deal: Deal) -> tuple[Array, Array]:
        """The table at the end of a game, and the game's samples."""
        settings, tables = self._settings, start_table(self._variant, deal)
        tables["moves"] = 0  # The step limit counts from here.
        count = play_and_learn(
            tables[0],
            network[0],
            settings.nodes,
            self._space,
            settings.win_weight,
            settings.td_lambda,
            self._samples,
        )
        return tables, self._samples[:count]

    def _update(self) -> float:
        batch = self._memory.sample(self._settings.batch_size, self._random)
        summaries, outputs, targets = (
            torch.tensor(np.ascontiguousarray(array), device=self._device)
            for array in (
                batch["summary"] * summary_scale(self._variant),
                batch["output"].astype(np.int64),
                batch["target"],
            )
        )
        values = self._network(summaries).gather(1, outputs[:, None])[:, 0]
        loss = nn.functional.binary_cross_entropy_with_logits(values, targets)
        self._optimizer.zero_grad()
        loss.backward()
        self._optimizer.step()
        return loss.item()
