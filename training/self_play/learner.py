"""The planner's value, learned by TD(lambda) from the games of its own search."""

import numpy as np

from solitaire_gym.agents.planner.network import NNUE
from solitaire_gym.agents.weights import Tensors
from solitaire_gym.common.errors import InputError
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.formats.deal_sets import read_deals, start_table
from solitaire_gym.training.config.schema import Config
from solitaire_gym.training.protocol import Round, between, draw_deal
from solitaire_gym.training.self_play.actors import Actors
from solitaire_gym.training.self_play.games import Start
from solitaire_gym.training.self_play.nnue_trainer import NnueTrainer
from solitaire_gym.training.self_play.restarts import Restarts
from solitaire_gym.training.self_play.targets import Settings
from solitaire_gym.training.self_play.trainer import Trainer

_FIRST_MYOPIA = 0.2


class SelfPlayLearner:
    """Its steps are the engine's moves, as PPO's are."""

    def __init__(self, config: Config, seed: int) -> None:
        self._config, self.planner_nodes = config.self_play, config.self_play.most_nodes
        self._variant, self._random = find_variant(config.variant), np.random.default_rng(seed)
        self._deals = None if config.deals is None else read_deals(self._variant, config.deals)
        self._trainer, self._games = _trainer(config, seed), 0
        self._restarts = Restarts(self._variant, [])
        self.actors: Actors | None = None
        """Where the games are played, if not in this process."""

    def network(self) -> Tensors:
        return self._trainer.network()

    def load_network(self, tensors: Tensors) -> None:
        self._trainer.load_network(tensors)

    def state(self) -> Tensors:
        return self._trainer.state() | {"games": np.array([self._games])}

    def load_state(self, tensors: Tensors) -> None:
        if "games" not in tensors or tensors["games"].shape != (1,):
            raise InputError("games is missing or has the wrong shape")
        self._trainer.load_state(tensors)
        self._games = int(tensors["games"][0])

    def warm_up(self) -> None:
        self._trainer.warm_up(Start(start_table(self._variant, 0), np.uint64(0)), self._settings(0))

    def learn(self, progress: float) -> Round:
        config, settings = self._config, self._settings(progress)
        rate = _falling(config.learning_rate, config.final_learning_rate, progress)
        if self.actors:
            games = self.actors.games(self.network(), settings, self._starts)
            error = self._trainer.learn(games, rate)
        else:
            games, error = self._trainer.play_and_learn(self._starts(config.games), settings, rate)
        self._trainer.blend(_falling(config.averaging, config.final_averaging, progress))
        self._games += len(games)
        if config.restarts:
            self._restarts = Restarts(self._variant, games)
        measures = {"value_loss": error, "learning_rate": rate, "games": self._games}
        wins = [game.won for game in games if game.won is not None]
        return Round(sum(game.steps for game in games), wins, measures)

    def _starts(self, count: int) -> list[Start]:
        wanted = self._random.binomial(count, self._config.restarts)
        again = self._restarts.draw(wanted, self._random)
        deals = [draw_deal(self._deals, self._random) for _ in range(count - len(again))]
        seeds = self._random.integers(2**64, size=len(deals), dtype=np.uint64)
        pairs = zip(deals, seeds, strict=True)
        return again + [Start(start_table(self._variant, deal), seed) for deal, seed in pairs]

    def _settings(self, progress: float) -> Settings:
        config = self._config
        myopic = max(config.myopic_games - self._games, 0) / max(config.myopic_games, 1)
        return Settings(
            round(between(config.nodes, config.final_nodes, progress)),
            config.td_lambda,
            between(config.win_weight, config.final_win_weight, progress),
            config.sampled_deals,
            config.luck_samples,
            config.sure_value,
            _FIRST_MYOPIA * myopic,
        )


def _trainer(config: Config, seed: int) -> Trainer:
    if config.self_play.network == NNUE:
        return NnueTrainer(config, seed)
    from solitaire_gym.training.self_play.torch_trainer import TorchTrainer

    return TorchTrainer(config, seed)


def _falling(first: float, last: float, progress: float) -> float:
    """A schedule that changes by equal ratios, and so spends long at small values."""
    return float(first * (last / first) ** progress)
