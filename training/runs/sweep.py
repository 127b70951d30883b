"""One config trained over several seeds and values, with a mean and interval for each setting."""

import itertools
import json
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from solitaire_gym.agents import migrations
from solitaire_gym.common.errors import InputError, quote
from solitaire_gym.common.outputs import is_among
from solitaire_gym.common.parallel.workers import open_workers
from solitaire_gym.common.progress import progress_bar
from solitaire_gym.common.reading import PathLike
from solitaire_gym.common.writing import clear_partial_files, user_path, write_file
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.formats.deal_identity import among, each_once
from solitaire_gym.envs.formats.deal_sets import Deal, DealSet, read_deals
from solitaire_gym.evaluation.evaluate import SUMMARY_FORMAT
from solitaire_gym.evaluation.protocol import protocol_of
from solitaire_gym.evaluation.reports.words import setting_name
from solitaire_gym.evaluation.statistics import method_difference, method_rate, rate
from solitaire_gym.training.config.loading import ConfigSource, folded_key
from solitaire_gym.training.runs.curve import PICTURE, draw_curves, read_history
from solitaire_gym.training.runs.folder import unless_busy
from solitaire_gym.training.runs.names import CURVES_FILE, PROGRESS_FILE, SWEEP_FILE
from solitaire_gym.training.runs.plan import (
    choosing_deals,
    folder_names,
    held_out,
    saved_plan,
    write_plan,
)
from solitaire_gym.training.runs.train import warn_of_ignored_keys
from solitaire_gym.training.runs.trials import Trial, input_files, write_files

MAX_RUNS = 10_000


def sweep(
    config: PathLike | Mapping[str, Any],
    out: PathLike,
    *,
    seeds: Sequence[int] = (0, 1, 2),
    vary: Mapping[str, Sequence[Any]] | None = None,
    overrides: Mapping[str, Any] | None = None,
    deals: Any = "validation",
    resume: bool = False,
    jobs: int = 1,
    ray: str | None = None,
    progress: bool = False,
) -> dict[str, Any]:
    """Train every combination of the `vary` values with every seed, and evaluate each run.

    Args:
        config: A YAML file, a shipped config's name, or a mapping with the same keys.
        out: A new or empty folder, which gets a run folder for each run, named by its setting and
            seed, and a picture of all the curves.
        seeds: The training seeds.
        vary: The values to try, by dotted key, such as `{"ppo.gamma": [0.99, 0.999]}`.
        overrides: Values that replace the config's in every run, by dotted key.
        deals: The set of deals that each run is evaluated on, less any in `validation.deals`.
        resume: Go on with the same sweep in `out`, and keep the runs that are done.
        jobs: Runs to train at once; 0 for one on each core.
        ray: The address of a Ray cluster to use instead.
        progress: Whether to show a progress bar on standard error.

    Returns:
        A summary that is ready for JSON, with the mean win rate and its interval for each setting,
        and its difference from the best. It is also written to `sweep.json` in `out`.

    Raises:
        InputError: An argument or one of the configs is wrong, or `out` holds other work.
    """
    out, overrides, seeds = user_path(out), overrides or {}, _listed("seeds", seeds)
    settings, source = _settings(vary or {}, overrides, len(seeds)), ConfigSource(config)
    configs = [
        source.config({**overrides, **setting, "seed": seed})
        for setting in settings
        for seed in seeds
    ]
    seeds = [each.seed for each in configs[: len(seeds)]]
    if len(set(seeds)) < len(seeds):
        raise InputError("a sweep has no seed twice")
    warn_of_ignored_keys(configs)
    inputs = [config, *{path for each in configs for path in input_files(each).values()}]
    variants = dict.fromkeys(each.variant for each in configs)
    given = {variant: read_deals(find_variant(variant), deals) for variant in variants}
    inputs += [path for each in given.values() for path in each.files]
    choosing = {variant: choosing_deals(each, configs) for variant, each in given.items()}
    deals, settings = _for_json(deals), _for_json(settings)

    saved = saved_plan(out, deals, configs) if resume else None
    chosen: Mapping[str, Sequence[Deal]]
    if saved and "folders" not in saved:  # It has results on all its deals, and keeps them.
        folders = [migrations.numbered_run(n, seed) for n in range(len(settings)) for seed in seeds]
        chosen = given
    else:
        folders = saved["folders"] if saved else folder_names(settings, seeds)
        chosen = {name: held_out(each_once(each), choosing[name]) for name, each in given.items()}
    trials = [
        Trial(each, chosen[each.variant], out / folder)
        for each, folder in zip(configs, folders, strict=True)
    ]
    if is_among(out / SWEEP_FILE, inputs):
        raise InputError(f"{out / SWEEP_FILE} is an input, and the sweep would replace it")

    with open_workers(jobs, ray) as workers, progress_bar("sweep", progress) as report:
        if not saved:
            write_plan(out, deals, configs, folders)
        clear_partial_files(out)
        due = [trial for trial in trials if trial.result() is None]
        sent = due if ray is None else (trial.packed() for trial in due)
        made = workers(Trial.run, sent, Trial.needs)
        for done, (trial, files) in enumerate(zip(due, made, strict=True), 1):
            write_files(trial.folder, files)
            report(done / len(due), f"{done} of {len(due)} runs")

    groups = [trials[first : first + len(seeds)] for first in range(0, len(trials), len(seeds))]
    summary = {"format": SUMMARY_FORMAT, "deals": deals, **_fairness(trials, given, choosing)}
    summary |= _results(settings, groups)
    with unless_busy(out / SWEEP_FILE) as path:
        write_file(path, json.dumps(summary, indent=2))
    _draw(settings, groups, out / CURVES_FILE)
    return summary


