"""Records as a Minari dataset."""

import tempfile
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from solitaire_gym.common.errors import InputError, quote
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.formats.trajectories import Records, of_one_variant, trajectories


def export_minari(
    records: Records,
    dataset_id: str,
    *,
    observation: str = "flat",
    reward: str = "shaped",
    mask_repeats: bool = False,
    reveal: bool = False,
) -> Path:
    """Write records as a local dataset for `minari.load_dataset`. It needs the `[minari]` extra.

    The episodes are those of `trajectories`, less any without a move. Their `infos` hold
    `action_mask` and `is_success`. The dataset appears only once it is whole.

    Args:
        records: A records file, or a list of records, all of one variant.
        dataset_id: Minari's name for it, such as `"spider2/planner-v0"`.
        observation: `"flat"` or `"board"`.
        reward: `"shaped"`, `"sparse"` or `"score"`.
        mask_repeats: Also mask the moves that lead back, as `evaluate` does.
        reveal: Show the hidden cards in the observations.

    Returns:
        The dataset's folder, under `MINARI_DATASETS_PATH` or `~/.minari/datasets`.

    Raises:
        InputError: Minari is missing, the name is malformed or taken, a record does not replay,
            the variants differ, or there are no moves.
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
    # Minari lists no folder whose name starts with a dot.
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=get_dataset_path()) as temporary:
        (draft := Path(temporary, "dataset")).mkdir()
        storage = MinariStorage.new(draft / "data", env_spec=spec, data_format="hdf5")
        storage.update_metadata({"dataset_id": dataset_id, "minari_version": minari.__version__})
        storage.update_episodes(map(_buffer, chain([first], episodes)))
        if namespace and namespace not in list_local_namespaces():
            create_namespace(namespace)
        return draft.rename(folder)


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
    return EpisodeBuffer(
        **arrays, infos={"action_mask": masks, "is_success": is_last & episode["won"]}
    )
