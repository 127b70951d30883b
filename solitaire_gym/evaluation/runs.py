"""What is known of each agent in an evaluation: which run it is, and which deals it has met."""

import os
import warnings
from collections.abc import Hashable, Mapping
from typing import NamedTuple

from solitaire_gym.agents.loading import is_zip, load_agent, names_weights
from solitaire_gym.agents.origins import Origin
from solitaire_gym.agents.ppo.models import ModelAgent, is_model
from solitaire_gym.agents.protocol import is_agent
from solitaire_gym.agents.registry import built_in
from solitaire_gym.agents.weights import Weights
from solitaire_gym.common.reading import PathLike
from solitaire_gym.common.writing import user_path
from solitaire_gym.envs.engine.variants import Variant
from solitaire_gym.evaluation.entrants import AgentLike


class Run(NamedTuple):
    source: AgentLike | Weights
    """What a `PlayJob` takes. It names no file, so that a worker needs no shared disk."""
    identity: Hashable
    """Equal for one agent under two names, and for copies of one network."""
    leaks: tuple[str, ...] = ()
    file: PathLike | None = None

    def version(self) -> dict[str, Hashable]:
        """What tells a later process whether the name still means this agent."""
        return {"weights": self.identity} if self.file else {}


def run_of(agent: AgentLike, variant: Variant) -> Run:
    """Raises `InputError` if the agent names a file that is damaged or is of another variant."""
    if row := built_in(agent):
        file = row.weights_file(variant)
        return Run(agent, *Origin.of_weights(Weights.load(file)), file) if file else Run(agent, row)
    if isinstance(agent, str | os.PathLike):
        if is_zip(agent):
            path = user_path(agent)
            return Run(load_agent(agent, variant.name), *Origin.of_zip(path), path)
        if not names_weights(agent):
            return Run(agent, "".join(str(agent).split()))
        weights = Weights.find(agent).require(variant)
        return Run(weights, *Origin.of_weights(weights), weights.source)
    if is_model(agent) and not is_agent(agent):
        return Run(ModelAgent(agent), *Origin.of_model(agent))
    # One network may serve several agents, such as planners with different budgets.
    origin = getattr(agent, "origin", None)
    return Run(agent, id(agent), origin.leaks if isinstance(origin, Origin) else ())


def distinct_runs(
    methods: Mapping[str, list[str]], runs: Mapping[str, Run]
) -> dict[str, list[str]]:
    """Each method's labels, less those of a run that it has already. It warns of these."""
    distinct = {}
    for method, labels in methods.items():
        firsts = dict[Hashable, str]()
        for label in labels:
            if (first := firsts.setdefault(runs[label].identity, label)) != label:
                warnings.warn(f"{label} is the same run as {first}, and counts once", stacklevel=4)
        distinct[method] = list(firsts.values())
    return distinct
