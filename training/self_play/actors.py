"""Self-play's games on the workers of a cluster, which never wait for the learner or each other."""

import uuid
from collections.abc import Callable
from itertools import chain, count
from typing import Any

from solitaire_gym.agents.planner.network import NNUE
from solitaire_gym.agents.planner.storing import network_from
from solitaire_gym.agents.planner.values import BatchValue, NetworkValue, Value
from solitaire_gym.agents.weights import Tensors, Weights
from solitaire_gym.common.parallel.cluster import Stream
from solitaire_gym.common.parallel.packing import pack_job
from solitaire_gym.training.config.schema import Config
from solitaire_gym.training.self_play.games import Played, SelfPlayer, Start
from solitaire_gym.training.self_play.targets import Settings

_COMPILED_GAMES, _TORCH_GAMES = 8, 64
"""The most in a task. A torch network needs many side by side."""


class Actors:
    """The learner's end. Games come from the weights of this round, or of one shortly before."""

    def __init__(self, config: Config, stream: Stream) -> None:
        games, is_compiled = config.self_play.games, config.self_play.network == NNUE
        most = _COMPILED_GAMES if is_compiled else _TORCH_GAMES
        self._tasks = -(-games // most)
        self._games_in_a_task = -(-games // self._tasks)
        self._stream, self._job, self._rounds = stream, pack_job(_Actor(config)), count()

    def games(
        self, network: Tensors, settings: Settings, starts: Callable[[int], list[Start]]
    ) -> list[Played]:
        """Send out these weights, and take in about a round's worth of games."""
        tasks = ((starts(self._games_in_a_task), settings) for _ in count())
        shared = next(self._rounds), network
        return list(chain(*self._stream.take(self._tasks, self._job, shared, tasks)))


class _Actor:
    """A worker's end. It keeps its player until other weights come."""

    def __init__(self, config: Config) -> None:
        self._config, self._round = config, -1
        self._run = uuid.uuid4()  # A worker keeps an equal job, which must not be an earlier run's.

    def __call__(self, task: Any) -> list[Played]:
        (number, network), (starts, settings) = task
        if number != self._round:
            player = SelfPlayer(self._value(network), self._config.self_play.most_nodes)
            self._round, self._player = number, player
        return self._player.play(starts, settings)

    def _value(self, network: Tensors) -> Value:
        weights = Weights(network, self._config.model_dump() | {"device": "cpu"}, {})
        if self._config.self_play.network == NNUE:
            return NetworkValue(network_from(weights))
        from solitaire_gym.agents.planner.torch_value import load_value

        return BatchValue(load_value(weights))
