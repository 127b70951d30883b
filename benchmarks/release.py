"""`quickstart` and `make demo` beside those of another checkout, run in turns on one thread.

Make that checkout with `git worktree add ../release a00628b`.
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import typer

HERE = Path(__file__).parents[1]
_TIMED_COMMAND = """
import json, resource, runpy, sys, time
from numba.core import event

class Clock(event.Listener):
    depth, seconds = 0, 0.0
    def on_start(self, _):
        self.seconds -= time.process_time() * (self.depth == 0)
        self.depth += 1
    def on_end(self, _):
        self.depth -= 1
        self.seconds += time.process_time() * (self.depth == 0)

event.register("numba:compile", clock := Clock())
try:
    runpy.run_module("solitaire_gym", run_name="__main__")
finally:
    print(json.dumps([clock.seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024]))
"""


def command(checkout: Path, cache: Path, *arguments: object) -> tuple[float, float]:
    """Run `solitaire-gym`, and return its seconds of compiling and its megabytes."""
    settings = {"NUMBA_CACHE_DIR": str(cache), "OMP_NUM_THREADS": "1"}
    words = [sys.executable, "-c", _TIMED_COMMAND, *map(str, arguments)]
    result = subprocess.run(
        words, cwd=checkout, env=os.environ | settings, check=True, capture_output=True, text=True
    )
    seconds, megabytes = json.loads(result.stdout.splitlines()[-1])
    return seconds, megabytes


def main(other: Path, seeds: int = 3, deals: str = "test:2000") -> None:
    checkouts = {"other": other.resolve(), "this": HERE}
    with tempfile.TemporaryDirectory() as scratch:
        for seed in range(seeds):
            for name, checkout in checkouts.items():
                cache, run = Path(scratch, name), Path(scratch, f"{name}-{seed}")
                train = "train", "quickstart", "--out", run, "--set", f"seed={seed}"
                compiling, megabytes = command(checkout, cache, *train)
                if seed == 0:  # The demo's agents compile the same code for any number of deals.
                    agents = "--agent", "greedy", "--agent", run, "--agent", "solver"
                    demo = "evaluate", "spider1", *agents, "--deals", "test:5", "--seconds", 1
                    compiling += command(checkout, cache, *demo)[0]
                    print(f"{name}: the demo compiles for {compiling:.1f} s", flush=True)
                *_, last = csv.DictReader((run / "progress.csv").read_text().splitlines())
                steps, seconds = float(last["steps"]), float(last["seconds"])
                print(
                    f"{name}, seed {seed}: {steps / seconds:,.0f} steps a second, {seconds:.0f} s, "
                    f"{megabytes:,.0f} MB, wins {_wins(run, deals)}",
                    flush=True,
                )


def _wins(run: Path, deals: str) -> str:
    import solitaire_gym
    from solitaire_gym.evaluation.reports.words import percent

    wins = solitaire_gym.evaluate("spider1", {"run": run}, deals)["agents"]["run"]["wins"]
    return f"{percent(wins)} of {wins['of']:,}"


if __name__ == "__main__":
    typer.run(main)
