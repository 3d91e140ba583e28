"""What both kinds of user's game declare beside their rules, and how they read as text."""

import contextlib
import math
import warnings
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Annotated, Any

import numpy as np
from msgspec import Meta
from msgspec.structs import replace
from numpy.typing import NDArray

from tdplay import _core
from tdplay._util.settings import Positive, checked
from tdplay.games._game import Game, Position, native_position
from tdplay.games._played import Played, random_games, replayed
from tdplay.games.catalogue import user_entry
from tdplay.games.user_games import _boards

METHODS = ("start", "successors", "outcome", "mover", "cells")
_States = Annotated[int, Meta(ge=1, le=256)]
_Index = Annotated[int, Meta(ge=0, lt=4096)]
_MOST_KINDS = 8
_SAMPLED_GAMES = 40
_USUAL_MOVE_CAP, _HIGHEST_MOVE_CAP = 1000, 100_000
MOST_CELLS = 4096


class UserGame(Game):
    """`source` is what `tdplay.game` makes it from again.

    The methods that take a state walk the rules without the history that positions carry.
    """

    states_are_estimated = False  # if so, the core lowers a cell that exceeds them

    def __init__(
        self,
        rules: Any,
        first_cells: Any,
        has_chance: bool,
        build: Callable[[_core.GameInfo], _core.Game],
        other_views: Mapping[str, list[int]] = {},
        holds_gil: bool = False,
    ) -> None:
        """Random games show what the rules do not say: their cells' states, and their scores."""
        self.rules = rules
        shape = setting(rules, "shape", tuple[_Index, _Index], np.shape(first_cells))
        count = len(first_cells) if isinstance(first_cells, bytes) else int(np.size(first_cells))
        self.shape: tuple[int, ...] = shape if len(shape) == 2 else (1, count)
        symmetries = setting(rules, "symmetries", list[list[_Index]], [])
        self.gravity = (
            setting(rules, "stacks", list[list[_Index]], []),
            setting(rules, "resting", list[_Index], []),
            setting(rules, "surface", _Index, -1),
        )
        measures = setting(rules, "measures", Annotated[int, Meta(ge=0, le=MOST_CELLS)], 0)
        move_cap = setting(rules, "move_cap", Annotated[int, Meta(ge=1, le=_HIGHEST_MOVE_CAP)])
        players, has_rewards = players_of(rules), hasattr(rules, "reward")
        max_score = setting(rules, "max_score", Positive)
        is_scoring = players != 2 or has_rewards or (max_score or 1) > 1
        usual_opening = 0 if has_chance or players == 1 else 2
        opening_moves = setting(
            rules, "opening_moves", Annotated[int, Meta(ge=0, le=1000)], usual_opening
        )

        # Hand-crafted features have no place on the board.
        grid = shape if len(shape) == 2 else _guessed_grid(count - measures, players)
        grid = grid if math.prod(grid) <= count - measures else (1, max(0, count - measures))

        def view(name: str, states: list[int]) -> _core.View:
            identity, line, is_board = list(range(len(states))), (1, len(states)), name == "board"
            images = [identity, *(each for each in symmetries if is_board and each != identity)]
            around = _neighbours(self.shape if is_board else line, len(states))
            rows, columns = grid if is_board else line
            return _core.View(
                name, states, images, around, *self.gravity, measures, rows, columns, players
            )

        def built(states: int | list[int], is_scoring: bool, cap: int | None) -> _core.Game:
            if isinstance(states, int):
                states = [states] * count
            if len(states) != count:
                raise ValueError(f"cell_states has {len(states)} numbers, for {count} cells")
            views = [view(name, each) for name, each in {"board": states, **other_views}.items()]
            limits = cap or _USUAL_MOVE_CAP, opening_moves
            return build(
                _core.GameInfo(name_of(rules), views, *limits, has_chance, has_rewards, is_scoring)
            )

        declared = setting(rules, "cell_states", _States | list[_States])
        may_last = move_cap is None and players == 1 and has_chance
        states, played = declared, None
        if not declared:
            played, cells = _sampled(trial := built(256, True, move_cap))
            states = _states_needed(trial, cells, grid)
        elif may_last or not (is_scoring or max_score):
            trial = built(declared, True, min(move_cap or _USUAL_MOVE_CAP, _USUAL_MOVE_CAP))
            with contextlib.suppress(Exception):  # `check_game` and training report broken rules
                played = random_games(trial, _SAMPLED_GAMES, _USUAL_MOVE_CAP)
        if played and not max_score:
            is_scoring = is_scoring or bool(np.abs(played.by_seat).max() > 1)
        # Where luck ends every game sooner or later, the better the player, the longer it lasts.
        if played and may_last and played.moves.max() < _USUAL_MOVE_CAP:
            move_cap = _HIGHEST_MOVE_CAP
        self.states_are_estimated = not declared
        native = built(states, is_scoring, move_cap)
        entry = user_entry(native.name(), holds_gil, players)
        if len(shape) == 2 and grid == tuple(shape) and min(shape) > 0:
            entry = replace(entry, draw=_boards.svg, clicks="changes")
        super().__init__(native, entry, native.name())
        self.holds_gil = holds_gil

    def state(self, position: Position) -> Any:
        """The user's own state in a position."""
        raise NotImplementedError

    def position_of(self, state: Any) -> Position:
        """The position of a state of your own: the inverse of `state`."""
        raise NotImplementedError

    def position_at(self, state: Any) -> Position:
        """The same for a state that the rules gave, which needs no check."""
        raise NotImplementedError

    def checked_position(self, state: Any) -> Position:
        """Asks the rules about a state from outside, so that it fails now if it ever will."""
        try:
            hash(position := self.position_at(state))
            _core.observe([position.native], 0)
            position.chances() or position.legal_moves()
        except Exception as error:
            raise ValueError(
                f"{state!r:.200} is not a state of {self.name}: {type(error).__name__}: {error}"
            ) from error
        return position

    def require_text(self, state: Any) -> None:
        """Raises ValueError if another process could not read this state's notation."""

    def warn_of_estimate(self) -> None:
        top = self.view("board").states[0] - 1
        warnings.warn(
            f"a cell of {self.name} is above {top}, the most that was expected from random games, "
            f"and agents will see it as {top}: set cell_states to tell such cells apart",
            stacklevel=2,
        )

    def branches(self, state: Any) -> tuple[Sequence[Any], bool]:
        """The states that can come next, none at the end; and whether dice choose among them."""
        raise NotImplementedError

    def identity(self, state: Any) -> Hashable:
        """Equal for states from which play goes on alike."""
        raise NotImplementedError

    def cells(self, state: Any) -> bytes:
        """What the side to move sees, and which side that is."""
        return _core.observe([native_position(self.position_at(state))], 0).tobytes()

    def layout(self, view: str) -> dict[str, Any]:
        """What gives the cells of a view their meaning to an encoder."""
        cells = self.view(view)
        return {
            "cells": len(cells.states),
            "cell_states": cells.states,
            "measures": cells.measures,
            "symmetries": sorted(cells.symmetries),
            "shape": self.shape,
            "stacks": self.gravity,
            "players": self.players,
            "is_scoring": self.is_scoring,
        }

    def order_varies(self) -> bool:
        """Whether the rules have been seen to list their moves in an order that Python picks."""
        return False


