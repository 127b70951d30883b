"""States whose hidden cards are drawn at random, for searches that may not see them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from solitaire_gym.common.errors import InputError
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.cards import DECK_SIZE
from solitaire_gym.envs.engine.hashing import mix
from solitaire_gym.envs.engine.masks import NO_ACTION
from solitaire_gym.envs.engine.moves import MAX_MOVES
from solitaire_gym.envs.engine.sampling import streams_from
from solitaire_gym.envs.engine.table import HOME, TABLE, Array, Table, blank_tables, height
from solitaire_gym.envs.engine.variants import VARIANTS, Variant, find_variants
from solitaire_gym.envs.jit.compiled import compiled, inlined
from solitaire_gym.envs.jit.intrinsics import scratch
from solitaire_gym.envs.observations.board import BOARD_SIZE, write_board
from solitaire_gym.envs.observations.reading import boards_of, sample_table, visible_tables
from solitaire_gym.envs.runtime.episodes import NO_DEAL, NO_MOVE
from solitaire_gym.envs.runtime.repeats import can_be_undone
from solitaire_gym.envs.runtime.states import (
    actions_of,
    blank_states,
    checked_states,
    heads_of,
    sealed,
)


def sample_states(
    variant: str | Sequence[str], observations: Any, seed: int | None = None, *, past: Any = None
) -> Array:
    """Make a state for each observation, with its unseen cards drawn at random.

    Every arrangement that a view allows is equally likely, and each row is drawn by itself: repeat
    an observation to get many samples of it. No hidden card is read, even if it is revealed.

    Args:
        variant: A variant's name or env id, or for a mixed batch one for each observation.
        observations: One `"board"` or `"flat"` observation, or a batch of them. Or states from
            `get_state`, whose samples keep all that a player knows: the repeat history, the score
            and the step count.
        seed: The same seed and views give the same states. With None each call differs.
        past: The earlier observations of the game, oldest first, if all rows show one position.
            The samples then have the game's repeat history, and so the env's mask.

    Returns:
        An array of states for `set_state`. Those from observations have taken no steps and made
        no moves, and without `past` they remember no position.

    Raises:
        InputError: No game of that variant has such an observation, or the seed or `past` is wrong.
    """
    variants = find_variants(variant)
    if _are_states(observations):
        if past is not None:
            raise InputError("states hold their own past, so give none")
        states = checked_states(observations, variants).copy()
        boards = np.empty((len(states), BOARD_SIZE), np.int8)
        _look(heads_of(states), boards)
    else:
        boards, states = _states_of(variants, boards_of(observations), past)
    if (row := _sample(boards, streams_from(seed, len(boards)), heads_of(states))) >= 0:
        name = VARIANTS[states["table"]["variant"][row]].name
        raise InputError(f"no game of {name} has observation {row:,}")
    return sealed(states)


def _are_states(given: Any) -> bool:
    first = given[0] if isinstance(given, list | tuple) and given else given
    return getattr(getattr(first, "dtype", None), "names", None) is not None


def _states_of(variants: list[Variant], boards: Array, past: Any) -> tuple[Array, Array]:
    """States that lack only their cards, and the boards at which their histories start."""
    if len(variants) not in (1, len(boards)):
        raise InputError(f"give one variant or {len(boards):,}, not {len(variants):,}")
    actions = np.empty(0, np.uint8)
    if past is not None and len(past) and len(boards):
        if (boards != boards[0]).any():
            raise InputError("past is of one game, so all the observations must be the same")
        seen = np.vstack([boards_of(past), boards[:1]])
        actions = np.empty(len(seen), np.uint8)
        origin, count = _trace(visible_tables(variants[0], seen), seen, actions)
        if origin < 0:
            raise InputError(f"no move leads from observation {count:,} of past to the next")
        boards, actions = seen[[origin] * len(boards)], actions[:count]
    states = blank_states(len(boards), len(actions))
    states["table"] = blank_tables(variants[0])
    states["table"]["variant"] = [VARIANTS.index(each) for each in variants]
    states["table"]["moves"], states["remembered"] = -len(actions), len(actions)
    states["last_move"] = NO_MOVE
    actions_of(states)[:, : len(actions)] = actions
    return boards, states


@compiled
def _trace(tables: Array, boards: Array, actions: Array) -> tuple[int, int]:
    """Write the actions of the repeat history that ends at the last table.

    Returns the row where it starts and its length; or -1, and a row that no move leads on from.
    """
    origin = count = 0
    for row in range(len(tables) - 1):
        table = tables[row]
        if _shows(table, boards[row + 1]):  # The action was masked.
            continue
        action, can_return = _action_to(table, boards[row + 1])
        if action == NO_ACTION:
            return -1, row
        actions[count] = action
        origin, count = (origin, count + 1) if can_return else (row + 1, 0)
    return origin, count


@inlined
def _action_to(table: Table, board: Array) -> tuple[int, bool]:
    """The action that leads to a board, and whether it can be undone."""
    moves, after = scratch(MAX_MOVES, np.int16), scratch(1, TABLE)
    for move in moves[: rules.legal_moves(table, moves)]:
        after[0] = table
        rules.play(after[0], move)
        if _shows(after[0], board):
            none_left = height(after[0], HOME) == height(table, HOME)
            return rules.action_of(table, move), none_left and can_be_undone(table, move)
    # A run that a dealt or turned card completes cannot be foreseen.
    is_later = board[DECK_SIZE - 1 - height(table, HOME)] == 0
    return (0 if is_later else NO_ACTION), False


@inlined
def _shows(table: Table, board: Array) -> bool:
    """A card that has just turned up is not known, and so matches any."""
    own, same = scratch(BOARD_SIZE, np.int8), True
    write_board(table, False, own)
    for index in range(BOARD_SIZE):
        same &= own[index] == board[index] or (own[index] == 0 and index < table.start[HOME])
    return same


@compiled
def _look(heads: Array, boards: Array) -> None:
    for row in range(len(heads)):
        write_board(heads[row].table, False, boards[row])


@compiled
def _sample(boards: Array, streams: Array, heads: Array) -> int:
    """Returns the first row that no game has, or -1."""
    for row in range(len(boards)):
        state = heads[row]
        if not sample_table(boards[row], streams[row], state.table):
            return row
        state.deal, state.stream = NO_DEAL, mix(streams[row])
    return -1
