"""Games, their positions, and the walks that need only the rules."""

import time
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Literal

from msgspec import Meta

from tdplay import _boards, _core
from tdplay._settings import Count, Tally, checked, suggestion

_USER = "user:"
_Faces = list[Annotated[int, Meta(ge=-(2**30), le=2**30)]]


class Game:
    """The rules of a game. Get one from `tdplay.game`."""

    def __init__(self, native: _core.Game) -> None:
        self._native = native
        self.name = native.name()
        self.source: Any = self.name  # what `tdplay.game` makes it from again
        self._holds_gil = False
        self._views = native.views()

    @property
    def is_built_in(self) -> bool:
        return type(self) is Game

    @property
    def saved_name(self) -> str:
        """What files call it. That of a user's game is never enough to import it."""
        return self.name if self.is_built_in else f"{_USER}{self.name}"

    @property
    def views(self) -> list[str]:
        """The ways this game can show its cells to an encoder."""
        return [view.name for view in self._views]

    def symmetries(self, view: str = "board") -> list[list[int]]:
        """For each symmetry, the image of each cell. The identity comes first."""
        return self._view(view).symmetries

    def start(self) -> Position:
        """The opening position."""
        return Position(self, self._native.start())

    def position(self, notation: str) -> Position:
        """The position that a notation describes, or that a built-in game prints as its board."""
        text = _typed(notation, "a position")
        try:
            if self.is_built_in and _boards.is_board(self._native, notation):
                return Position(self, _boards.position(self._native, notation))
            return Position(self, self._native.parse(text))
        except ValueError as error:
            raise ValueError(f"{notation[:200]!r} is not a {self.name} position: {error}") from None

    def _view_index(self, name: str) -> int:
        if name not in self.views:
            raise ValueError(f"{self.name} has no view {name!r}; its views are {self.views}")
        return self.views.index(name)

    def _view(self, name: str) -> _core.View:
        return self._views[self._view_index(name)]

    def __reduce__(self) -> tuple[Any, ...]:
        return game, (self.source,)

    def __deepcopy__(self, memo: object) -> Game:
        return self

    def __repr__(self) -> str:
        return f"tdplay.game({self.name!r})"


def _typed(text: str, what: str) -> bytes:
    if not isinstance(text, str):
        raise TypeError(f"{what} is written as a string, not as {text!r}")
    # A NUL would cut short the message that quotes it.
    return text.strip().replace("\0", "?").encode(errors="replace")


class Position:
    """An immutable position. Two are equal if the same board has the same side to move."""

    __slots__ = ("_game", "_native")

    def __init__(self, game: Game, native: _core.Position) -> None:
        self._game = game
        self._native = native

    @property
    def game(self) -> Game:
        return self._game

    @property
    def notation(self) -> str:
        """Text that `game.position` reads back."""
        return self._native.notation()

    @property
    def mover(self) -> int:
        """The side to move: 0 for the side that starts the game, else 1."""
        return self._native.mover()

    @property
    def outcome(self) -> float | None:
        """None, or the final score for the side to move: -1 when it has lost."""
        score = self._native.outcome()
        return int(score) if score is not None and score.is_integer() else score

    @property
    def dice(self) -> tuple[int, ...]:
        """The dice that the side to move has rolled, highest first, if any."""
        return tuple(self._native.dice())

    @property
    def exact_notation(self) -> str:
        """A notation that also keeps the mover and all that counts towards a draw.

        In backgammon it is the XGID.
        """
        return self._native.exact_notation()

    def chances(self) -> list[tuple[Position, float]]:
        """Where dice are due, the position after each roll, with its probability."""
        return [(Position(self._game, rolled), p) for rolled, p in self._native.chances()]

    def roll(self, *dice: int) -> Position:
        """The position with these dice, such as `roll(3, 1)`."""
        faces = checked("dice", dice, _Faces)
        return Position(self._game, self._native.roll(faces))

    def legal_moves(self) -> list[str]:
        """One move for each distinct resulting position; none while dice are due."""
        return self._native.legal_moves()

    def play(self, move: str) -> Position:
        """The position after a move. An illegal move raises ValueError."""
        return Position(self._game, self._native.play(_typed(move, "a move")))

    def svg(self, seat: int | None = None) -> str:
        """A drawing. Checkers and backgammon boards are turned to face `seat`, if it is given."""
        from tdplay.drawing import svg

        return svg(self, checked("seat", seat, Literal[0, 1] | None))

    def _repr_svg_(self) -> str:
        return self.svg()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Position) and self._native.equals(other._native)

    def __hash__(self) -> int:
        return self._native.key()

    def __reduce__(self) -> tuple[Any, ...]:
        return self._game.position, (self.exact_notation,)

    def __str__(self) -> str:
        return self._native.board()

    def __repr__(self) -> str:
        return f"{self._game!r}.position({self.notation!r})"


