"""The progress bar of every long job. It goes to standard error."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

Report = Callable[[float, str], None]
"""Takes the share that is done, and a word on how it goes."""

_LOG_SECONDS = 15


@contextmanager
def progress_bar(title: str, shown: bool) -> Iterator[Report]:
    """Show a bar while the block runs, if `shown`, and give it a function that moves the bar."""
    console = Console(stderr=True, markup=False, highlight=False)
    bar = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(bar_width=10),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.fields[status]}", markup=False),
        console=console,
        disable=not shown,
        redirect_stdout=False,
        refresh_per_second=4,
    )
    task, logged = bar.add_task(title, total=1, status=""), time.monotonic()

    def report(done: float, status: str) -> None:
        nonlocal logged
        bar.update(task, completed=done, status=status)
        # A log file cannot show a moving bar, so it gets a line now and then.
        if shown and not console.is_terminal and time.monotonic() - logged > _LOG_SECONDS:
            console.print(f"{title} {min(done, 1):.0%} {status}", soft_wrap=True)
            logged = time.monotonic()

    if shown:
        bar.start()
    try:
        yield report
    finally:
        if shown:
            bar.stop()
