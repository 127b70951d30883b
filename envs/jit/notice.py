"""Tells a person at a terminal why the first run is slow."""

import os
import sys
import time
from threading import Timer
from typing import Any
from weakref import WeakSet

from numba.core import event

QUIET_SECONDS = 2.0
MESSAGE = "Compiling the game engine. This can take a minute; later runs use the cached result."

_STANDARD_ERROR = 2
_ours: WeakSet[Any] = WeakSet()


def announce_long_compiles(dispatcher: Any) -> None:
    """Count the time that Numba spends compiling this function towards the notice."""
    _ours.add(dispatcher)


class _Notice(event.Listener):  # type: ignore[misc]
    """Speaks once, when compiles have taken QUIET_SECONDS in all. They nest, but never overlap."""

    def __init__(self) -> None:
        self._outermost: Any = None
        self._timer: Timer | None = None
        self._started = self._spent = 0.0
        self._said = False

    def on_start(self, start: Any) -> None:
        is_ours = start.data["dispatcher"] in _ours
        if is_ours and not self._timer and not self._said and os.isatty(_STANDARD_ERROR):
            self._outermost, self._started = start.data, time.monotonic()
            self._timer = Timer(QUIET_SECONDS - self._spent, self._say)
            self._timer.start()

    def on_end(self, end: Any) -> None:
        if self._timer and end.data is self._outermost:
            self._timer.cancel()
            self._timer.join()
            self._timer = None
            self._spent += time.monotonic() - self._started

    def _say(self) -> None:
        self._said = True
        print(MESSAGE, file=sys.stderr, flush=True)


event.register("numba:compile", _Notice())
