"""A rollout buffer that keeps our policies' input, which is costly to work out again."""

from typing import Any

from gymnasium.spaces import Box
from sb3_contrib import MaskablePPO

from solitaire_gym.agents.ppo.cards.policy import CardScorerPolicy
from solitaire_gym.agents.ppo.plain_policy import PlainPolicy
from solitaire_gym.agents.ppo.policy import MoveScorerPolicy
from solitaire_gym.agents.ppo.sb3_private import BufferWithOwnObservations, spare_loops_over_games

MAX_STEPS = 2**17
"""A step takes some 10 KB here, so longer rollouts are left to the stock buffer."""
_FEWEST_GAMES = 64
"""Each step of a minibatch is judged by itself, which is slow if it holds only a few games."""


def keep_inputs(model: MaskablePPO) -> None:
    """Give a model this buffer, if it suits."""
    policy, games = model.policy, model.n_envs
    is_ours = type(policy) in (MoveScorerPolicy, CardScorerPolicy, PlainPolicy)
    if is_ours and _FEWEST_GAMES <= games <= MAX_STEPS / model.n_steps:
        model.rollout_buffer = _InputBuffer(model)
        spare_loops_over_games(model)


class _InputBuffer(BufferWithOwnObservations):
    """Its minibatches hold lists of such inputs in place of observations."""

    def __init__(self, model: MaskablePPO) -> None:
        self._policy: Any = model.policy
        # Replaced one at a time, so that each takes over the memory of an old one.
        self._steps: dict[int, Any] = {}
        super().__init__(
            model.n_steps,
            Box(0, 0, (0,)),
            model.action_space,
            model.device,
            gae_lambda=model.gae_lambda,
            gamma=model.gamma,
            n_envs=model.n_envs,
        )

    def add(self, *args: Any, **kwargs: Any) -> None:
        self._steps[self.pos] = self._policy.last_input
        super().add(*args, **kwargs)

    def observations_of(self, step: int, games: slice) -> Any:
        return self._steps[step].part(games)
