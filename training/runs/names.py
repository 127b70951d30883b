"""The names of the files in a run folder and in a sweep's folder."""

from solitaire_gym.agents.weights import CHECKPOINT_FILE, WEIGHTS_FILE

CONFIG_FILE = "config.yaml"
ABOUT_FILE = "run.json"
SPARE_CHECKPOINT_FILE = "checkpoint-spare.safetensors"
PROGRESS_FILE = "progress.csv"
CURVE_FILE = "curve.png"
TENSORBOARD_FOLDER = "tensorboard"
LOCK_FILE = ".lock"
RESULT_FILE = "result.json"
RUN_FILES = (
    *(CONFIG_FILE, ABOUT_FILE, CHECKPOINT_FILE, SPARE_CHECKPOINT_FILE, WEIGHTS_FILE),
    *(PROGRESS_FILE, CURVE_FILE, TENSORBOARD_FOLDER, LOCK_FILE, RESULT_FILE),
)
PLAN_FILE, SWEEP_FILE, CURVES_FILE = "plan.json", "sweep.json", "curves.png"
