"""The compiled reset and step behind every env, single or batched."""

import numpy as np

from solitaire_gym.envs.actions import (
    NO_ACTION,
    action_of,
    move_of,
)
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.cards import FACE_DOWN
from solitaire_gym.envs.engine.deals import deal, random_deal_number
from solitaire_gym.envs.engine.hashing import GOLDEN, mix, pile_share
from solitaire_gym.envs.engine.moves import DEAL, MAX_MOVES, unpack
from solitaire_gym.envs.engine.survey import SURVEY
from solitaire_gym.envs.engine.table import (
    CHUNK,
    HOME,
    STOCK,
    TABLE,
    WASTE,
    Array,
    Record,
    Table,
    card_at,
    height,
)
from solitaire_gym.envs.jit.compiled import by_item_type, compiled, inlined
from solitaire_gym.envs.jit.intrinsics import scratch
from solitaire_gym.envs.masks import WORDS, allows, bar, find_legal, write_mask
from solitaire_gym.envs.observations.board import write_board
from solitaire_gym.envs.observations.flat import write_flat
from solitaire_gym.envs.rewards import illegal_reward, play_for_reward

ENDS = ("", "won", "stuck", "repeats", "no_progress", "step_limit")
PLAYING, WON, STUCK, REPEATS, NO_PROGRESS, TRUNCATED = range(len(ENDS))
NO_DEAL = -1
"""In place of the number of a game that began from a position or a PySol deal."""
NO_MOVE = -1
_BLOCK = 16
"""Games that all move before any is read. A processor waits to read what it has just written."""

EPISODE = np.dtype(
    [
        ("table", TABLE),
        ("deal", np.int64),
        ("stream", np.uint64),  # The generator that draws this slot's next deal.
        ("first_start", np.int32),  # Where the starts of the slot's variant begin, and how many.
        ("start_count", np.int32),
        ("steps", np.int32),
        ("remembered", np.int32),  # How much of the slot's history is in use.
        ("idle", np.int32),  # Steps since the last irreversible event.
        ("patience", np.int32),
        ("max_steps", np.int32),
        ("last_move", np.int16),
        ("next_variant", np.int8),
        ("reward", np.int8),
        ("reveal", np.bool_),
        ("end", np.int8),
        ("reported", np.bool_),  # Whether a step has told of the end.
        ("survey", SURVEY),
        ("allowed", np.int64, WORDS),
    ],
    align=True,
)
START = np.dtype([("table", TABLE), ("deal", np.int64)], align=True)
OUTCOME = np.dtype(
    [
        ("reward", np.float64),
        ("deal", np.int64),
        ("score", np.int32),
        ("end", np.int8),
        ("illegal", np.bool_),
    ],
    align=True,
)


@compiled
def reset_games(
    chosen: Array,
    starts: Array,
    in_order: bool,
    episodes: Array,
    histories: Array | None,
    observations: Array,
    masks: Array,
    outcomes: Array,
) -> None:
    """Start the chosen games: game i at `starts[i]` if `in_order`, else at a random start."""
    for game in chosen:
        episode = episodes[game]
        _begin(episode, starts, game if in_order else -1)
        _look(episode, histories, game, observations[game], masks[game])
        _report(episode, 0.0, False, outcomes[game])


@compiled
def show_games(
    episodes: Array, histories: Array | None, observations: Array, masks: Array, outcomes: Array
) -> None:
    """Work out every game's mask and end afresh, and write what it shows."""
    for game in range(len(episodes)):
        episode = episodes[game]
        episode.end = PLAYING
        rules.survey(episode.table, episode.survey)
        _look(episode, histories, game, observations[game], masks[game])
        _report(episode, 0.0, False, outcomes[game])
        episode.reported &= episode.end != PLAYING


@compiled
def step_games(
    actions: Array,
    starts: Array,
    autoreset: bool,
    episodes: Array,
    histories: Array | None,
    observations: Array,
    masks: Array,
    outcomes: Array,
) -> None:
    """Step every game. With `autoreset`, one that has ended starts anew instead."""
    for first in range(0, len(episodes), _BLOCK):
        games = range(first, min(first + _BLOCK, len(episodes)))
        for game in games:
            episode, outcome = episodes[game], outcomes[game]
            restarts = autoreset and episode.reported
            outcome.reward, outcome.illegal, outcome.end = 0.0, False, restarts
            if restarts:
                _begin(episode, starts, -1)
            else:
                outcome.reward, outcome.illegal = _act(episode, actions[game])
        for game in games:
            episode, outcome = episodes[game], outcomes[game]
            restarted = outcome.end
            _look(episode, histories, game, observations[game], masks[game])
            _report(episode, outcome.reward, outcome.illegal, outcome)
            outcome.end = PLAYING if restarted else episode.end
            episode.reported = outcome.end != PLAYING


