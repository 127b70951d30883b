"""The planner's chance of winning, against what happened in the records of its games."""

from pathlib import Path

import numpy as np
import typer
from scipy.optimize import minimize
from scipy.special import log_expit

from solitaire_gym.agents.loading import shipped_weights
from solitaire_gym.agents.planner.agent import PlannerAgent
from solitaire_gym.agents.planner.chance import Fit, fit_of
from solitaire_gym.agents.search.judging import CERTAIN
from solitaire_gym.common.reading import read_json
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.game import Game, history_of
from solitaire_gym.envs.observations.board import BOARD_SIZE, write_board


def main(records: Path, fit: bool = False, share: float = 0.025) -> None:
    """Check each tenth of the range, or with --fit print the variant's row for `chance.FITS`.

    Fit on the records of validation deals, and check on those of test deals. --share is the share
    of each game's positions that are drawn.
    """
    games = [record for _, record in read_json(records)]
    variant = find_variant(games[0]["variant"])
    planner, random = PlannerAgent(shipped_weights("planner", variant)), np.random.default_rng(0)
    rows, board = [], np.zeros(BOARD_SIZE, np.int8)
    for number, record in enumerate(games):
        game = Game.from_dict(record)
        for move in record["moves"]:
            game.play(move)
        history = history_of(game)[:-1]
        for table in history[random.random(len(history)) < share]:
            write_board(table, False, board)
            rows.append((*planner.outlook(board), game.won, number))
    log_odds, unseen, won, numbers = np.transpose(rows)
    if fit:
        print(f'"{variant.name}": {_fitted(log_odds, unseen, won)},')
        return
    chances = np.array(
        [fit_of(shipped_weights("planner", variant)).chance(*row[:2]) for row in rows]
    )
    for tenth in range(10):
        within = np.minimum(10 * chances, 9).astype(int) == tenth
        if count := len(set(numbers[within])):
            said, happened = chances[within].mean(), won[within].mean()
            gap = 100 * (said - happened)
            print(f"said {said:.1%}, won {happened:.1%}, off by {gap:+.1f}; {count} games")


def _fitted(log_odds: Array, unseen: Array, won: Array) -> Fit:
    is_open = np.abs(log_odds) < CERTAIN
    log_odds, unseen, signs = log_odds[is_open], unseen[is_open], 2 * won[is_open] - 1

    def loss(numbers: Array) -> float:
        return float(-log_expit(signs * Fit(*numbers).corrected(log_odds, unseen)).mean())

    return Fit(*minimize(loss, Fit()).x.round(2).tolist())


if __name__ == "__main__":
    typer.run(main)
