"""Making an agent from a name, from trained weights, or from a user's `module:name`."""

import inspect
import os
import pkgutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

from solitaire_gym.agents.origins import Origin
from solitaire_gym.agents.plugins import import_object
from solitaire_gym.agents.protocol import Agent, is_agent
from solitaire_gym.agents.registry import AGENT_FOR_ALGORITHM, AGENTS, BuiltIn, built_in
from solitaire_gym.agents.solver.limits import Limits
from solitaire_gym.agents.weights import Weights, is_shipped_name
from solitaire_gym.common.errors import InputError, quote, unknown
from solitaire_gym.common.reading import PathLike
from solitaire_gym.common.writing import user_path
from solitaire_gym.envs.engine.variants import Variant, find_variant


def load_agent(
    agent: PathLike,
    variant: str,
    *,
    planner_nodes: int | None = None,
    value: Callable[[Any], Any] | None = None,
) -> Agent:
    """Load a fair agent.

    Args:
        agent: A built-in agent's name, a run folder, a weights file, `shipped:NAME`,
            `module:name`, or a `.zip` of Stable-Baselines3 that you trust, since it holds pickles.
        variant: The game that it will play.
        planner_nodes: A planner's budget for each search, in place of its default.
        value: For `"planner"`, a function to search with in place of the shipped network. It takes
            `(N, 128)` `"board"` observations, in which a card that is about to turn is hidden. It
            gives `(N, 2)` log-odds of a win: by playing on, and by dealing now.

    Returns:
        The agent, ready for its first game.

    Raises:
        InputError: If there is no such agent for this variant, its weights are damaged, or it is
            a built-in agent that needs to see every card.
    """
    row = built_in(agent)
    if value is not None:
        if row is not AGENTS["planner"]:
            raise InputError(f"only the agent 'planner' takes a value, and not {quote(agent)}")
        from solitaire_gym.agents.planner.agent import BatchPlanner

        return BatchPlanner(find_variant(variant), value, planner_nodes)
    if row and not row.fair:
        raise InputError(f"the {row.name} needs more than observations: call solve() or evaluate()")
    return make_agent(agent, find_variant(variant), Limits(), planner_nodes)


def make_agent(
    spec: PathLike, variant: Variant, limits: Limits, planner_nodes: int | None
) -> Agent:
    """Like `load_agent`, but also for the solver, which takes the `limits`."""
    if row := built_in(spec):
        subject = shipped_weights(row.name, variant) if row.weights else variant
        return _make(row, subject, limits, planner_nodes)
    if not isinstance(spec, str | os.PathLike):
        raise InputError(f"an agent needs an act(observation, mask) method, and {spec!r} has none")
    if is_zip(spec):
        from solitaire_gym.agents.ppo.zips import zip_agent

        return zip_agent(user_path(spec), variant)
    if names_weights(spec):
        agent: Any = trained_agent(weights := Weights.find(spec).require(variant), planner_nodes)
        agent.origin = Origin.of_weights(weights)
        return cast(Agent, agent)
    if ":" in str(spec):
        return _own_agent(str(spec), variant)
    raise InputError(
        f"{unknown('agent', str(spec), AGENTS)} (a run folder or module:name also works)"
    )


def is_zip(spec: PathLike) -> bool:
    """Only a file that is named as a zip is opened as one, since that runs its pickles."""
    return os.fspath(spec).lower().endswith(".zip") and not user_path(spec).is_dir()


def names_weights(spec: PathLike) -> bool:
    """Whether an agent is given as a run folder, a weights file or `shipped:NAME`."""
    if built_in(spec) or is_zip(spec):
        return False
    if is_shipped_name(spec):
        return True
    return isinstance(spec, Path) or os.path.exists(os.path.expanduser(spec))  # noqa: PTH110, PTH111


def shipped_weights(name: str, variant: Variant) -> Weights:
    """The weights that a built-in agent plays a variant with. Raises InputError if it has none."""
    if file := AGENTS[name].weights_file(variant):
        return Weights.load(file)
    raise InputError(
        f"no {name} weights are shipped for {variant.name}; "
        "train some, and give the run folder as the agent"
    )


def row_for(weights: Weights) -> BuiltIn:
    """The built-in agent that plays these weights. Raises InputError if there is none."""
    algorithm = weights.config.get("algorithm", "ppo")
    if not isinstance(algorithm, str) or algorithm not in AGENT_FOR_ALGORITHM:
        raise InputError(
            f"{weights.source} comes from the algorithm {quote(algorithm)}, which this release "
            "does not know; upgrade solitaire-gym"
        )
    return AGENTS[AGENT_FOR_ALGORITHM[algorithm]]


def trained_agent(weights: Weights, planner_nodes: int | None) -> Agent:
    """The agent that plays these weights. Raises InputError if they do not fit it."""
    return _make(row_for(weights), weights, Limits(), planner_nodes)


def _make(
    row: BuiltIn, subject: Variant | Weights, limits: Limits, planner_nodes: int | None
) -> Agent:
    maker = pkgutil.resolve_name(f"solitaire_gym.agents.{row.maker}")
    settings = {"limits": limits, "planner_nodes": planner_nodes}
    agent: Agent = maker(subject, settings[row.setting]) if row.setting else maker(subject)
    return agent


def _own_agent(spec: str, variant: Variant) -> Agent:
    """`module:name` is an agent, or a class or function that makes one from the variant's name."""
    found = import_object(spec)
    if callable(found) and (isinstance(found, type) or not is_agent(found)):
        takes_variant = bool(inspect.signature(found).parameters)
        found = found(variant.name) if takes_variant else found()
    if not is_agent(found):
        raise InputError(f"{spec} is not an agent: it has no act(observation, mask) method")
    return cast(Agent, found)
