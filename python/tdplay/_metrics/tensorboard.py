"""Metrics as TensorBoard's event files."""

import math
import time
import weakref
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from tdplay._metrics.rows import read_rows
from tdplay._util.system import PathLike, require_package


def require_writer() -> None:
    require_package("tensorboardX", "writing to TensorBoard", extra="tensorboard")


class EventLog:
    """One event file, which is complete after every `add`."""

    def __init__(self, folder: PathLike) -> None:
        require_writer()
        self._folder = Path(folder)
        self._writer: Any = None

    def add(self, scalars: Mapping[str, float], step: int) -> None:
        if self._writer is None:
            self._folder.mkdir(parents=True, exist_ok=True)
            # SummaryWriter would start a thread, and hold events back in its queue.
            writer = import_module("tensorboardX.event_file_writer").EventsWriter
            self._writer = writer(str(self._folder.resolve() / "events"), f".{id(self):x}")
            weakref.finalize(self, self._writer.close)
        event = import_module("tensorboardX.proto.event_pb2").Event(step=step)
        event.wall_time = time.time()
        for name, value in scalars.items():
            if math.isfinite(value):
                event.summary.value.add(tag=name, simple_value=value)
        self._writer.write_event(event)
        self._writer.flush()


class MetricsMirror:
    """Each call copies the new rows of a metrics.csv to the folder `tensorboard` beside it."""

    def __init__(self, metrics: Path) -> None:
        folder = metrics.with_name("tensorboard")
        self._log = EventLog(folder)
        self._metrics = metrics
        self._copied = 0
        # Old events may be of training that was lost or replaced.
        for old in folder.glob("events.out.tfevents.*"):
            old.unlink()

    def __call__(self, *_: object) -> None:
        for row in read_rows(self._metrics)[self._copied :]:
            self._log.add(row, step=int(row.pop("steps")))
            self._copied += 1
