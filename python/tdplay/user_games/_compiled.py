"""A game written as plain functions, which Numba compiles with every index checked."""

import types
from collections.abc import Callable
from typing import Annotated, Any

import numba
import numpy as np
from msgspec import Meta
from numba import carray

from tdplay import _core
from tdplay.games import Position
from tdplay.user_games._description import (
    MOST_CELLS,
    UserGame,
    describe,
    move_names,
    numbered,
    require_methods,
    setting,
)


class CompiledGame(UserGame):
    def __init__(self, rules: Any) -> None:
        require_methods(rules)
        self.rules = rules
        self._start = start = np.ascontiguousarray(rules.start())
        if start.ndim != 1 or start.dtype.kind not in "iu" or not 0 < start.nbytes <= 240:
            raise ValueError(
                "start must return a flat NumPy array of integers, of at most 240 bytes"
            )
        self._most: int = setting(
            rules, "max_successors", Annotated[int, Meta(ge=1, le=65_536)], 128
        )
        has_chance = hasattr(rules, "chances")
        if has_chance != hasattr(rules, "is_chance"):
            raise TypeError("a compiled game with dice needs both chances and is_chance")
        cells = np.zeros(
            setting(rules, "cell_count", Annotated[int, Meta(ge=1, le=MOST_CELLS)], start.size),
            np.int32,
        )
        try:
            facts, *entries = _compile(rules, start, self._most, cells.size)
        except numba.errors.NumbaError as error:
            raise ValueError(f"Numba cannot compile these rules: {error}") from None
        first = np.zeros(4, np.float32)
        facts(start, first)

        def build(info: _core.GameInfo) -> _core.Game:
            addresses = (entry.address for entry in entries)
            return _core.compiled_game(
                info,
                start.tobytes(),
                first.tolist(),
                self._most,
                *addresses,
                entries,
                self._explain,
                self._names,
                self._board,
            )  # type: ignore[call-arg]

        self._cell_count = cells.size
        super().__init__(describe(rules, cells, has_chance, build))
        self.source = None

    def state(self, position: Position) -> Any:
        return self._array(_core.compiled_state(position._native))

    def __reduce__(self) -> tuple[Any, ...]:
        from tdplay.user_games import compiled

        return super().__reduce__() if self.source else (compiled, (self.rules,))

    def _array(self, data: bytes) -> Any:
        return np.frombuffer(data, self._start.dtype)

    def _listed(self, state: Any) -> Any:
        """Runs the user's own function in Python, where its errors have a traceback."""
        out = np.zeros((self._most, state.size), state.dtype)
        rolling = hasattr(self.rules, "is_chance") and self.rules.is_chance(state)
        count = (
            self.rules.chances(state, out, np.zeros(self._most))
            if rolling
            else self.rules.successors(state, out)
        )
        if not 0 <= count <= self._most:
            raise IndexError(f"it returned {count} successors")
        return out[:count]

    def _explain(self, data: bytes) -> None:
        state = self._array(data)
        try:
            for viewer in (0, 1):
                self.rules.cells(state, viewer, np.zeros(self._cell_count, np.int32))
            for after in self._listed(state):
                self.rules.mover(after)
                self.rules.outcome(after)
                getattr(self.rules, "is_chance", id)(after)
        except Exception as error:
            raise ValueError(
                f"the rules failed with {type(error).__name__}: {error} (max_successors "
                f"is {self._most}, "
                f"and cell_count {self._cell_count}), in the state {state.tolist()}"
            ) from error

    def _names(self, data: bytes) -> list[str]:
        state = self._array(data)
        listed = self._listed(state)
        if not hasattr(self.rules, "move_name"):
            return numbered(len(listed))
        return move_names(self.rules.move_name(state, after) for after in listed)

    def _board(self, data: bytes) -> str:
        state = self._array(data)
        return str(self.rules.text(state) if hasattr(self.rules, "text") else state)


def _jitted(function: Any, done: dict[Any, Any]) -> Any:
    """Compiles a function and those that it calls, even ones already compiled without checks."""
    function = getattr(function, "py_func", function)
    if function not in done:
        names = dict(function.__globals__)
        twin = types.FunctionType(
            function.__code__, names, function.__name__, function.__defaults__, function.__closure__
        )
        done[function] = numba.njit(boundscheck=True)(twin)
        codes = [function.__code__]
        for code in codes:
            codes += [each for each in code.co_consts if isinstance(each, types.CodeType)]
            for name in code.co_names:
                used = getattr(names.get(name), "py_func", names.get(name))
                if isinstance(used, types.FunctionType) and not used.__module__.startswith(
                    ("numpy", "numba")
                ):
                    names[name] = _jitted(used, done)
    return done[function]


def _never(state: Any) -> bool:
    return False


def _no_chances(state: Any, out: Any, probabilities: Any) -> int:
    return 0


def _compile(
    rules: Any, start: Any, most: int, cell_count: int
) -> tuple[Callable[..., None], Any, Any]:
    """Wraps the rules in the two entry points of cpp/bindings/compiled_game.cpp."""
    done: dict[Any, Any] = {}
    successors, outcome, mover, cells = (
        _jitted(getattr(rules, name), done) for name in ("successors", "outcome", "mover", "cells")
    )
    is_chance = _jitted(getattr(rules, "is_chance", _never), done)
    chances = _jitted(getattr(rules, "chances", _no_chances), done)
    kinds, size, number = numba.types, start.size, numba.from_dtype(start.dtype)
    # A read-only state makes a rule that would change it fail to compile.
    state_kind = kinds.Array(number, 1, "C", readonly=True)
    pointer, int32 = kinds.CPointer(number), kinds.int32

    def write_facts(state: Any, out: Any) -> None:
        score = outcome(state)
        out[0] = mover(state)
        out[1] = np.nan if score is None else score
        out[2] = score is None and is_chance(state)

    facts = numba.njit(kinds.void(state_kind, kinds.float32[::1]))(write_facts)

    def list_branches(state: Any, rolling: int, out: Any, known: Any) -> int:
        try:
            count: int = chances(state, out, known[:, 3]) if rolling else successors(state, out)
            for index in range(min(count, most)):
                facts(out[index], known[index])
        except Exception:
            return -1
        return count if count <= most else -1

    def write_cells(state: Any, viewer: int, out: Any) -> int:
        out[:] = 0
        try:
            cells(state, viewer, out)
        except Exception:
            return -1
        return 0

    branches = numba.njit(int32(state_kind, int32, number[:, ::1], kinds.float32[:, ::1]))(
        list_branches
    )
    seen = numba.njit(int32(state_kind, int32, int32[::1]))(write_cells)

    def expand_entry(state: Any, rolling: int, out: Any, known: Any) -> Any:
        return branches(
            carray(state, size), rolling, carray(out, (most, size)), carray(known, (most, 4))
        )

    def cells_entry(state: Any, viewer: int, out: Any) -> Any:
        return seen(carray(state, size), viewer, carray(out, cell_count))

    return (
        facts,
        numba.cfunc(int32(pointer, int32, pointer, kinds.CPointer(kinds.float32)))(expand_entry),
        numba.cfunc(int32(pointer, int32, kinds.CPointer(int32)))(cells_entry),
    )
