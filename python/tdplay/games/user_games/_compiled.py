"""A game written as plain functions, which Numba compiles with every index checked."""

import ctypes
from collections.abc import Callable, Hashable, Sequence
from typing import Annotated, Any, NoReturn

import numba
import numpy as np
from msgspec import Meta
from numba import carray, literal_unroll
from numba.extending import overload

from tdplay import _core
from tdplay.games._game import Position
from tdplay.games.user_games._description import (
    MOST_CELLS,
    UserGame,
    numbered,
    players_of,
    require_methods,
    setting,
)
from tdplay.games.user_games._jit import Twins
from tdplay.games.user_games._machine_code import cached

_MOST_STATE_BYTES = 8192
_MOST_LISTED_BYTES = 2**28
_ALL_FACTS = 12  # the floats of AllFacts, in compiled_game.cpp
_MOVES, _BARE_ROLLS = 0, 2  # of Branches, likewise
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
        players = players_of(rules)
        inputs = _functions(rules), start.dtype, start.size, self._most, cells.size, players
        try:
            self._entries = entries = cached(inputs, lambda: _compile(*inputs))
        except numba.errors.NumbaError as error:
            raise ValueError(f"Numba cannot compile these rules: {error}") from None
        self._facts = ctypes.CFUNCTYPE(_INT, _ADDRESS, _ADDRESS)(entries[0].address)
        self._expand = ctypes.CFUNCTYPE(_INT, _ADDRESS, _INT, _ADDRESS, _ADDRESS)(
            entries[1].address
        )

        def build(info: _core.GameInfo) -> _core.Game:
            return _core.compiled_game(
                info,
                start.tobytes(),
                self._most,
                entries[0].address,
                entries[1].address,
                entries[2].address,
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

    def read_state(self, text: str) -> bytes:
        return bytes(self.state(self.position_of(list(map(int, text.split(","))))).tobytes())

    def position_at(self, state: Any) -> Position:
        return Position(self, _core.user_position(self.native, state.tobytes()))

    def branches(self, state: Any) -> tuple[Sequence[Any], bool]:
        data = state.tobytes()
        _, outcome, is_chance, *_ = self._facts_of(data)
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
        facts = np.zeros(_ALL_FACTS, np.float32)
        status: Any = _core.watched(lambda: self._facts(data, facts.ctypes.data))
        if status < 0:
            self._explain(data)
        return facts.tolist()

    def _explain(self, data: bytes) -> NoReturn:
        """Runs the rules again in Python, where their errors have a traceback."""
        state, twins = self._array(data), Twins(compiled=False)
        successors, outcome, mover, cells, is_chance, chances, reward = map(
            twins.of, _functions(self.rules)
        )
        players = players_of(self.rules)
        try:
            for viewer in range(players):
                _require_whole(cells, state, viewer, self._cell_count)
            mover(state)
            _require_seats(outcome(state), players)
            if outcome(state) is None:
                out = np.zeros((self._most, state.size), state.dtype)
                odds = np.zeros(self._most)
                count = chances(state, out, odds) if is_chance(state) else successors(state, out)
                if not 0 <= count <= self._most:
                    raise IndexError(f"it returned {count} successors")
                for after in out[:count]:
                    mover(after)
                    _require_seats(outcome(after), players)
                    is_chance(after), is_chance(state) or reward(state, after)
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
    return [*required, *for_dice, getattr(rules, "reward", _no_reward)]


def _require_seats(outcome: Any, players: int) -> None:
    if players != 2 and outcome is not None and np.size(outcome) != players:
        raise ValueError(f"an outcome has a score for each of the {players} players: {outcome}")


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


def _no_reward(state: Any, after: Any) -> float:
    return 0.0


def _write_scores(outcome: Any, out: Any) -> None:
    """For compiled code alone. A lone player's score may be a plain number."""


@overload(_write_scores)  # type: ignore[untyped-decorator]
def _write_scores_by_type(outcome: Any, out: Any) -> Any:
    def one(outcome: Any, out: Any) -> None:
        if len(out) != 1:
            raise ValueError
        out[0] = outcome

    def each(outcome: Any, out: Any) -> None:
        if len(outcome) != len(out):
            raise ValueError
        for seat in range(len(out)):
            out[seat] = outcome[seat]

    def each_of_mixed_types(outcome: Any, out: Any) -> None:
        if len(outcome) != len(out):
            raise ValueError
        seat = 0
        for score in literal_unroll(outcome):
            out[seat] = score
            seat += 1  # noqa: SIM113

    if isinstance(outcome, numba.types.Optional):
        return None  # Numba then asks again, for the type inside
    if isinstance(outcome, numba.types.Tuple):
        return each_of_mixed_types
    return one if isinstance(outcome, numba.types.Number | numba.types.Boolean) else each


def _compile(
    functions: list[Any], dtype: Any, size: int, most: int, cell_count: int, players: int
) -> tuple[Any, ...]:
    """Wraps the rules as C functions: the three of compiled_game.cpp.

    Once the rules are inlined their arrays have constant sizes, which removes most index checks.
    """
    twins, inlined = Twins(compiled=True), numba.njit(forceinline=True)
    successors, outcome, mover, cells, is_chance, chances, reward = (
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

    def write_facts_by_seat(state: Any, out: Any) -> None:
        scores, side = outcome(state), mover(state)
        out[0], out[1], out[2] = side, np.nan, scores is None and is_chance(state)
        if scores is not None:
            by_seat = out[4 : 4 + players] if len(out) > 4 else np.empty(players, np.float32)
            _write_scores(scores, by_seat)
            out[1] = by_seat[min(max(side, 0), players - 1)]

    facts = numba.njit(kinds.void(state_kind, kinds.float32[::1]), forceinline=True)(
        write_facts if players == 2 else write_facts_by_seat
    )
    frozen = numba.njit(state_kind(number[::1]), forceinline=True)(lambda state: state)

    def list_branches(state: Any, kind: int, out: Any, known: Any) -> int:
        count: int = successors(state, out) if kind == _MOVES else chances(state, out, known[:, 3])
        for index in range(0 if kind == _BARE_ROLLS else min(count, most)):
            facts(out[index], known[index])
            if kind == _MOVES:
                known[index, 3] = reward(state, frozen(out[index]))
        return count if count <= most else -1

    # Apart from its entry, as Numba lets an exception in a loop escape the `try` around it.
    branches = inlined(list_branches)

    def facts_entry(state: Any, out: Any) -> int:
        try:
            facts(frozen(carray(state, size)), carray(out, _ALL_FACTS))
        except Exception:
            return -1
        return 0

    def expand_entry(state: Any, kind: int, out: Any, known: Any) -> int:
        rows, columns = carray(out, (most, size)), carray(known, (most, 4))
        try:
            count: int = branches(frozen(carray(state, size)), kind, rows, columns)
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
