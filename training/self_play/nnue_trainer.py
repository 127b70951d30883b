"""Training the shipped kind of network, in compiled code.

In each round the threads play games with the averaged network, while one of them learns from the
games of the round before. So the result does not depend on the number of threads.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from solitaire_gym.agents.planner.family import FEATURE_TABLES
from solitaire_gym.agents.planner.network import MAX_ROWS, NNUE, Shape, aligned_zeros, rows_of
from solitaire_gym.agents.planner.nnue import write_features
from solitaire_gym.agents.planner.storing import network_from, tensors_of
from solitaire_gym.agents.planner.values import NetworkValue
from solitaire_gym.agents.search.tree import Tree, new_tree, plant
from solitaire_gym.agents.weights import Tensors, Weights
from solitaire_gym.common.errors import InputError
from solitaire_gym.envs.engine.table import Array, Table, blank_tables
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.jit.compiled import compiled
from solitaire_gym.envs.observations.board import read_board
from solitaire_gym.training.config.schema import Config
from solitaire_gym.training.self_play import backprop
from solitaire_gym.training.self_play.backprop import FEATURES
from solitaire_gym.training.self_play.games import Played, SelfPlayer, Start
from solitaire_gym.training.self_play.targets import Settings
from solitaire_gym.training.self_play.trainer import Trainer


class NnueTrainer(Trainer):
    def __init__(self, config: Config, seed: int) -> None:
        super().__init__(config, seed, FEATURES)
        variant, self._threads = find_variant(config.variant), config.threads
        self._tree, self._tables = new_tree(1), blank_tables(variant)
        self._variant, self._shape = variant, config.self_play.shape
        known, chosen = FEATURE_TABLES[variant.family], config.self_play.tables
        self._features = {name: known[name] for name in known if name in (chosen or known)}
        self._is_learned = np.zeros(MAX_ROWS, bool)
        for table in self._features.values():
            self._is_learned[rows_of(table)] = True
        self._optimizer = aligned_zeros(1, backprop.optimizer_record(self._shape))
        self._factors = backprop.factors_of_rows(self._features.values())
        # The latest network, its gradient, and its running average, which plays once rounded.
        self._exact = aligned_zeros(3, backprop.exact_record(self._shape))
        self._playing = aligned_zeros(1, self._shape.record())
        self._numbers = self._exact.view(np.float32).reshape(3, -1)
        self._player = SelfPlayer(NetworkValue(self._playing), config.self_play.most_nodes)
        self._last_games: list[Played] = []
        backprop.start_at_random(self._exact[:1], self._optimizer, self._random)
        self._play_latest()

    def play_and_learn(
        self, starts: Sequence[Start], settings: Settings, rate: float
    ) -> tuple[list[Played], float]:
        with ThreadPoolExecutor(self._threads) as pool:
            error = pool.submit(self.learn, self._last_games, rate)
            games = pool.map(lambda start: self._player.play([start], settings)[0], starts)
            self._last_games = list(games)
        return self._last_games, error.result()

    def blend(self, share: float) -> None:
        backprop.blend(self._numbers[2], self._numbers[0], share)
        backprop.round_rows(self._numbers[2], self._playing["rows"][0].reshape(-1))
        for name in self._shape.dense:
            self._playing[name] = self._exact[name][2]

    def warm_up(self, start: Start, settings: Settings) -> None:
        self._remembered(self._player.play([start], settings)[0].samples)

    def network(self) -> Tensors:
        return tensors_of(self._playing, self._variant.family, self._features)

    def load_network(self, tensors: Tensors) -> None:
        """They may be narrower, and have other tables."""
        if "skip" not in tensors:
            raise InputError(f"it is no network of the kind {NNUE}")
        first = network_from(Weights(tensors, {"variant": self._variant.name}, {}, "it"))
        given, own = Shape.of(first), self._shape
        if given.width > own.width or given.hidden > own.hidden or given.stages != own.stages:
            raise InputError(
                f"it has width {given.width}, hidden {given.hidden} and stages {given.stages}; a "
                "run needs the same stages, and at least those widths"
            )
        for name, table in FEATURE_TABLES[self._variant.family].items():
            first["rows"][0, rows_of(table)] *= name in self._features
        backprop.start_from(self._exact[:1], self._optimizer, first)
        self._play_latest()

    def state(self) -> Tensors:
        return {name: array.copy() for name, array in self._state().items()}

    def load_state(self, tensors: Tensors) -> None:
        _copy_into(self._state(), tensors)

    def _play_latest(self) -> None:
        self.learn([], 0.0)  # It sums the rows from their parts.
        self._exact[2] = self._exact[0]
        self.blend(0.0)

    def _remembered(self, samples: Array) -> Array:
        described = np.empty(len(samples), FEATURES)
        _describe(self._tree, self._tables[0], self._is_learned, samples, described)
        return described

    def _update(self, batches: Array, rate: float) -> float:
        state = self._exact, self._numbers, self._optimizer[0], self._factors
        return backprop.learn(*state, self._memory.samples, batches, rate)

    def _state(self) -> Tensors:
        """Views of all that resuming needs."""
        names = self._optimizer.dtype.names or ()
        optimizer = {f"optimizer/{name}": self._optimizer[name] for name in names}
        return {"latest": self._numbers[0], "average": self._numbers[2]} | optimizer


@compiled
def _describe(
    tree: Tree, table: Table, is_learned: Array, samples: Array, described: Array
) -> None:
    for index in range(len(samples)):
        sample, features = samples[index], described[index]
        read_board(sample.board, table)
        plant(tree, table)
        features.count = 0
        for row in features.rows[: write_features(tree, tree.nodes[0], features.rows)]:
            features.rows[features.count] = row
            features.count += is_learned[row]
        features.stage, features.output = tree.context[0].stage, sample.output
        features.target = sample.target


def _copy_into(views: Tensors, tensors: Tensors) -> None:
    for name, view in views.items():
        if name not in tensors or tensors[name].shape != view.shape:
            raise InputError(f"{name} is missing or has the wrong shape")
    for name, view in views.items():
        view[...] = tensors[name]
