"""The compile cache, the notice, and what they assume of Numba's insides."""

import errno
import importlib
import inspect
import os
import subprocess
import sys
import threading
from pathlib import Path

import numba
import numpy as np
import pytest
from numba.core import codegen, compiler, event

from solitaire_gym.envs.jit import notice, sources
from solitaire_gym.envs.jit.compiled import by_item_type, compiled

HEADER = "from solitaire_gym.envs.jit.compiled import compiled\n"
CHANGED = f"Numba {numba.__version__} has changed something that envs/jit leans on"


class Toy:
    """A package whose compiled `ask` calls a compiled `value` in another file."""

    def __init__(self, folder):
        self.root, self.cache = folder / "toy", folder / "cache"
        (self.root / "rules").mkdir(parents=True)
        (self.root / "__init__.py").touch()
        (self.root / "rules" / "__init__.py").write_text("from toy.rules.inner import value\n")
        self.write_caller("from toy.rules.inner import value")
        self.write_value(1)

    def write_caller(self, imports):
        body = "@compiled\ndef ask(number):\n    return number * value()\n"
        (self.root / "caller.py").write_text(f"{HEADER}{imports}\n{body}")

    def write_value(self, value):
        body = f"@compiled\ndef value():\n    return {value}\n"
        (self.root / "rules" / "inner.py").write_text(HEADER + body)

    def forget(self):
        sources._digest.cache_clear()
        for name in [name for name in sys.modules if name.partition(".")[0] == "toy"]:
            del sys.modules[name]

    def load(self):
        """`ask`, as a new process would see it."""
        self.forget()
        return importlib.import_module("toy.caller").ask

    def answer(self):
        ask = self.load()
        return ask(1), "cached" if ask.stats.cache_hits else "compiled"


@pytest.fixture
def toy(tmp_path, monkeypatch):
    toy = Toy(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(sources, "_PACKAGE", toy.root)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(toy.cache))
    yield toy
    toy.forget()


def test_numba_still_has_the_private_parts_that_we_use(toy):
    plain = numba.njit(lambda: 1)
    assert hasattr(plain._cache, "load_overload") and hasattr(plain, "_numba_type_"), CHANGED
    for method in ("_optimize_final_module", "_finalize_final_module", "_get_module_for_linking"):
        assert hasattr(codegen.JITCodeLibrary, method), CHANGED
    assert hasattr(compiler.CompileResult, "_reduce"), CHANGED
    assert hasattr(compiler.CompileResult, "_rebuild"), CHANGED
    for method, count in [("load_overload", 2), ("save_overload", 2)]:
        assert len(inspect.signature(getattr(plain._cache, method)).parameters) == count, CHANGED
    assert [toy.answer(), toy.answer()] == [(1, "compiled"), (1, "cached")], CHANGED


def test_compiled_code_takes_all_integers_as_one_type_and_cannot_allocate():
    double = compiled(lambda number: 2 * number)
    assert compiled(lambda: double(np.int8(100)) + double(np.int32(1)) + double(1))() == 204
    as_a_part, _ = double._numba_type_.get_call_signatures()
    assert [signature.args for signature in as_a_part] == [(numba.int64,)], CHANGED
    assert not double.signatures, "a function that only compiled code calls needs no entry"
    with pytest.raises(Exception, match="NRT"):
        compiled(lambda size: np.empty(size).size)(1)


def test_only_the_function_for_the_item_type_is_compiled():
    def cannot_be_compiled(array):
        return open(array)  # noqa: PTH123

    first = by_item_type(int8=compiled(lambda array: array[0]), int64=compiled(cannot_be_compiled))
    assert compiled(lambda array: first(array))(np.int8([7])) == 7


def test_a_part_is_compiled_once_for_all_processes_and_entries(toy, monkeypatch):
    toy.answer()
    monkeypatch.setattr("solitaire_gym.envs.jit.compiled.compile_part", None)
    assert toy.load()(0.5) == 0.5


