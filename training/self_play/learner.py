"""The planner's value network, learned by TD(lambda) from the games of its own search.

In each round the threads play games with the averaged network, while one of them learns from the
games of earlier rounds. So the result does not depend on the number of threads.
"""

from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue

import numpy as np

from solitaire_gym.agents.planner import learning
from solitaire_gym.agents.planner.family import FEATURE_TABLES
from solitaire_gym.agents.planner.learning import EXACT, OPTIMIZER, SAMPLE
from solitaire_gym.agents.planner.network import (
    DENSE,
    MAX_ROWS,
    NETWORK,
    ROW_UNIT,
    aligned_zeros,
    tensors_of,
)
from solitaire_gym.agents.planner.search import MOST_NODES
from solitaire_gym.agents.planner.self_play import MAX_SAMPLES, Settings, play_and_sample
from solitaire_gym.agents.planner.tree import Tree, new_tree
from solitaire_gym.agents.weights import Tensors
from solitaire_gym.common.errors import InputError
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.formats.deal_sets import read_deals, start_table
from solitaire_gym.training.config.schema import Config
from solitaire_gym.training.protocol import Round, between, draw_deal
from solitaire_gym.training.self_play.memory import ReplayMemory

_FIRST_MYOPIA = 0.2


class SelfPlayLearner:
    """Its steps are the engine's moves, as PPO's are."""

    def __init__(self, config: Config, seed: int) -> None:
        self._config = settings = config.self_play
        self.planner_nodes = max(settings.nodes, settings.final_nodes)
        self._variant, self._random = find_variant(config.variant), np.random.default_rng(seed)
        self._deals = None if config.deals is None else read_deals(self._variant, config.deals)
        self._threads = min(config.threads, settings.games + 1)
        self._trees = SimpleQueue[Tree]()
        for _ in range(self._threads):
            self._trees.put(new_tree(MOST_NODES * self.planner_nodes))
        self._memory, self._fresh = ReplayMemory(settings.memory, SAMPLE), 0
        self._games = np.zeros(1, np.int64)
        self._optimizer = aligned_zeros(1, OPTIMIZER)
        self._factors = learning.factors_of_rows(FEATURE_TABLES[self._variant.family])
        # The latest network, its gradient, and its running average, which plays once rounded.
        self._exact, self._playing = aligned_zeros(3, EXACT), aligned_zeros(1, NETWORK)
        self._numbers = self._exact.view(np.float32).reshape(3, -1)
        learning.start_at_random(self._exact[:1], self._optimizer, self._random)
        self._update(np.zeros((0, 1), np.int64), 0.0)
        self._exact[2] = self._exact[0]
        self._round_average()

    def network(self) -> Tensors:
        return tensors_of(self._playing)

    def load_network(self, tensors: Tensors) -> None:
        _copy_into({name: self._playing[name][0] for name in NETWORK.names or ()}, tensors)
        self._exact["rows"][[0, 2], :MAX_ROWS] = self._playing["rows"] * ROW_UNIT
        self._optimizer["parts"] = self._exact["rows"][0]
        for name, *_ in DENSE:
            self._exact[name][[0, 2]] = self._playing[name]

    def state(self) -> Tensors:
        return {name: array.copy() for name, array in self._state().items()}

    def load_state(self, tensors: Tensors) -> None:
        _copy_into(self._state(), tensors)

    def warm_up(self) -> None:
        self._play(self._settings(0), start_table(self._variant, 0), np.uint64(0))
        learning.blend(self._numbers[2], self._numbers[0], 0.0)

    def learn(self, progress: float) -> Round:
        config, random, settings = self._config, self._random, self._settings(progress)
        rate = _falling(config.learning_rate, config.final_learning_rate, progress)
        updates = int(np.ceil(config.reuse * self._fresh / config.batch_size))
        batches = self._memory.draw((updates, config.batch_size), random)
        deals = [draw_deal(self._deals, random) for _ in range(config.games)]
        tables = [start_table(self._variant, deal) for deal in deals]
        seeds = random.integers(2**64, size=config.games, dtype=np.uint64)
        with ThreadPoolExecutor(self._threads) as pool:
            error = pool.submit(self._update, batches, rate)
            games = list(pool.map(self._play, [settings] * config.games, tables, seeds))

        for samples in games:
            self._memory.add(samples)
        self._fresh = sum(map(len, games))
        self._games += config.games
        share = _falling(config.averaging, config.final_averaging, progress)
        learning.blend(self._numbers[2], self._numbers[0], share)
        self._round_average()
        steps = sum(max(int(table["moves"][0]), 1) for table in tables)
        measures = {"value_loss": error.result(), "learning_rate": rate, "games": self._games[0]}
        return Round(steps, [rules.is_won(table[0]) for table in tables], measures)

    def _settings(self, progress: float) -> Settings:
        config = self._config
        myopic = max(config.myopic_games - int(self._games[0]), 0) / max(config.myopic_games, 1)
        return Settings(
            round(between(config.nodes, config.final_nodes, progress)),
            config.td_lambda,
            between(config.win_weight, config.final_win_weight, progress),
            config.sampled_deals,
            _FIRST_MYOPIA * myopic,
        )

    def _play(self, settings: Settings, tables: Array, seed: np.uint64) -> Array:
        """Play an array of one table to its end, and return the game's samples."""
        tree, samples = self._trees.get(), np.empty(MAX_SAMPLES, SAMPLE)
        tables["moves"] = 0
        try:
            count = play_and_sample(tree, tables[0], self._playing[0], settings, seed, samples)
        finally:
            self._trees.put(tree)
        return samples[:count]

    def _update(self, batches: Array, rate: float) -> float:
        state = self._exact, self._numbers, self._optimizer[0], self._factors
        return learning.learn(*state, self._memory.samples, batches, rate)

    def _round_average(self) -> None:
        rows = self._playing["rows"][0].reshape(-1)
        learning.round_rows(self._numbers[2], rows)
        for name, *_ in DENSE:
            self._playing[name] = self._exact[name][2]

    def _state(self) -> Tensors:
        """Views of all that resuming needs."""
        optimizer = {f"optimizer/{name}": self._optimizer[name] for name in OPTIMIZER.names or ()}
        networks = {"latest": self._numbers[0], "average": self._numbers[2]}
        return networks | optimizer | {"games": self._games}


def _falling(first: float, last: float, progress: float) -> float:
    """A schedule that changes by equal ratios, and so spends long at small values."""
    return float(first * (last / first) ** progress)


def _copy_into(views: Tensors, tensors: Tensors) -> None:
    for name, view in views.items():
        if name not in tensors or tensors[name].shape != view.shape:
            raise InputError(f"{name} is missing or has the wrong shape")
    for name, view in views.items():
        view[...] = tensors[name]
