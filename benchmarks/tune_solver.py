"""Tune the solver's scores on the validation deals, and print them for `agents/heuristics/`.

The method is SPSA: nudge every cost up or down at random, give one deal to a narrow beam with the
nudged costs and with their mirror image, and step toward the side that solved it.
"""

from dataclasses import asdict

import numpy as np
import typer

from solitaire_gym.agents.heuristics import maria, spider
from solitaire_gym.agents.heuristics.family import heuristics_of, scorers
from solitaire_gym.agents.solver.beam import Beam
from solitaire_gym.agents.solver.limits import Budget, Limits
from solitaire_gym.envs.engine.variants import SPIDER, find_variant
from solitaire_gym.envs.formats.deal_sets import read_deals, start_table

# Scaling all of Spider's costs together changes little, so `gap` stays put as the unit.
SPIDER_NUDGES = {
    "off_suit": 2.5,
    "inversion": 3.0,
    "per_rank_apart": 0.4,
    "king_on_card": 5.0,
    "base": 4.0,
    "king_base": 6.0,
    "hidden": 2.5,
    "foresight": 0.12,
}
MARIA_NUDGES = dict.fromkeys(asdict(maria.Costs()), 0.03) | {"empty_at_least": 0.1}


def tune(name: str, rounds: int = 8000, width: int = 24, rate: float = 0.04, seed: int = 0) -> None:
    variant, random = find_variant(name), np.random.default_rng(seed)
    deals = read_deals(variant, "validation")
    kind, sizes = (
        (spider.Costs, SPIDER_NUDGES) if variant.family == SPIDER else (maria.Costs, MARIA_NUDGES)
    )
    values, nudges = np.array([getattr(kind(), key) for key in sizes]), np.array([*sizes.values()])

    def costs(values: np.ndarray) -> spider.Costs | maria.Costs:
        return kind(**dict(zip(sizes, values.round(3).tolist(), strict=True)))

    def solves(values: np.ndarray, deal: int) -> bool:
        budget = Budget(Limits(max_nodes=10**8))
        beam = Beam(scorers(variant, costs(values)), heuristics_of(variant).BEAM, width, 0, budget)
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
