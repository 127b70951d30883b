"""Agents by name."""

import inspect
import os
from pathlib import Path

from solitaire_gym.agents.greedy import GreedyAgent
from solitaire_gym.agents.planner.version1.agent import PlannerAgent
from solitaire_gym.agents.plugins import import_object
from solitaire_gym.agents.ppo.agent import ppo_agent
from solitaire_gym.agents.protocol import Agent
from solitaire_gym.agents.random import RandomAgent
from solitaire_gym.agents.solver.agent import SolverAgent
from solitaire_gym.agents.solver.limits import Limits
from solitaire_gym.agents.weights import Weights
from solitaire_gym.common.errors import InputError, unknown
from solitaire_gym.common.reading import PathLike
from solitaire_gym.envs.engine.variants import Variant, find_variant

BUILT_IN = ("random", "greedy", "ppo", "planner", "solver")


def load_agent(agent: PathLike, variant: str, *, planner_nodes: int | None = None) -> Agent:
    """The fair agent that a name, a run folder, a weights file or `module:name` stands for."""
    if str(agent).strip().lower() == "solver":
        raise InputError("the solver needs more than observations: call solve() or evaluate()")
    return make_agent(agent, find_variant(variant), Limits(), planner_nodes)


def make_agent(
    spec: PathLike, variant: Variant, limits: Limits, planner_nodes: int | None
) -> Agent:
    name = spec.strip().lower() if isinstance(spec, str) else None
    if name == "random":
        return RandomAgent()
    if name == "greedy":
        return GreedyAgent(variant)
    if name == "solver":
        return SolverAgent(variant, limits)
    if name in ("ppo", "planner"):
        return trained_agent(Weights.shipped(name, variant), planner_nodes)
    if not isinstance(spec, str | os.PathLike):
        raise InputError(f"an agent needs an act(observation, mask) method, and {spec!r} has none")
    if names_weights(spec):
        return trained_agent(Weights.load(spec).require(variant), planner_nodes)
    if ":" in str(spec):
        return _own_agent(str(spec), variant)
    raise InputError(
        f"{unknown('agent', str(spec), BUILT_IN)} (a run folder or module:name also works)"
    )


def names_weights(spec: PathLike) -> bool:
    """Whether an agent is given as a run folder or a weights file."""
    if isinstance(spec, str) and spec.strip().lower() in BUILT_IN:
        return False
    return isinstance(spec, Path) or os.path.exists(os.path.expanduser(spec))  # noqa: PTH110, PTH111


def trained_agent(weights: Weights, planner_nodes: int | None) -> Agent:
    if weights.config.get("algorithm") == "planner":
        return PlannerAgent(weights, planner_nodes)
    return ppo_agent(weights)


def _own_agent(spec: str, variant: Variant) -> Agent:
    """`module:name` is an agent, or a class or function that makes one from the variant's name."""
    found = import_object(spec)
    if callable(found) and (isinstance(found, type) or not isinstance(found, Agent)):
        takes_variant = bool(inspect.signature(found).parameters)
        found = found(variant.name) if takes_variant else found()
    if not isinstance(found, Agent):
        raise InputError(f"{spec} is not an agent: it has no act(observation, mask) method")
    return found
