import os
import shutil
import subprocess
import sys

from tests.helpers import ROOT


def test_a_change_in_a_called_file_is_never_served_from_the_cache(tmp_path):
    engine = tmp_path / "solitaire_gym" / "envs" / "engine"
    (engine / "jit").mkdir(parents=True)
    (tmp_path / "solitaire_gym" / "__init__.py").touch()
    shutil.copy(ROOT / "envs" / "engine" / "jit" / "compiled.py", engine / "jit")
    header = "from solitaire_gym.envs.engine.jit.compiled import compiled\n"
    (engine / "caller.py").write_text(
        f"{header}from solitaire_gym.envs.engine import rule\n"
        "@compiled\ndef ask():\n    return rule.value()\n"
    )

    def answer(value, cache):
        (engine / "rule.py").write_text(f"{header}@compiled\ndef value():\n    return {value}\n")
        code = (
            "from solitaire_gym.envs.engine.caller import ask;"
            "print(ask(), sum(ask.stats.cache_hits.values()))"
        )
        environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
        command = [sys.executable, "-S", "-B", "-c", f"import sys; sys.path += {sys.path}; {code}"]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    cache = tmp_path / "cache"
    assert [answer(1, cache), answer(1, cache), answer(2, cache)] == [
        ["1", "0"],
        ["1", "1"],
        ["2", "0"],
    ]
    assert answer(3, engine / "rule.py" / "unwritable") == ["3", "0"]
    assert not list(engine.rglob("*.nbi"))
