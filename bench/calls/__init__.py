"""The time of each public feature, against a yardstick. A row is a group of calls."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bench.calls import adapters, files, learning, play, study
from bench.calls.call import Call
from bench.isolation import isolated
from bench.results import Timing

Group = Callable[[Path], Iterable[Call]]
"""Sets up what its calls share, and may keep files in the folder."""

GROUPS: dict[str, Group] = {
    "positions": play.positions,
    "decisions": play.decisions,
    "matches": play.matches,
    "batches": learning.batches,
    "networks": learning.networks,
    "memory": learning.memory,
    "files": files.files,
    "commands": files.commands,
    "adapters": adapters.adapters,
    "study": study.study,
}


@dataclass(frozen=True)
class Settings:
    """How long one repeat lasts, and how many there are."""

    seconds: float = 0.03
    repeats: int = 3


def _row(group: Group, settings: Settings) -> Iterator[Timing]:
    yield from isolated(partial(_timings, group, settings), cores=1)


def _timings(group: Group, settings: Settings) -> list[Timing]:
    with tempfile.TemporaryDirectory() as folder:
        return [call.timed(settings.seconds, settings.repeats) for call in group(Path(folder))]


ROWS = {name: partial(_row, group) for name, group in GROUPS.items()}
