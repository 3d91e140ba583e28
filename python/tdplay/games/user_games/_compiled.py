"""A game written as plain functions, which Numba compiles with every index checked."""

import ctypes
from collections.abc import Callable, Hashable, Sequence
from typing import Annotated, Any, NoReturn

import numba
import numpy as np
from msgspec import Meta
from numba import carray

from tdplay import _core
from tdplay.games._game import Position
from tdplay.games.user_games._description import (
    MOST_CELLS,
    UserGame,
    numbered,
    require_methods,
    setting,
)
from tdplay.games.user_games._jit import Twins
from tdplay.games.user_games._machine_code import cached

_MOST_STATE_BYTES = 8192
_MOST_LISTED_BYTES = 2**28
_ADDRESS, _INT = ctypes.c_void_p, ctypes.c_int32


class CompiledGame(UserGame):
    def __init__(self, rules: Any) -> None:
        require_methods(rules)
        self.rules = rules
        self._start = start = np.ascontiguousarray(rules.start())
        if (
            start.ndim != 1
            or start.dtype.kind not in "iu"
            or not 0 < start.nbytes <= _MOST_STATE_BYTES
        ):
            raise ValueError(
                "start must return a flat NumPy array of integers, of at most "
                f"{_MOST_STATE_BYTES:,} bytes: flatten a board with ravel(), and set shape"
            )
        has_chance = hasattr(rules, "chances")
        if has_chance != hasattr(rules, "is_chance"):
            raise TypeError("a compiled game with dice needs both chances and is_chance")
        cells = np.zeros(
            setting(rules, "cell_count", Annotated[int, Meta(ge=1, le=MOST_CELLS)], start.size),
            np.int32,
        )
        self._cell_count = cells.size
        most = Annotated[int, Meta(ge=1, le=min(65_536, _MOST_LISTED_BYTES // start.nbytes))]
        self._most: int = setting(rules, "max_successors", most, max(128, 2 * cells.size))
        inputs = _functions(rules), start.dtype, start.size, self._most, cells.size
        try:
            self._entries = facts, *entries = cached(inputs, lambda: _compile(*inputs))
        except numba.errors.NumbaError as error:
            raise ValueError(f"Numba cannot compile these rules: {error}") from None
        self._facts = ctypes.CFUNCTYPE(_INT, _ADDRESS, _ADDRESS)(facts.address)
        self._expand = ctypes.CFUNCTYPE(_INT, _ADDRESS, _INT, _ADDRESS, _ADDRESS)(
            entries[0].address
        )
        first = self._facts_of(start.tobytes())

        def build(info: _core.GameInfo) -> _core.Game:
            return _core.compiled_game(
                info,
                start.tobytes(),
                first,
                self._most,
                entries[0].address,
                entries[1].address,
                entries,
                self._explain,
                self,
            )

        super().__init__(rules, cells, has_chance, build)
        self.source = None

    def state(self, position: Position) -> Any:
        return self._array(_core.user_state(position.native))

    def position_of(self, state: Any) -> Position:
        """The position of a state of your own: the inverse of `state`."""
        like = self._start
        try:
            values = state.tolist() if isinstance(state, np.ndarray) else list(state)
            numbers = np.array(values, like.dtype)
            fits = numbers.shape == like.shape and numbers.tolist() == values
        except TypeError, OverflowError, ValueError:
            fits = False
        if not fits:
            raise ValueError(
                f"a state of {self.name} is a flat array of {like.size} integers that fit "
                f"{like.dtype}, not {state!r:.200}"
            )
        return self.checked_position(numbers)

    def write_state(self, data: bytes) -> str:
        return ",".join(map(str, self._array(data).tolist()))

    def read_state(self, text: str) -> tuple[bytes, list[float]]:
        data = self.state(self.position_of(list(map(int, text.split(","))))).tobytes()
        return data, self._facts_of(data)

    def position_at(self, state: Any) -> Position:
        data = state.tobytes()
        return Position(self, _core.user_position(self.native, (data, self._facts_of(data))))

    def branches(self, state: Any) -> tuple[Sequence[Any], bool]:
        data = state.tobytes()
        _, outcome, is_chance, _ = self._facts_of(data)
        if not np.isnan(outcome):
            return [], False
        out = np.zeros((self._most, state.size), state.dtype)
        facts = np.zeros((self._most, 4), np.float32)
        count: Any = _core.watched(
            lambda: self._expand(data, int(is_chance), out.ctypes.data, facts.ctypes.data)
        )
        if count < 0:
            self._explain(data)
        return [self._array(row.tobytes()) for row in out[:count]], bool(is_chance)

    def identity(self, state: Any) -> Hashable:
        return bytes(state.tobytes())

    def _array(self, data: bytes) -> Any:
        return np.frombuffer(data, self._start.dtype)

    def _facts_of(self, data: bytes) -> list[float]:
        facts = np.zeros(4, np.float32)
        status: Any = _core.watched(lambda: self._facts(data, facts.ctypes.data))
        if status < 0:
            self._explain(data)
        return facts.tolist()

    def _explain(self, data: bytes) -> NoReturn:
        """Runs the rules again in Python, where their errors have a traceback."""
        state, twins = self._array(data), Twins(compiled=False)
        successors, outcome, mover, cells, is_chance, chances = map(
            twins.of, _functions(self.rules)
        )
        try:
            for viewer in (0, 1):
                _require_whole(cells, state, viewer, self._cell_count)
            mover(state)
            if outcome(state) is None:
                out = np.zeros((self._most, state.size), state.dtype)
                odds = np.zeros(self._most)
                count = chances(state, out, odds) if is_chance(state) else successors(state, out)
                if not 0 <= count <= self._most:
                    raise IndexError(f"it returned {count} successors")
                for after in out[:count]:
                    mover(after), outcome(after), is_chance(after)
        except Exception as error:
            raise ValueError(
                f"the rules failed with {type(error).__name__}: {error} (max_successors is "
                f"{self._most}, and cell_count {self._cell_count}; set them higher if `out` is too "
                f"small), in the state {state.tolist()}"
            ) from error
        raise ValueError(
            f"the compiled rules failed in the state {state.tolist()}, though the same rules do "
            "not fail in Python"
        )

    def move_names(self, data: bytes) -> list[str]:
        state = self._array(data)
        listed, _ = self.branches(state)
        if not hasattr(self.rules, "move_name"):
            return numbered(len(listed))
        return [str(self.rules.move_name(state, after)) for after in listed]

    def board(self, data: bytes) -> str:
        state = self._array(data)
        return str(self.rules.text(state) if hasattr(self.rules, "text") else state)


def _functions(rules: Any) -> list[Any]:
    required = (getattr(rules, name) for name in ("successors", "outcome", "mover", "cells"))
    for_dice = getattr(rules, "is_chance", _never), getattr(rules, "chances", _no_chances)
    return [*required, *for_dice]


def _require_whole(cells: Callable[..., None], state: Any, viewer: int, count: int) -> None:
    cells(state, viewer, np.zeros(count, np.int32))
    numbers = np.zeros(count)
    try:
        cells(state, viewer, numbers)
    except TypeError, IndexError:
        return  # it uses the cells as only integers can be used
    if (numbers != np.floor(numbers)).any():
        raise ValueError(f"cells are whole numbers, not {numbers.tolist()}")


def _keeping_fractions(cells: Any, state_kind: Any, count: int) -> Any:
    """An array of integers would drop a fraction in silence, so `cells` writes to one of floats."""

    def checked(state: Any, viewer: int, out: Any) -> None:
        numbers = np.zeros(count)
        cells(state, viewer, numbers)
        for index in range(count):
            out[index] = numbers[index]
            if out[index] != numbers[index]:
                raise ValueError

    try:
        return numba.njit((state_kind, numba.int32, numba.int32[::1]), forceinline=True)(checked)
    except numba.errors.NumbaError:
        return cells


def _never(state: Any) -> bool:
    return False


def _no_chances(state: Any, out: Any, probabilities: Any) -> int:
    return 0


def _compile(
    functions: list[Any], dtype: Any, size: int, most: int, cell_count: int
) -> tuple[Any, ...]:
    """Wraps the rules as C functions: one for a state's facts, and the two of compiled_game.cpp.

    Once the rules are inlined their arrays have constant sizes, which removes most index checks.
    """
    twins, inlined = Twins(compiled=True), numba.njit(forceinline=True)
    successors, outcome, mover, cells, is_chance, chances = (
        twins.of(function, inline=True) for function in functions
    )
    kinds, number = numba.types, numba.from_dtype(dtype)
    # A read-only state makes a rule that would change it fail to compile.
    state_kind = kinds.Array(number, 1, "C", readonly=True)
    pointer, int32 = kinds.CPointer(number), kinds.int32

    cells.compile((state_kind, int32, int32[::1]))
    if twins.use_fractions():
        cells = _keeping_fractions(cells, state_kind, cell_count)

    def write_facts(state: Any, out: Any) -> None:
        score = outcome(state)
        out[0] = mover(state)
        out[1] = np.nan if score is None else score
        out[2] = score is None and is_chance(state)

    facts = numba.njit(kinds.void(state_kind, kinds.float32[::1]), forceinline=True)(write_facts)

    def list_branches(state: Any, rolling: int, out: Any, known: Any) -> int:
        count: int = chances(state, out, known[:, 3]) if rolling else successors(state, out)
        for index in range(min(count, most)):
            facts(out[index], known[index])
        return count if count <= most else -1

    # Apart from its entry, as Numba lets an exception in a loop escape the `try` around it.
    branches = inlined(list_branches)
    frozen = numba.njit(state_kind(number[::1]), forceinline=True)(lambda state: state)

    def facts_entry(state: Any, out: Any) -> int:
        try:
            facts(frozen(carray(state, size)), carray(out, 4))
        except Exception:
            return -1
        return 0

    def expand_entry(state: Any, rolling: int, out: Any, known: Any) -> int:
        rows, columns = carray(out, (most, size)), carray(known, (most, 4))
        try:
            count: int = branches(frozen(carray(state, size)), rolling, rows, columns)
        except Exception:
            return -1
        return count

    def cells_entry(state: Any, viewer: int, out: Any) -> int:
        numbers = carray(out, cell_count)
        for index in range(cell_count):
            numbers[index] = 0
        try:
            cells(frozen(carray(state, size)), viewer, numbers)
        except Exception:
            return -1
        return 0

    floats = kinds.CPointer(kinds.float32)
    return (
        numba.cfunc(int32(pointer, floats))(facts_entry),
        numba.cfunc(int32(pointer, int32, pointer, floats))(expand_entry),
        numba.cfunc(int32(pointer, int32, kinds.CPointer(int32)))(cells_entry),
    )
