"""Random play in every variant with bounds checks on, counting the cards after every step."""

import os

os.environ["NUMBA_BOUNDSCHECK"] = "1"  # Numba reads this when it is imported.

import gymnasium as gym
import numba
import numpy as np
import typer

from benchmarks.random_play import random_actions
from solitaire_gym.envs.engine.cards import DECK_SIZE, RANKS, cards_of_suit
from solitaire_gym.envs.engine.variants import VARIANTS, Variant
from solitaire_gym.envs.observations.board import FOUNDATIONS, RUNS

GAMES = 256


@numba.njit
def first_faulty(boards: np.ndarray, deck: np.ndarray) -> int:
    """The first board whose cards, with those at home, are not exactly the deck; or -1."""
    for game, board in enumerate(boards):
        counts = np.zeros(64, np.int64)
        for card in board[:DECK_SIZE]:
            counts[card % 64] += card != 0
        for suit in range(4):
            for rank in range(1, 14):
                built = board[FOUNDATIONS + 2 * suit : FOUNDATIONS + 2 * suit + 2]
                home = board[RUNS + suit] + int(built[0] >= rank) + int(built[1] >= rank)
                if counts[16 * suit + rank] + home != deck[16 * suit + rank]:
                    return game
    return -1


def nearly_sorted(variant: Variant, random: np.random.Generator) -> dict[str, object]:
    """A position in which even random play removes runs and fills foundations."""
    cards = [
        rank + suit for suit in variant.suits * (8 // len(variant.suits)) for rank in RANKS[::-1]
    ]
    order = np.argsort(np.arange(DECK_SIZE) + random.normal(0, 0.7, DECK_SIZE))
    cards = [cards[index] for index in order]
    piles = [cards[9 * pile : 9 * pile + 9] for pile in range(variant.piles - 1)]
    last = cards[9 * (variant.piles - 1) : -10]
    hidden = [int(random.integers(3)) * variant.family.hides_cards for _ in piles]
    hidden.append(4 * variant.family.hides_cards)
    return {
        "variant": variant.name,
        "tableau": [*piles, last],
        "face_down": hidden,
        "stock": cards[-10:],
    }


def soak(steps: float = 1e8, seed: int = 0) -> None:
    random, done = np.random.default_rng(seed), 0
    for variant in VARIANTS:
        deck = np.zeros(64, np.int64)
        for suit in variant.suits:
            deck[cards_of_suit(suit)] = 8 // len(variant.suits)
        late_starts = [nearly_sorted(variant, random) for _ in range(200)]
        for options in ({"mask_repeats": False}, {"deals": late_starts, "patience": 50}):
            envs = gym.make_vec(variant.env_id, GAMES, observation="board", reveal=True, **options)
            _, info = envs.reset(seed=seed)
            for _ in range(int(np.ceil(steps / (2 * len(VARIANTS) * GAMES)))):
                boards, _, _, _, info = envs.step(random_actions(info["action_mask"], random))
                if (game := first_faulty(boards, deck)) >= 0:
                    raise SystemExit(f"cards were lost or doubled: {envs.game(game).to_dict()}")
                done += GAMES
    print(f"{done:,} steps, and every card accounted for")


if __name__ == "__main__":
    typer.run(soak)
