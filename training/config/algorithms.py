"""The table of learning algorithms. Adding one takes a learner, a config section and a row here."""

from typing import NamedTuple


class Algorithm(NamedTuple):
    """A value of the config key `algorithm`."""

    learner: str
    """`module:Class` under `training`. It is imported only when a run needs it."""
    reads: tuple[str, ...]
    """Its top-level config keys and sections. A key that no row names is read by every run."""


ALGORITHMS = {
    "ppo": Algorithm(
        "ppo.learner:PPOLearner",
        ("device", "threads", "env", "policy", "ppo", "imitation", "curriculum"),
    ),
    "self-play": Algorithm("self_play.learner:SelfPlayLearner", ("device", "threads", "self_play")),
}
DEFAULT_ALGORITHM = "ppo"


def unread_by(algorithm: str) -> list[str]:
    """The top-level config keys that only other algorithms read."""
    named = dict.fromkeys(key for row in ALGORITHMS.values() for key in row.reads)
    return [key for key in named if key not in ALGORITHMS[algorithm].reads]
