"""Rows of experience as columns, and the interface that both kinds of dataset share."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tdplay._util.settings import Count, checked
from tdplay._util.system import require_memory
from tdplay._util.visibility import HidesInternals, internal


@dataclass(frozen=True, eq=False)
class Batch:
    """Consecutive transitions, one to a row. Only a task's have `next_legal`."""

    state: NDArray[Any]
    action: NDArray[Any]
    reward: NDArray[np.float32]
    next_state: NDArray[Any]
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]
    legal: NDArray[Any]
    mover: NDArray[np.uint8]
    next_legal: NDArray[np.bool_] | None = None

    def __len__(self) -> int:
        return len(self.action)

    def __getitem__(self, rows: slice) -> Batch:
        return Batch(**{name: column[rows] for name, column in _columns(self).items()})


def _columns(batch: Batch) -> dict[str, NDArray[Any]]:
    return {name: column for name, column in vars(batch).items() if column is not None}


def joined(batches: Sequence[Batch]) -> Batch:
    if len(batches) == 1:
        return batches[0]
    names = _columns(batches[0])
    return Batch(**{name: np.concatenate([getattr(b, name) for b in batches]) for name in names})


def _resized(batches: Iterable[Batch], size: int) -> Iterator[Batch]:
    held: list[Batch] = []
    room = size
    for batch in batches:
        while len(batch) >= room:
            yield joined([*held, batch[:room]])
            held, batch, room = [], batch[room:], size
        if len(batch):
            held.append(batch)
            room -= len(batch)
    if held:
        yield joined(held)


class Column:
    """A whole column, gathered on first use and then kept until the dataset grows."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, dataset: Dataset, owner: type) -> NDArray[Any]:
        if dataset is None:
            return self
        if self._name not in dataset.gathered:
            dataset.gathered[self._name] = column = self._gather(dataset)
            column.flags.writeable = False
        return dataset.gathered[self._name]

    def _gather(self, dataset: Dataset) -> NDArray[Any]:
        steps, filled = dataset.steps, 0
        for part in dataset.parts():
            rows: NDArray[Any] = getattr(part, self._name)
            if len(rows) == steps:
                return rows
            if filled == 0:
                require_memory(steps * rows[:1].nbytes, f"the whole column {self._name}")
                column = np.empty((steps, *rows.shape[1:]), rows.dtype)
            column[filled : filled + len(rows)] = rows
            filled += len(rows)
        return column


class Dataset(metaclass=HidesInternals):
    state = Column()
    action = Column()
    reward = Column()
    next_state = Column()
    terminated = Column()
    truncated = Column()
    legal = Column()
    mover = Column()

    def __init__(self) -> None:
        self.gathered: dict[str, NDArray[Any]] = {}

    @property
    def steps(self) -> int:
        """The number of transitions."""
        raise NotImplementedError

    def batches(self, size: int) -> Iterator[Batch]:
        """The transitions in order, `size` at a time. The last batch may be smaller."""
        return _resized(self.parts(), checked("size", size, Count))

    @internal
    def parts(self) -> Iterator[Batch]:
        """All the transitions, in at least one batch, of whatever sizes come cheapest."""
        raise NotImplementedError
