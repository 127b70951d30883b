"""Running totals of one agent's games. Only a byte for each deal is kept."""

from collections import Counter
from typing import Any

import numpy as np

from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.formats.records import GameRecord
from solitaire_gym.evaluation.statistics import rate

_SUMMED = ("score", "seconds", "nodes", "illegal_actions", "refusals")


class Totals:
    """What a summary needs from the records of one agent."""

    def __init__(self) -> None:
        self._won = bytearray()
        self._totals: Counter[str] = Counter()
        self._slowest, self._reads_text = 0.0, False
        self.verdicts: Counter[str] = Counter()
        self._losses: dict[str, Counter[Any]] = {
            key: Counter() for key in ("end", "cards_home", "cards_hidden")
        }

    def add(self, record: GameRecord) -> None:
        self._won.append(record["won"])
        self._totals.update({key: record.get(key, 0) for key in _SUMMED})
        self._totals.update(wins=int(record["won"]), moves=len(record["moves"]))
        self._slowest = max(self._slowest, record["seconds"])
        self._reads_text = "refusals" in record
        if "verdict" in record:
            self.verdicts[record["verdict"]] += 1
        for key, counts in self._losses.items():
            if key in record and not record["won"]:
                counts[record[key]] += 1

    def __len__(self) -> int:
        return len(self._won)

    @property
    def won(self) -> Array:
        return np.array(self._won, bool)

    def status(self) -> str:
        """A few words for the progress bar."""
        return f"{self._totals['wins']:,} of {len(self):,} won"

    def of_games(self) -> dict[str, Any]:
        """An agent's part of the summary of an evaluation."""
        return {
            "wins": rate(self._totals["wins"], len(self)),
            **{
                f"mean_{key}": self._totals[key] / len(self)
                for key in ("score", "moves", "seconds")
            },
            "illegal_actions": self._totals["illegal_actions"],
            **({"refusals": self._totals["refusals"]} if self._reads_text else {}),
            "losses": {
                key: {str(value): count for value, count in sorted(counts.items())}
                for key, counts in self._losses.items()
            },
        }

    def of_verdicts(self) -> dict[str, Any]:
        """The figures in the summary of a solve."""
        verdicts, wins = ("winnable", "unwinnable", "unknown"), self._totals["wins"]
        return {
            **{verdict: rate(self.verdicts[verdict], len(self)) for verdict in verdicts},
            "mean_winning_moves": self._totals["moves"] / wins if wins else None,
            **{f"mean_{key}": self._totals[key] / len(self) for key in ("nodes", "seconds")},
            "max_seconds": self._slowest,
        }
