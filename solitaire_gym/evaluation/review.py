"""Where an agent loses: the move that spoiled each lost game, and its chance's largest falls."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from solitaire_gym.agents.solver.limits import Limits
from solitaire_gym.agents.solver.search import solve
from solitaire_gym.common.errors import InputError
from solitaire_gym.common.parallel.workers import open_workers
from solitaire_gym.common.progress import progress_bar
from solitaire_gym.common.reading import PathLike
from solitaire_gym.common.versions import versions
from solitaire_gym.envs.engine.moves import Move
from solitaire_gym.envs.engine.positions import has_unknown_cards
from solitaire_gym.envs.formats.records import GameRecord, end_of, read_records, replay
from solitaire_gym.envs.game import Game, tables_of
from solitaire_gym.evaluation.chances import Change, blind_chance, cause_of, chances_along
from solitaire_gym.evaluation.evaluate import SUMMARY_FORMAT

DEFAULT_NODES = 1_000_000
_FALLS, _SMALLEST_FALL = 3, 0.01
SPOILED = ("proved", "suspected")
"""The findings that name a move."""


def review(path: PathLike, limits: Limits, jobs: int, progress: bool) -> dict[str, Any]:
    """A summary of the lost games in a records file. Raises `InputError` if it is not one."""
    played, lost = Counter[str](), []
    for number, record in enumerate(read_records(path), 1):
        played[agent := str(record.get("agent") or "unnamed")] += 1
        if (end := end_of(record)) != "won":
            lost.append(record | {"agent": agent, "number": number, "end": end})
    if not played:
        raise InputError(f"{path} holds no records")
    games = []
    with open_workers(jobs, None) as workers, progress_bar("review", progress) as report:
        for game in workers(ReviewJob(limits), lost):
            games.append(game)
            report(len(games) / len(lost), f"{len(games):,} of {len(lost):,} lost games")
    by_agent = defaultdict(list)
    for game in games:
        by_agent[game["agent"]].append(game)
    return {
        "format": SUMMARY_FORMAT,
        "settings": asdict(limits),
        "versions": versions(),
        "agents": {agent: _totals(count, by_agent[agent]) for agent, count in played.items()},
        "games": games,
    }


@dataclass(frozen=True)
class ReviewJob:
    """Reviews one lost game. The limits hold for each position that the solver is given."""

    limits: Limits

    def __call__(self, record: GameRecord) -> dict[str, Any]:
        games, moves = list(replay(record)), record["moves"]
        last, finding = self._last_winnable(games)
        found = {key: record.get(key) for key in ("number", "agent", "variant", "deal", "end")}
        found |= {"moves": len(moves), "finding": finding, "last_winnable": last}
        if last is not None and finding in SPOILED:
            found["spoiled_by"] = _move(games, moves, last)
        chances = chances_along(games)
        return found | {"falls": list(_largest_falls(games, moves, chances))}

    def _last_winnable(self, games: Sequence[Game]) -> tuple[int | None, str]:
        """Every position before a winnable one is winnable too, so halving finds the last."""
        if has_unknown_cards(tables_of(games[0])):
            return None, "cards not known"
        if (verdict := self._verdict(games[0])) == "unwinnable":
            return None, "lost from the start"
        if (after := self._verdict(games[-1])) == "winnable":
            return len(games) - 1, "winnable to the end"
        won, lost = 0 if verdict == "winnable" else -1, len(games) - 1
        while lost - won > 1:
            middle = (won + lost) // 2
            if (verdict := self._verdict(games[middle])) == "winnable":
                won = middle
            else:
                lost, after = middle, verdict
        if won < 0:
            return None, "no win found"
        return won, "proved" if after == "unwinnable" else "suspected"

    def _verdict(self, game: Game) -> str:
        return solve(game, **asdict(self.limits)).verdict


def _largest_falls(
    games: Sequence[Game], moves: Sequence[str], chances: Sequence[float]
) -> Iterator[dict[str, Any]]:
    falls = -np.diff(chances)
    for index in np.argsort(-falls, kind="stable")[:_FALLS].tolist():
        if falls[index] >= _SMALLEST_FALL:
            blind = blind_chance(games[index], Move.parse(moves[index]))
            change = Change(chances[index], blind, chances[index + 1])
            yield _move(games, moves, index) | {
                "from": change.before,
                "to": change.after,
                "cost": change.cost,
                "luck": change.luck,
                "cause": cause_of(change.cost, change.luck),
            }


def _kind_of(move: str, before: Game, after: Game) -> str:
    if move == "deal":
        return "deal"
    turned = before.to_dict()["face_down"] != after.to_dict()["face_down"]
    return "turns a card" if turned else "other"


def _move(games: Sequence[Game], moves: Sequence[str], index: int) -> dict[str, Any]:
    """The move from `games[index]`."""
    return {
        "number": index + 1,
        "move": moves[index],
        "kind": _kind_of(moves[index], games[index], games[index + 1]),
        "stock": len(games[index].to_dict()["stock"]),
    }


def _totals(played: int, games: Sequence[dict[str, Any]]) -> dict[str, Any]:
    spoilers = [game["spoiled_by"] for game in games if "spoiled_by" in game]
    largest = [game["falls"][0] for game in games if game["falls"]]
    return {
        "games": played,
        "lost": len(games),
        "findings": _counted(game["finding"] for game in games),
        "spoiled_by": _counted(move["kind"] for move in spoilers),
        "median_move": float(np.median([m["number"] for m in spoilers])) if spoilers else None,
        "median_stock": float(np.median([m["stock"] for m in spoilers])) if spoilers else None,
        "largest_fall_at": _counted(fall["kind"] for fall in largest),
        "largest_fall_by": _counted(fall["cause"] for fall in largest),
    }


def _counted(names: Iterable[str]) -> dict[str, int]:
    return dict(Counter(names).most_common())
