"""The saved form of an agent: safetensors, with JSON in the metadata. See docs/files.md."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
import safetensors
from msgspec.structs import replace
from numpy.typing import NDArray

from tdplay._backends.base import Backend
from tdplay._backends.growth import MOST_DOUBLINGS
from tdplay._backends.support import Support
from tdplay._backends.training import DivergenceError, Run
from tdplay._util.settings import NonNegative, NonNegativeInt, parsed
from tdplay._util.system import PathLike
from tdplay._util.tensor_files import Arrays, Format, Piece, Rows, in_blocks, whole
from tdplay.config import Config
from tdplay.envs import Spec
from tdplay.models import MLP

FORMAT = Format("tdplay-agent", 1, "agent")

_FIRST_LAYER = "layer0.weight"
_COUNTERS = (
    "games",
    "steps",
    "seconds",
    "rounds",
    "replay_next",
    "average_reward",
    "value_scale",
    "largest_reward",
)


class Counters(msgspec.Struct, forbid_unknown_fields=True):
    games: NonNegativeInt
    steps: NonNegativeInt
    seconds: NonNegative
    rounds: NonNegativeInt
    replay_next: NonNegativeInt
    adam_updates: NonNegativeInt
    clock_hand: NonNegativeInt
    doublings: Annotated[int, msgspec.Meta(ge=0, le=MOST_DOUBLINGS)] = 0
    average_reward: float = 0.0
    value_scale: NonNegative = 0.0
    largest_reward: NonNegative = 0.0


class Header(msgspec.Struct, forbid_unknown_fields=True):
    game: str | Spec
    seed: NonNegativeInt
    config: Config
    counters: Counters
    run: Run | None
    layout: dict[str, str] | None = None

    def __post_init__(self) -> None:
        if self.layout is None:
            self.config = without_layout(self.game, self.config)


def without_layout(game: str | Spec, config: Config) -> Config:
    """An agent that was saved with no layout learnt from OpenSpiel's numbers rounded."""
    if isinstance(game, str) and game.startswith("user:open_spiel:"):
        return replace(config, features=replace(config.features, view="rounded"))
    return config


@dataclass
class Snapshot:
    """A copy of all that an agent is."""

    header: Header
    arrays: Arrays


def _weight_views(backend: Backend) -> Arrays:
    tensors = backend.model.tensors()
    if backend.target:
        tensors |= {f"{name}.target": views for name, views in backend.target.tensors().items()}
    return backend.statistics() | {
        name + suffix: view
        for name, views in tensors.items()
        for suffix, view in zip(("", ".slot0", ".slot1"), views, strict=False)
    }


def _live_arrays(backend: Backend) -> dict[str, Piece]:
    """The weights are not copied, since they may fill half of the memory."""
    model, index, training = backend.model, backend.index, backend.training
    # Most rows of a large first layer are never touched, and are left out.
    rows = model.used_rows(backend.inputs())
    arrays: dict[str, Piece] = {
        name: Rows(view, rows) if name.startswith(_FIRST_LAYER) else view
        for name, view in _weight_views(backend).items()
    }
    arrays |= {"rows": rows, "pending": training.pending.records()}
    arrays |= {"replay": training.replay.records()}
    if index:
        arrays |= {"table.keys": index.keys(), "table.spared": index.spared()}
    if support := backend.current_support():
        arrays |= {"support.cells": support.cells, "support.logged": support.logged}
    return arrays


def copied_arrays(backend: Backend) -> Arrays:
    return {
        name: array[:] if isinstance(array, Rows) else array.copy()
        for name, array in _live_arrays(backend).items()
    }


def header_of(backend: Backend) -> Header:
    counters = Counters(
        **{name: getattr(backend.training, name) for name in _COUNTERS},
        adam_updates=backend.model.adam_updates,
        doublings=backend.doublings,
        clock_hand=backend.index.hand() if backend.index else 0,
    )
    return Header(
        backend.subject(), backend.seed, backend.config, counters, backend.run, backend.layout()
    )


