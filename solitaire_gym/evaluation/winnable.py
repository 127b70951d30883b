"""Making the lists of winnable deals."""

from solitaire_gym.agents.solver.limits import Limits, proof_nodes
from solitaire_gym.common.parallel.workers import open_workers
from solitaire_gym.common.progress import progress_bar
from solitaire_gym.envs.engine.variants import Variant
from solitaire_gym.evaluation.jobs import SolveJob

CANDIDATES = range(3_000_000, 3_100_000)
"""Apart from the validation and test deals, so that training on winnable deals leaks neither."""


def winnable_list(variant: Variant, count: int, jobs: int) -> str:
    """The first `count` candidates that the solver wins quickly, as a deals file."""
    limits = Limits(max_nodes=proof_nodes(variant))
    job, proved = SolveJob(variant, limits), list[str]()
    with open_workers(jobs, None) as workers, progress_bar(variant.name, True) as report:
        for record in workers(job, CANDIDATES):
            proved += [f"{record['deal']}\n"] * record["won"]
            report(len(proved) / count, f"{len(proved)} proved")
            if len(proved) == count:
                break
    return f"# Proved winnable by: solitaire-gym winnable {variant.name}\n{''.join(proved)}"
