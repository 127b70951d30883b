"""Tune the Spider solver's costs on validation deals, for `agents/solver/spider/costs.py`.

The method is SPSA: nudge every cost up or down at random, give one deal to a narrow beam with the
nudged costs and with their mirror image, and step toward the side that solved it.
"""

import numpy as np
import typer

from solitaire_gym.agents.solver.limits import Budget, Limits
from solitaire_gym.agents.solver.spider.beam import Beam
from solitaire_gym.agents.solver.spider.costs import Costs
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.formats.deal_sets import read_deals, start_table

# Scaling all the costs together changes little, so `gap` stays put as the unit.
NUDGES = {
    "off_suit": 2.5,
    "inversion": 3.0,
    "per_rank_apart": 0.4,
    "king_on_card": 5.0,
    "base": 4.0,
    "king_base": 6.0,
    "hidden": 2.5,
    "foresight": 0.12,
}


def tune(name: str, rounds: int = 8000, width: int = 24, rate: float = 0.04, seed: int = 0) -> None:
    variant, random = find_variant(name), np.random.default_rng(seed)
    deals = read_deals(variant, "validation")
    values, nudges = (
        np.array([getattr(Costs(), key) for key in NUDGES]),
        np.array([*NUDGES.values()]),
    )

    def costs(values: np.ndarray) -> Costs:
        return Costs(**dict(zip(NUDGES, values.round(3).tolist(), strict=True)))

    def solves(values: np.ndarray, deal: int) -> bool:
        budget = Budget(Limits(max_nodes=10**8))
        beam = Beam(costs(values), width, 0, budget)
        return beam.run(start_table(variant, deal)) is not None

    solved = []
    for turn in range(rounds):
        deal, nudge = deals[turn % len(deals)], nudges * random.choice([-1, 1], len(nudges))
        up, down = solves(values + nudge, deal), solves(values - nudge, deal)
        values += rate * (1.1 - turn / rounds) * (up - down) * nudge
        solved += [up, down]
        if (turn + 1) % 250 == 0:
            print(f"{turn + 1}: {np.mean(solved[-500:]):.1%} solved; {costs(values)}", flush=True)


if __name__ == "__main__":
    typer.run(tune)
