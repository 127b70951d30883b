"""Records as arrays, for imitation learning."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from solitaire_gym.common.errors import InputError
from solitaire_gym.common.reading import PathLike
from solitaire_gym.envs.data.records import checked_record, read_records
from solitaire_gym.envs.engine.game import Game, tables_of
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.runtime.batch import Batch
from solitaire_gym.envs.runtime.options import MAX_STEP_LIMIT, EnvOptions
from solitaire_gym.envs.translation import line_actions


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


def demonstrations(
    records: PathLike | Iterable[Mapping[str, Any]],
    *,
    observation: str = "flat",
    reveal: bool = False,
) -> Demonstrations:
    """Replay records through the env, and collect what it shows.

    Args:
        records: A records file, or a list of records, all of one variant.
        observation: `"flat"` or `"board"`.
        reveal: Show the hidden cards in the observations.

    Returns:
        The observations, masks and actions of all the games, one after another.

    Raises:
        InputError: A record does not replay, the variants differ, or there are no moves.
    """
    is_path = isinstance(records, str | os.PathLike)
    checked = read_records(records) if is_path else map(checked_record, records)  # type: ignore[arg-type]
    batch, rows = None, []
    for record in checked:
        game, variant = Game.from_dict(record), find_variant(record["variant"])
        options = EnvOptions(variant, observation, reveal=reveal, max_steps=MAX_STEP_LIMIT)
        batch = batch or Batch(options, 1)
        if batch.options != options:
            raise InputError(f"the records mix {batch.options.variant.name} and {variant.name}")
        frame = batch.start([tables_of(game)])
        for action in line_actions(game, record["moves"]):
            if frame.outcomes["end"][0]:
                break  # A stuck Maria game may still turn its stock, but its episode is over.
            rows.append((frame.observations[0], frame.masks[0], action))
            frame = batch.step([action], autoreset=False)
    if not rows:
        raise InputError("the records hold no moves")
    return Demonstrations(*map(np.array, zip(*rows, strict=True)))