@pytest.mark.parametrize(
    "imports",
    [
        "from toy.rules.inner import value",
        "from toy.rules import value",
        "from toy.rules import inner\nvalue = inner.value",
        "import toy.rules.inner\nvalue = toy.rules.inner.value",
        "from .rules import value",
        "if True:\n    from toy.rules.inner import value",
    ],
)
def test_a_change_in_a_called_file_is_never_served_from_the_cache(toy, imports):
    toy.write_caller(imports)
    assert [toy.answer(), toy.answer()] == [(1, "compiled"), (1, "cached")]
    toy.write_value(2)
    assert toy.answer() == (2, "compiled")


def test_an_upgrade_under_a_running_process_does_not_poison_the_cache(toy):
    running = toy.load()
    toy.write_value(2)
    assert running(1) == 1
    assert toy.answer() == (2, "compiled")


@pytest.mark.parametrize(
    "damage",
    [
        lambda content, other: b"",
        lambda content, other: content[: len(content) // 2],
        lambda content, other: content[:900] + bytes([content[900] ^ 1]) + content[901:],
        lambda content, other: other,
    ],
    ids=["empty", "cut short", "one bit", "another entry"],
)
def test_a_damaged_cache_costs_one_recompile(toy, damage):
    toy.answer()
    contents = {path: path.read_bytes() for path in toy.cache.iterdir()}
    for path, other in zip(contents, reversed(contents.values()), strict=True):
        path.write_bytes(damage(contents[path], other))
    assert [toy.answer(), toy.answer()] == [(1, "compiled"), (1, "cached")]


def test_a_full_disk_costs_a_recompile_and_leaves_nothing(toy, monkeypatch):
    def fill(path, content):
        path.touch()
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill)
    assert [toy.answer(), toy.answer()] == [(1, "compiled")] * 2
    assert not list(toy.cache.iterdir())


def test_a_cache_folder_that_cannot_be_made_is_done_without(toy):
    toy.cache.touch()
    assert [toy.answer(), toy.answer()] == [(1, "compiled")] * 2
    assert not list(toy.root.rglob("*.nb?"))


def test_two_cold_processes_keep_each_others_entries(toy):
    one, other = toy.load(), toy.load()
    assert (one(3), other(0.5)) == (3, 0.5)
    later = toy.load()
    assert (later(0.25), later(7), len(later.stats.cache_hits)) == (0.25, 7, 2)


def test_closures_are_not_mistaken_for_each_other(toy):
    def giving(number):
        return compiled(lambda: number)

    assert [giving(1)(), giving(2)()] == [1, 2]


@pytest.mark.parametrize(("is_terminal", "times"), [(True, 1), (False, 0)])
def test_a_long_compile_says_so_once_on_a_terminal(toy, monkeypatch, capsys, is_terminal, times):
    monkeypatch.setattr(os, "isatty", lambda _: is_terminal)
    monkeypatch.setattr(notice, "QUIET_SECONDS", 0)
    monkeypatch.setitem(event._registered, "numba:compile", [notice._Notice()])
    threads, ask = threading.active_count(), toy.load()
    assert (ask(1), ask(0.5)) == (1, 0.5)
    assert capsys.readouterr() == ("", f"{notice.MESSAGE}\n" * times)
    assert threading.active_count() == threads


def test_a_short_compile_says_nothing(toy, monkeypatch, capsys):
    monkeypatch.setattr(os, "isatty", lambda _: True)
    monkeypatch.setattr(notice, "QUIET_SECONDS", 3600)
    monkeypatch.setitem(event._registered, "numba:compile", [notice._Notice()])
    assert toy.answer() == (1, "compiled") and capsys.readouterr() == ("", "")


@pytest.mark.slow
def test_running_without_the_compiler_is_refused_in_plain_words():
    command = [sys.executable, "-c", "from solitaire_gym import Game"]
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert "InputError: solitaire-gym does not run with NUMBA_DISABLE_JIT" in result.stderr
