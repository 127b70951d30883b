"""Each rule by which a proof of loss skips positions, against a search that skips none."""

import random
from collections import Counter
from functools import cache

import numpy as np
import pytest

from solitaire_gym import Game, solve
from solitaire_gym.agents.search.transpositions import add_if_new, new_seen_set
from solitaire_gym.agents.solver.limits import Budget, Limits
from solitaire_gym.agents.solver.maria.guided import guided_pass, network_for
from solitaire_gym.agents.solver.maria.proof import Proof
from solitaire_gym.agents.solver.maria.relaxation import is_hopeless
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.hashing import fingerprint
from solitaire_gym.envs.engine.moves import MAX_MOVES
from solitaire_gym.envs.engine.table import TABLE
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.game import tables_of, unpacked_moves
from solitaire_gym.envs.jit.compiled import compiled
from tests import reference
from tests.agents.solver.test_search import wins_in_the_env
from tests.helpers import RANKS, maria, run_of

VARIANTS = ["maria", "streets", "forty-thieves"]


def endgame(variant, seed):
    """High cards lie on top, so that many games are small enough, and both verdicts occur."""
    chance, count = random.Random(seed), 9 if variant == "maria" else 10
    home = chance.choice((4, 5))
    cards = [c for suit in "CDHS" * 2 for c in run_of(RANKS[home + chance.randrange(2) :], suit)]
    chance.shuffle(cards)
    size = chance.randrange(5, 12)
    talon, cards = cards[:size], cards[size:]
    cards.sort(key=lambda card: reference.rank(card) + chance.gauss(0, 2))
    return maria([cards[pile::count] for pile in range(count)], talon[:2], talon[2:], variant)


@compiled
def search_all(waiting, seen, moves):
    """1 for a win, 0 for none, and -1 if there are too many positions to tell."""
    done, count = 0, 1
    while done < count:
        for index in range(rules.legal_moves(waiting[done], moves)):
            if count == len(waiting):
                return -1
            waiting[count] = waiting[done]
            rules.play(waiting[count], moves[index])
            if rules.is_won(waiting[count]):
                return 1
            count += add_if_new(seen, fingerprint(waiting[count], True, 0))
        done += 1
    return 0


def brute_force(position, limit=10_000):
    waiting = np.empty(limit, TABLE)
    waiting[:1] = tables_of(Game.from_dict(position))
    found = search_all(waiting, new_seen_set(limit), np.zeros(MAX_MOVES, np.int16))
    return None if found < 0 else bool(found)


@cache
def decided(variant):
    """Positions with their truth. A line that replays is as good a witness as brute force."""
    cases = []
    for seed in range(400 if variant == "forty-thieves" else 150):
        position = endgame(variant, seed)
        game = Game.from_dict(position)
        if (truth := brute_force(position)) is None:
            line = guided_pass(tables_of(game), network_for(find_variant(variant)), 4, budget())
            for move in unpacked_moves(game, line or []):
                game.play(move)
            truth = game.won or None
        if truth is not None:
            cases.append((position, truth))
    return cases


def budget():
    return Budget(Limits(max_nodes=100_000))


def proves_lost(position):
    proof = Proof(tables_of(Game.from_dict(position)), 1, 2**26)
    proof.go_on(30_000, budget())
    return proof.is_complete


def hopeless(position):
    return is_hopeless(tables_of(Game.from_dict(position))[0])


@pytest.mark.slow
@pytest.mark.parametrize("variant", VARIANTS)
def test_a_proof_is_complete_exactly_when_brute_force_finds_no_win(variant):
    """This covers safe moves home, alike piles and the order of deals."""
    cases = decided(variant)
    assert [proves_lost(position) for position, _ in cases] == [not won for _, won in cases]
    counts = Counter(won for _, won in cases)
    assert counts[True] >= 20 and counts[False] >= 5


@pytest.mark.slow
@pytest.mark.parametrize("variant", VARIANTS)
def test_the_easier_game_gives_up_only_lost_positions(variant):
    given_up = [won for position, won in decided(variant) if hopeless(position)]
    assert len(given_up) >= 3 and not any(given_up)


@pytest.mark.slow
@pytest.mark.parametrize("variant", VARIANTS)
def test_no_position_on_a_winning_line_is_given_up(variant):
    network, lines = network_for(find_variant(variant)), 0
    for deal in range(1_000_000, 1_000_012):
        game = Game.deal(variant, deal)
        for move in unpacked_moves(game, guided_pass(tables_of(game), network, 8, budget()) or []):
            assert not is_hopeless(tables_of(game)[0])
            game.play(move)
        lines += game.won
    assert lines >= 2


@pytest.mark.slow
def test_a_whole_deal_is_proved_lost_and_a_hard_one_is_won():
    assert solve(Game.deal("forty-thieves", 1_000_058), max_nodes=200_000).verdict == "unwinnable"
    game = Game.deal("maria", 3_000_213)
    assert solve(game, max_nodes=20_000).verdict == "unknown"
    first, second = solve(game, max_nodes=500_000), solve(game, max_nodes=500_000)
    assert first.nodes <= 500_000 and first.moves == second.moves
    assert wins_in_the_env(game, first.moves)


def test_a_proof_that_runs_out_of_memory_proves_nothing():
    proof = Proof(tables_of(Game.deal("maria", 1_000_002)), 1, 2**22)
    proof.go_on(10**6, Budget(Limits(max_nodes=10**6)))
    assert proof.is_over and not proof.is_complete and proof.nbytes <= 2**22
