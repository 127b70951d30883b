"""Records as a Minari dataset."""

import json
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import filelock
import gymnasium
import numpy as np

from solitaire_gym.common.errors import InputError, quote
from solitaire_gym.common.parallel.packing import WorkerError
from solitaire_gym.common.parallel.pool import pool_workers
from solitaire_gym.common.text import printable
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.formats.trajectories import Records, of_one_variant, trajectories
from solitaire_gym.envs.runtime.options import STEP_LIMIT

_EPISODES_AT_ONCE = 32


def export_minari(
    records: Records,
    dataset_id: str,
    *,
    observation: str = "flat",
    reward: str = "shaped",
    mask_repeats: bool = True,
    reveal: bool = False,
) -> Path:
    """Write records as a local dataset for `minari.load_dataset`. It needs the `[minari]` extra.

    The episodes are those of `trajectories`, less any without a move. Their `infos` hold
    `action_mask` and `is_success`. Their metadata hold the `options` that reset the recovered env
    to their start, `sees_all`, and any `deal` and `agent`. The dataset appears only once it is
    whole.

    Args:
        records: A records file, or a list of records, all of one variant.
        dataset_id: Minari's name for it, such as `"spider2/planner-v0"`.
        observation: `"flat"` or `"board"`.
        reward: `"shaped"`, `"sparse"` or `"score"`.
        mask_repeats: Also mask the moves that lead back, as the env does. A record that makes such
            a move needs False.
        reveal: Show the hidden cards in the observations.

    Returns:
        The dataset's folder, under `MINARI_DATASETS_PATH` or `~/.minari/datasets`.

    Raises:
        InputError: Minari is missing, the name is malformed or taken, a record does not replay,
            the variants differ, or there are no moves.
        OSError: The dataset could not be written, as on a full disk. Nothing is left of it.
    """
    try:
        import h5py  # noqa: F401
        import minari
    except ModuleNotFoundError:
        raise InputError(
            'export_minari needs the [minari] extra: run pip install ".[minari]" in a clone'
        ) from None
    from minari.dataset.minari_storage import MinariStorage
    from minari.namespace import create_namespace, list_local_namespaces
    from minari.storage import get_dataset_path

    namespace, folder = _namespace_of(dataset_id), get_dataset_path(dataset_id)
    if folder.exists():
        raise InputError(f"the dataset {dataset_id} already exists, in {folder}")
    options: dict[str, Any] = {"observation": observation, "reward": reward}
    options |= {"mask_repeats": mask_repeats, "reveal": reveal}
    episodes = of_one_variant(trajectories(records, **options))
    first = next(episodes)
    spec = gymnasium.spec(find_variant(first["variant"]).env_id)
    spec = replace(spec, kwargs=spec.kwargs | options)
    env, episodes = gymnasium.make(spec), chain([first], episodes)
    # HDF5 crashes its process when a write fails, so it gets one of its own.
    with _draft_folder(get_dataset_path()) as draft, pool_workers(1) as workers:
        storage = MinariStorage.new(draft / "data", env.observation_space, env.action_space)
        longest = 0
        while some := list(islice(episodes, _EPISODES_AT_ONCE)):
            longest = max(longest, *(len(each["actions"]) for each in some))
            try:
                next(workers(partial(_append, storage), [some]))
            except (OSError, RuntimeError, WorkerError) as error:
                raise OSError(f"cannot write {folder}, as on a full disk") from error
        if longest > STEP_LIMIT:
            spec = replace(spec, kwargs=spec.kwargs | {"max_steps": longest})
        about = {"dataset_id": dataset_id, "minari_version": minari.__version__}
        storage.update_metadata(about | {"env_spec": spec.to_json()})
        if namespace and namespace not in list_local_namespaces():
            create_namespace(namespace)
        return draft.rename(folder)


@contextmanager
def _draft_folder(root: Path) -> Iterator[Path]:
    """An empty folder that Minari does not list. Those that killed exports left are deleted."""
    for left in root.glob(".partial-*/dataset"):
        with suppress(OSError):  # Its export is still at work.
            with filelock.FileLock(left.with_name("lock"), timeout=0):
                shutil.rmtree(left)
            shutil.rmtree(left.parent)
    with (
        tempfile.TemporaryDirectory(prefix=".partial-", dir=root) as temporary,
        filelock.FileLock(Path(temporary, "lock")),
    ):
        (draft := Path(temporary, "dataset")).mkdir()
        yield draft


def _append(storage: Any, episodes: list[dict[str, Any]]) -> None:
    """Runs in the worker. h5py would only print the errors that it meets as it closes an array."""
    sys.excepthook = lambda *_: os._exit(1)
    sys.unraisablehook = lambda _: os._exit(1)
    first = storage.total_episodes
    storage.update_episodes(map(_buffer, episodes))
    storage.update_episode_metadata(map(_metadata, episodes), range(first, first + len(episodes)))


def _metadata(episode: dict[str, Any]) -> dict[str, Any]:
    """HDF5 holds no None, and only text that is UTF-8."""
    named = {"agent": printable(episode["agent"])} if episode["agent"] is not None else {}
    dealt = episode["reset_options"] if "deal" in episode["reset_options"] else {}
    return named | dealt | {"sees_all": episode["sees_all"]}


def _namespace_of(dataset_id: str) -> str:
    from minari.dataset.minari_dataset import parse_dataset_id

    with suppress(TypeError, ValueError):
        return str(parse_dataset_id(dataset_id)[0] or "")
    raise InputError(f"a dataset's name is like spider2/planner-v0, not {quote(dataset_id)}")


def _buffer(episode: dict[str, Any]) -> Any:
    """Minari keeps the observation and `info` of the reset too, so they have one row more."""
    from minari.data_collector import EpisodeBuffer

    is_last = np.arange(len(episode["actions"]) + 1) == len(episode["actions"])
    arrays: dict[str, Any] = {
        "observations": np.vstack([episode["observations"], episode["final_observation"]]),
        "actions": episode["actions"],
        "rewards": episode["rewards"],
        "terminations": is_last[1:] & episode["terminated"],
        "truncations": is_last[1:] & episode["truncated"],
    }
    masks = np.vstack([episode["masks"], episode["final_mask"]])
    infos = {"action_mask": masks, "is_success": is_last & episode["won"]}
    options = episode["reset_options"]
    if "position" in options:  # As text, since HDF5 holds no lists of unequal lengths.
        options = {"position": json.dumps(options["position"])}
    return EpisodeBuffer(**arrays, infos=infos, options=options)
