import random
import sys
from collections import Counter
from itertools import pairwise
from pathlib import Path

from solitaire_gym import Game
from solitaire_gym.cli import main
from solitaire_gym.envs.engine.variants import SPIDER, VARIANTS, find_variant

ROOT = Path(__file__).parents[1]
FIXTURES = ROOT / "tests" / "fixtures" / "version1"
COMMAND = [sys.executable, "-m", "solitaire_gym"]
NAMES = [variant.name for variant in VARIANTS]
IDS = [variant.env_id for variant in VARIANTS]
RANKS = "A23456789TJQK"
TINY_RUN = {
    "variant": "spider1",
    "steps": 2048,
    "device": "cpu",
    "policy": {"actor": [8], "critic": [8]},
    "ppo": {"envs": 16, "rollout_steps": 16, "batch_size": 128},
    "validation": {"deals": "validation:3", "every": 1024},
}


def is_spider(variant):
    return find_variant(variant).family == SPIDER


def run_of(ranks, suit="S"):
    return [rank + suit for rank in ranks]


def spider(piles, face_down=(), stock=(), variant="spider1"):
    """A Spider position, padded with empty columns."""
    return {
        "variant": variant,
        "tableau": [list(pile) for pile in piles] + [[] for _ in range(10 - len(piles))],
        "face_down": list(face_down) + [0] * (10 - len(face_down)),
        "stock": list(stock),
    }


def maria(piles, waste=(), stock=(), variant="maria"):
    """A Maria-family position in which every card not given is home."""
    left = Counter(card[1] for pile in (*piles, waste, stock) for card in pile)
    ranks = Counter(card for pile in (*piles, waste, stock) for card in pile)
    twice = {suit: sum(ranks[rank + suit] == 2 for rank in RANKS) for suit in "CDHS"}
    count = find_variant(variant).piles
    return {
        "variant": variant,
        "tableau": [list(pile) for pile in piles] + [[] for _ in range(count - len(piles))],
        "stock": list(stock),
        "waste": list(waste),
        "foundations": {s: [13 - twice[s], 13 - left[s] + twice[s]] for s in "CDHS"},
    }


def almost_won(variant):
    if is_spider(variant):
        return spider([run_of("KQJT98765432"), ["AS"]], variant=variant)
    return maria([["KS"]], variant=variant)


def endgame(variant, seed, mixed=1.0):
    """A random late position. A low `mixed` leaves most cards in order."""
    chance = random.Random(seed)
    if is_spider(variant):
        suits = find_variant(variant).suits
        cards = [
            c
            for _ in range(chance.randint(1, 4))
            for c in run_of(RANKS[::-1], suits[_ % len(suits)])
        ]
    else:
        cards = [c for s in "CDHS" * 2 for c in run_of(RANKS[: chance.randint(8, 12) : -1], s)]
        cards = cards or ["KS"]
    place = iter(range(104))
    cards.sort(key=lambda _: next(place) + chance.gauss(0, 40 * mixed))
    count = find_variant(variant).piles
    if not is_spider(variant):
        piles = [cards[pile :: count + 2] for pile in range(count + 2)]
        return maria(piles[:count], piles[-2], piles[-1], variant)
    stock = [cards.pop() for _ in range(10 * chance.randint(0, 1))]
    cuts = [0, *sorted(chance.randint(1, len(cards) - 1) for _ in range(count - 1)), len(cards)]
    piles = [cards[first:last] for first, last in pairwise(cuts)]
    hidden = [
        chance.randint(len(p) > 12, max(len(p) - 1, 0)) * (chance.random() < 0.5 or len(p) > 12)
        for p in piles
    ]
    hidden = [max(count, len(pile) - 12) for count, pile in zip(hidden, piles, strict=True)]
    return spider(piles, hidden, stock, variant)


def after_random_moves(variant, deal, moves):
    game, chance = Game.deal(variant, deal), random.Random(deal)
    for _ in range(moves):
        if game.won or game.stuck:
            break
        game.play(chance.choice(game.legal_moves()))
    return game


def reshuffled(position, seed):
    """The same position to the eye, with other cards face down and in the stock."""
    hidden = [
        pile[:count] for pile, count in zip(position["tableau"], position["face_down"], strict=True)
    ]
    cards = [card for pile in hidden for card in pile] + position["stock"]
    random.Random(seed).shuffle(cards)
    tableau = [
        [cards.pop() for _ in down] + pile[len(down) :]
        for down, pile in zip(hidden, position["tableau"], strict=True)
    ]
    return position | {"tableau": tableau, "stock": cards}


def command_line(monkeypatch, capsys, *arguments):
    """Run the command line in this process. Returns the exit status, output and error output."""
    monkeypatch.setattr(sys, "argv", ["solitaire-gym", *map(str, arguments)])
    monkeypatch.setenv("COLUMNS", "150")
    try:
        main()
    except SystemExit as end:
        return (end.code or 0, *capsys.readouterr())
    return (0, *capsys.readouterr())


def contents(folder):
    """Every file under a folder, with its bytes."""
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def as_seen(position):
    """The position with ?? for each hidden card."""
    piles = zip(position["tableau"], position["face_down"], strict=True)
    tableau = [["??"] * hidden + pile[hidden:] for pile, hidden in piles]
    return position | {"tableau": tableau, "stock": ["??"] * len(position["stock"])}


def came_up(game, move):
    """The cards that a move would deal, and then those that it would uncover."""
    (after := game.copy()).play(move)
    was, now = game.to_dict(), after.to_dict()
    piles = zip(was["tableau"], was["face_down"], now["face_down"], strict=True)
    uncovered = [pile[left] for pile, hidden, left in piles if left < hidden]
    return was["stock"][: len(was["stock"]) - len(now["stock"])] + uncovered
