"""A game as a picture of fixed size."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from PIL import Image, ImageColor, ImageDraw, ImageSequence

from solitaire_gym.common.reading import PathLike
from solitaire_gym.common.writing import atomic_file
from solitaire_gym.envs.drawing import sprites
from solitaire_gym.envs.engine.cards import RANKS
from solitaire_gym.envs.game import Game, removed_runs

SIZE = (896, 704)
_FELT = "#17603f"
_MARGIN, _PITCH = 23, 86
_TOP_ROW, _TABLEAU, _FLOOR = 34, 154, SIZE[1] - 8
_FACE_UP_STEP, _FACE_DOWN_STEP = 25, 8
_LAST_PAUSE = 2500


def draw_game(game: Game) -> Image.Image:
    position, image = game.to_dict(), Image.new("RGB", SIZE, _FELT)
    state = "   won" if game.won else "   stuck" if game.stuck else ""
    caption = f"{game.variant}   score {game.score}   stock {len(position['stock'])}{state}"
    ImageDraw.Draw(image).text((_MARGIN, 17), caption, "#eaf4ee", sprites.font(16), "lm")
    if "waste" in position:
        _draw_maria_row(image, position)
    else:
        _draw_spider_row(image, len(position["stock"]), removed_runs(game))
    indent = (10 - len(position["tableau"])) / 2
    for number, pile in enumerate(position["tableau"]):
        _draw_pile(image, number + indent, pile, position["face_down"][number])
    return image


def write_gif(games: Iterable[Game], path: PathLike, scale: float, frame_seconds: float) -> None:
    """One frame for each game, pausing on the last."""
    size = (round(SIZE[0] * scale), round(SIZE[1] * scale))
    # One palette for all frames lets each be stored as its difference from the one before.
    sample = draw_game(Game.deal("maria", 0)).resize(size, Image.Resampling.LANCZOS)
    palette = sample.quantize(64, Image.Quantize.FASTOCTREE)
    first, *rest = frames = [
        draw_game(game)
        .resize(size, Image.Resampling.LANCZOS)
        .quantize(palette=palette, dither=Image.Dither.NONE)
        for game in games
    ]
    durations = [round(1000 * frame_seconds)] * (len(frames) - 1) + [_LAST_PAUSE]
    with atomic_file(path) as file:
        first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)


def is_game_gif(path: PathLike) -> bool:
    """Whether a file has the shape, the felt and the last pause of one from `write_gif`."""
    with Image.open(path, formats=["GIF"]) as gif:
        *_, pause = (frame.info["duration"] for frame in ImageSequence.Iterator(gif))
        corner = gif.convert("RGB").crop((0, 0, 1, 1)).tobytes()
        has_felt = math.dist(corner, ImageColor.getrgb(_FELT)) < 16
        has_shape = math.isclose(gif.width / gif.height, SIZE[0] / SIZE[1], rel_tol=0.01)
    return has_shape and has_felt and pause == _LAST_PAUSE


def _put(image: Image.Image, sprite: Image.Image, column: float, y: float) -> None:
    image.paste(sprite, (round(_MARGIN + column * _PITCH), round(y)), sprite)


def _draw_pile(image: Image.Image, column: float, pile: list[str], hidden: int) -> None:
    _put(image, sprites.slot(), column, _TABLEAU)
    steps = [_FACE_DOWN_STEP if index < hidden else _FACE_UP_STEP for index in range(len(pile))]
    squeeze = min((_FLOOR - sprites.HEIGHT - _TABLEAU) / max(sum(steps[:-1]), 1), 1)
    y: float = _TABLEAU
    for index, card in enumerate(pile):
        _put(image, sprites.back() if index < hidden else sprites.face(card), column, y)
        y += steps[index] * squeeze


def _draw_spider_row(image: Image.Image, stock: int, runs: list[str]) -> None:
    _put(image, sprites.slot(), 0, _TOP_ROW)
    for deal in range(stock // 10):
        _put(image, sprites.back(), 0.11 * deal, _TOP_ROW)
    for place in range(8):
        sprite = sprites.face(f"K{runs[place]}") if place < len(runs) else sprites.slot()
        _put(image, sprite, 2 + place, _TOP_ROW)


def _draw_maria_row(image: Image.Image, position: Mapping[str, Any]) -> None:
    _put(image, sprites.back() if position["stock"] else sprites.slot(), 0, _TOP_ROW)
    waste = position["waste"]
    _put(image, sprites.face(waste[-1]) if waste else sprites.slot(), 1, _TOP_ROW)
    label = (SIZE[0] - _MARGIN, 17)
    beneath = " ".join(reversed(waste[-13:-1])).replace("T", "10")
    caption = f"waste {len(waste)}" + (f", beneath: {beneath}" if beneath else "")
    ImageDraw.Draw(image).text(label, caption, "#b9d8c7", sprites.font(14), "rm")
    heights = [(suit, built) for suit, pair in position["foundations"].items() for built in pair]
    for place, (suit, built) in enumerate(heights):
        sprite = sprites.face(RANKS[built - 1] + suit) if built else sprites.slot(suit)
        _put(image, sprite, 2 + place, _TOP_ROW)
