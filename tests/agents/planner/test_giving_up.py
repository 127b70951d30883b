"""The planner goes on wherever a search of every legal move can."""

import json
import random
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from solitaire_gym import Game, load_agent
from solitaire_gym.agents.search.transpositions import add_if_new, new_seen_set
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.cards import DECK_SIZE, FACE_DOWN
from solitaire_gym.envs.engine.hashing import fingerprint
from solitaire_gym.envs.engine.moves import MAX_MOVES, unpack
from solitaire_gym.envs.engine.table import HOME, TABLE
from solitaire_gym.envs.game import tables_of
from solitaire_gym.envs.jit.compiled import compiled, inlined
from tests.agents.helpers import board_env
from tests.helpers import RANKS, ROOT, is_spider, maria, run_of, spider

pytestmark = pytest.mark.slow


@inlined
def hidden_cards(table):
    count = 0
    for index in range(DECK_SIZE):
        count += table.cards[index] >= FACE_DOWN
    return count


@compiled
def search_all(stack, seen, moves):
    """1 if a card can be shown or the game won, 0 if not, and -1 for too many positions."""
    hidden, size, met = hidden_cards(stack[1]), 2, 0
    while size > 1:
        size -= 1
        stack[0] = stack[size]
        found = rules.legal_moves(stack[0], moves)
        for goes_home in (False, True):  # These come off the stack first.
            for move in moves[:found]:
                if (unpack(move)[1] == HOME) == goes_home:
                    stack[size] = stack[0]
                    rules.play(stack[size], move)
                    if rules.is_won(stack[size]) or hidden_cards(stack[size]) < hidden:
                        return 1
                    is_new = add_if_new(seen, fingerprint(stack[size], False, 0))
                    size, met = size + is_new, met + is_new
                    if met + 3 == len(stack):
                        return -1
    return 0


def can_go_on(position, limit=5000):
    stack = np.empty(limit, TABLE)
    stack[1:2] = tables_of(Game.from_dict(position))
    return search_all(stack, new_seen_set(limit), np.zeros(MAX_MOVES, np.int16))


def goes_on(agent, env, position):
    observation, info = env.reset(options={"position": position})
    agent.reset(0)
    hidden = np.count_nonzero(observation[:DECK_SIZE] == FACE_DOWN)
    while not info["end"]:
        observation, *_, info = env.step(agent.act(observation, info["action_mask"]))
        if np.count_nonzero(observation[:DECK_SIZE] == FACE_DOWN) < hidden:
            return True
    return info["is_success"]


def blocked(variant, seed):
    """A position with no stock and no empty pile. In Spider its piles are made of short runs."""
    chance, count = random.Random(seed), 9 if variant == "maria" else 10
    if not is_spider(variant):
        home = chance.choice((5, 6, 7))
        cards = [c for s in "CDHS" * 2 for c in run_of(RANKS[home + chance.randrange(2) :], s)]
        chance.shuffle(cards)
        cards.sort(key=lambda card: -RANKS.index(card[0]) + chance.gauss(0, 7))
        return maria([cards[4 + pile :: count] for pile in range(count)], cards[:4], [], variant)
    runs = []
    for suit in "S" * 8 if variant == "spider1" else "SH" * 4:
        cuts = [0, *sorted(chance.sample(range(1, 13), chance.randint(4, 7))), 13]
        runs += [run_of(RANKS[::-1][a:b], suit) for a, b in pairwise(cuts)]
    chance.shuffle(runs)
    piles = [[card for run in runs[pile::count] for card in run] for pile in range(count)]
    hidden = [int(len(pile) > 12 or chance.random() < 0.7) for pile in piles]
    return spider(piles, hidden, [], variant)


def flat(boards):
    return np.zeros((len(boards), 2))


@pytest.mark.parametrize(
    ("variant", "value"),
    [("spider1", flat), ("spider2", None), ("maria", None), ("forty-thieves", flat)],
)
def test_it_shows_a_card_or_wins_wherever_a_complete_search_does(variant, value):
    agent, env = load_agent("planner", variant, planner_nodes=5, value=value), board_env(variant)
    truths = Counter()
    for seed in range(200):
        position = blocked(variant, seed)
        truths[truth := can_go_on(position)] += 1
        assert truth != 1 or goes_on(agent, env, position), seed
    assert truths[1] >= 5 and truths[0] >= 3, truths


@pytest.mark.parametrize("nodes", [1, None])
def test_it_turns_a_card_where_only_split_runs_or_a_suit_left_on_the_table_lead_to_one(nodes):
    agent, env = load_agent("planner", "spider1", planner_nodes=nodes), board_env("spider1")
    for line in (ROOT / "tests/agents/positions/gives-up.jsonl").read_text().splitlines():
        assert goes_on(agent, env, json.loads(line))
