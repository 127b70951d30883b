"""The solver as an agent. It is not fair: it sees every card."""

from collections import deque
from dataclasses import asdict

from solitaire_gym.agents.baselines.greedy import GreedyAgent
from solitaire_gym.agents.solver.limits import Limits
from solitaire_gym.agents.solver.search import Solution, solve, warm_up
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.engine.variants import Variant
from solitaire_gym.envs.game import Game
from solitaire_gym.envs.translation import line_actions


class SolverAgent:
    """Plays the winning line that it found when it studied the game, or else plays greedily."""

    observation = "board"
    sees_all = True

    def __init__(self, variant: Variant, limits: Limits) -> None:
        self._limits, self._fallback = limits, GreedyAgent(variant)
        self._actions: deque[int] = deque()
        self.solution: Solution | None = None
        warm_up(variant.name)

    def study(self, game: Game) -> None:
        """Solve the game that is about to be played, and keep the result in `solution`."""
        self.solution = solve(game, **asdict(self._limits))
        self._actions = deque(line_actions(game, self.solution.moves))

    def act(self, observation: Array, mask: Array) -> int:
        """The next action of the line, or the greedy agent's if there is none."""
        if self._actions and mask[self._actions[0]]:
            return self._actions.popleft()
        self._actions.clear()
        return self._fallback.act(observation, mask)
