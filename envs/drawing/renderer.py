"""The envs' render modes."""

import sys
import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from solitaire_gym.common.errors import unknown
from solitaire_gym.envs.drawing.text import coloured
from solitaire_gym.envs.game import Game

FRAMES_PER_SECOND = 4
RENDER_MODES = ("ansi", "rgb_array", "human")


class Renderer:
    """Shows games in one mode. Without a screen, the `"human"` mode prints them."""

    def __init__(self, mode: str | None, modes: Sequence[str] = RENDER_MODES) -> None:
        if mode not in (None, *modes):
            raise unknown("render_mode", mode, modes)
        self._mode = mode
        self._window: Any = None
        self._has_screen = True

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_window": None}

    def render(self, game: Game) -> Any:
        if self._mode == "ansi":
            return str(game)
        if self._mode == "rgb_array":
            from solitaire_gym.envs.drawing.picture import draw_game

            return np.array(draw_game(game))
        if self._mode == "human":
            self._has_screen = self._has_screen and self._show(game)
            if not self._has_screen:
                print(coloured(str(game)) if sys.stdout.isatty() else str(game))
        return None

    def close(self) -> None:
        if self._window is not None and self._has_screen:
            self._window.winfo_toplevel().destroy()
        self._window = None

    def _show(self, game: Game) -> bool:
        """Show a frame in a window. False if there is no Tk or no screen, or it was closed."""
        try:
            import tkinter

            from PIL import ImageTk
        except ImportError:
            return False
        from solitaire_gym.envs.drawing.picture import draw_game

        try:
            if self._window is None:
                root = tkinter.Tk()
                root.title("solitaire-gym")
                self._window = tkinter.Label(root, borderwidth=0)
                self._window.pack()
            self._window.image = ImageTk.PhotoImage(draw_game(game), master=self._window)
            self._window.configure(image=self._window.image)
            self._window.update()
        except (tkinter.TclError, RuntimeError):
            return False
        time.sleep(1 / FRAMES_PER_SECOND)
        return True
