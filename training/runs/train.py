"""A training run: rounds of learning, with validation, logs and checkpoints in between."""

import math
import os
import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.utils.tensorboard import SummaryWriter

from solitaire_gym.agents.ppo.networks import load_tensors
from solitaire_gym.agents.weights import Weights
from solitaire_gym.common.errors import InputError, quote
from solitaire_gym.common.progress import Report, progress_bar
from solitaire_gym.common.reading import PathLike
from solitaire_gym.envs.data.deal_sets import Deal, read_deals
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.training.config.loading import load_config
from solitaire_gym.training.config.schema import Config
from solitaire_gym.training.learners.ppo import PPOLearner
from solitaire_gym.training.learners.protocol import Learner, Round
from solitaire_gym.training.learners.self_play_version1 import PlannerLearner
from solitaire_gym.training.runs.curve import draw_curve
from solitaire_gym.training.runs.folder import CHECKPOINT_FILE, CONFIG_FILE, RunFolder, Standing

CHECKPOINT_SECONDS = 10
_LOG_ROWS = 400
_RECENT_GAMES = 1000
_FREE_ON_RESUME = ("steps", "minutes", "device", "threads")


def train(
    config: PathLike | Mapping[str, Any],
    out: PathLike | None = None,
    *,
    overrides: Mapping[str, Any] | None = None,
    resume: bool = False,
    progress: bool = True,
) -> Path:
    """Train from a config file, a shipped config's name or a mapping, and return the run folder.

    `out` is `runs/NAME` unless given. `overrides` has dotted keys, such as `{"ppo.envs": 64}`.
    With `resume`, the run in `out` goes on from its checkpoint, or starts if there is none.
    """
    settings = load_config(config, overrides)
    name = settings.variant if isinstance(config, Mapping) else Path(config).stem
    path = Path(out or Path("runs", name)).expanduser()
    folder = RunFolder(path, settings)
    folder.check_free(resume)
    if (path / CONFIG_FILE).is_file():
        _require_same_run(load_config(path / CONFIG_FILE), settings)
    validation = read_deals(find_variant(settings.variant), settings.validation.deals)

    with _torch_settings(settings):
        has_checkpoint = (path / CHECKPOINT_FILE).is_file()
        starts = Weights.load(path / CHECKPOINT_FILE).figures["starts"] if has_checkpoint else 0
        seed = int(np.random.SeedSequence([settings.seed, starts]).generate_state(1)[0])
        learner: Learner = (PPOLearner if settings.algorithm == "ppo" else PlannerLearner)(
            settings, seed
        )
        if settings.start_from and not has_checkpoint:
            load_tensors(learner.network, _first_weights(settings))
        with folder.claimed(resume), progress_bar(name, progress) as report:
            standing = folder.restore(learner) if has_checkpoint else Standing()
            standing.starts += 1
            folder.describe()
            folder.save(learner, standing)
            _Run(settings, learner, folder, standing, validation).finish(report)
            title = f"{settings.algorithm} on {settings.variant}"
            draw_curve(standing.history, title, path / "curve.png")
    return path


def _require_same_run(saved: Config, given: Config) -> None:
    """A resumed run may change only its length and its hardware."""
    kept = _flat(saved.model_dump())
    for key, value in _flat(given.model_dump()).items():
        if value != kept[key] and key not in _FREE_ON_RESUME:
            raise InputError(
                f"cannot resume with {key} = {quote(value)}: the run has {quote(kept[key])}"
            )


def _flat(config: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in config.items():
        flat |= _flat(value, f"{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat


def _first_weights(config: Config) -> Weights:
    weights = Weights.find(str(config.start_from))
    if weights.variant.family != find_variant(config.variant).family:
        raise InputError(f"{config.variant} cannot start from weights for {weights.variant.name}")
    return weights


@contextmanager
def _torch_settings(config: Config) -> Iterator[None]:
    if config.device == "cuda" and not torch.cuda.is_available():
        raise InputError("device is cuda, but torch finds no GPU; use device: auto")
    threads, strict = torch.get_num_threads(), torch.are_deterministic_algorithms_enabled()
    torch.set_num_threads(config.threads)
    if config.device != "cpu" and torch.cuda.is_available():
        # A GPU adds numbers in any order unless told otherwise.
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        torch.use_deterministic_algorithms(True, warn_only=True)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
        torch.use_deterministic_algorithms(strict)


class _Run:
    def __init__(
        self,
        config: Config,
        learner: Learner,
        folder: RunFolder,
        standing: Standing,
        validation: Sequence[Deal],
    ) -> None:
        self._config, self._learner, self._folder = config, learner, folder
        self._standing, self._validation = standing, validation
        self._recent: deque[bool] = deque(maxlen=_RECENT_GAMES)

    def finish(self, report: Report) -> None:
        standing, every = self._standing, self._config.validation.every
        self._learner.warm_up()
        started, saved = time.monotonic() - standing.seconds, standing.seconds
        logs = self._folder.path / "tensorboard"
        # `purge_step` hides what a killed run logged after its last checkpoint.
        with closing(SummaryWriter(logs, purge_step=standing.steps + 1)) as board:
            logged = -math.inf
            while self._share_done() < 1:
                played = self._learner.learn(self._schedule())
                self._check_finite()
                standing.steps += played.steps
                standing.seconds = time.monotonic() - started
                self._recent.extend(played.wins)
                validates = standing.steps % every < played.steps or self._share_done() >= 1
                if validates or self._share_done() - logged >= 1 / _LOG_ROWS:
                    row, logged = self._row(played, validates), self._share_done()
                    standing.history.append(row)
                    for key, value in row.items():
                        board.add_scalar(key, value, standing.steps)
                if validates or standing.seconds - saved > CHECKPOINT_SECONDS:
                    self._folder.save(self._learner, standing)
                    saved = standing.seconds
                report(self._share_done(), self._status())

    def _share_done(self) -> float:
        config, standing = self._config, self._standing
        by_time = standing.seconds / 60 / (config.minutes or math.inf)
        return max(standing.steps / (config.steps or math.inf), by_time)

    def _schedule(self) -> float:
        """Schedules follow the steps where they are given, so that a run can be repeated."""
        steps = self._config.steps
        return self._standing.steps / steps if steps else self._share_done()

    def _check_finite(self) -> None:
        if not all(weight.isfinite().all() for weight in self._learner.network.parameters()):
            raise InputError(
                "training diverged, so lower the learning rate; the last checkpoint is unharmed"
            )

    def _row(self, played: Round, validates: bool) -> dict[str, float]:
        standing = self._standing
        row = {"steps": standing.steps, "seconds": round(standing.seconds, 2)} | played.measures
        if self._recent:
            row["win_rate"] = sum(self._recent) / len(self._recent)
        if validates:
            wins, deals = self._learner.count_wins(self._validation), len(self._validation)
            row["validation_win_rate"] = wins / deals
            if wins >= standing.best.get("validation_wins", 0):
                self._folder.keep_best(self._learner)
                standing.best = {"steps": standing.steps, "seconds": row["seconds"]}
                standing.best |= {"validation_wins": wins, "validation_deals": deals}
        return row

    def _status(self) -> str:
        standing, best = self._standing, self._standing.best
        status = f"{standing.steps:,} steps, {standing.steps / standing.seconds:,.0f}/s"
        if self._recent:
            status += f", wins {sum(self._recent) / len(self._recent):.1%}"
        if best:
            status += f", best validation {best['validation_wins'] / best['validation_deals']:.1%}"
        return status