def native_position(position: Position) -> _core.Position:
    if not isinstance(position, Position):
        raise TypeError(f"expected a position, such as game.position(...), not {position!r}")
    return position._native


@cache
def _built_in() -> dict[str, Game]:
    return {native.name(): Game(native) for native in _core.built_in_games()}


def names() -> list[str]:
    """The names of the built-in games."""
    return list(_built_in())


def is_game(source: Any) -> bool:
    """Whether this is for `tdplay.game`, and not for `tdplay.env`."""
    if isinstance(source, str):
        return source in names() or ".py:" in source or source.startswith("open_spiel:")
    return isinstance(source, Game) or any(
        hasattr(source, name) for name in ("successors", "mover", "new_initial_state")
    )


def is_code(source: Any) -> bool:
    """Whether this is a game that is not built in, so that making it runs code."""
    if isinstance(source, Game):
        return not source.is_built_in
    return is_game(source) and not (isinstance(source, str) and source in names())


def saved_game(saved_name: str, given: Any = None) -> Game:
    """The game that a file names. It imports nothing, so a user's game must be `given`."""
    if given is None and saved_name not in names():
        if not saved_name.startswith(_USER):
            raise ValueError(f"there is no game {saved_name!r}; the games are {names()}")
        raise ValueError(
            f"its game, {saved_name.removeprefix(_USER)}, is code, which files do not hold: "
            "pass it again, as game=... or --game"
        )
    found = game(saved_name if given is None else given)
    if found.saved_name != saved_name:
        raise ValueError(f"it is for {saved_name.removeprefix(_USER)}, not for {found.name}")
    return found


def game(name: Any, *, gammons: bool = True) -> Game:
    """A built-in game by name; your own, as a class, an instance or "file.py:Name"; or OpenSpiel's,
    as itself or "open_spiel:name". Without `gammons`, backgammon is played for one point.
    """
    if not gammons:
        if not game(name).name.startswith("backgammon"):
            raise ValueError("only backgammon has gammons")
        name = "backgammon-one-point"
    if isinstance(name, Game):
        return name
    if is_code(name):
        from tdplay.user_games import from_source

        return from_source(name)
    if name not in names():
        raise ValueError(
            f"there is no game {name!r}{suggestion(str(name), names())}; the games are {names()}"
        )
    return _built_in()[name]


_as_game = game


def perft(position: Position, depth: int) -> int:
    """Counts the sequences of exactly `depth` moves from a position."""
    depth = checked("depth", depth, Annotated[int, Meta(ge=0, le=100)])
    return native_position(position).perft(depth)


@dataclass(frozen=True)
class Playouts:
    games: int
    steps: int
    seconds: float
    first_wins: int
    second_wins: int
    draws: int


def playouts(game: Any, games: int, seed: int = 0) -> Playouts:
    """Plays uniformly random games on one thread."""
    games, seed = checked("games", games, Count), checked("seed", seed, Tally)
    started = time.perf_counter()
    steps, first, second = _as_game(game)._native.playouts(games, seed)
    seconds = time.perf_counter() - started
    return Playouts(games, steps, seconds, first, second, games - first - second)


def check_game(game: Any, games: int = 100, seed: int = 0) -> None:
    """Plays random games, and raises ValueError with a position if the rules break a law."""
    _as_game(game)._native.check_laws(checked("games", games, Count), checked("seed", seed, Tally))