def _fairness(
    trials: list[Trial], given: Mapping[str, DealSet], choosing: Mapping[str, Sequence[Deal]]
) -> dict[str, Any]:
    """Whether deals that chose weights were left out, and the protocol."""
    chosen = {trial.config.variant: trial.deals for trial in trials}

    def meet(sets: Mapping[str, Sequence[Deal]]) -> bool:
        return any(any(among(given[name].variant, sets[name], choosing[name])) for name in given)

    leaks = {use for trial in trials for use in trial.leaks()}
    variant = find_variant(trials[0].config.variant)
    protocol = protocol_of(variant, trials[0].deals, [], {"a run": sorted(leaks)})
    if is_biased := meet(chosen):
        protocol["departures"].append("some of the deals chose the runs' best weights")
        protocol["followed"] = False
    return {"held_out": meet(given) and not is_biased, "protocol": protocol}


def _results(settings: list[dict[str, Any]], groups: list[list[Trial]]) -> dict[str, Any]:
    won = [np.array([trial.result() for trial in group]) for group in groups]
    rows = zip(settings, groups, won, strict=True)
    return {
        "settings": [{"setting": each} | _mean_of(runs, wins) for each, runs, wins in rows],
        "pairs": _against_the_best([group[0].config.variant for group in groups], won),
    }


def _draw(settings: list[dict[str, Any]], groups: list[list[Trial]], path: Path) -> None:
    if not PICTURE.may_replace(path):
        warnings.warn(f"{path} is not the sweep's own picture, so it is left alone", stacklevel=3)
        return
    histories = [[read_history(trial.folder / PROGRESS_FILE) for trial in each] for each in groups]
    with unless_busy(path):
        draw_curves(list(zip(map(setting_name, settings), histories, strict=True)), path)


def _listed(name: str, values: object) -> list[Any]:
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
        raise InputError(f"{name} needs a list of values, not {quote(values)}")
    return list(itertools.islice(values, MAX_RUNS + 1))


def _settings(
    vary: Mapping[str, Sequence[Any]], overrides: Mapping[str, Any], seeds: int
) -> list[dict[str, Any]]:
    """Every combination of the values."""
    varied, fixed = ([folded_key(key) for key in keys] for keys in (vary, overrides))
    if "seed" in varied + fixed:
        raise InputError("a sweep sets the seed itself: give --seeds")
    for key in varied:
        if varied.count(key) > 1:
            raise InputError(f"{key} is varied twice")
        if key in fixed:
            warnings.warn(
                f"{key} is varied, so the value that it is set to is ignored", stacklevel=3
            )
    grid = itertools.product(*(_listed(key, values) for key, values in vary.items()))
    settings = [dict(zip(vary, row, strict=True)) for row in itertools.islice(grid, MAX_RUNS + 1)]
    if not 0 < len(settings) * seeds <= MAX_RUNS:
        raise InputError(f"a sweep has from 1 to {MAX_RUNS:,} runs")
    return settings


def _for_json(value: object) -> Any:
    """NumPy's numbers and arrays as Python's, and paths as text."""
    text = json.dumps(
        value, default=lambda odd: odd.tolist() if hasattr(odd, "tolist") else str(odd)
    )
    return json.loads(text)


def _mean_of(trials: list[Trial], won: Array) -> dict[str, Any]:
    """One seed tells nothing of others, and so gives no interval."""
    runs = [
        {
            "seed": trial.config.seed,
            "folder": trial.folder.name,
            "wins": rate(int(row.sum()), len(row)),
        }
        for trial, row in zip(trials, won, strict=True)
    ]
    return (
        {"runs": runs} | method_rate(won) | ({"low": None, "high": None} if len(won) == 1 else {})
    )


def _against_the_best(variants: list[str], won: list[Array]) -> list[dict[str, Any]]:
    """Each setting against the best for its variant, both by their place in the list."""
    ranked = sorted(range(len(won)), key=lambda number: (won[number].mean(), -number))
    best = {variants[number]: number for number in ranked}
    return [
        {"first": number, "second": best[variant]}
        | method_difference(won[number], won[best[variant]])
        for number, variant in enumerate(variants)
        if number != best[variant] and len(won[number]) > 1
    ]
