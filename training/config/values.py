"""From what YAML gives, or a caller, to the plain keys and values that the schema checks."""

import os
import re
from collections.abc import Mapping
from typing import Any, TypeGuard, get_args

import numpy as np
from pydantic import BaseModel

from solitaire_gym.common.errors import InputError, quote
from solitaire_gym.training.config.schema import Config

MAX_NESTING = 10
MAX_VALUES = 50_000
"""More than a file of the largest size holds, unless its aliases multiply them."""

Keys = tuple[str | int, ...]

_OWN_KEYS = [("policy", "kwargs"), ("self_play", "kwargs")]
"""Below these the keys are the user's own, and stay as they are written."""
_DEALS_KEYS = [("deals",), ("validation", "deals")]
_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NUMBER = re.compile(r"[0-9]{1,18}(\.[0-9]+)?(e[-+]?[0-9]{1,2})?")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}([\s'.,])[0-9]{3}(\1[0-9]{3}){0,4}")


class WrittenFloat(float):
    """A number from YAML, with the text that it was written as."""

    text: str


def folded_key(key: object) -> str:
    """A dotted key in its standard spelling."""
    return ".".join(_parts((), key))


def _parts(above: Keys, key: object) -> list[str]:
    if above[:2] in _OWN_KEYS:
        return [str(key)]
    parts: list[str] = []
    for part in str(key).split(".", MAX_NESTING):
        is_own = (*above, *parts)[:2] in _OWN_KEYS
        parts.append(part.strip() if is_own else "_".join(part.lower().replace("-", "_").split()))
    return parts


class Flattener:
    """Makes values plain, and notes in `places` where each key of the source `name` stands."""

    def __init__(self, name: str) -> None:
        self.places: dict[Keys, str] = {}
        self._name, self._count = name, 0

    def plain(self, value: Any, keys: Keys = ()) -> Any:
        """Built-in types with folded keys, none dotted. Raises InputError for a doubt."""
        place = self.places.get(keys, self._name)
        self._count += 1
        if len(keys) > MAX_NESTING or self._count > MAX_VALUES:
            raise InputError(
                f"{place}: over the limit of {MAX_NESTING} levels or {MAX_VALUES:,} values"
            )
        if isinstance(value, np.ndarray | np.generic):
            value = value.tolist()
        if isinstance(value, Mapping):
            return self._section(value, keys)
        if not isinstance(value, list | tuple):
            return _scalar(value, keys, place)
        self.places |= {(*keys, index): place for index in range(len(value))}
        items = [self.plain(item, (*keys, index)) for index, item in enumerate(value)]
        return ", ".join(map(str, items)) if keys in _DEALS_KEYS else items

    def _section(self, value: Mapping[Any, Any], keys: Keys) -> dict[str, Any]:
        section: dict[str, Any] = {}
        marks = getattr(getattr(value, "lc", None), "data", None) or {}
        for key, item in value.items():
            parts = _parts(keys, key)
            place = f"{self._name}, line {marks[key][0] + 1}" if key in marks else self._name
            self.places.setdefault((*keys, parts[0]), place)
            self.places[*keys, *parts] = place
            item = self.plain(item, (*keys, *parts))
            for part in reversed(parts):
                item = {part: item}
            if not _merge(section, item):
                raise InputError(f"{place}: duplicate key {quote(key)}")
        return section


def _merge(section: dict[str, Any], more: dict[str, Any]) -> bool:
    """Add keys to a section, and say whether each value had a place of its own."""
    for key, item in more.items():
        if key not in section:
            section[key] = item
        elif not (type(item) is type(section[key]) is dict and _merge(section[key], item)):
            return False
    return True


def _scalar(value: Any, keys: Keys, place: str) -> Any:
    """A value as its key takes it: YAML itself knows no `yes`, `None` or `1,000,000`."""
    names = [key for key in keys if isinstance(key, str)]
    types = _types(names)
    if value is None and keys and type(None) not in types and any(map(is_section, types)):
        return {}  # A section whose lines are all comments.
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    text = value.text if isinstance(value, WrittenFloat) else value
    word = text.strip().lower() if isinstance(text, str) else ""
    if types & {int, float} and (grouped := _GROUPED.fullmatch(word)):
        digits, mark = re.sub(r"\D", "", word), grouped[1]
        if grouped[2] or mark not in ".,":
            return int(digits)
        # A point is a decimal point wherever a fraction makes sense, but `1.500` minutes is odd.
        if int in types or mark == "," or (names == ["minutes"] and word.endswith("0")):
            raise InputError(
                f"{place}: {'.'.join(names)}: {word} is ambiguous; write {digits} or "
                f"{float(word.replace(',', '.')):g}"
            )
    if types & {int, float} and _NUMBER.fullmatch(word):
        return int(word) if word.isdigit() else float(word)
    if bool in types and word in _TRUTHS:
        return _TRUTHS[word]
    if type(None) in types and word == "none":
        return None
    if str in types and word:
        return str(text)
    kind = next((kind for kind in (bool, int, float, str) if isinstance(value, kind)), None)
    return kind(value) if kind else value


def is_section(annotation: Any) -> TypeGuard[type[BaseModel]]:
    return isinstance(annotation, type) and issubclass(annotation, BaseModel)


def _types(keys: list[str]) -> set[type]:
    """The types that a key takes, also in a list."""
    types: list[Any] = [Config]
    for key in keys:
        sections = (
            kind for kind in types if isinstance(kind, type) and issubclass(kind, BaseModel)
        )
        types = [each.model_fields[key].annotation for each in sections if key in each.model_fields]
        for kind in types:
            types.extend(get_args(kind))
    return {kind for kind in types if isinstance(kind, type)}
