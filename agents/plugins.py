"""Loading a user's own class or function from `module:name`."""

import importlib
import sys
from pathlib import Path
from typing import Any

from solitaire_gym.common.errors import InputError, quote


def import_object(spec: str) -> Any:
    """The object that `module:name` names. The working folder is searched last."""
    module, _, name = (part.strip() for part in spec.partition(":"))
    if not all(part.isidentifier() for part in [*module.split("."), name]):
        raise InputError(f"{quote(spec)} is not of the form module:name")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return getattr(importlib.import_module(module), name)
    except (ImportError, AttributeError, SyntaxError) as error:
        raise InputError(f"cannot load {quote(spec)}: {error}") from None
