"""The transitions of a single-agent task."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

from tdplay._util.system import PathLike
from tdplay._util.tensor_files import Arrays
from tdplay._util.visibility import internal
from tdplay.envs import Spec
from tdplay.experience import _arrays, _csv, _file
from tdplay.experience._batch import Batch, Column, Dataset

_MASKS = ("legal", "next_legal")


class TransitionsHeader(msgspec.Struct, tag="transitions", forbid_unknown_fields=True):
    spec: Spec


def require_same_task(found: Spec, wanted: Spec) -> None:
    """Spaces that were inferred from a log say too little to be compared in full."""
    names = {found.name, wanted.name} - {_arrays.UNNAMED}
    shapes = {(len(spec.axes), spec.actions, spec.first_action) for spec in (found, wanted)}
    if (
        len(shapes) > 1
        or len(names) > 1
        or (names and found.name == wanted.name and found.axes != wanted.axes)
    ):
        ours, theirs = (
            f"{spec.name} (states of size {len(spec.axes)}, {spec.actions} actions)"
            for spec in (found, wanted)
        )
        raise ValueError(f"the transitions are from {ours}, not from {theirs}")


class Transitions(Dataset):
    """A task's steps. `action` counts from 0, and `legal` has a column for each action."""

    next_legal = Column()

    def __init__(self, spec: Spec, columns: Mapping[str, NDArray[Any]]) -> None:
        """Takes columns that are already checked. A mask that is left out allows every action."""
        super().__init__()
        rows = len(columns["action"])
        defaults = dict.fromkeys(_MASKS, np.broadcast_to(True, (rows, spec.actions)))
        self.spec = spec
        self._pieces = [Batch(**defaults | dict(columns), mover=np.broadcast_to(np.uint8(0), rows))]

    @classmethod
    def from_arrays(
        cls,
        state: ArrayLike,
        action: ArrayLike,
        reward: ArrayLike,
        next_state: ArrayLike,
        terminated: ArrayLike,
        truncated: ArrayLike | None = None,
        *,
        legal: ArrayLike | None = None,
        next_legal: ArrayLike | None = None,
        env: Any = None,
    ) -> Transitions:
        """One row for each step, with actions as the environment spells them.

        `env` is an environment, its name or its `Spec`. Without it the spaces are inferred.
        """
        given = dict(
            state=state,
            action=action,
            reward=reward,
            next_state=next_state,
            terminated=terminated,
            truncated=truncated,
            legal=legal,
            next_legal=next_legal,
        )
        return cls(*_arrays.checked_columns(given, env))

    @classmethod
    def from_csv(
        cls,
        path: PathLike,
        *,
        env: Any = None,
        columns: Mapping[str, str | Sequence[str]] | None = None,
        decimal: str | None = None,
    ) -> Transitions:
        """A log with a header. `columns` gives its own headings, as in `{"state": ["x", "v"]}`."""
        return cls(*_csv.read(path, env, columns or {}, decimal))

    @classmethod
    def from_minari(cls, dataset: Any) -> Transitions:
        """A `minari.MinariDataset`, or the id of one on this machine."""
        from tdplay.experience import _minari

        return cls(*_minari.read(dataset))

    def __len__(self) -> int:
        return sum(map(len, self._pieces))

    @property
    def steps(self) -> int:
        """The number of transitions."""
        return len(self)

    def append(self, other: Transitions) -> None:
        """Adds the transitions of `other` after these, without copying either."""
        if not isinstance(other, Transitions):
            raise ValueError(f"cannot add {other!r} to transitions of {self.spec.name}")
        require_same_task(other.spec, self.spec)
        self.spec = _arrays.covering(self.spec, other.spec)
        self._pieces, self.gathered = self._pieces + other._pieces, {}

    def save(self, path: PathLike) -> None:
        """Writes a file for `tdplay.experience.load`."""
        columns = {
            name: [getattr(piece, name) for piece in self._pieces] for name in _arrays.DTYPES
        }
        for name in _MASKS:
            if all(mask.all() for mask in columns[name]):
                del columns[name]
        _file.FORMAT.write(path, TransitionsHeader(self.spec), columns)

    @classmethod
    @internal
    def restored(cls, spec: Spec, arrays: Arrays) -> Transitions:
        rows = len(_file.take(arrays, "action", np.uint32))
        columns = {
            name: _file.take(arrays, name, dtype, rows, *_arrays.row_shape(name, spec))
            for name, dtype in _arrays.DTYPES.items()
            if name in arrays or name not in _MASKS
        }
        return cls(spec, columns)

    def parts(self) -> Iterator[Batch]:
        return iter(self._pieces)

    def __repr__(self) -> str:
        return f"<{len(self):,} transitions of {self.spec.name}>"
