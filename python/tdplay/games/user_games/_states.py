"""The contents of a user's state, in forms that can be hashed, sorted and saved."""

import enum
from collections import deque
from collections.abc import Hashable, Mapping, Set
from numbers import Number
from typing import Any

import numpy as np


def is_hashable(state: Any) -> bool:
    """By value: an object that hashes by its address would never equal its twin."""
    try:
        hash(state)
    except TypeError:
        return False
    return type(state).__hash__ is not object.__hash__  # type: ignore[comparison-overlap]


def frozen(state: Any) -> Hashable:
    """Containers, arrays and plain objects, as something hashable."""
    if isinstance(state, int | str):
        return state
    if isinstance(state, list | tuple | deque):
        return tuple(map(frozen, state))
    if isinstance(state, np.ndarray):
        return state.shape, frozen(state.tolist()) if state.dtype.hasobject else state.tobytes()
    if isinstance(state, Mapping):
        return frozenset((key, frozen(value)) for key, value in state.items())
    if isinstance(state, Set):
        return frozenset(state)
    if is_hashable(state) or callable(state):
        return state  # type: ignore[no-any-return]
    if (attributes := _attributes(state)) is not None:
        return frozen(attributes)
    if isinstance(state, Hashable):  # a marker, such as object()
        return state
    try:
        return bytes(memoryview(state))
    except TypeError:
        raise ValueError(
            f"cannot tell when two states with a {type(state).__name__} in them are equal: "
            "write a method key(state) that returns something hashable"
        ) from None


def _attributes(state: Any) -> Any:
    """Those in its dictionary and its slots, or None."""
    try:
        return object.__getstate__(state)
    except TypeError:
        return None


def spelled(value: Any) -> str:
    """The contents of something hashable, as text that is the same in every process."""
    if isinstance(value, Number | str | bytes | None):
        return ascii(value.item() if isinstance(value, np.generic) else value)
    if isinstance(value, tuple):
        return f"({','.join(map(spelled, value))})"
    if isinstance(value, frozenset):
        return f"{{{','.join(sorted(map(spelled, value)))}}}"
    if isinstance(value, enum.Enum):
        return str(value.name)
    try:
        return "?" if callable(value) else spelled(frozen(_attributes(value)))
    except ValueError, RecursionError:
        return "?"


def hashes_alike_everywhere(value: Any) -> bool:
    """The hashes of text and of addresses differ between processes, and with them a set's order."""
    if isinstance(value, Number | None):
        return True
    if isinstance(value, tuple | frozenset):
        return all(map(hashes_alike_everywhere, value))
    if isinstance(value, enum.Enum) or not is_hashable(value):
        return False
    attributes = _attributes(value)
    parts = attributes if isinstance(attributes, tuple) else (attributes,)
    return attributes is not None and all(
        hashes_alike_everywhere(tuple(part.values())) for part in parts if part
    )
