"""The source files that a module's compiled code may depend on."""

import ast
import hashlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parents[2]


def source_digest(source: Path) -> str:
    """A digest of a file and of all that it imports from this package, directly or not.

    Raises:
        OSError: One of the files cannot be read.
    """
    return _digest(source, source.stat().st_mtime_ns)


@cache
def _digest(source: Path, modified: int) -> str:
    """`modified` makes a module that is edited and reloaded count as new."""
    contents: dict[Path, bytes] = {}
    waiting = [source]
    while waiting:
        if (path := waiting.pop()) not in contents:
            contents[path] = path.read_bytes()
            waiting += _imported_files(path, contents[path])
    return hashlib.sha256(b"\0".join(contents.values())).hexdigest()


@cache
def _imported_files(source: Path, content: bytes) -> list[Path]:
    """A package counts by its `__init__.py`, which may pass on names from other files."""
    modules = _imported_modules(ast.parse(content), source)
    files = (file for path in modules for file in (path.with_suffix(".py"), path / "__init__.py"))
    return [file for file in files if file.is_relative_to(_PACKAGE) and file.is_file()]


def _imported_modules(node: ast.AST, source: Path) -> Iterator[Path]:
    if isinstance(node, ast.Import):
        yield from (_PACKAGE.parent.joinpath(*alias.name.split(".")) for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        base = source.parents[node.level - 1] if node.level else _PACKAGE.parent
        module = base.joinpath(*(node.module or "").split("."))
        yield module
        yield from (module / alias.name for alias in node.names)
    elif not isinstance(node, ast.FunctionDef | ast.expr):  # Compiled code sees only globals.
        for child in ast.iter_child_nodes(node):
            yield from _imported_modules(child, source)
