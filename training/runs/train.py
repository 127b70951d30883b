"""Starting or resuming a training run."""

import tempfile
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from solitaire_gym.agents.migrations import leaks_of
from solitaire_gym.agents.weights import CHECKPOINT_FILE, TRAINED, VALIDATED, Weights, fitting
from solitaire_gym.common.errors import InputError
from solitaire_gym.common.parallel.cluster import ray_stream
from solitaire_gym.common.progress import progress_bar
from solitaire_gym.common.reading import STANDARD_INPUT, PathLike, read_lines
from solitaire_gym.common.text import printable
from solitaire_gym.common.writing import user_path
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.formats.deal_identity import digest_of, holds_test_deals
from solitaire_gym.envs.formats.deal_sets import DealSet, read_deals
from solitaire_gym.training.config.loading import load_config
from solitaire_gym.training.config.schema import Config
from solitaire_gym.training.protocol import Learner, make_learner
from solitaire_gym.training.runs.checkpoint import Checkpoint, RunState
from solitaire_gym.training.runs.folder import RunFolder
from solitaire_gym.training.runs.loop import TrainingLoop, share_done


def train(
    config: PathLike | Mapping[str, Any],
    out: PathLike | None = None,
    *,
    overrides: Mapping[str, Any] | None = None,
    resume: bool = False,
    ray: str | None = None,
    progress: bool = True,
) -> Path:
    """Train an agent from a config.

    Args:
        config: A YAML file, a shipped config's name, or a mapping with the same keys.
        out: The run folder, which must be new or empty; `runs/NAME` unless given.
        overrides: Values that replace the config's, by dotted key, such as `{"ppo.envs": 64}`.
        resume: Go on from the checkpoint in `out`, or start if that folder holds no run yet.
        ray: For self-play, the address of a Ray cluster whose workers play the games.
        progress: Whether to show a progress bar on standard error.

    Returns:
        The run folder.

    Raises:
        InputError: The config is wrong, `out` holds other work, the run cannot go on from where it
            stood, or training diverged. A refused run changes nothing in `out`.
    """
    settings = load_config(config, overrides)
    if ray is not None and settings.algorithm != "self-play":
        raise InputError(f"only self-play spreads one run over Ray, and not {settings.algorithm}")
    warn_of_ignored_keys([settings])
    name = settings.variant if isinstance(config, Mapping) else Path(config).stem
    path = user_path(out or Path("runs", name))
    title = printable(name) if progress else None
    run_training(settings, path, resume, source=config, title=title, ray=ray)
    return path


def run_training(
    config: Config,
    path: Path,
    resume: bool,
    *,
    source: object = None,
    title: str | None = None,
    copies: Mapping[str, str] | None = None,
    ray: str | None = None,
) -> None:
    """`train` for a checked config.

    Args:
        config: What the run folder records.
        path: The run folder.
        resume: As for `train`.
        source: The file that the config came from, if any.
        title: The title of the progress bar, or None for no bar.
        copies: For config keys that name files of another machine, the copies to read instead.
        ray: As for `train`.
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

    checkpoint = replace(last, config=config) if last else Checkpoint(config)
    with _rereadable(load_config(config.model_dump(), copies) if copies else config) as local:
        variant = find_variant(config.variant)
        validation = read_deals(variant, local.validation.deals)
        _keep_to_deals(checkpoint.state, validation)
        if holds_test_deals(validation):
            checkpoint.leaks.add(VALIDATED)
        if local.deals is not None and holds_test_deals(read_deals(variant, local.deals)):
            checkpoint.leaks.add(TRAINED)
        learner = _ready_learner(local, checkpoint, path)
    with (
        nullcontext() if ray is None else _playing_on(ray, learner, config),
        folder.claimed(),
        progress_bar(title or "", title is not None) as report,
    ):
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


def is_pipe(source: str) -> bool:
    """Whether a config's value names something that can be read only once."""
    with suppress(OSError, InputError):  # It is no path.
        return source == STANDARD_INPUT or user_path(source).is_fifo()
    return False


@contextmanager
def _rereadable(config: Config) -> Iterator[Config]:
    """The config, with a copy in place of training deals that come through a pipe."""
    if config.deals is None or not is_pipe(config.deals):
        yield config
        return
    with tempfile.TemporaryDirectory() as scratch:
        with (copy := Path(scratch, "deals")).open("w", encoding="utf-8") as file:
            file.writelines(line for _, line in read_lines(config.deals))
        yield config.model_copy(update={"deals": str(copy)})


@contextmanager
def _playing_on(address: str, learner: Any, config: Config) -> Iterator[None]:
    from solitaire_gym.training.self_play.actors import Actors

    with ray_stream(address) as stream:
        learner.actors = Actors(config, stream)
        yield


def _keep_to_deals(state: RunState, validation: DealSet) -> None:
    """Note the validation deals. The best weights so far can be compared on no others."""
    digest, count = digest_of(validation), len(validation)
    before = state.best.get("validation_deals")
    if before and (before != count or state.validation_digest not in (None, digest)):
        raise InputError(
            f"cannot resume: validation.deals had {before:,} deals, and now stands for {count:,} "
            "that are not the same"
        )
    state.validation_digest = digest


def _ready_learner(config: Config, checkpoint: Checkpoint, path: Path) -> Learner:
    """A learner that goes on from the checkpoint or, if that is new, from `start_from`."""
    sequence = np.random.SeedSequence([config.seed, checkpoint.state.starts])
    learner = make_learner(config, int(sequence.generate_state(1)[0]))
    if checkpoint.network:
        with fitting(str(path / CHECKPOINT_FILE)):
            learner.load_network(checkpoint.network)
            learner.load_state(checkpoint.learner_state)
    elif config.start_from:
        first = Weights.find(config.start_from)
        if first.variant.family != find_variant(config.variant).family:
            raise InputError(f"{config.variant} cannot start from weights for {first.variant.name}")
        with fitting(first.source):
            learner.load_network(first.tensors)
        checkpoint.leaks |= leaks_of(first)
    return learner