def restore(backend: Backend, snapshot: Snapshot, with_slots: bool = True) -> None:
    """Fills a fresh back end, and raises ValueError where the snapshot does not fit it."""
    arrays, counters = dict(snapshot.arrays), snapshot.header.counters
    index, training = backend.index, backend.training

    def take(name: str, dtype: type, shape: tuple[int, ...] | None = None) -> NDArray[Any]:
        array = arrays.pop(name, None)
        if array is None or array.dtype != dtype or array.shape != (shape or (array.size,)):
            raise ValueError(f"its array {name!r} is missing or does not fit its settings")
        return array

    _require_layout(snapshot.header.layout or {}, backend.layout())
    backend.grow(counters.doublings)
    if index:
        keys, spared = take("table.keys", np.uint64), take("table.spared", np.uint8)
        index.restore(keys, spared, counters.clock_hand)
    rows = take("rows", np.uint32)
    if rows.size and rows.max() >= backend.inputs():
        raise ValueError("it has weights for inputs that its settings do not have")
    # A row that is left out is zero, even where a fresh network's is not.
    starts_at_random = isinstance(backend.config.model, MLP)
    random_rows = backend.model.used_rows(backend.inputs() if starts_at_random else 0)
    is_unchecked = snapshot.header.layout is None and backend.layout()
    if is_unchecked and len(rows) < len(random_rows) == backend.inputs():
        raise ValueError(
            f"it has {len(rows)} inputs, and the game now gives {backend.inputs()}: give the "
            "game the cells and cell_states that it had in training"
        )
    for name, view in _weight_views(backend).items():
        if ".slot" in name and not with_slots:
            continue
        if name.startswith(_FIRST_LAYER):
            view[random_rows] = 0
            view[rows] = take(name, np.float32, (len(rows), view.shape[1]))
        else:
            view[:] = take(name, view.dtype.type, view.shape)
    if "support.cells" in arrays and isinstance(spec := snapshot.header.game, Spec):
        cells = take("support.cells", np.uint64)
        logged = take("support.logged", np.bool_, (len(cells), spec.actions))
        if not (logged.any() and logged.any(axis=1).all() and (cells[:-1] < cells[1:]).all()):
            raise ValueError("its record of the logged actions is damaged")
        backend.support = Support(cells, logged)
    backend.restore_records(training.pending, take("pending", np.uint8))
    replayed = take("replay", np.uint8)
    backend.restore_records(training.replay, replayed)
    if replayed.size > backend.replay_capacity * training.replay.record_size():
        raise ValueError("its replay buffer holds more than its capacity")
    if counters.replay_next * training.replay.record_size() >= max(1, replayed.size):
        raise ValueError("its place in the replay buffer is past the end")
    if arrays:
        raise ValueError(f"its settings have no use for its arrays {sorted(arrays)}")
    restore_progress(backend, snapshot.header)


def restore_progress(backend: Backend, header: Header) -> None:
    for name in _COUNTERS:
        setattr(backend.training, name, getattr(header.counters, name))
    backend.model.adam_updates, backend.run = header.counters.adam_updates, header.run


def _require_layout(saved: dict[str, str], given: dict[str, str]) -> None:
    for name, value in saved.items():
        if given.get(name, value) != value:
            raise ValueError(
                f"it was trained with {name} = {value}, and the game now has {given[name]}: give "
                f"the game the {name} that it had, or train a new agent"
            )


def _are_finite(arrays: Iterable[Piece]) -> bool:
    floats = (array for array in arrays if array.dtype.kind == "f")
    return all(np.isfinite(block).all() for block in in_blocks(floats))


def write(backend: Backend, path: PathLike) -> None:
    with backend.lock:
        arrays = _live_arrays(backend)
        if backend.divergence or not _are_finite(arrays.values()):
            cause = backend.divergence or "some weights are not finite numbers"
            raise DivergenceError(f"{path} was left as it is, because {cause}")
        FORMAT.write(path, header_of(backend), whole(arrays))


def read(path: PathLike) -> Snapshot:
    """Raises ValueError with what is wrong, or OSError."""
    Path(path).open("rb").close()  # safetensors' own errors do not say why a file cannot be opened
    try:
        with safetensors.safe_open(path, framework="numpy") as file:
            metadata = file.metadata() or {}
            FORMAT.require(metadata)
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (safetensors.SafetensorError, TypeError) as error:
        raise ValueError(f"it is truncated, or is not a safetensors file ({error})") from None
    snapshot = Snapshot(parsed(FORMAT.header(metadata, arrays), Header), arrays)
    if not _are_finite(arrays.values()):
        raise ValueError("some of its weights are not finite numbers")
    return snapshot
