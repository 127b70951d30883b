"""Cutting a variant's endgames out of the planner's wins. The shipped ones are never made again."""

import gzip
import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import typer

from solitaire_gym.agents.search.shortening import shorten
from solitaire_gym.common.reading import read_json
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.families import for_each_family
from solitaire_gym.envs.engine.moves import Move
from solitaire_gym.envs.engine.positions import table_from_dict
from solitaire_gym.envs.engine.queries import moves_from, tables_along, unpacked
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.formats.records import GameRecord
from solitaire_gym.envs.game import Game

TEST_GAMES, TRAINING_GAMES = 200, 1000
MOVES_LEFT = for_each_family(spider=(5, 25, 60), maria=(5, 50, 65))
"""For each level. In the Maria family, greedy play hardly ever loses from 40 moves out."""
_SHORTENED = 200
"""Needless moves are dropped from the last so many, so that the count says how far the win is."""


def main(records: Path, out: Path) -> None:
    """RECORDS holds the planner's games of deals from 4000000 on, with 1,200 wins or more."""
    wins = (record for _, record in read_json(records) if record["won"])
    games = list(islice(wins, TEST_GAMES + TRAINING_GAMES))
    if len(games) < TEST_GAMES + TRAINING_GAMES:
        raise typer.BadParameter(f"{records} has only {len(games):,} wins")
    variant, last_deal = games[0]["variant"], games[-1]["deal"]
    lines, views = [], set[bytes]()
    for number, game in enumerate(games):
        for level, ending in enumerate(endings(game, views), 1):
            name = f"endgame{level}{'-test' * (number < TEST_GAMES)}"
            lines.append(json.dumps({"set": name} | ending, separators=(",", ":")))
    heading = (
        f"# Made by: solitaire-gym evaluate {variant} --agent planner --planner-nodes 300 "
        f"--deals 4000000-{last_deal} --records games.jsonl\n"
        f"# and then: python -m benchmarks.endgames games.jsonl seeds/{out.name}"
    )
    out.write_bytes(gzip.compress("\n".join([heading, *lines, ""]).encode(), mtime=0))


def endings(record: GameRecord, views: set[bytes]) -> Iterator[GameRecord]:
    """A won record for each level. One that would look like one of the `views` starts earlier."""
    tables, played = table_from_dict(record), []
    for move in record["moves"]:
        played.append((tables.copy(), packed := moves_from(tables)[Move.parse(move)]))
        rules.play(tables[0], packed)
    (start, *_), moves = zip(*played[-_SHORTENED:], strict=True)
    line = shorten(start, list(moves))
    games = [Game(table) for table in tables_along(start, line)[:, None]]
    for left in MOVES_LEFT[find_variant(record["variant"]).family]:
        while (view := games[-left - 1].observe("board").tobytes()) in views:
            left += 1
        views.add(view)
        proof = [str(move) for move in unpacked(start, line[-left:])]
        about = {"from_deal": record["deal"], "sees_all": True, "won": True, "moves": proof}
        yield games[-left - 1].to_dict() | about


if __name__ == "__main__":
    typer.run(main)
