"""Who takes part in an evaluation: each agent's label, and the methods that group them."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeGuard

from solitaire_gym.agents.protocol import Agent
from solitaire_gym.common.errors import InputError
from solitaire_gym.common.reading import PathLike

AgentLike = PathLike | Agent | Any
"""The last stands for an agent with only `act_batch`, and for a model of Stable-Baselines3."""
Agents = AgentLike | Sequence[AgentLike] | Mapping[str, AgentLike | Sequence[AgentLike]]


class Entrants(NamedTuple):
    agents: dict[str, AgentLike]
    """By label."""
    methods: dict[str, list[str]]
    """The labels of each method's runs. An agent that was given alone is a method of one run."""


def entrants_of(agents: Agents) -> Entrants:
    """Raises `InputError` if there is no agent, a method has no run, or a label stands twice."""
    if isinstance(agents, Mapping):
        return entrants_from([(str(name), given) for name, given in agents.items()])
    return entrants_from(
        [(_label(each), each) for each in (agents if _is_list(agents) else [agents])]
    )


def entrants_from(named: Sequence[tuple[str, Any]]) -> Entrants:
    """Like `entrants_of`, for names that each have an agent or a list of runs."""
    found = Entrants({}, {})
    for name, given in named:
        runs = [(name, given)]
        if _is_list(given):
            runs = [
                (_label(run) if _is_named(run) else f"{name} {number}", run)
                for number, run in enumerate(given, 1)
            ]
        if not runs:
            raise InputError(f"the method {name} has no runs")
        for label, run in runs:
            if label in found.agents:
                raise InputError(f"the agent {label} is given twice")
            found.agents[label] = run
        if name in found.methods:
            raise InputError(f"{name} names both a method and an agent")
        found.methods[name] = [label for label, _ in runs]
    if not found.agents:
        raise InputError("give at least one agent")
    return found


def _is_list(given: object) -> TypeGuard[Sequence[Any]]:
    return isinstance(given, Sequence) and not isinstance(given, str) and not hasattr(given, "act")


def _is_named(agent: object) -> bool:
    return isinstance(agent, str | os.PathLike)


def _label(agent: Any) -> str:
    return str(os.fspath(agent)) if _is_named(agent) else type(agent).__name__
