"""The planner's chance of winning, against what happened in the records of its games."""

from pathlib import Path

import numpy as np
import typer

from solitaire_gym.agents.loading import shipped_weights
from solitaire_gym.agents.planner.agent import planner_agent
from solitaire_gym.agents.planner.chance import fit_of
from solitaire_gym.agents.weights import Weights
from solitaire_gym.common.reading import read_json
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.training.self_play.calibration import SHARE, outlooks


def main(records: Path, run: str = "", share: float = SHARE) -> None:
    """Check each tenth of the range, on the records of test deals.

    --run is the run folder that played them, if the shipped planner did not. --share is the share
    of each game's positions that are drawn.
    """
    games = [record for _, record in read_json(records)]
    variant = find_variant(games[0]["variant"])
    weights = Weights.find(run) if run else shipped_weights("planner", variant)
    seen, fit = outlooks(planner_agent(weights), games, share), fit_of(weights)
    chances = np.array(list(map(fit.chance, seen.log_odds, seen.unseen)))
    for tenth in range(10):
        within = np.minimum(10 * chances, 9).astype(int) == tenth
        if count := len(set(seen.games[within])):
            said, happened = chances[within].mean(), seen.won[within].mean()
            gap, luck = 100 * (said - happened), 100 * seen.luck[within].mean()
            print(
                f"said {said:.1%}, won {happened:.1%}, off by {gap:+.1f}, "
                f"or {gap + luck:+.1f} without the luck of the cards; {count} games"
            )


if __name__ == "__main__":
    typer.run(main)
