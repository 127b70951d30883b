"""The plan of a sweep: its runs, the folders that hold them, and the deals that compare them."""

import json
import re
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import compress, count, filterfalse, islice
from pathlib import Path
from typing import Any

from solitaire_gym.common.errors import InputError
from solitaire_gym.common.writing import write_file
from solitaire_gym.envs.formats.deal_identity import among
from solitaire_gym.envs.formats.deal_sets import Deal, DealSet, read_deals
from solitaire_gym.envs.formats.named_sets import named_deals
from solitaire_gym.training.config.loading import load_config
from solitaire_gym.training.config.schema import Config
from solitaire_gym.training.runs.folder import require_empty
from solitaire_gym.training.runs.names import PLAN_FILE

_NAME_CHARACTERS = 120


def folder_names(settings: Sequence[Mapping[str, Any]], seeds: Sequence[int]) -> list[str]:
    """A name such as `ppo.gamma=0.99_seed=0` for each run. Any file system can hold them all."""
    stems = [
        "".join(f"{_plain(key)}={_plain(value)}_" for key, value in setting.items())
        for setting in settings
    ]
    stems = [stem[:_NAME_CHARACTERS] for stem in stems]
    times = Counter(stem.lower() for stem in stems)
    return [
        f"{stem}{f'setting={number}_' * (times[stem.lower()] > 1)}seed={seed}"
        for number, stem in enumerate(stems)
        for seed in seeds
    ]


def _plain(value: object) -> str:
    return re.sub(r"[^A-Za-z0-9.+-]+", "-", str(value)).strip(".").removeprefix("-").rstrip("-")


def choosing_deals(deals: DealSet, configs: Sequence[Config]) -> list[Deal]:
    """The deals that choose the best weights of any run of the same variant."""
    sets = {each.validation.deals for each in configs if each.variant == deals.variant.name}
    return [deal for each in sets for deal in read_deals(deals.variant, each)]


def held_out(deals: DealSet, choosing: Sequence[Deal]) -> list[Deal]:
    """The deals less those that choose weights, on which a run would look better than it is.

    Raises:
        InputError: None is left, and they are not validation deals, for which others can stand.
    """
    variant = deals.variant
    if left := list(compress(deals, (not each for each in among(variant, deals, choosing)))):
        return left
    validation = named_deals(variant, "validation")
    if not all(among(variant, deals, validation)):
        raise InputError(
            "these deals choose each run's best weights, so they cannot compare the runs; "
            "give the sweep other deals than validation.deals"
        )
    warnings.warn(
        "all these deals choose the best weights, so the runs are compared on as many of the "
        "numbers that follow the validation set",
        stacklevel=3,
    )
    taken = {deal for deal in choosing if isinstance(deal, int)}
    return list(islice(filterfalse(taken.__contains__, count(max(validation) + 1)), len(deals)))


def saved_plan(out: Path, deals: object, configs: Sequence[Config]) -> dict[str, Any] | None:
    """The plan in a folder, if any. Raises `InputError` if it is damaged or of another sweep."""
    if not (path := out / PLAN_FILE).is_file():
        return None
    try:
        saved: dict[str, Any] = json.loads(path.read_bytes())
        # Loading each config fills in the keys that later releases have added.
        kept = saved["deals"], [load_config(dict(run)).model_dump() for run in saved["runs"]]
        folders = saved.get("folders", ["."] * len(kept[1]))
        if len(folders) != len(kept[1]) or any(re.search(r"[/\\:]|^\.\.$", f) for f in folders):
            raise ValueError(folders)
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(f"cannot resume: {path} is damaged") from None
    if kept != (deals, [config.model_dump() for config in configs]):
        raise InputError(f"cannot resume: {out} holds a sweep with other settings")
    return saved


def write_plan(out: Path, deals: object, configs: Sequence[Config], folders: list[str]) -> None:
    """Raises `InputError` unless the folder is new or empty."""
    require_empty(out, "choose another --out, or --resume its sweep")
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot write to {out}: {error.strerror}") from None
    plan = {"deals": deals, "folders": folders, "runs": [each.model_dump() for each in configs]}
    write_file(out / PLAN_FILE, json.dumps(plan, indent=2))
