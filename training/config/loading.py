"""Reading a config from YAML, with `--set` overrides and errors that name the line."""

import copy
import io
import json
import os
import re
import warnings
from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from ruamel.yaml import YAML, events
from ruamel.yaml.constructor import RoundTripConstructor
from ruamel.yaml.error import YAMLError

from solitaire_gym.common.errors import InputError, quote, unknown
from solitaire_gym.common.reading import PathLike, read_lines
from solitaire_gym.common.writing import user_path
from solitaire_gym.training.config.schema import Config
from solitaire_gym.training.config.values import (
    MAX_NESTING,
    Flattener,
    Keys,
    WrittenFloat,
    is_section,
)
from solitaire_gym.training.config.values import folded_key as folded_key

MAX_BYTES = 64 * 1024
MAX_ALIASES = 20

_SHIPPED = Path(str(files("solitaire_gym.configs")))


class _Constructor(RoundTripConstructor):
    def construct_float(self, node: Any) -> WrittenFloat:
        number = WrittenFloat(self.construct_yaml_float(node))
        number.text = node.value
        return number


_Constructor.add_constructor("tag:yaml.org,2002:float", _Constructor.construct_float)


def shipped_configs() -> list[str]:
    """The names of the configs that come with the package."""
    return sorted(path.stem for path in _SHIPPED.glob("*.yaml"))


class ConfigSource:
    """A config as it was written, read once. Raises `InputError` if it is not YAML with keys."""

    def __init__(self, source: PathLike | Mapping[str, Any]) -> None:
        if isinstance(source, Mapping):
            self._name, parsed = "the config", source
        else:
            self._name = str(path := _find(source))
            text = "".join(line for _, line in read_lines(path, MAX_BYTES))
            text = text.replace("\N{NO-BREAK SPACE}", " ")  # As pasted from a web page.
            parsed = _parse(text, self._name)
        flattener = Flattener(self._name)
        self.data, self._lines = flattener.plain(parsed), flattener.places
        if not isinstance(self.data, dict):
            raise InputError(f"{self._name}: a config holds lines like 'variant: spider1'")

    def config(self, overrides: Mapping[str, Any] | None = None) -> Config:
        """The checked config. Raises `InputError` with the line of the first wrong key."""
        lines = dict(self._lines)
        data = copy.deepcopy(self.data)
        for key, value in (overrides or {}).items():
            keys, section = tuple(folded_key(key).split(".")), data
            for depth, part in enumerate(keys, 1):
                if depth == len(keys):
                    section[part] = _for_key(key, value, "--set")
                    lines = {at: line for at, line in lines.items() if at[:depth] != keys}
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
        overrides[key] = _for_key(key, _parse(value, f"--set {key}"), "--set")
    return overrides


def parse_lists(settings: Sequence[str]) -> dict[str, list[Any]]:
    """Read `KEY=A,B,C` texts. A repeated key gets the values of each."""
    lists: dict[str, list[Any]] = {}
    for key, text in map(_split, settings):
        written = _parse(f"[{text}]", f"the values of {key}")
        values = [_for_key(key, value, "--vary") for value in written]
        lists.setdefault(key, []).extend(json.loads(json.dumps(values, default=str)))
    return lists


def config_text(config: Config) -> str:
    """The config as YAML, with every default filled in."""
    return _yaml(config.model_dump())


def is_saved_config(path: Path) -> bool:
    """Whether a config file is just as a run wrote it, in this release or an earlier one."""
    source = ConfigSource(path)
    is_complete = {"seed", "steps", "minutes", "start_from", "deals"} <= source.data.keys()
    return is_complete and path.read_bytes() == _yaml(source.data).encode()


def _yaml(data: Mapping[str, Any]) -> str:
    text = io.StringIO()
    YAML().dump(data, text)
    return text.getvalue()


def _split(setting: str) -> tuple[str, str]:
    key, equals, value = setting.partition("=")
    if not equals or not key.strip():
        raise InputError(f"--set and --vary need KEY=VALUE, not {quote(setting)}")
    return folded_key(key), value


def _for_key(key: str, value: Any, option: str) -> Any:
    return Flattener(option).plain(value, tuple(folded_key(key).split(".")))


def _find(source: PathLike) -> Path:
    path = user_path(source)
    if os.path.exists(path) and not os.path.isdir(path):  # noqa: PTH110, PTH112 (these never raise)
        return Path(source)
    name = str(source).strip().lower()
    for shipped in (name, f"ppo-{name}"):
        if shipped in shipped_configs():
            return _SHIPPED / f"{shipped}.yaml"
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
            start = event.start_mark.index
            is_scalar = isinstance(event, events.ScalarEvent)
            if is_scalar and re.match(r"[0-9],0[0-9]", text[max(start - 2, 0) : start + 2]):
                raise InputError(
                    f"{place}: the comma before {event.value} parts two values; write a number "
                    "with a decimal point, and with nothing between its thousands"
                )
        loader = YAML()
        loader.Constructor = _Constructor
        return loader.load(text)
    except InputError:
        raise
    except (YAMLError, ValueError, TypeError, AssertionError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{name}, line {mark.line + 1}" if mark else name
        problem = str(getattr(error, "problem", None) or error).splitlines()[0][:200]
        raise InputError(f"{place}: not valid YAML: {problem}") from None


def _explain(error: Mapping[str, Any], name: str, lines: dict[Keys, str]) -> InputError:
    keys = error["loc"]
    place = next((lines[keys[:n]] for n in range(len(keys), 0, -1) if keys[:n] in lines), name)
    key = ".".join(part for part in keys if isinstance(part, str))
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
        for kind in (field.annotation, *get_args(field.annotation)):
            if is_section(kind):
                keys += [f"{name}.{inner}" for inner in _known_keys(kind)]
    return keys
