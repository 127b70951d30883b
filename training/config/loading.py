"""Reading a config from YAML, with `--set` overrides and errors that name the line."""

import copy
import io
import json
import os
import warnings
from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ValidationError
from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError

from solitaire_gym.common.errors import InputError, quote, unknown
from solitaire_gym.common.reading import PathLike, read_lines
from solitaire_gym.common.writing import user_path
from solitaire_gym.training.config.schema import Config

MAX_BYTES = 64 * 1024
MAX_NESTING = 10
MAX_ALIASES = 20

_SHIPPED = Path(str(files("solitaire_gym.configs")))


def shipped_configs() -> list[str]:
    """The names of the configs that come with the package."""
    return sorted(path.stem for path in _SHIPPED.glob("*.yaml"))


class ConfigSource:
    """A config as it was written, read once. Raises `InputError` if it is not YAML with keys."""

    def __init__(self, source: PathLike | Mapping[str, Any]) -> None:
        self._lines: dict[tuple[str, ...], str] = {}
        if isinstance(source, Mapping):
            self._name, parsed = "the config", source
        else:
            self._name = str(path := _find(source))
            text = "".join(line for _, line in read_lines(path, MAX_BYTES))
            text = text.replace("\N{NO-BREAK SPACE}", " ")  # As pasted from a web page.
            parsed = _parse(text, self._name)
        self._data = _plain(parsed, self._name, (), self._lines)
        if not isinstance(self._data, dict):
            raise InputError(f"{self._name}: a config holds lines like 'variant: spider1'")

    def config(self, overrides: Mapping[str, Any] | None = None) -> Config:
        """The checked config. Raises `InputError` with the line of the first wrong key."""
        lines = dict(self._lines)
        data = {key: copy.copy(value) for key, value in self._data.items()}
        for key, value in (overrides or {}).items():
            keys, section = tuple(folded_key(key).split(".")), data
            for depth, part in enumerate(keys, 1):
                if depth == len(keys):
                    section[part] = _plain(value, "--set", keys, {})
                    lines[keys] = "--set"
                elif not isinstance(section := section.setdefault(part, {}), dict):
                    raise InputError(f"--set {key}: {part} has no keys of its own")
                lines.setdefault(keys[:depth], "--set")
        try:
            return Config.model_validate(data)
        except ValidationError as error:
            raise _explain(error.errors()[0], self._name, lines) from None


def load_config(
    source: PathLike | Mapping[str, Any], overrides: Mapping[str, Any] | None = None
) -> Config:
    """The config in a file, a shipped one by name, or a mapping. Override keys are dotted."""
    return ConfigSource(source).config(overrides)


def parse_overrides(settings: Sequence[str]) -> dict[str, Any]:
    """Read `KEY=VALUE` texts, whose values are YAML. Of a repeated key, the last counts."""
    overrides: dict[str, Any] = {}
    for key, value in map(_split, settings):
        if key in overrides:
            warnings.warn(f"--set {key} is given twice; only the last counts", stacklevel=2)
        overrides[key] = _parse(value, f"--set {key}")
    return overrides


def parse_lists(settings: Sequence[str]) -> dict[str, list[Any]]:
    """Read `KEY=A,B,C` texts. A repeated key gets the values of each."""
    lists: dict[str, list[Any]] = {}
    for key, text in map(_split, settings):
        values = _parse(f"[{text}]", f"the values of {key}")
        lists.setdefault(key, []).extend(json.loads(json.dumps(values, default=str)))
    return lists


def folded_key(key: object) -> str:
    """A dotted key in its standard spelling."""
    return ".".join(map(_key, str(key).split(".")))


def config_text(config: Config) -> str:
    """The config as YAML, with every default filled in."""
    return _yaml(config.model_dump())


def is_saved_config(path: Path) -> bool:
    """Whether a config file is just as a run wrote it, in this release or an earlier one."""
    config = load_config(path)
    written = _yaml(config.model_dump(exclude_unset=True))
    is_complete = {"seed", "steps", "minutes", "start_from", "deals"} <= config.model_fields_set
    return is_complete and path.read_bytes() == written.encode()


