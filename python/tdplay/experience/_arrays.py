"""Checks a user's columns of transitions, and infers their spaces where none are given."""

from collections.abc import Callable, Mapping
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from tdplay import envs
from tdplay._util.tensor_files import Arrays
from tdplay.envs import Spec
from tdplay.envs._base import Axis

UNNAMED = "a logged task"
DTYPES: dict[str, type] = {
    "state": np.float32,
    "action": np.uint32,
    "reward": np.float32,
    "next_state": np.float32,
    "terminated": np.bool_,
    "truncated": np.bool_,
    "legal": np.bool_,
    "next_legal": np.bool_,
}
OPTIONAL = ("truncated", "legal", "next_legal")
_STATES = ("state", "next_state")
_MOST_ACTIONS = 2**20
_MOST_INFERRED_STATES = 10**6

# Says where a value came from, given its column, its row, and its place in the row.
Locate = Callable[[str, int, int], str]


def row_shape(name: str, spec: Spec) -> tuple[int, ...]:
    if name in _STATES:
        return (len(spec.axes),)
    return (spec.actions,) if name.endswith("legal") else ()


def spec_of(env: Any) -> Spec:
    return env if isinstance(env, Spec) else envs.env(env).spec


def covering(first: Spec, second: Spec) -> Spec:
    """Spaces for the transitions of both. An environment's own beat inferred ones."""
    for spec in (first, second):
        if spec.name != UNNAMED:
            return spec
    axes = (
        Axis.between(
            min(*a.bounds, *b.bounds), max(*a.bounds, *b.bounds), a.discrete and b.discrete
        )
        for a, b in zip(first.axes, second.axes, strict=True)
    )
    return msgspec.structs.replace(first, axes=tuple(axes))


def checked_columns(
    given: Mapping[str, Any],
    env: Any,
    locate: Locate = lambda name, row, place: f"row {row} of {name}",
) -> tuple[Spec, Arrays]:
    tables = _tables(given)

    def require(name: str, good: NDArray[np.bool_], expected: str) -> None:
        if not good.all():
            row, place = map(int, np.unravel_index(good.argmin(), good.shape))
            value = float(tables[name][row, place])
            raise ValueError(f"{locate(name, row, place)}: expected {expected}, not {value:g}")

    for name, table in tables.items():
        if DTYPES[name] is np.bool_:
            require(name, (table == 0) | (table == 1), "true or false, or 1 or 0")
        else:
            require(name, np.abs(table) <= np.finfo(np.float32).max, "a finite number")
    actions = tables["action"]
    require("action", (actions % 1 == 0) & (np.abs(actions) < 2.0**31), "a whole number")
    spec = _inferred(tables) if env is None else spec_of(env)
    for name, table in tables.items():
        [width] = row_shape(name, spec) or [1]
        if table.shape[1] != width:
            raise ValueError(
                f"{name} has {table.shape[1]} numbers to a row, and {spec.name} needs {width}"
            )
    first, last = spec.first_action, spec.first_action + spec.actions - 1
    require("action", (actions >= first) & (actions <= last), f"an action from {first} to {last}")
    lows, highs = np.array([axis.bounds for axis in spec.axes]).T
    continuous = np.array([not axis.discrete for axis in spec.axes])
    for name in () if continuous.all() else _STATES:
        states = tables[name]
        inside = (states % 1 == 0) & (states >= lows) & (states <= highs)
        require(name, continuous | inside, f"a state of {spec.name}")
    indices = actions.astype(np.int64) - first
    if "legal" in tables:
        require("action", np.take_along_axis(tables["legal"], indices, 1) == 1, "a legal action")
    return spec, {
        name: np.array(table, DTYPES[name], order="C").reshape(-1, *row_shape(name, spec))
        for name, table in (tables | {"action": indices}).items()
    }


def _tables(given: Mapping[str, Any]) -> Arrays:
    """Each column as numbers in two dimensions."""
    tables = {}
    for name, values in given.items():
        if values is None and name in OPTIONAL:
            continue
        try:
            array = np.atleast_1d(values)
            array = array if array.dtype.kind in "iuf" else array.astype(np.float32)
        except (TypeError, ValueError) as error:
            raise ValueError(f"{name} is not an array of numbers: {error}") from None
        if array.size == 0:
            raise ValueError(f"there are no transitions: {name} is empty")
        tables[name] = array.reshape(len(array), -1)
        if len(array) != len(tables["state"]):
            raise ValueError(
                f"{name} has {len(array):,} rows, and state has {len(tables['state']):,}"
            )
    return {"truncated": np.zeros((len(tables["state"]), 1), np.uint8)} | tables


def _inferred(tables: Arrays) -> Spec:
    states = [tables[name] for name in _STATES]
    if states[0].shape != states[1].shape:
        raise ValueError(
            f"state has {states[0].shape[1]} numbers to a row, and next_state {states[1].shape[1]}"
        )
    lows = np.minimum(*(table.min(axis=0) for table in states)).astype(float)
    highs = np.maximum(*(table.max(axis=0) for table in states)).astype(float)
    few = max(-lows.min(), highs.max()) < _MOST_INFERRED_STATES
    discrete = bool(few) and all((table % 1 == 0).all() for table in states)
    # A number that never varies still needs a range to be scaled by.
    highs += (highs == lows) & (not discrete)
    axes = tuple(Axis.between(low, high, discrete) for low, high in zip(lows, highs, strict=True))
    first = min(0, int(tables["action"].min()))
    actions = int(tables["action"].max()) - first + 1
    for name in ("legal", "next_legal"):
        actions = tables[name].shape[1] if name in tables else actions
    if actions > _MOST_ACTIONS:
        raise ValueError(f"there are {actions:,} actions, and a task has at most {_MOST_ACTIONS:,}")
    return Spec(UNNAMED, axes, actions, first)
