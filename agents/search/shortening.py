"""Making a line shorter.

A move is dropped, and the rest are replayed by what they mean (this card onto that one) rather
than by pile numbers. Moves that have become pointless fall away. If the line still ends in the same
position, but for the order of its piles, the shorter one stands.
"""

import numpy as np

from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.hashing import fingerprint
from solitaire_gym.envs.engine.masks import NO_ACTION
from solitaire_gym.envs.engine.moves import DEAL, MAX_MOVES, unpack
from solitaire_gym.envs.engine.rules import action_of
from solitaire_gym.envs.engine.table import HOME, TABLE, WASTE, Array, Table, card_at, top_card
from solitaire_gym.envs.jit.compiled import compiled, inlined
from solitaire_gym.envs.jit.intrinsics import scratch

_MAX_SKIPS = 3
_NO_MATCH = -1


def shorten(root: Array, line: list[int]) -> list[int]:
    """A line to the same end from an array of one table, no longer and with no repeats."""
    moves = np.array(line, np.int16)
    tables = np.empty(len(moves) + 1, TABLE)
    tables[0] = root[0]
    length = drop_moves(tables, moves, np.empty_like(moves))
    keys = [fingerprint(table, True, 0) for table in tables[: length + 1]]
    last_visit = {key: index for index, key in enumerate(keys)}
    short, index = [], last_visit[keys[0]]
    while index < length:
        short.append(int(moves[index]))
        index = last_visit[keys[index + 1]]
    return short


@compiled
def drop_moves(tables: Array, line: Array, spare: Array) -> int:
    """Shorten the line in place, keeping `tables[i]` the position before move i."""
    length = len(line)
    _follow(tables, line, 0, length)
    for dropped in range(length - 1, -1, -1):
        if dropped < length and line[dropped] != DEAL:
            count = _replay_without(tables, line, length, dropped, spare)
            if count != _NO_MATCH:
                length = dropped + count
                for index in range(count):
                    line[dropped + index] = spare[index]
                _follow(tables, line, dropped, length)
    return length


@compiled
def _follow(tables: Array, line: Array, first: int, length: int) -> None:
    for index in range(first, length):
        tables[index + 1] = tables[index]
        rules.play(tables[index + 1], line[index])


@compiled
def _replay_without(tables: Array, line: Array, length: int, dropped: int, rest: Array) -> int:
    """Write the moves that do without the dropped one, and return their number or _NO_MATCH."""
    moves, trial = scratch(MAX_MOVES, np.int16), scratch(1, TABLE)
    trial[0] = tables[dropped]
    table, count, skips = trial[0], 0, 0
    for index in range(dropped + 1, length):
        wanted, match = _meaning(tables[index], line[index]), _NO_MATCH
        for option in range(rules.legal_moves(table, moves)):
            move = moves[option]
            if _meaning(table, move) == wanted and action_of(table, move) != NO_ACTION:
                likeness = _likeness(move, line[index])
                if match == _NO_MATCH or likeness > _likeness(match, line[index]):
                    match = move
        if match == _NO_MATCH:
            skips += 1
            if skips > _MAX_SKIPS or line[index] == DEAL:
                return _NO_MATCH
            continue
        rules.play(table, match)
        rest[count] = match
        count += 1
    arrived = fingerprint(table, False, 0) == fingerprint(tables[length], False, 0)
    return count if arrived else _NO_MATCH


@inlined
def _meaning(table: Table, move: int) -> int:
    """The card that moves, whether it leaves the waste, and what it lands on."""
    if move == DEAL:
        return 0
    source, target, count = unpack(move)
    landing = 255 if target == HOME else top_card(table, target)
    return card_at(table, source, count - 1) | landing << 8 | int(source == WASTE) << 16


@inlined
def _likeness(move: int, original: int) -> int:
    source, target, _ = unpack(move)
    original_source, original_target, _ = unpack(original)
    return int(source == original_source) + int(target == original_target)
