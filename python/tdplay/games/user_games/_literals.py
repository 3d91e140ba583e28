"""Writes a state as a Python expression, and reads it back without running it."""

import ast
import contextlib
import enum
from collections import deque
from typing import Any

import numpy as np

_CONTAINERS = {kind.__name__: kind for kind in (set, frozenset, deque, bytearray)}


class Literals:
    """Beside Python's own types and NumPy's arrays, it knows only the classes in `example`."""

    def __init__(self, example: Any) -> None:
        self._classes: dict[str, Any] = {}
        with contextlib.suppress(ValueError, RecursionError):
            self._written(example, self._classes)

    def write(self, state: Any) -> str:
        return self._written(state, {})

    def read(self, text: str) -> Any:
        try:
            return self._value(ast.parse(text, mode="eval").body)
        except Exception as error:
            raise ValueError(f"it is not a written state ({error})") from None

    def _written(self, value: Any, classes: dict[str, Any]) -> str:
        def listed(items: Any) -> list[str]:
            return [self._written(item, classes) for item in items]

        kind, name = type(value), type(value).__name__
        if kind in (int, float, bool, str, bytes, type(None)):
            return ascii(value)
        if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biuf":
            form = "array" if isinstance(value, np.ndarray) else "scalar"
            return f"{form}({self._written(value.tolist(), classes)},'{value.dtype}')"
        if kind is tuple:
            return f"({','.join(listed(value))}{',' * (len(value) == 1)})"
        if kind is list:
            return f"[{','.join(listed(value))}]"
        if kind is dict:
            return f"{{{','.join(':'.join(listed(pair)) for pair in value.items())}}}"
        if kind in _CONTAINERS.values():
            items = sorted(listed(value)) if kind in (set, frozenset) else listed(value)
            return f"{name}([{','.join(items)}])"
        classes[name] = kind
        if isinstance(value, enum.Enum):
            return f"{name}({value.name!a})"
        if isinstance(value, tuple):
            return f"{name}({','.join(listed(value))})"
        try:
            held: Any = object.__getstate__(value)
        except TypeError:
            held = None
        if held is None or callable(value):
            raise ValueError(f"a {name} cannot be written")
        fields = (held[0] or {}) | held[1] if isinstance(held, tuple) else held
        parts = (f"{field}={self._written(each, classes)}" for field, each in fields.items())
        return f"{name}({','.join(parts)})"

    def _value(self, node: Any) -> Any:
        match node:
            case ast.Tuple(items):
                return tuple(map(self._value, items))
            case ast.List(items):
                return list(map(self._value, items))
            case ast.Dict(keys, values):
                return dict(zip(map(self._value, keys), map(self._value, values), strict=True))
            case ast.Call(ast.Name(name), arguments, keywords):
                fields = {str(each.arg): self._value(each.value) for each in keywords}
                return self._made(name, list(map(self._value, arguments)), fields)
        return ast.literal_eval(node)

    def _made(self, name: str, arguments: list[Any], fields: dict[str, Any]) -> Any:
        """No constructor of the user's is called."""
        if name in ("array", "scalar"):
            numbers, dtype = arguments
            if np.dtype(dtype).kind not in "biuf":
                raise ValueError("an array holds numbers")
            return np.array(numbers, dtype)[... if name == "array" else ()]
        if name in _CONTAINERS:
            return _CONTAINERS[name](list(*arguments))
        if (kind := self._classes.get(name)) is None:
            raise ValueError(f"the game's first state holds no {name}")
        if issubclass(kind, enum.Enum):
            return kind[arguments[0]]
        if issubclass(kind, tuple):
            return tuple.__new__(kind, arguments)
        made = object.__new__(kind)
        for field, value in fields.items():
            if field.startswith("__"):
                raise ValueError(f"{field} is not a field")
            object.__setattr__(made, field, value)
        return made
