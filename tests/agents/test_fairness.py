"""Two games that differ only in cards not yet seen must get the same moves from a fair agent.

The games go through `evaluate`, so that all the ways from the cards to the agent are covered.
"""

import runpy
import zlib
from dataclasses import replace
from functools import partial
from unittest.mock import patch

import numpy as np
import pytest

from solitaire_gym import Game, hint
from solitaire_gym.agents.registry import AGENTS
from solitaire_gym.envs.engine.variants import VARIANTS
from solitaire_gym.envs.runtime.batch import Batch
from solitaire_gym.evaluation import games
from tests.agents.helpers import records_of, winnable_deal
from tests.helpers import NAMES, ROOT, after_random_moves, reshuffled

SETTINGS = {"limits": {"max_nodes": 200_000}, "planner_nodes": {"planner_nodes": 20}}
MOVES_BEFORE_THE_SHUFFLE = (5, 20, 45)


class Spy:
    """Lets every bit that it is given decide its moves, so that any leak changes them."""

    def __init__(self, observation):
        self.observation = observation

    def reset(self, seed):
        self.state = seed

    def act(self, observation, mask):
        self.state = zlib.crc32(observation.tobytes() + mask.tobytes(), self.state)
        return int(np.random.default_rng(self.state).choice(np.flatnonzero(mask)))


class BatchSpy:
    """The same, for games that are played side by side. Each row alone decides its move."""

    def __init__(self, observation):
        self.observation = observation

    def act_batch(self, observations, masks):
        actions = []
        for observation, mask in zip(observations, masks, strict=True):
            allowed = np.flatnonzero(mask)
            actions.append(allowed[zlib.crc32(observation.tobytes()) % len(allowed)])
        return actions


def twin(start, moves):
    """The same start, but for the cards that are still unseen after these moves."""
    game = Game.from_dict(start)
    for move in moves:
        game.play(move)
    later = reshuffled(game.to_dict(), len(moves))
    piles = zip(start["tableau"], later["tableau"], later["face_down"], strict=True)
    dealt = len(start["stock"]) - len(later["stock"])
    return start | {
        "tableau": [new[:hidden] + old[hidden:] for old, new, hidden in piles],
        "stock": start["stock"][:dealt] + later["stock"],
    }


def ending_after(steps):
    """Later moves would be compared with nothing."""
    makers = {name: getattr(games, name) for name in ("SolitaireEnv", "EnvOptions")}
    return patch.multiple(games, **{n: partial(m, max_steps=steps) for n, m in makers.items()})


def ignores_unseen_cards(folder, variant, agent, **settings):
    play = partial(records_of, folder, variant.name, agent, **settings)
    start = Game.deal(variant.name, winnable_deal(variant.name)).to_dict()
    with ending_after(max(MOVES_BEFORE_THE_SHUFFLE) + 1):
        [moves] = (record["moves"] for record in play([start]))
        counts = sorted({min(count, len(moves) - 1) for count in MOVES_BEFORE_THE_SHUFFLE})
        twins = [twin(start, moves[:count]) for count in counts]
        assert twins[0] != start
        return all(
            record["moves"][: count + 1] == moves[: count + 1]
            for count, record in zip(counts, play(twins), strict=True)
        )


@pytest.mark.slow
@pytest.mark.parametrize("row", AGENTS.values(), ids=AGENTS)
def test_just_the_agents_listed_as_fair_ignore_unseen_cards(row, tmp_path):
    for variant in filter(row.plays, VARIANTS):
        settings = SETTINGS.get(row.setting, {})
        assert ignores_unseen_cards(tmp_path, variant, row.name, **settings) == row.fair, variant


@pytest.mark.parametrize("spy", [Spy, BatchSpy])
@pytest.mark.parametrize("observation", ["flat", "board"])
@pytest.mark.parametrize("variant", VARIANTS, ids=NAMES)
def test_nothing_that_an_agent_is_given_depends_on_an_unseen_card(
    variant, observation, spy, tmp_path
):
    assert ignores_unseen_cards(tmp_path, variant, spy(observation))


@pytest.mark.slow
def test_the_search_over_sampled_states_ignores_unseen_cards(tmp_path):
    agent = runpy.run_path(str(ROOT / "examples" / "sampled_search.py"))["SampledSearch"]()
    assert ignores_unseen_cards(tmp_path, VARIANTS[1], agent)


@pytest.mark.parametrize("spy", [Spy, BatchSpy])
@pytest.mark.parametrize("observation", ["flat", "board"])
def test_a_leak_would_be_caught(observation, spy, tmp_path, monkeypatch):
    honest = Batch.__init__

    def leaking(batch, options, *arguments):
        honest(batch, replace(options, reveal=True), *arguments)

    monkeypatch.setattr(Batch, "__init__", leaking)
    assert not ignores_unseen_cards(tmp_path, VARIANTS[0], spy(observation))


@pytest.mark.parametrize("variant", NAMES)
def test_a_fair_hint_ignores_unseen_cards(variant):
    for deal in range(4):
        position = after_random_moves(variant, deal, 8).to_dict()
        games = map(Game.from_dict, [position, reshuffled(position, deal)])
        first, second = (hint(game, fair=True) for game in games)
        assert first == second
