"""Tokens add up to piles, which share their weights, and a move is scored by what it points at."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise

import torch
from torch import Tensor, nn

from solitaire_gym.agents.plain.tokens import (
    COUNTS,
    DEPTHS,
    NEIGHBOURS,
    PILES,
    RANKS,
    RELATIONS,
    Moves,
    Tokeniser,
    Tokens,
    at,
)
from solitaire_gym.envs.engine.table import WASTE
from solitaire_gym.envs.engine.variants import Family, find_variant


def perceptron(*widths: int, activation: Callable[[], nn.Module] = nn.ReLU) -> nn.Sequential:
    """Each linear layer comes after an activation."""
    pairs = [(activation(), nn.Linear(*pair)) for pair in pairwise(widths)]
    return nn.Sequential(*(layer for pair in pairs for layer in pair))


def log_softmax(scores: Tensor, games: Tensor, count: int) -> Tensor:
    """Among the moves of each of `count` games. `games` says which one a score belongs to."""
    zeros = scores.new_zeros(count)
    best = zeros.scatter_reduce(0, games, scores.detach(), "amax", include_self=False)
    scores = scores - at(best, games)
    return scores - at(zeros.index_add(0, games, scores.exp()), games).log()


class PairEmbedding(nn.Module):
    """A vector for each pair of things. It adds one for each thing, so rare pairs learn too."""

    def __init__(self, firsts: int, seconds: int, width: int) -> None:
        super().__init__()
        self.first = nn.Parameter(0.3 * torch.randn(firsts, 1, width))
        self.second = nn.Parameter(0.3 * torch.randn(seconds, width))
        self.both = nn.Parameter(torch.zeros(firsts, seconds, width))

    def forward(self, pairs: Tensor) -> Tensor:
        return at((self.first + self.second + self.both).flatten(0, 1), pairs)


class Encoder(nn.Module):
    """From tokens to a vector for each of some picked ones, each pile and each position."""

    def __init__(self, card_width: int, pile_width: int) -> None:
        super().__init__()
        self.place = PairEmbedding(DEPTHS, RELATIONS, card_width)
        self.face = PairEmbedding(RANKS, COUNTS, card_width)
        self.neighbours = nn.Parameter(0.15 * torch.randn(NEIGHBOURS, card_width))
        self.pile = nn.Linear(2 * card_width, pile_width)
        self.position = nn.Linear(4 * pile_width, 2 * pile_width)

    def forward(self, tokens: Tokens, *picked: Tensor) -> tuple[list[Tensor], Tensor, Tensor]:
        cards = self.place(tokens.places).add_(self.face(tokens.faces))
        cards = cards.addmm_(tokens.neighbours.float(), self.neighbours).relu_()
        wanted = tokens.tops, *picked  # Taken at once, since each gradient is as large as `cards`.
        tops, *taken = at(cards, torch.cat(wanted)).split([len(each) for each in wanted])
        sums = torch.zeros_like(tops).index_add_(0, tokens.piles, cards).mul_(0.4)
        piles = self.pile(torch.cat([sums, tops], 1)).relu_()
        tableau, others = piles.view(-1, PILES, piles.shape[1]).split([WASTE, PILES - WASTE], 1)
        pooled = torch.cat([tableau.mean(1), tableau.amax(1), others.flatten(1)], 1)
        return taken, piles, self.position(pooled)


class PlainNetwork(nn.Module):
    """The log-probability of each allowed move, and the value of each position."""

    def __init__(
        self,
        family: Family,
        actor: Sequence[int],
        critic: Sequence[int],
        card_width: int,
        pile_width: int,
        activation: type[nn.Module] = nn.ReLU,
    ) -> None:
        super().__init__()
        self.tokeniser, self.encoder = Tokeniser(family), Encoder(card_width, pile_width)
        self.cards = nn.Linear(2 * card_width, actor[0], bias=False)
        self.source = nn.Linear(pile_width, actor[0], bias=False)
        self.target = nn.Linear(pile_width, actor[0], bias=False)
        self.context = perceptron(2 * pile_width, actor[0])
        self.landing = nn.Parameter(0.3 * torch.randn(RELATIONS, actor[0]))
        in_place = partial(nn.ReLU, inplace=True) if activation is nn.ReLU else activation
        self.scorer = perceptron(*actor, 1, activation=in_place)
        self.critic = perceptron(2 * pile_width, *critic, 1, activation=activation)

    def forward(self, tokens: Tokens, moves: Moves) -> tuple[Tensor, Tensor]:
        [cards], piles, positions = self.encoder(tokens, moves.tokens.flatten())
        targets = self.target(piles).view(len(positions), PILES, -1)
        targets = targets + self.context(positions)[:, None]
        hidden = at(self.source(piles), moves.sources)
        hidden += at(targets.flatten(0, 1), moves.targets)
        hidden += at(self.landing, moves.relations)
        hidden.addmm_(cards.view(-1, self.cards.in_features), self.cards.weight.T)
        scores = self.scorer(hidden)[:, 0]
        return log_softmax(scores, moves.games, len(positions)), self.critic(positions)


class PlainValue(nn.Module):
    """For self-play: from boards to the log-odds of a win by playing on, and by dealing now."""

    def __init__(
        self,
        variant: str,
        critic: Sequence[int] = (64,),
        card_width: int = 16,
        pile_width: int = 32,
    ) -> None:
        super().__init__()
        self.tokeniser = Tokeniser(find_variant(variant).family)
        self.encoder = Encoder(card_width, pile_width)
        self.critic = perceptron(2 * pile_width, *critic, 2)

    def forward(self, boards: Tensor) -> Tensor:
        log_odds: Tensor = self.critic(self.encoder(self.tokeniser.tokens(boards))[-1])
        return log_odds
