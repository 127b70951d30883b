"""The compiled reset and step behind every env, single or batched."""

import numpy as np

from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.cards import FACE_DOWN
from solitaire_gym.envs.engine.deals import deal, random_deal_number
from solitaire_gym.envs.engine.hashing import GOLDEN, mix
from solitaire_gym.envs.engine.masks import WORDS, allows
from solitaire_gym.envs.engine.moves import DEAL, unpack
from solitaire_gym.envs.engine.rewards import illegal_reward, play_for_reward
from solitaire_gym.envs.engine.survey import SURVEY
from solitaire_gym.envs.engine.table import (
    HOME,
    TABLE,
    WASTE,
    Array,
    Record,
    Table,
    card_at,
    height,
)
from solitaire_gym.envs.jit.compiled import by_item_type, compiled, inlined
from solitaire_gym.envs.observations.board import write_board
from solitaire_gym.envs.observations.flat import write_flat
from solitaire_gym.envs.runtime.repeats import FILTER_WORDS, mask_repeats, remember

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
        ("remembered", np.int32),  # The moves in its repeat history.
        ("idle", np.int32),  # Steps without progress.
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
        # These count only while some move is remembered.
        ("history", np.int64),  # Where it begins among the batch's histories.
        ("hash", np.int64),
        ("filter", np.int64, FILTER_WORDS),
        ("origin", TABLE),  # The position at which it starts.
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
        _look(episode, histories, observations[game], masks[game])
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
        _look(episode, histories, observations[game], masks[game])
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
                outcome.reward, outcome.illegal = _act(episode, actions[game], histories)
        for game in games:
            episode, outcome = episodes[game], outcomes[game]
            restarted = outcome.end
            _look(episode, histories, observations[game], masks[game])
            _report(episode, outcome.reward, outcome.illegal, outcome)
            outcome.end = PLAYING if restarted else episode.end
            episode.reported = outcome.end != PLAYING


@compiled
def step_game(
    action: int, episodes: Array, histories: Array | None, observation: Array, mask: Array
) -> tuple[float, bool, int, int]:
    """Step the only game. Returns the reward, whether the action was illegal, end and score."""
    episode = episodes[0]
    reward, illegal = _act(episode, action, histories)
    _look(episode, histories, observation, mask)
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
def _act(episode: Record, action: int, histories: Array | None) -> tuple[float, bool]:
    """Returns the reward, and whether the action was illegal. After the end nothing moves."""
    if episode.end != PLAYING:
        return 0.0, True
    episode.steps += 1
    episode.idle += 1
    if not allows(episode.allowed, action):
        return illegal_reward(episode.reward), True
    table = episode.table
    move, home = rules.move_of(table, episode.survey, action), height(table, HOME)
    episode.last_move = move
    episode.idle *= not _shows_progress(table, move)
    if histories is not None:
        remember(episode, action, move, histories)
    reward = play_for_reward(table, move, episode.reward)
    rules.survey_after(table, move, episode.survey)
    if height(table, HOME) != home:
        episode.idle = episode.remembered = 0
    return reward, False


@inlined
def _shows_progress(table: Table, move: int) -> bool:
    source, _, count = unpack(move)
    return bool((move == DEAL) | (source == WASTE) | (card_at(table, source, count) >= FACE_DOWN))


@inlined
def _look(episode: Record, histories: Array | None, observation: Array, mask: Array) -> None:
    """Work out the mask and the end, and write the observation.

    Without `histories` no repeat is masked, and Numba need not even compile that part.
    """
    table, found = episode.table, episode.survey
    rules.find_targets(table, found)
    rules.find_legal(table, found, episode.allowed)
    all_repeat = False if histories is None else mask_repeats(episode, histories)
    rules.write_mask(table, episode.allowed, mask)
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


@inlined
def _report(episode: Record, reward: float, illegal: bool, outcome: Record) -> None:
    outcome.reward = reward
    outcome.illegal = illegal
    outcome.end = episode.end
    outcome.deal = episode.deal
    outcome.score = rules.score(episode.table)
