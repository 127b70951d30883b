"""Reading the files that the releases wrote."""

import json
import tarfile

from tests.helpers import FIXTURES

SECOND = FIXTURES.with_name("481f7f4")
"""`FIXTURES` holds what the first release wrote, and this what the second added."""


def json_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def unpacked(name, folder):
    with tarfile.open(SECOND / f"{name}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


def key_paths(value, prefix=""):
    """The dotted path of every key in nested dicts and lists."""
    if isinstance(value, list):
        return {path for item in value for path in key_paths(item, prefix)}
    if not isinstance(value, dict):
        return set()
    return {
        path
        for key, item in value.items()
        for path in (f"{prefix}{key}", *key_paths(item, f"{prefix}{key}."))
    }
