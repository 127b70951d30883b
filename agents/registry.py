"""The table of built-in agents. It imports none of them, so reading it is quick."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from solitaire_gym.envs.engine.variants import Variant

SHIPPED = Path(__file__).parent / "shipped"


@dataclass(frozen=True)
class BuiltIn:
    """One row of the table of agents.

    Attributes:
        name: What users type.
        title: What a menu shows.
        maker: `module:name`, within this package, of the class or function that makes the agent.
            It is called with the agent's `Weights` if it has any, or else with the `Variant`.
        fair: Whether the agent gets only observations and masks.
        weights: The names of its shipped weights, best first, with `{}` for the variant's name.
        setting: The setting of an evaluation that `maker` takes as its second argument.
    """

    name: str
    title: str
    maker: str
    fair: bool = True
    weights: tuple[str, ...] = ()
    setting: Literal["limits", "planner_nodes"] | None = None

    def weights_file(self, variant: Variant) -> Path | None:
        """The agent's best shipped weights for a variant, or None."""
        files = (SHIPPED / f"{name.format(variant.name)}.safetensors" for name in self.weights)
        return next((file for file in files if file.is_file()), None)

    def plays(self, variant: Variant) -> bool:
        """Whether the agent can play a variant with no further training."""
        return not self.weights or self.weights_file(variant) is not None


AGENTS = {
    row.name: row
    for row in (
        BuiltIn("random", "Random", "baselines.random:RandomAgent"),
        BuiltIn("greedy", "Greedy", "baselines.greedy:GreedyAgent"),
        BuiltIn("ppo", "PPO", "ppo.agent:ppo_agent", weights=("ppo-{}",)),
        BuiltIn("ppo-plain", "PPO, plain", "ppo.agent:ppo_agent", weights=("plain-{}",)),
        BuiltIn(
            "planner",
            "Planner",
            "planner.agent:planner_agent",
            weights=("drilled-{}", "refined-{}", "self-play-{}"),
            setting="planner_nodes",
        ),
        BuiltIn("solver", "Solver", "solver.agent:SolverAgent", fair=False, setting="limits"),
    )
}

AGENT_FOR_ALGORITHM = {"ppo": "ppo", "self-play": "planner"}
"""The agent that plays trained weights, by the `algorithm` in their config."""


def built_in(spec: object) -> BuiltIn | None:
    """The row that a name stands for, in any letter case; None for anything else."""
    return AGENTS.get(spec.strip().lower()) if isinstance(spec, str) else None