def _yaml(data: Mapping[str, Any]) -> str:
    text = io.StringIO()
    YAML().dump(data, text)
    return text.getvalue()


def _split(setting: str) -> tuple[str, str]:
    key, equals, value = setting.partition("=")
    if not equals or not key.strip():
        raise InputError(f"--set and --vary need KEY=VALUE, not {quote(setting)}")
    return folded_key(key), value


def _find(source: PathLike) -> Path:
    path = user_path(source)
    if os.path.exists(path) and not os.path.isdir(path):  # noqa: PTH110, PTH112 (these never raise)
        return Path(source)
    name = str(source).strip().lower()
    if name in shipped_configs():
        return _SHIPPED / f"{name}.yaml"
    raise InputError(
        f"there is no config file {quote(str(source))}; "
        f"the shipped configs are {', '.join(shipped_configs())}"
    )


def _parse(text: str, name: str) -> Any:
    try:
        depth = aliases = 0
        for event in YAML().parse(text):
            depth += isinstance(event, events.CollectionStartEvent)
            depth -= isinstance(event, events.CollectionEndEvent)
            aliases += isinstance(event, events.AliasEvent)
            place = f"{name}, line {event.start_mark.line + 1}"
            if depth > MAX_NESTING or aliases > MAX_ALIASES:
                raise InputError(
                    f"{place}: over the limit of {MAX_NESTING} levels or {MAX_ALIASES} aliases"
                )
            if getattr(event, "tag", None):
                raise InputError(f"{place}: a config has no YAML tags")
        return YAML().load(text)
    except InputError:
        raise
    except (YAMLError, ValueError, TypeError, AssertionError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{name}, line {mark.line + 1}" if mark else name
        problem = str(getattr(error, "problem", None) or error).splitlines()[0][:200]
        raise InputError(f"{place}: not valid YAML: {problem}") from None


def _key(key: object) -> str:
    return str(key).strip().lower().replace("-", "_")


def _plain(value: Any, name: str, keys: tuple[str, ...], lines: dict[tuple[str, ...], str]) -> Any:
    """Built-in types with folded keys. Notes in `lines` where each key stands.

    It goes no deeper than a config does, so that aliases cannot multiply the work.
    """
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping | list | tuple) and len(keys) > 2:
        return "a nested value"
    if isinstance(value, list | tuple):
        return [_plain(item, name, (*keys, "", ""), lines) for item in value]
    if not isinstance(value, Mapping):
        kind = next((kind for kind in (bool, int, float, str) if isinstance(value, kind)), None)
        return (
            os.fspath(value) if isinstance(value, os.PathLike) else kind(value) if kind else value
        )
    section: dict[str, Any] = {}
    marks = getattr(getattr(value, "lc", None), "data", None) or {}
    for key, item in value.items():
        inner = (*keys, _key(key))
        lines[inner] = f"{name}, line {marks[key][0] + 1}" if key in marks else name
        if inner[-1] in section:
            raise InputError(f"{lines[inner]}: duplicate key {quote(key)}")
        section[inner[-1]] = _plain(item, name, inner, lines)
    return section


def _explain(error: Mapping[str, Any], name: str, lines: dict[tuple[str, ...], str]) -> InputError:
    keys = tuple(part for part in error["loc"] if isinstance(part, str))
    place, key = lines.get(keys, name), ".".join(keys)
    if error["type"] == "extra_forbidden":
        return InputError(f"{place}: {unknown('key', key, _known_keys(Config))}")
    if error["type"] == "missing":
        return InputError(f"{place}: the key {key!r} is missing")
    if error["type"] == "value_error":
        return InputError(f"{place}: {key}{': ' if key else ''}{error['ctx']['error']}")
    cause = "should hold keys" if error["type"] == "model_type" else error["msg"]
    return InputError(f"{place}: {key} {cause.removeprefix('Input ')}, not {quote(error['input'])}")


def _known_keys(section: type[BaseModel]) -> list[str]:
    keys = list(section.model_fields)
    for name, field in section.model_fields.items():
        if isinstance(field.default, BaseModel):
            keys += [f"{name}.{inner}" for inner in _known_keys(type(field.default))]
    return keys
