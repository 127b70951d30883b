"""The software behind a result."""

import hashlib
import platform
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

VERSION = "0.2.0"
"""Of the code that runs. An editable install's metadata stays as it was before a `git pull`."""

_LIBRARIES = ("gymnasium", "numpy", "numba", "torch", "stable-baselines3", "sb3-contrib")
_BEHIND_RESULTS = ("agents", "common", "envs", "evaluation", "seeds", "training")


def versions() -> dict[str, str]:
    """The versions of Python, of this package and of the libraries that can change a result."""
    own = {"python": platform.python_version(), "solitaire-gym": VERSION}
    return own | {name: version(name) for name in _LIBRARIES}


@cache
def build() -> str:
    """The version with a digest of the code, deals and weights, which tells commits apart."""
    digests = []
    for package in _BEHIND_RESULTS:
        for path in Path(str(files(f"solitaire_gym.{package}"))).rglob("[!.]*"):
            if path.suffix in (".py", ".txt", ".safetensors"):
                # Git may have given text the line ends of Windows.
                digests.append(hashlib.sha256(path.read_bytes().replace(b"\r", b"")).digest())
    return f"{VERSION}+{hashlib.sha256(b''.join(sorted(digests))).hexdigest()[:8]}"
