"""Fitting the planner's chance of a win to what happens in its games."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from solitaire_gym.agents.planner.agent import Planner, planner_agent
from solitaire_gym.agents.planner.chance import Fit, fit_of
from solitaire_gym.agents.planner.unseen import imagine_after
from solitaire_gym.agents.planner.values import Trees, Value, searches
from solitaire_gym.agents.search.best_first import MOST_NODES
from solitaire_gym.agents.search.judging import CERTAIN
from solitaire_gym.agents.weights import Weights
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.formats.deal_sets import Deal
from solitaire_gym.envs.game import Game, history_of, line_of
from solitaire_gym.envs.observations.board import BOARD_SIZE, write_board
from solitaire_gym.evaluation.jobs import PlayJob

SHARE = 0.025
"""Of a game's positions, so many are drawn."""
_LUCK_SAMPLES, _LUCK_PATIENCE = 13, 20
_SURE = 5.0
"""Beyond these log-odds a result varies less than the estimate of its luck, so that is left in."""
_GAMES_AT_ONCE = 8
_FEWEST_SECONDS = 10
_DOUBT = Fit(slope=0.3, offset=1.0, unseen=1.5, bend=0.5)
"""How far a fit is likely to lie from the shipped one. That decides while the games are few."""
_RESULTS_IN_A_GAME = 8
"""The positions of a game share one result. Less its luck, that says as much as so many."""


class Outlooks(NamedTuple):
    """A row for each of some positions."""

    log_odds: Array
    unseen: Array
    won: Array
    luck: Array
    """What the cards that came up later added to the chance of a win. On average it is 0."""
    games: Array


def chance_figures(weights: Weights, deals: Sequence[Deal], seconds: float) -> dict[str, float]:
    """A fit on as many of the deals as these weights can play in about that time."""
    if seconds < _FEWEST_SECONDS:
        return {}
    planner = planner_agent(weights)
    job = PlayJob(weights.variant, "in training", planner)
    seen = outlooks(planner, _records(job, deals, time.monotonic() + seconds))
    return fitted(seen, fit_of(weights)).figures() | {"chance_games": len(set(seen.games))}


def outlooks(
    planner: Planner, records: Iterable[Mapping[str, Any]], share: float = SHARE
) -> Outlooks:
    """What the planner makes of some positions of these games, and how each game ended."""
    rows, board, random = [], np.zeros(BOARD_SIZE, np.int8), np.random.default_rng(0)
    for number, record in enumerate(records):
        game = Game.from_dict(record)
        for move in record["moves"]:
            game.play(move)
        history, luck = history_of(game), _luck_of_moves(planner.value, game, random)
        for step in np.flatnonzero(random.random(len(luck)) < share):
            write_board(history[step], False, board)
            rows.append((*planner.outlook(board), game.won, luck[step:].sum(), number))
    return Outlooks(*np.reshape(rows, (-1, len(Outlooks._fields))).T)


def fitted(seen: Outlooks, usual: Fit) -> Fit:
    """The likeliest fit, given the usual one, and these results with their luck taken out."""
    is_open = np.abs(seen.log_odds) < CERTAIN
    log_odds, unseen, won, luck, games = (column[is_open] for column in seen)
    results = won - luck * (np.abs(log_odds) < _SURE)
    weight = min(_RESULTS_IN_A_GAME * len(set(games)) / max(len(games), 1), 1)

    def loss(numbers: Array) -> float:
        said = Fit(*numbers).corrected(log_odds, unseen)
        likelihood = (log_expit(-said) + results * said).sum()
        return float(np.square((numbers - usual) / _DOUBT).sum() / 2 - weight * likelihood)

    best = minimize(loss, usual, bounds=[(0, None), (None, None), (None, None), (0, None)])
    return Fit(*best.x.round(3).tolist())


def _luck_of_moves(value: Value, game: Game, random: np.random.Generator) -> Array:
    """For each move, how much better the cards that it showed were than imagined ones."""
    history, line, trees = history_of(game), line_of(game), Trees(MOST_NODES * _LUCK_PATIENCE)
    luck, seeds = np.zeros(len(line)), random.integers(2**64, size=len(line), dtype=np.uint64)
    for step, move in enumerate(line):
        tables = np.repeat(history[step + 1 : step + 2], 1 + _LUCK_SAMPLES)
        if imagine_after(history[step], move, seeds[step], tables[1:]):
            value.think([iter([search := searches(tables, _LUCK_PATIENCE, trees)])])
            real, *imagined = expit(search.found["value"])
            luck[step] = real - np.mean(imagined)
    return luck


def _records(job: PlayJob, deals: Sequence[Deal], deadline: float) -> Iterator[Mapping[str, Any]]:
    for first in range(0, len(deals), _GAMES_AT_ONCE):
        yield from job.play(deals[first : first + _GAMES_AT_ONCE])
        if time.monotonic() > deadline:
            return