@compiled
def step_game(
    action: int, episodes: Array, histories: Array | None, observation: Array, mask: Array
) -> tuple[float, bool, int, int]:
    """Step the only game. Returns the reward, whether the action was illegal, end and score."""
    episode = episodes[0]
    reward, illegal = _act(episode, action)
    _look(episode, histories, 0, observation, mask)
    return reward, illegal, episode.end, rules.score(episode.table)


@compiled
def _begin(episode: Record, starts: Array, index: int) -> None:
    """Lay out `starts[index]`; for -1 a random start, or a random deal if there are none."""
    draw = np.uint64(0)
    if index < 0:
        episode.stream += GOLDEN
        draw = mix(episode.stream)
    if len(starts) == 0:
        episode.deal = random_deal_number(draw)
        episode.table.variant = episode.next_variant
        deal(episode.table, episode.deal)
    else:
        drawn = episode.first_start + np.int64(draw % np.uint64(max(episode.start_count, 1)))
        start = starts[index if index >= 0 else drawn]
        episode.table = start.table
        episode.deal = start.deal
    rules.survey(episode.table, episode.survey)
    episode.steps = episode.idle = episode.remembered = 0
    episode.last_move = NO_MOVE
    episode.end = PLAYING
    episode.reported = False


@inlined
def _act(episode: Record, action: int) -> tuple[float, bool]:
    """Returns the reward, and whether the action was illegal. After the end nothing moves."""
    if episode.end != PLAYING:
        return 0.0, True
    episode.steps += 1
    episode.idle += 1
    if not allows(episode.allowed, action):
        return illegal_reward(episode.reward), True
    table = episode.table
    move, home = move_of(table, action), height(table, HOME)
    episode.last_move = move
    irreversible = _is_irreversible(table, move)
    reward = play_for_reward(table, move, episode.reward)
    rules.survey_after(table, move, episode.survey)
    if irreversible or height(table, HOME) != home:
        episode.idle = episode.remembered = 0
    return reward, False


@inlined
def _is_irreversible(table: Table, move: int) -> bool:
    source, _, count = unpack(move)
    return bool((move == DEAL) | (source == WASTE) | (card_at(table, source, count) >= FACE_DOWN))


@inlined
def _look(
    episode: Record,
    histories: Array | None,
    game: int,
    observation: Array,
    mask: Array,
) -> None:
    """Work out the mask and the end, and write the observation.

    Without `histories` no repeat is masked, and Numba need not even compile that part.
    """
    table, found = episode.table, episode.survey
    rules.find_targets(table, found)
    find_legal(table, found, episode.allowed)
    all_repeat = False if histories is None else _mask_repeats(episode, histories[game]) == 0
    write_mask(table, episode.allowed, mask)
    _write_observation(table, episode.reveal, found, observation)

    if rules.is_won(table):
        episode.end = WON
    elif rules.is_stuck(table, found):
        episode.end = STUCK
    elif all_repeat:
        episode.end = REPEATS
    elif 0 < episode.patience <= episode.idle:
        episode.end = NO_PROGRESS
    elif episode.steps >= episode.max_steps:
        episode.end = TRUNCATED


@inlined
def _write_board(table: Table, reveal: bool, _: Record, board: Array) -> None:
    write_board(table, reveal, board)


_write_observation = by_item_type(int8=_write_board, float32=write_flat)


@compiled
def _mask_repeats(episode: Record, history: Array) -> int:
    """Remember this position, mask the moves that lead to a remembered one, count the rest."""
    table, trial, shares = episode.table, scratch(1, TABLE), scratch(CHUNK, np.uint64)
    here = np.uint64(height(table, STOCK))  # The table's fingerprint, pile by pile.
    for pile in range(WASTE + 1):
        shares[pile] = pile_share(table, pile, True, 0)
        here += shares[pile]
    if episode.remembered == 0 or history[episode.remembered - 1] != here:
        history[episode.remembered] = here
        episode.remembered += 1
    moves, allowed = scratch(MAX_MOVES, np.int16), 0
    for index in range(rules.legal_moves(table, moves)):
        move = moves[index]
        action = action_of(table, move)
        if action == NO_ACTION:
            continue
        repeats = False
        if episode.remembered > 1 and not _is_irreversible(table, move):
            trial[0] = table
            rules.play(trial[0], move)
            source, target, _ = unpack(move)
            there = here - shares[source] + pile_share(trial[0], source, True, 0)
            if target != HOME:
                there += pile_share(trial[0], target, True, 0) - shares[target]
            for past in range(episode.remembered):
                repeats |= history[past] == there
        if repeats:
            bar(episode.allowed, action)
        allowed += not repeats
    return allowed


@inlined
def _report(episode: Record, reward: float, illegal: bool, outcome: Record) -> None:
    outcome.reward = reward
    outcome.illegal = illegal
    outcome.end = episode.end
    outcome.deal = episode.deal
    outcome.score = rules.score(episode.table)
