"""From boards to tokens, and from masks to pointers at them. Nothing here is learnt or played.

Each visible card is a token, and so is each pile's *floor*: what lies under its visible cards.
A *level* counts the runs on top of a token. Where only single cards move, each card is a run.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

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
    piles: Tensor  # The source and the target.
    tokens: Tensor  # Those that it lifts, bares and covers.
    relations: Tensor  # Of the lifted card to the covered one.


def at(table: Tensor, index: Tensor) -> Tensor:
    """`table[index]`, but several times as fast."""
    return table.index_select(0, index.flatten()).view(*index.shape, *table.shape[1:])


class Tokeniser(nn.Module):
    meanings: Tensor
    relations: Tensor
    seats: Tensor
    sought: Tensor

    def __init__(self, family: Family) -> None:
        super().__init__()
        self.family, code = family, torch.arange(CODES)
        rank, suit, is_card = code & RANK_BITS, code >> 4 & 3, code % FACE_DOWN > 0
        is_red = (suit == 1) | (suit == 2)
        kinship = (suit[:, None] != suit).long() + (is_red[:, None] != is_red)
        relations = 3 * ((rank - rank[:, None]).clamp(-1, 3) + 1) + kinship
        relations[:, 0], relations[:, -1], relations[0], relations[-1] = range(15, RELATIONS)
        # A card takes a seat by its suit and one by its colour, both as a parent and as a child.
        colours = 4 + torch.stack([is_red, ~is_red]) * (not family.moves_runs)
        seats, sought = (torch.stack([suit, each], 1) * RANKS + rank[:, None] for each in colours)
        seats = torch.cat([seats, seats + 6 * RANKS], 1) * is_card[:, None]
        sought = torch.cat([sought + 1, sought - 1 + 6 * RANKS], 1).where(is_card[:, None], 15)
        tables = {"meanings": torch.tensor(MEANINGS[family]).long(), "seats": seats}
        for name, table in (tables | {"relations": relations.flatten(), "sought": sought}).items():
            self.register_buffer(name, table, persistent=False)

    def tokens(self, boards: Tensor) -> Tokens:
        count = torch.arange(len(boards) * (DECK_SIZE + PILES), device=boards.device)
        heights, rows = boards[:, HEIGHTS:FOUNDATIONS].long(), count[: len(boards), None]
        ends, face_down = heights.cumsum(1), pad(boards >= FACE_DOWN, (1, 0)).cumsum(1)
        hidden = (face_down.gather(1, ends) - face_down.gather(1, ends - heights)).flatten()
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

        first = (12 * RANKS * games)[:, None]
        seats = 4 * (at(self.seats, cards) + first) + levels.clamp(max=3)[:, None]
        seated = torch.stack([is_tail, is_tail, is_head, is_head], 1).view(torch.uint8)
        tally = seated.new_zeros(len(boards) * 12 * RANKS * 4)
        tally = tally.scatter_add_(0, seats.flatten(), seated.flatten()).view(torch.int32)
        neighbours = at(tally, at(self.sought, cards) + first).view(torch.uint8)
        heads = at(is_head.nonzero()[:, 0], at(runs, tops) - 1)
        return Tokens(cards, piles, places, ranks * COUNTS + counts, neighbours, tops, heads)

    def moves(self, boards: Tensor, masks: Tensor, tokens: Tokens) -> Moves:
        games, actions = masks.nonzero().unbind(1)
        source, target, count = at(self.meanings, actions).unbind(1)
        first_empty = at(boards[:, HEIGHTS : HEIGHTS + WASTE].argmin(1), games)
        # A move to a foundation points at the stock, as a deal does.
        target = torch.where(target == FIRST_EMPTY, first_empty, target.clamp(max=STOCK))
        piles = torch.stack([source, target], 1) + PILES * games[:, None]
        tops, head = at(tokens.tops, piles), at(tokens.heads, piles[:, 0])
        (top, covered), cards = tops.unbind(1), at(tokens.cards, tops)
        count = torch.where(count == AS_FITS, (cards & RANK_BITS).diff()[:, 0], count)
        lifted = torch.where(count > 0, (top - count + 1).maximum(head), head)
        pointers = torch.stack([lifted, (lifted - 1).clamp(min=0), covered], 1)
        relations = at(self.relations, at(tokens.cards, lifted) * CODES + cards[:, 1])
        return Moves(games, actions, piles, pointers, relations)
