"""A small value network of a position's 128 summary features."""

import numpy as np
import torch
from torch import Tensor, nn

from solitaire_gym.agents.features import maria, spider
from solitaire_gym.agents.features.layout import SUMMARY_SIZE
from solitaire_gym.agents.features.summary import summarise, summary_scale
from solitaire_gym.envs.engine.cards import FACE_DOWN, NO_CARD
from solitaire_gym.envs.engine.families import for_each_family
from solitaire_gym.envs.engine.table import Array, blank_tables, top_card
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.jit.compiled import compiled
from solitaire_gym.envs.jit.intrinsics import scratch
from solitaire_gym.envs.observations.board import read_board

_WIDE, _NARROW = 64, 32
_MEMO, _MEMOS = spider.MEMO, spider.MEMO_SIZE
# Players' advice, in log-odds for each unit. A search guided by a random network learns slowly.
_FIRST_GUESS = for_each_family(
    spider={
        spider.HIDDEN: -0.05,
        spider.SUIT_LINKS: 0.05,
        spider.GAPS: -0.04,
        spider.INVERSIONS: -0.05,
        spider.EMPTY_AT_LEAST: 0.15,
        spider.EMPTY_AT_LEAST + 1: 0.15,
        spider.EMPTY_AT_LEAST + 2: 0.1,
        spider.CHANCE_TO_FIT: 0.01,
    },
    maria={
        maria.CARDS_HOME: 0.02,
        maria.WASTE_SIZE: -0.06,
        maria.BREAKS: -0.05,
        maria.OVER_LOWER: -0.02,
        maria.EMPTY_AT_LEAST: 0.1,
        maria.EMPTY_AT_LEAST + 1: 0.1,
    },
)


class SummaryValue(nn.Module):
    """A linear part, and a perceptron that starts silent. It takes only the search's own boards."""

    def __init__(self, variant: str) -> None:
        super().__init__()
        self._variant = find_variant(variant)
        self.deep = nn.Sequential(
            nn.Linear(SUMMARY_SIZE, _WIDE),
            nn.ReLU(),
            nn.Linear(_WIDE, _NARROW),
            nn.ReLU(),
            nn.Linear(_NARROW, 2),
        )
        self.direct = nn.Linear(SUMMARY_SIZE, 2, bias=False)
        for parameter in (*self.deep[-1].parameters(), self.direct.weight):
            nn.init.zeros_(parameter)
        self._scale = summary_scale(self._variant)
        for feature, worth in _FIRST_GUESS[self._variant.family].items():
            self.direct.weight.data[:, feature] = worth / float(self._scale[feature])

    def forward(self, boards: Tensor) -> Tensor:
        summaries = np.empty((len(boards), SUMMARY_SIZE), np.float32)
        _summarise(boards.cpu().numpy().view(np.int8), blank_tables(self._variant), summaries)
        features = torch.from_numpy(summaries * self._scale).to(boards.device)
        values: Tensor = self.deep(features) + self.direct(features)
        return values


@compiled
def _summarise(boards: Array, tables: Array, summaries: Array) -> None:
    table, memos = tables[0], scratch(_MEMOS, _MEMO)
    for row in range(len(boards)):
        read_board(boards[row], table)
        for pile in range(table.piles):
            if top_card(table, pile) == FACE_DOWN:  # The summary wants it turned, and blank.
                table.cards[table.start[pile + 1] - 1] = NO_CARD
        summarise(table, memos, summaries[row])
