"""A game written as a Python class."""

import contextlib
import copy
import inspect
import uuid
from annotationlib import Format
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from tdplay import _core
from tdplay.games._game import Position
from tdplay.games.user_games._description import UserGame, numbered, require_methods
from tdplay.games.user_games._literals import Literals
from tdplay.games.user_games._states import frozen, hashes_alike_everywhere, is_hashable, spelled

_UNWRITTEN = "unwritten state "
_PLAIN_DATA = "build states from numbers, text, containers, arrays and the first state's classes"


class PlainGame(UserGame):
    def __init__(
        self, rules: Any, other_views: Mapping[str, tuple[Callable[..., Any], list[int]]] = {}
    ) -> None:
        """Each of the `other_views` has its own `cells` and `cell_states`."""
        require_methods(rules)
        start = rules.start()
        self._chances = chances = getattr(rules, "chances", None)
        has_viewer = takes_viewer(rules.cells)
        self._literals = Literals(start)
        self._unwritten: dict[str, Any] = {}
        self._labels: dict[Hashable, str] = {}
        is_own_key = is_hashable(start) and start == rules.start()
        self._key = getattr(rules, "key", None if is_own_key else frozen)
        self._sorted_a_set = False
        _require_identity(self._key, start)

        def build(info: _core.GameInfo) -> _core.Game:
            cells = [rules.cells, *(cells for cells, _ in other_views.values())]
            methods = rules.successors, rules.outcome, rules.mover, cells, has_viewer, chances
            optional = getattr(rules, "reward", None), self._key
            return _core.python_game(info, start, *methods, *optional, self._in_order, self)

        first_cells = rules.cells(start, 0) if has_viewer else rules.cells(start)
        states = {name: states for name, (_, states) in other_views.items()}
        super().__init__(rules, first_cells, chances is not None, build, states, holds_gil=True)
        self.source = rules

    def state(self, position: Position) -> Any:
        return _core.user_state(position.native)

    def position_of(self, state: Any) -> Position:
        """The position of a state of your own: the inverse of `state`."""
        first = self.state(self.start())
        if isinstance(first, tuple | list | np.ndarray) and not isinstance(state, type(first)):
            raise TypeError(
                f"a state of {self.name} is a {type(first).__name__}, not {state!r:.200}"
            )
        # The caller may go on to change it. But a copy of a marker would not equal the marker.
        with contextlib.suppress(Exception):
            if self.identity(twin := copy.deepcopy(state)) == self.identity(state):
                state = twin
        return self.checked_position(state)

    def write_state(self, state: Any) -> str:
        """One that has no text gets a label, which serves for as long as this process lasts."""
        if (text := self._text_of(state)) is not None:
            return text
        label = self._labels.setdefault(self.identity(state), _UNWRITTEN + uuid.uuid4().hex)
        self._unwritten[label] = state
        return label

    def read_state(self, text: str) -> Any:
        if text in self._unwritten:
            return self._unwritten[text]
        if text.startswith(_UNWRITTEN):
            raise ValueError(f"another process could not write this state as text: {_PLAIN_DATA}")
        return self.state(self.position_of(self._literals.read(text)))

    def require_text(self, state: Any) -> None:
        is_start = self.position_at(state) == self.start()
        if not is_start and self.write_state(state) in self._unwritten:
            raise ValueError(f"cannot write the state {state!r:.200} as text: {_PLAIN_DATA}")

    def _text_of(self, state: Any) -> str | None:
        with contextlib.suppress(ValueError, RecursionError):
            text = self._literals.write(state)
            if self.identity(self._literals.read(text)) == self.identity(state):
                return text
        return None

    def position_at(self, state: Any) -> Position:
        return Position(self, _core.user_position(self.native, state))

    def branches(self, state: Any) -> tuple[Sequence[Any], bool]:
        if self.rules.outcome(state) is not None:
            return [], False
        rolls = self._chances(state) if self._chances else None
        if rolled := [after for _, after in (() if rolls is None else rolls)]:
            return rolled, True
        return self._in_order(self.rules.successors(state)), False

    def identity(self, state: Any) -> Hashable:
        key: Hashable = self._key(state) if self._key else state
        return key

    def order_varies(self) -> bool:
        return self._sorted_a_set

    def _in_order(self, successors: Any) -> list[Any]:
        """Datasets and numbered moves rely on the order, so it must not depend on the process."""
        if isinstance(successors, dict):
            return list(successors.values())
        if isinstance(successors, set | frozenset) and not hashes_alike_everywhere((*successors,)):
            self._sorted_a_set = True
            return sorted(successors, key=lambda state: spelled(self.identity(state)))
        return list(successors)

    def board(self, state: Any) -> str:
        return str(self.rules.text(state) if hasattr(self.rules, "text") else state)

    def move_names(self, state: Any) -> list[str]:
        listed = self.rules.successors(state)
        if isinstance(listed, dict):
            return list(map(str, listed))
        if hasattr(self.rules, "move_name"):
            return [str(self.rules.move_name(state, after)) for after in self._in_order(listed)]
        return numbered(len(list(listed)))


def takes_viewer(cells: Callable[..., Any]) -> bool:
    if inspect.isbuiltin(cells):  # it has no signature to read
        return True
    return len(inspect.signature(cells, annotation_format=Format.FORWARDREF).parameters) > 1


def _require_identity(key: Callable[[Any], Any] | None, start: Any) -> None:
    try:
        hash(key(start) if key else start)
    except (TypeError, RecursionError) as error:
        raise ValueError(
            f"cannot tell when two states are equal ({error}): write a method key(state) that "
            "returns something hashable"
        ) from error
