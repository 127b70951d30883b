"""The software behind a result."""

import platform
from importlib.metadata import version

_PACKAGES = (
    "solitaire-gym",
    "gymnasium",
    "numpy",
    "numba",
    "torch",
    "stable-baselines3",
    "sb3-contrib",
)


def versions() -> dict[str, str]:
    """The versions of Python and of the libraries that can change a result."""
    return {"python": platform.python_version()} | {name: version(name) for name in _PACKAGES}
