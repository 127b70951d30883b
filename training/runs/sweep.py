"""One config trained over several seeds and values, with a mean and interval for each setting."""

import itertools
import json
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from solitaire_gym.agents.weights import WEIGHTS_FILE
from solitaire_gym.common.errors import InputError
from solitaire_gym.common.parallel.workers import open_workers
from solitaire_gym.common.progress import progress_bar
from solitaire_gym.common.reading import PathLike
from solitaire_gym.common.writing import write_file
from solitaire_gym.envs.data.deal_sets import read_deals
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.evaluation.evaluate import SUMMARY_FORMAT, evaluate
from solitaire_gym.evaluation.statistics import mean_interval
from solitaire_gym.training.config.loading import load_config
from solitaire_gym.training.config.schema import Config

MAX_RUNS = 10_000
_PLAN_FILE, _RESULT_FILE = "plan.json", "result.json"
Files = dict[str, bytes]


@dataclass(frozen=True)
class Trial:
    config: dict[str, Any]
    deals: str
    folder: Path | None
    """Where to train, or None on a node that shares no disk."""
    inputs: Files
    """For such a node, the files that the config and `deals` name, by key."""


def sweep(
    config: PathLike | Mapping[str, Any],
    out: PathLike,
    *,
    seeds: Sequence[int] = (0, 1, 2),
    vary: Mapping[str, Sequence[Any]] | None = None,
    overrides: Mapping[str, Any] | None = None,
    deals: str = "validation",
    resume: bool = False,
    jobs: int = 1,
    ray: str | None = None,
    progress: bool = False,
) -> dict[str, Any]:
    """Train every combination of the `vary` values with every seed, and evaluate on `deals`."""
    vary, out = vary or {}, Path(out).expanduser()
    grid = itertools.islice(itertools.product(*vary.values()), MAX_RUNS + 1)
    settings = [dict(zip(vary, values, strict=True)) for values in grid]
    if not 0 < len(settings) * len(seeds) <= MAX_RUNS or len(set(map(str, seeds))) < len(seeds):
        raise InputError(f"a sweep has from 1 to {MAX_RUNS:,} runs, and no seed twice")
    if "seed" in (*vary, *(overrides or {})):
        raise InputError("a sweep sets the seed itself: give --seeds")
    configs = {
        out / f"setting-{number}-seed-{seed}": load_config(
            config, {**(overrides or {}), **setting, "seed": seed}
        )
        for number, setting in enumerate(settings)
        for seed in seeds
    }
    for variant in {each.variant for each in configs.values()}:
        read_deals(find_variant(variant), deals)

    with open_workers(jobs, ray) as workers, progress_bar("sweep", progress) as report:
        _claim(
            out, {"deals": deals, "runs": [each.model_dump() for each in configs.values()]}, resume
        )
        due = [folder for folder in configs if not (folder / _RESULT_FILE).exists()]
        trials = [_trial(configs[folder], deals, None if ray else folder) for folder in due]
        for done, (folder, files) in enumerate(zip(due, workers(_run, trials), strict=True), 1):
            for name, content in files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                write_file(folder / name, content)
            report(done / len(due), f"{done} of {len(due)} runs")

    runs = (
        {
            "seed": each.seed,
            "folder": folder.name,
            "wins": json.loads((folder / _RESULT_FILE).read_text()),
        }
        for folder, each in configs.items()
    )
    rows = []
    for setting in settings:
        own = list(itertools.islice(runs, len(seeds)))
        rows.append(
            {"setting": setting, "runs": own} | mean_interval([run["wins"]["rate"] for run in own])
        )
    summary = {"format": SUMMARY_FORMAT, "deals": deals, "settings": rows}
    write_file(out / "sweep.json", json.dumps(summary, indent=2, default=str))
    return summary


def _claim(out: Path, plan: dict[str, Any], resume: bool) -> None:
    text = json.dumps(plan, indent=2)
    if resume and (out / _PLAN_FILE).is_file():
        if (out / _PLAN_FILE).read_text() != text:
            raise InputError(f"cannot resume: {out} holds a sweep with other settings")
    elif out.is_file() or any(out.glob("*")):
        raise InputError(f"{out} already exists; choose another --out, or --resume its sweep")
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot write to {out}: {error.strerror}") from None
    write_file(out / _PLAN_FILE, text)


def _trial(config: Config, deals: str, folder: Path | None) -> Trial:
    named = {
        "start_from": config.start_from,
        "deals": config.deals,
        "validation.deals": config.validation.deals,
        "judged_on": deals,
    }
    paths = {key: Path(value).expanduser() for key, value in named.items() if value and not folder}
    files = {key: path / WEIGHTS_FILE if path.is_dir() else path for key, path in paths.items()}
    inputs = {key: path.read_bytes() for key, path in files.items() if path.is_file()}
    return Trial(config.model_dump(), deals, folder, inputs)


def _run(trial: Trial) -> Files:
    """Train and evaluate. Returns the files that the run's folder still lacks, the result last."""
    from solitaire_gym.training.runs.train import train

    with tempfile.TemporaryDirectory() as scratch:
        local = {key: str(Path(scratch, key)) for key in trial.inputs}
        for key, path in local.items():
            Path(path).write_bytes(trial.inputs[key])
        deals = local.pop("judged_on", trial.deals)
        folder = trial.folder or Path(scratch, "run")
        train(trial.config, folder, overrides=local, resume=True, progress=False)
        wins = evaluate(trial.config["variant"], {"run": folder}, deals)["agents"]["run"]["wins"]
        made = [] if trial.folder else [path for path in folder.rglob("[!.]*") if path.is_file()]
        files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in made}
    return files | {_RESULT_FILE: json.dumps(wins).encode()}
