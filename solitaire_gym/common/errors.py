"""The errors that bad input raises."""

import difflib
import operator
import reprlib
from collections.abc import Iterable
from contextlib import suppress
from typing import Any


class InputError(ValueError):
    """Something that the user gave is wrong. The message names the cause."""


class IllegalMoveError(InputError):
    """The rules do not allow this move in this position."""


_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 80


def quote(value: object) -> str:
    """Show a value in a message, shortened and with control characters escaped."""
    try:
        return _brief.repr(value)
    except ValueError:  # Python refuses to print an integer of thousands of digits.
        return "a huge number"


def unknown(kind: str, name: object, choices: Iterable[str]) -> InputError:
    """The error for a name that is not among the choices, with the nearest as a suggestion."""
    choices = list(choices)
    near = difflib.get_close_matches(str(name)[:80].lower(), choices, n=1)
    advice = f"did you mean {near[0]!r}?" if near else f"choose from {', '.join(choices)}"
    return InputError(f"unknown {kind} {quote(name)}; {advice}")


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    """An integer of any type as a Python int. Use the result: NumPy's integers overflow.

    Raises:
        InputError: The value is not an integer from `low` to `high`.
    """
    with suppress(TypeError):
        if not isinstance(value, bool) and low <= (number := int(operator.index(value))) <= high:
            return number
    raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {quote(value)}")


def truth(name: str, value: Any) -> bool:
    """Python's or NumPy's True or False as a bool.

    Raises:
        InputError: The value is anything else, such as the text "false".
    """
    if isinstance(value, bool) or (getattr(value, "dtype", None) == "bool" and value.shape == ()):
        return bool(value)
    raise InputError(f"{name} must be True or False, not {quote(value)}")
