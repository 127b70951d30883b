"""The errors that bad input raises."""

import difflib
import reprlib
from collections.abc import Iterable
from numbers import Integral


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


def whole_number(name: str, value: object, low: int, high: int) -> int:
    """Check that a value is an integer from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(
            f"{name} must be a whole number from {low:,} to {high:,}, not {quote(value)}"
        )
    return int(value)
