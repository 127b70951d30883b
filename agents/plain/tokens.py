"""From boards to tokens, and from masks to pointers at them. Nothing here is learnt or played.

Each visible card is a token, and so is each pile's *floor*: what lies under its visible cards.
A *level* counts the runs on top of a token. Where only single cards move, each card is a run.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, pad

from solitaire_gym.envs.engine.cards import DECK_SIZE, FACE_DOWN, RANK_BITS
from solitaire_gym.envs.engine.masks import AS_FITS, FIRST_EMPTY
from solitaire_gym.envs.engine.rules import MEANINGS
from solitaire_gym.envs.engine.table import STOCK, WASTE
from solitaire_gym.envs.engine.variants import Family
from solitaire_gym.envs.observations.board import BOARD_SIZE, FOUNDATIONS, HEIGHTS, RUNS

PILES, CODES, RANKS, LEVELS, RELATIONS, COUNTS = STOCK + 1, FACE_DOWN + 1, 16, 12, 19, 32
DEPTHS = 3 * LEVELS * 2
"""By tableau, waste or stock; by level; and by whether it is the last of its run."""
NEIGHBOURS = 16
"""Cards a rank higher or lower; in suit or of a suit that builds; at each of four levels."""


class Tokens(NamedTuple):
    """A row for each token of a batch: for each pile its floor, and then its cards upwards."""

    cards: Tensor  # For a floor, FACE_DOWN if it hides cards and otherwise 0.
    piles: Tensor  # Counted across the batch.
    places: Tensor  # Its depth, and its relation to the card beneath.
    faces: Tensor  # Its rank, and a count: of cards to wait for, above it, or hidden in it.
    neighbours: Tensor
    tops: Tensor  # For each pile, its last token.
    heads: Tensor  # For each pile, the first token of its top run.


class Moves(NamedTuple):
    """A row for each allowed action of a batch."""

    games: Tensor
    actions: Tensor
    sources: Tensor
    targets: Tensor
    tokens: Tensor  # Those that it lifts and bares.
    relations: Tensor  # Of the lifted card to the covered one.


def at(table: Tensor, index: Tensor) -> Tensor:
    """`table[index]`, but several times as fast."""
    if table.is_cuda and table.requires_grad and table.ndim == 2:
        return embedding(index, table)  # There its gradient is much faster to sum.
    rows = table.index_select(0, index.flatten())
    return rows if index.ndim == 1 else rows.view(*index.shape, *table.shape[1:])


class Tokeniser(nn.Module):
    meanings: Tensor
    relations: Tensor

    def __init__(self, family: Family) -> None:
        super().__init__()
        self.family, code = family, torch.arange(CODES)
        rank, suit = code & RANK_BITS, code >> 4 & 3
        is_red = (suit == 1) | (suit == 2)
        kinship = (suit[:, None] != suit).long() + (is_red[:, None] != is_red)
        relations = 3 * ((rank - rank[:, None]).clamp(-1, 3) + 1) + kinship
        relations[:, 0], relations[:, -1], relations[0], relations[-1] = range(15, RELATIONS)
        self.register_buffer("meanings", torch.tensor(MEANINGS[family]).long(), persistent=False)
        self.register_buffer("relations", relations.flatten(), persistent=False)

    def tokens(self, boards: Tensor) -> Tokens:
        count = torch.arange(len(boards) * (DECK_SIZE + PILES), device=boards.device)
        heights, rows = boards[:, HEIGHTS:FOUNDATIONS].long(), count[: len(boards), None]
        ends = heights.cumsum(1)
        face_down = pad(boards >= FACE_DOWN, (1, 0)).cumsum(1, dtype=torch.uint8)
        hidden = (face_down.gather(1, ends) - face_down.gather(1, ends - heights)).flatten().long()
        sizes = heights.flatten() - hidden + 1
        piles, tops = torch.repeat_interleave(sizes), sizes.cumsum(0) - 1
        floors, above = tops - sizes + 1, at(tops, piles) - count[: len(piles)]
        games = at(rows.expand_as(heights).flatten(), piles)
        last = (BOARD_SIZE * rows + ends - 1).flatten()
        cards = at(boards.flatten(), (at(last, piles) - above).clamp_(min=0)).long()
        cards.index_copy_(0, floors, FACE_DOWN * (hidden > 0))
        under, ranks = cards.roll(1), cards & RANK_BITS

        is_head = ((under != cards + 1) | (not self.family.moves_runs)).index_fill_(0, floors, True)
        is_tail, runs = is_head.roll(-1), is_head.cumsum(0)
        levels = at(at(runs, tops), piles) - runs
        roles = (count[:PILES] - WASTE + 1).clamp(min=0).repeat(len(boards))
        depths = 2 * (at(LEVELS * roles, piles) + levels.clamp(max=LEVELS - 1)) + is_tail
        places = depths * RELATIONS + at(self.relations, cards * CODES + under)

        counts = above.clamp(max=RANKS)
        if self.family.has_waste:
            built = boards[:, FOUNDATIONS:RUNS].reshape(-1, 2)
            higher, lower = at(built, 4 * games + (cards >> 4 & 3)).unbind(1)
            counts = torch.where(ranks > higher, ranks - higher, ranks - lower + RANKS)
        counts.index_copy_(0, floors, hidden.minimum(6 + hidden // 4))

        # A byte for each level: four for cards that end a run, and four for those that head one.
        marks = (is_tail + (is_head.long() << 32)) << 8 * levels.clamp(max=3)
        seats = FACE_DOWN * games + (cards & FACE_DOWN - 1)
        neighbours = self._neighbours(seats, marks, len(boards))
        heads = at(is_head.nonzero()[:, 0], at(runs, tops) - 1)
        return Tokens(cards, piles, places, ranks * COUNTS + counts, neighbours, tops, heads)

    def _neighbours(self, seats: Tensor, marks: Tensor, games: int) -> Tensor:
        """Sum the marks for each card. A token gets the ends a rank up, and the heads one down."""
        in_suit = marks.new_zeros(games, 4, RANKS)
        in_suit.view(-1).scatter_add_(0, seats, marks)
        in_suit[..., 0] = 0  # The floors.
        builds = in_suit.sum(1, keepdim=True).expand_as(in_suit)
        if not self.family.moves_runs:
            builds = builds - in_suit - in_suit.flip(1)  # The other colour.
        words = [each.contiguous().view(torch.int32) for each in (in_suit, builds)]
        table = words[0].new_zeros(games, 4, RANKS, 4)
        for kind, each in enumerate(words):
            table[..., 1:-1, kind] = each[..., 4::2]
            table[..., 1:, 2 + kind] = each[..., 1:-2:2]
        return at(table.view(-1, 4), seats).view(torch.uint8)

    def moves(self, boards: Tensor, masks: Tensor, tokens: Tokens) -> Moves:
        games, actions = masks.nonzero().unbind(1)
        source, target, count = at(self.meanings, actions).unbind(1)
        first_empty = at(boards[:, HEIGHTS : HEIGHTS + WASTE].argmin(1), games)
        # A move to a foundation points at the stock, as a deal does.
        target = torch.where(target == FIRST_EMPTY, first_empty, target.clamp(max=STOCK))
        piles = torch.stack([source, target], 1) + PILES * games[:, None]
        tops, head = at(tokens.tops, piles), at(tokens.heads, piles[:, 0])
        top, cards = tops[:, 0], at(tokens.cards, tops)
        count = torch.where(count == AS_FITS, (cards & RANK_BITS).diff()[:, 0], count)
        lifted = torch.where(count > 0, (top - count + 1).maximum(head), head)
        pointers = torch.stack([lifted, (lifted - 1).clamp(min=0)], 1)
        relations = at(self.relations, at(tokens.cards, lifted) * CODES + cards[:, 1])
        return Moves(games, actions, piles[:, 0], piles[:, 1], pointers, relations)
