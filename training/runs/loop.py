"""The training loop: rounds of learning, with validation, logs and checkpoints in between."""

import math
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace

import numpy as np

from solitaire_gym.agents.weights import Tensors, Weights
from solitaire_gym.common.errors import InputError
from solitaire_gym.common.progress import Report
from solitaire_gym.envs.formats.deal_sets import Deal
from solitaire_gym.evaluation.jobs import PlayJob
from solitaire_gym.training.config.schema import Config
from solitaire_gym.training.protocol import Learner, Round
from solitaire_gym.training.runs.checkpoint import Checkpoint, RunState
from solitaire_gym.training.runs.folder import RunFolder
from solitaire_gym.training.runs.names import TENSORBOARD_FOLDER
from solitaire_gym.training.runs.tensorboard_log import TensorBoardLog

CHECKPOINT_SECONDS = 10
_LOG_ROWS = 400
_RECENT_GAMES = 1000
_FITTING_SHARE = 0.5
"""The most time that fitting a planner's chance may take, as a share of the training's."""
_DIVERGED = "training diverged, so lower the learning rate; the last checkpoint is unharmed"


def share_done(config: Config, state: RunState) -> float:
    """How much of its length a run has used. At 1 it ends."""
    by_time = state.seconds / 60 / (config.minutes or math.inf)
    return max(state.steps / (config.steps or math.inf), by_time)


class TrainingLoop:
    """Takes a learner from a checkpoint to the end of its run, and keeps that checkpoint fresh."""

    def __init__(
        self,
        learner: Learner,
        checkpoint: Checkpoint,
        folder: RunFolder,
        validation: Sequence[Deal],
    ) -> None:
        self._learner, self._checkpoint, self._folder = learner, checkpoint, folder
        self._config, self._state = checkpoint.config, checkpoint.state
        self._validation, self._recent = validation, deque[bool](maxlen=_RECENT_GAMES)
        # A user's policy may hold a constant that is not finite, such as an attention mask.
        self._constants = _not_finite(learner.network())

    def run(self, report: Report) -> None:
        """Raises `InputError` if training diverges."""
        state, every = self._state, self._config.validation.every
        self._save()
        self._learner.warm_up()
        self._validation_job().load()
        started, saved, logged = time.monotonic() - state.seconds, state.seconds, -math.inf
        board = TensorBoardLog(self._folder.path / TENSORBOARD_FOLDER, state.steps)
        with closing(board), _naming_divergence():
            while (done := share_done(self._config, state)) < 1:
                # Schedules follow the steps where they are given, so that a run can be repeated.
                steps = self._config.steps
                played = self._learner.learn(state.steps / steps if steps else done)
                if _not_finite(self._learner.network()) - self._constants:
                    raise InputError(_DIVERGED)
                state.steps += int(played.steps)
                state.seconds = time.monotonic() - started
                self._recent.extend(map(bool, played.wins))
                done = share_done(self._config, state)
                validates = state.steps % every < played.steps or done >= 1
                if validates or done - logged >= 1 / _LOG_ROWS:
                    row, logged = self._row(played) | (self._validate() if validates else {}), done
                    state.history.append(row)
                    board.add(state.steps, row)
                if done >= 1 and self._learner.planner_nodes:
                    report(done, "fitting the chance of a win")
                    self._fit_chance()
                if validates or state.seconds - saved > CHECKPOINT_SECONDS:
                    self._save()
                    saved = state.seconds
                report(done, self._status())

    def _save(self) -> None:
        checkpoint = self._checkpoint
        checkpoint.network, checkpoint.learner_state = (
            self._learner.network(),
            self._learner.state(),
        )
        if _not_finite(checkpoint.learner_state):
            raise InputError(_DIVERGED)
        self._folder.save(checkpoint)

    def _row(self, played: Round) -> dict[str, float]:
        row = {"steps": self._state.steps, "seconds": round(self._state.seconds, 2)}
        row |= {name: float(value) for name, value in played.measures.items()}
        if self._recent:
            row["win_rate"] = sum(self._recent) / len(self._recent)
        return row

    def _validate(self) -> dict[str, float]:
        """Play the validation deals, and keep the weights if they are the best so far."""
        state, wins, deals = self._state, self._count_wins(), len(self._validation)
        if wins >= state.best.get("validation_wins", 0):
            self._checkpoint.best = self._learner.network()
            state.best = {"steps": state.steps, "seconds": round(state.seconds, 2)}
            state.best |= {"validation_wins": wins, "validation_deals": deals}
        return {"validation_win_rate": wins / deals}

    def _fit_chance(self) -> None:
        from solitaire_gym.training.self_play.calibration import chance_figures

        best, seconds = self._checkpoint.best_weights(), _FITTING_SHARE * self._state.seconds
        self._state.best |= chance_figures(replace(best, figures={}), self._validation, seconds)

    def _count_wins(self) -> int:
        return sum(record["won"] for record in self._validation_job().play(self._validation))

    def _validation_job(self) -> PlayJob:
        weights = Weights(self._learner.network(), self._config.model_dump(), {})
        nodes = self._learner.planner_nodes
        return PlayJob(weights.variant, "in training", weights, planner_nodes=nodes)

    def _status(self) -> str:
        state, best = self._state, self._state.best
        status = f"{state.steps:,} steps, {state.steps / max(state.seconds, 1e-3):,.0f}/s"
        if self._recent:
            status += f", wins {sum(self._recent) / len(self._recent):.1%}"
        if best:
            status += f", best validation {best['validation_wins'] / best['validation_deals']:.1%}"
        return status


def _not_finite(tensors: Tensors) -> set[str]:
    return {name for name, tensor in tensors.items() if not np.isfinite(tensor).all()}


@contextmanager
def _naming_divergence() -> Iterator[None]:
    """torch's distributions check their logits, and can meet a NaN before the loop does."""
    try:
        yield
    except ValueError as error:
        if "Expected parameter" in str(error) and "of distribution" in str(error):
            raise InputError(_DIVERGED) from None
        raise
