import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from solitaire_gym import InputError
from solitaire_gym.common.parallel.cluster import _run_same_release, local_error, reservation
from solitaire_gym.common.parallel.packing import Needs, pack_job
from solitaire_gym.common.parallel.workers import open_workers
from solitaire_gym.common.versions import VERSION, build


def test_stop_iteration_does_not_end_the_items():
    with open_workers(1, None) as workers, pytest.raises(RuntimeError, match="StopIteration"):
        list(workers(lambda _: next(iter([])), [1, 2]))


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_a_worker_starts_with_one_thread_and_its_death_is_told_as_it_was(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    with open_workers(2, None) as workers:
        [at_start] = workers(lambda _: Path("/proc/self/environ").read_bytes(), [0])
        assert b"OMP_NUM_THREADS=1\0" in at_start and "OMP_NUM_THREADS" not in os.environ
        with pytest.raises(InputError, match="SIGKILL"):
            list(workers(lambda _: os.kill(os.getpid(), signal.SIGKILL), [0]))


@pytest.mark.slow
def test_a_script_needs_no_main_guard_and_its_workers_end_when_it_is_killed(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "import os\n"
        "from solitaire_gym.common.parallel.workers import open_workers\n"
        "with open_workers(2, None) as workers:\n"
        "    print(*workers(abs, [-7]), flush=True)\n"
        "    os.kill(os.getpid(), 9)\n"
    )
    # The workers share the pipes, so this returns only once they are gone.
    assert (
        subprocess.run([sys.executable, script], capture_output=True, timeout=120).stdout == b"7\n"
    )


def test_jobs_beside_ray_get_a_warning():
    with pytest.warns(UserWarning, match="jobs is ignored"):
        open_workers(4, "auto")  # It is never entered, so nothing is joined.


def test_a_task_reserves_what_it_needs_and_some_node_has():
    plain, graphics = {"CPU": 16.0}, {"CPU": 4.0, "GPU": 1.0}
    assert reservation(Needs(8), [plain, graphics]) == {"num_cpus": 8, "num_gpus": 0}
    assert reservation(Needs(8, True), [plain, graphics]) == {"num_cpus": 4, "num_gpus": 1}
    assert reservation(Needs(99, True), [plain]) == {"num_cpus": 16, "num_gpus": 0}


def test_a_remote_error_needs_no_message():
    assert str(local_error(MemoryError())) == "on the Ray cluster: MemoryError"


def test_a_node_with_other_code_of_the_same_version_is_refused():
    job = pack_job(abs)
    assert _run_same_release(build(), job, -1) == 1
    for other in ("0.1.0", f"{VERSION}+00000000"):
        with pytest.raises(InputError, match=re.escape(f"{build()}, and this machine {other}")):
            _run_same_release(other, job, -1)