def setting(rules: Any, name: str, kind: Any, default: Any = None) -> Any:
    """An attribute, or the result of a method of that name."""
    value = getattr(rules, name, None)
    return default if value is None else checked(name, value() if callable(value) else value, kind)


def name_of(rules: Any) -> str:
    name: str = setting(rules, "name", str, getattr(rules, "__name__", type(rules).__name__))
    return name


def players_of(rules: Any) -> int:
    players: int = setting(rules, "players", Annotated[int, Meta(ge=1, le=8)], 2)
    return players


def require_methods(rules: Any) -> None:
    if missing := [name for name in METHODS if not callable(getattr(rules, name, None))]:
        raise TypeError(f"a game needs {', '.join(METHODS)}, and {name_of(rules)} lacks {missing}")


def _guessed_grid(count: int, players: int) -> tuple[int, int]:
    """A square, perhaps with a cell for the mover after it; or else one row."""
    side, least = math.isqrt(max(count, 0)), 4 if players == 1 else 5
    return (side, side) if side >= least and count - side**2 <= 1 else (1, max(count, 0))


def _sampled(game: _core.Game) -> tuple[Played, NDArray[np.uint8]]:
    """Random games, and the cells after each of their moves."""
    try:
        played = random_games(game, _SAMPLED_GAMES)
        return played, replayed(game, played).columns(0)[1]
    except ValueError:
        game.check_laws(_SAMPLED_GAMES, 0)  # says the same, with a position
        raise


def _states_needed(game: _core.Game, cells: NDArray[np.uint8], grid: Sequence[int]) -> int:
    """A few states are kinds of piece. Many are counts, which good play may take further."""
    states = max(2, int(cells.max(initial=0)) + 1)
    cells = cells.reshape(-1, game.views()[0].observation_size)
    if min(grid) >= 3 and cells[:, : math.prod(grid)].max(initial=0) < _MOST_KINDS < states:
        warnings.warn(
            f"a cell beside the board of {game.name()} reaches {states - 1}, so every cell gets "
            "that many states: for a faster and stronger agent, list cell_states for each cell",
            stacklevel=2,
        )
    kinds = _MOST_KINDS // 2 if game.views()[0].sides == 1 else _MOST_KINDS
    return states if states <= kinds else min(256, 2 * states)


def _neighbours(shape: Sequence[int], count: int) -> list[list[int]]:
    """The eight cells around each one. Cells past the end of the grid have none."""
    rows, columns = shape
    if math.prod(shape) > count:
        raise ValueError(f"a shape of {rows} by {columns} is more than the {count} cells")
    around = [
        [
            r * columns + c
            for r in range(max(0, row - 1), min(rows, row + 2))
            for c in range(max(0, column - 1), min(columns, column + 2))
            if (r, c) != (row, column)
        ]
        for row in range(rows)
        for column in range(columns)
    ]
    return around + [[]] * (count - len(around))


def numbered(count: int) -> list[str]:
    return [str(number + 1) for number in range(count)]
