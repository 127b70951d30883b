"""Starting or resuming a training run."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from solitaire_gym.agents.weights import Weights, fitting
from solitaire_gym.common.errors import InputError
from solitaire_gym.common.overwriting import CHECKPOINT_FILE
from solitaire_gym.common.progress import progress_bar
from solitaire_gym.common.reading import PathLike
from solitaire_gym.common.text import printable
from solitaire_gym.common.writing import user_path
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.formats.deal_sets import read_deals
from solitaire_gym.training.config.loading import load_config
from solitaire_gym.training.config.schema import Config
from solitaire_gym.training.protocol import Learner, make_learner
from solitaire_gym.training.runs.checkpoint import Checkpoint
from solitaire_gym.training.runs.folder import RunFolder
from solitaire_gym.training.runs.loop import TrainingLoop, share_done


def train(
    config: PathLike | Mapping[str, Any],
    out: PathLike | None = None,
    *,
    overrides: Mapping[str, Any] | None = None,
    resume: bool = False,
    progress: bool = True,
) -> Path:
    """Train an agent from a config.

    Args:
        config: A YAML file, a shipped config's name, or a mapping with the same keys.
        out: The run folder, which must be new or empty; `runs/NAME` unless given.
        overrides: Values that replace the config's, by dotted key, such as `{"ppo.envs": 64}`.
        resume: Go on from the checkpoint in `out`, or start if that folder holds no run yet.
        progress: Whether to show a progress bar on standard error.

    Returns:
        The run folder.

    Raises:
        InputError: The config is wrong, `out` holds other work, the run cannot go on from where it
            stood, or training diverged. A refused run changes nothing in `out`.
    """
    settings = load_config(config, overrides)
    warn_of_ignored_keys([settings])
    name = settings.variant if isinstance(config, Mapping) else Path(config).stem
    path = user_path(out or Path("runs", name))
    run_training(settings, path, resume, source=config, title=printable(name) if progress else None)
    return path


def run_training(
    config: Config,
    path: Path,
    resume: bool,
    *,
    source: object = None,
    title: str | None = None,
    copies: Mapping[str, str] | None = None,
) -> None:
    """`train` for a checked config.

    Args:
        config: What the run folder records.
        path: The run folder.
        resume: As for `train`.
        source: The file that the config came from, if any.
        title: The title of the progress bar, or None for no bar.
        copies: For config keys that name files of another machine, the copies to read instead.
    """
    folder = RunFolder(path, [source, config.deals, config.validation.deals])
    last = folder.last_checkpoint(config, resume)
    if last and share_done(config, last.state) >= 1:
        if (config.steps, config.minutes) != (last.config.steps, last.config.minutes):
            warnings.warn(
                f"{path} is left as it is: with {last.state.steps:,} steps in "
                f"{last.state.seconds / 60:.1f} minutes it is past this length already",
                stacklevel=3,
            )
        with folder.claimed():
            folder.finish(last)
        return

    local = load_config(config.model_dump(), copies) if copies else config
    validation = read_deals(find_variant(config.variant), local.validation.deals)
    checkpoint = replace(last, config=config) if last else Checkpoint(config)
    if (before := checkpoint.state.best.get("validation_deals")) not in (None, len(validation)):
        raise InputError(
            f"cannot resume: validation.deals had {before:,} deals, and now has {len(validation):,}"
        )
    learner = _ready_learner(local, last, path)
    with folder.claimed(), progress_bar(title or "", title is not None) as report:
        checkpoint.state.starts += 1
        folder.describe(config)
        TrainingLoop(learner, checkpoint, folder, validation).run(report)
        folder.finish(checkpoint)


def warn_of_ignored_keys(configs: Sequence[Config]) -> None:
    """Warn, once for each algorithm, of the keys that it does not read."""
    algorithms = sorted({config.algorithm for config in configs})
    for algorithm in algorithms:
        keys = {key for c in configs if c.algorithm == algorithm for key in c.ignored_keys()}
        if keys:
            warnings.warn(f"algorithm: {algorithm} ignores {', '.join(sorted(keys))}", stacklevel=3)


def _ready_learner(config: Config, last: Checkpoint | None, path: Path) -> Learner:
    starts = last.state.starts if last else 0
    seed = int(np.random.SeedSequence([config.seed, starts]).generate_state(1)[0])
    learner = make_learner(config, seed)
    if last:
        with fitting(str(path / CHECKPOINT_FILE)):
            learner.load_network(last.network)
            learner.load_state(last.learner_state)
    elif config.start_from:
        first = Weights.find(config.start_from)
        if first.variant.family != find_variant(config.variant).family:
            raise InputError(f"{config.variant} cannot start from weights for {first.variant.name}")
        with fitting(first.source):
            learner.load_network(first.tensors)
    return learner
