"""Showing users' text as text."""


def printable(text: object) -> str:
    """The text with escapes in place of control characters and of bytes that are not UTF-8."""
    return "".join(mark if mark.isprintable() else repr(mark)[1:-1] for mark in str(text))
