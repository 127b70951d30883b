"""Running Ray where nothing but loopback exists, with its reporting turned off."""

import os
import subprocess
import tempfile

import pytest

from tests.helpers import ROOT

# A namespace of processes as well, so that none of Ray's outlives the test.
_UNSHARE = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
_LOOPBACK_UP = ["sh", "-c", 'ip link set lo up && "$@"', "sh"]
_RAY = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # Every node's address is then 127.0.0.1.
    "RAY_AUTH_MODE": "disabled",
    "RAY_worker_niceness": "0",  # By default they would starve beside other tests.
}


def run_isolated(*command):
    prefix = [*_UNSHARE, *([] if os.geteuid() == 0 else ["--map-root-user"]), *_LOOPBACK_UP]
    try:
        subprocess.run([*prefix, "true"], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("Ray is tested in a network namespace, which needs unshare and ip")
    with tempfile.TemporaryDirectory() as scratch:
        environment = os.environ | _RAY | {"RAY_TMPDIR": scratch}
        result = subprocess.run(
            [*prefix, *command],
            cwd=ROOT,
            env=environment,
            capture_output=True,
            text=True,
            timeout=280,
        )
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    return result.stdout
