"""A run's figures as TensorBoard events. torch's own writer would make every run load torch."""

import time
from collections.abc import Mapping
from pathlib import Path

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter


class TensorBoardLog:
    """Logs the steps after `start`, and hides what a killed run logged beyond that point."""

    def __init__(self, folder: Path, start: int) -> None:
        folder.mkdir(exist_ok=True)
        # TensorBoard reads the files in the order of their names.
        seconds, rest = divmod(time.time_ns(), 10**9)
        path = folder / f"events.out.tfevents.{seconds}.{rest:09}"
        self._writer = RecordWriter(path.open("ab", buffering=0))
        self._add(0, file_version="brain.Event:2")
        self._add(start + 1, session_log=SessionLog(status=SessionLog.START))

    def add(self, steps: int, row: Mapping[str, float]) -> None:
        values = [Summary.Value(tag=key, simple_value=value) for key, value in row.items()]
        self._add(steps, summary=Summary(value=values))

    def close(self) -> None:
        self._writer.close()

    def _add(self, steps: int, **content: object) -> None:
        self._writer.write(Event(wall_time=time.time(), step=steps, **content).SerializeToString())
