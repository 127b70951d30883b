"""Records as arrays, for imitation and offline learning."""

import io
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from solitaire_gym.common.errors import InputError, quote
from solitaire_gym.common.reading import PathLike, at_line, read_json
from solitaire_gym.envs.engine.positions import require_all_cards
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.engine.variants import VARIANTS, find_variant
from solitaire_gym.envs.formats.records import checked_record
from solitaire_gym.envs.game import Game, tables_of
from solitaire_gym.envs.runtime.batch import Batch
from solitaire_gym.envs.runtime.episodes import ENDS, PLAYING, STUCK, WON
from solitaire_gym.envs.runtime.options import EnvOptions
from solitaire_gym.envs.translation import line_actions

Records: TypeAlias = PathLike | Iterable[Mapping[str, Any]]
_Replay: TypeAlias = Callable[[Mapping[str, Any]], dict[str, Any]]


class _RepeatError(InputError):
    """A record goes back to a position that it has left."""


class Demonstrations(NamedTuple):
    """Arrays with one row for each action taken.

    Attributes:
        observations: What the env showed before the action.
        masks: The actions that were allowed, as int8.
        actions: The action taken.
    """

    observations: Array
    masks: Array
    actions: Array


def trajectories(
    records: Records,
    *,
    observation: str = "flat",
    reward: str = "shaped",
    mask_repeats: bool = True,
    reveal: bool = False,
) -> Iterator[dict[str, Any]]:
    """Replay records through the env, one episode at a time, so that memory stays flat.

    Args:
        records: A records file, or a list of records.
        observation: `"flat"` or `"board"`.
        reward: `"shaped"`, `"sparse"` or `"score"`.
        mask_repeats: Also mask the moves that lead back, as the env does. A record that makes such
            a move needs False.
        reveal: Show the hidden cards in the observations.

    Returns:
        A dictionary for each record. `observations`, `masks`, `actions` and `rewards` have a row
        for each action, and `final_observation` and `final_mask` follow the last. `won`,
        `terminated` and `end` give the outcome, and `truncated` means that the record stops before
        the game's end. `variant`, `deal` and `agent` are the record's own, `sees_all` says
        whether that agent saw the hidden cards, and `reset_options` start the same game in an env.

    Raises:
        InputError: An argument is wrong or, once it is reached, a record does not replay.
    """
    options = EnvOptions(VARIANTS[0], observation, reward, mask_repeats, reveal)
    return replay_each(records, partial(_episode, options=options))


def demonstrations(
    records: Records, *, observation: str = "flat", reveal: bool = False
) -> Demonstrations:
    """Replay records through the env, and collect all that it shows at once.

    Repeats are masked, except in a game that makes one, whose player cannot have had such masks.

    Args:
        records: A records file, or a list of records, all of one variant.
        observation: `"flat"` or `"board"`.
        reveal: Show the hidden cards in the observations.

    Returns:
        The observations, masks and actions of all the games, one after another.

    Raises:
        InputError: A record does not replay, the variants differ, or there are no moves.
    """
    options = EnvOptions(VARIANTS[0], observation, reveal=reveal)

    def as_played(record: Mapping[str, Any]) -> dict[str, Any]:
        with suppress(_RepeatError):
            return _episode(record, options)
        return _episode(record, replace(options, mask_repeats=False))

    episodes = of_one_variant(replay_each(records, as_played))
    columns = zip(
        *([each[key] for key in Demonstrations._fields] for each in episodes), strict=True
    )
    return Demonstrations(*map(np.concatenate, columns))


def of_one_variant(episodes: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """The episodes that have a move. Raises InputError if none has, or if the variants differ."""
    variant, has_moves = None, False
    for episode in episodes:
        if (variant := variant or episode["variant"]) != episode["variant"]:
            raise InputError(f"the records mix {variant} and {episode['variant']}")
        if len(episode["actions"]):
            has_moves = True
            yield episode
    if not has_moves:
        raise InputError("the records hold no moves")


def saw_all(record: Mapping[str, Any]) -> bool:
    """Whether a record's agent saw the hidden cards. Only the solver gives a verdict."""
    return record.get("sees_all") is True or "verdict" in record


def replay_each(records: Records, replay: _Replay) -> Iterator[dict[str, Any]]:
    """What `replay` makes of each record. In a file, a refusal names the line."""
    if isinstance(records, str | os.PathLike):
        return _from_file(records, replay)
    if not isinstance(records, Iterable) or isinstance(records, Mapping | io.IOBase):
        raise InputError(
            f"give the path of a records file or a list of records, not {quote(records)}"
        )
    return map(replay, records)


def _from_file(path: PathLike, replay: _Replay) -> Iterator[dict[str, Any]]:
    for number, record in read_json(path):
        with at_line(path, number):
            episode = replay(record)
        yield episode


def _reset_options(start: Game, deal: Any) -> dict[str, Any]:
    """The record's deal, unless its game began elsewhere."""
    with suppress(InputError):
        if Game.deal(start.variant, deal).to_dict() == start.to_dict():
            return {"deal": deal}
    return {"position": start.to_dict()}


def _episode(record: Mapping[str, Any], options: EnvOptions) -> dict[str, Any]:
    record = checked_record(record)
    start = Game.from_dict(record)
    require_all_cards(tables_of(start), "an episode")
    actions = line_actions(start, record["moves"])
    batch = Batch(
        replace(options, variant=find_variant(start.variant), max_steps=len(actions) + 1), 1
    )
    frame = batch.start([tables_of(start)])
    observations, masks = (array.repeat(len(actions) + 1, axis=0) for array in frame[:2])
    rewards, end = list[float](), int(frame.outcomes["end"][0])
    for step, action in enumerate(actions, 1):
        if end == STUCK:
            break  # A stuck Maria game may still turn its stock, but its episode is over.
        if not masks[step - 1, action]:
            raise _RepeatError(f"action {step} repeats a position, so give mask_repeats=False")
        gain, _, end, _ = batch.step_one(action, observations[step], masks[step])
        rewards.append(gain)
    steps = len(rewards)
    return {
        "observations": observations[:steps],
        "masks": masks[:steps],
        "actions": np.array(actions[:steps], np.int64),
        "rewards": np.array(rewards, np.float64),
        "final_observation": observations[steps],
        "final_mask": masks[steps],
        "won": end == WON,
        "terminated": end != PLAYING,
        "truncated": end == PLAYING,
        "end": ENDS[end],
        "sees_all": saw_all(record),
        "reset_options": _reset_options(start, record.get("deal")),
    } | {key: record.get(key) for key in ("variant", "deal", "agent")}
