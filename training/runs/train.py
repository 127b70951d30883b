"""A training run: rounds of learning, with validation, logs and checkpoints in between."""

import math
import time
import warnings
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from solitaire_gym.agents.weights import Weights
from solitaire_gym.common.errors import InputError, quote
from solitaire_gym.common.progress import Report, progress_bar
from solitaire_gym.common.reading import PathLike
from solitaire_gym.envs.data.deal_sets import Deal, read_deals
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.evaluation.jobs import PlayJob
from solitaire_gym.training.config.loading import load_config
from solitaire_gym.training.config.schema import Config
from solitaire_gym.training.learners.protocol import DivergedError, Learner, Round, make_learner
from solitaire_gym.training.runs.curve import draw_curve
from solitaire_gym.training.runs.folder import CHECKPOINT_FILE, CONFIG_FILE, RunFolder, RunState
from solitaire_gym.training.runs.tensorboard_log import TensorBoardLog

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
    if ignored := settings.ignored_keys():
        warnings.warn(f"algorithm: {settings.algorithm} ignores {', '.join(ignored)}", stacklevel=2)
    name = settings.variant if isinstance(config, Mapping) else Path(config).stem
    path = Path(out or Path("runs", name)).expanduser()
    folder = RunFolder(path, settings)
    folder.check_free(resume)
    if (path / CONFIG_FILE).is_file():
        _require_same_run(load_config(path / CONFIG_FILE), settings)
    validation = read_deals(find_variant(settings.variant), settings.validation.deals)

    has_checkpoint = (path / CHECKPOINT_FILE).is_file()
    starts = Weights.load(path / CHECKPOINT_FILE).figures["starts"] if has_checkpoint else 0
    seed = int(np.random.SeedSequence([settings.seed, starts]).generate_state(1)[0])
    learner = make_learner(settings, seed)
    if settings.start_from and not has_checkpoint:
        first = _first_weights(settings)
        with first.fitting():
            learner.load_network(first.tensors)
    with folder.claimed(resume), progress_bar(name, progress) as report:
        state = folder.restore(learner) if has_checkpoint else RunState()
        state.starts += 1
        folder.describe()
        folder.save(learner, state)
        _Run(settings, learner, folder, state, validation).finish(report)
        title = f"{settings.algorithm} on {settings.variant}"
        draw_curve(state.history, title, path / "curve.png")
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


class _Run:
    def __init__(
        self,
        config: Config,
        learner: Learner,
        folder: RunFolder,
        state: RunState,
        validation: Sequence[Deal],
    ) -> None:
        self._config, self._learner, self._folder = config, learner, folder
        self._state, self._validation = state, validation
        self._recent: deque[bool] = deque(maxlen=_RECENT_GAMES)
        # A user's policy may hold a constant that is not finite, such as an attention mask.
        self._finite = [name for name, t in learner.network().items() if np.isfinite(t).all()]

    def finish(self, report: Report) -> None:
        state, every = self._state, self._config.validation.every
        self._learner.warm_up()
        self._count_wins([0])
        started, saved = time.monotonic() - state.seconds, state.seconds
        logs = self._folder.path / "tensorboard"
        with closing(TensorBoardLog(logs, state.steps)) as board:
            logged = -math.inf
            while self._share_done() < 1:
                played = self._learner.learn(self._schedule())
                self._check_finite()
                state.steps += played.steps
                state.seconds = time.monotonic() - started
                self._recent.extend(played.wins)
                validates = state.steps % every < played.steps or self._share_done() >= 1
                if validates or self._share_done() - logged >= 1 / _LOG_ROWS:
                    row, logged = self._row(played, validates), self._share_done()
                    state.history.append(row)
                    board.add(state.steps, row)
                if validates or state.seconds - saved > CHECKPOINT_SECONDS:
                    self._folder.save(self._learner, state)
                    saved = state.seconds
                report(self._share_done(), self._status())

    def _share_done(self) -> float:
        config, state = self._config, self._state
        by_time = state.seconds / 60 / (config.minutes or math.inf)
        return max(state.steps / (config.steps or math.inf), by_time)

    def _schedule(self) -> float:
        """Schedules follow the steps where they are given, so that a run can be repeated."""
        steps = self._config.steps
        return self._state.steps / steps if steps else self._share_done()

    def _check_finite(self) -> None:
        network = self._learner.network()
        if not all(np.isfinite(network[name]).all() for name in self._finite):
            raise DivergedError

    def _count_wins(self, deals: Sequence[Deal]) -> int:
        weights = Weights(self._learner.network(), self._config.model_dump(), {})
        job = PlayJob(
            weights.variant, "the run", weights, planner_nodes=self._learner.planner_nodes
        )
        return sum(record["won"] for record in job.play(deals))

    def _row(self, played: Round, validates: bool) -> dict[str, float]:
        state = self._state
        row = {"steps": state.steps, "seconds": round(state.seconds, 2)} | played.measures
        if self._recent:
            row["win_rate"] = sum(self._recent) / len(self._recent)
        if validates:
            wins, deals = self._count_wins(self._validation), len(self._validation)
            row["validation_win_rate"] = wins / deals
            if wins >= state.best.get("validation_wins", 0):
                self._folder.keep_best(self._learner)
                state.best = {"steps": state.steps, "seconds": row["seconds"]}
                state.best |= {"validation_wins": wins, "validation_deals": deals}
        return row

    def _status(self) -> str:
        state, best = self._state, self._state.best
        status = f"{state.steps:,} steps, {state.steps / state.seconds:,.0f}/s"
        if self._recent:
            status += f", wins {sum(self._recent) / len(self._recent):.1%}"
        if best:
            status += f", best validation {best['validation_wins'] / best['validation_deals']:.1%}"
        return status
