"""A game and its positions."""

import math
from typing import Annotated, Any, Literal

from msgspec import Meta

from tdplay import _core
from tdplay._util.settings import checked
from tdplay._util.visibility import HidesInternals, internal
from tdplay.games import _boards, _cube
from tdplay.games._cube import Cube
from tdplay.games.catalogue import GameEntry

USER_PREFIX = "user:"
_NO_CUBE = Cube()
_Faces = list[Annotated[int, Meta(ge=-(2**30), le=2**30)]]


class Game(metaclass=HidesInternals):
    """The rules of a game. Get one from `tdplay.game`."""

    def __init__(self, native: _core.Game, entry: GameEntry, name: str) -> None:
        self.native, self.entry, self.name = native, entry, name
        self.source: Any = name  # what `tdplay.game` makes it from again
        self.holds_gil = False
        self._views = native.views()

    @property
    def players(self) -> int:
        """How many sides there are, from 1 to 8."""
        return self._views[0].sides

    @property
    def is_scoring(self) -> bool:
        """Whether each side collects points, and it is not a contest of two for a win."""
        return math.isinf(self.native.max_score())

    @property
    def is_built_in(self) -> bool:
        """Whether it comes with tdplay."""
        return type(self) is Game

    @property
    def saved_name(self) -> str:
        """What files call it. That of a user's game is never enough to import it."""
        return self.name if self.is_built_in else f"{USER_PREFIX}{self.name}"

    @property
    def views(self) -> list[str]:
        """The ways this game can show its cells to an encoder."""
        return [view.name for view in self._views]

    def symmetries(self, view: str = "board") -> list[list[int]]:
        """For each symmetry, the image of each cell. The identity comes first."""
        return self.view(view).symmetries

    def start(self) -> Position:
        """The opening position."""
        return Position(self, self.native.start())

    def position(self, notation: str, *, money: bool = False) -> Position:
        """The position that a notation describes, or that a built-in game prints as its board.

        With `money`, a backgammon position at a match score may be valued as money play.
        """
        text = _typed(notation, "a position")
        try:
            if self.entry.records == "digits" and _boards.is_board(self.native, notation):
                return Position(self, _boards.position(self.native, notation))
            native = self.native.parse(text)
            cube = _cube.read(text) if self.entry.is_backgammon else _NO_CUBE
            return Position(self, native, cube._replace(match_length=0) if money else cube)
        except ValueError as error:
            raise ValueError(f"{notation[:200]!r} is not a {self.name} position: {error}") from None

    @internal
    def require_two_players(self, what: str) -> None:
        if self.players != 2:
            raise ValueError(f"{what} needs a game for two, and {self.name} is for {self.players}")

    @internal
    def require_contest(self, what: str) -> None:
        """For code that knows nothing of rewards, of other seats, or of the scale of values."""
        self.require_two_players(what)
        if self.is_scoring:
            raise ValueError(
                f"{what} needs a game that is won or lost, and {self.name} is played for points"
            )

    @internal
    def checked_seat(self, seat: int | None) -> int | None:
        found: int | None = checked(
            "seat", seat, Annotated[int, Meta(ge=0, lt=self.players)] | None
        )
        return found

    @internal
    def view_index(self, name: str) -> int:
        if name not in self.views:
            raise ValueError(f"{self.name} has no view {name!r}; its views are {self.views}")
        return self.views.index(name)

    @internal
    def view(self, name: str) -> _core.View:
        return self._views[self.view_index(name)]

    def __deepcopy__(self, memo: object) -> Game:
        return self

    def __repr__(self) -> str:
        return f"tdplay.game({self.name!r})"


def _typed(text: str, what: str) -> str:
    if not isinstance(text, str):
        raise TypeError(f"{what} is written as a string, not as {text!r}")
    # A NUL would cut short the message that quotes it.
    return text.strip().replace("\0", "?").encode(errors="replace").decode()


class Position:
    """An immutable position. Two are equal if the same board has the same side to move."""

    __slots__ = {
        "_cube": None,
        "_game": None,
        "native": "For internal use: the position in the C++ core.",
    }

    def __init__(self, game: Game, native: _core.Position, cube: Cube = _NO_CUBE) -> None:
        self._game, self._cube = game, cube
        self.native = native

    @property
    def game(self) -> Game:
        """The game that it belongs to."""
        return self._game

    @property
    def notation(self) -> str:
        """Text that `game.position` reads back."""
        return self.native.notation()

    @property
    def mover(self) -> int:
        """The side to move, counted from 0."""
        return self.native.mover()

    @property
    def outcome(self) -> Any:
        """None while the game goes on. Then the final score for the side to move, such as -1 when
        it has lost; or, in a game that is not for two, a tuple of each seat's.
        """
        if (score := self.native.outcome()) is None:
            return None
        if self._game.players == 2:
            return _tidy(score)
        return tuple(map(_tidy, self.native.final_scores()))

    @property
    def scores(self) -> tuple[float, ...]:
        """What each seat has gained since the first position: rewards, and any final score."""
        return tuple(map(_tidy, self.native.scores()))

    @property
    def dice(self) -> tuple[int, ...]:
        """The dice that the side to move has rolled, highest first, if any."""
        return tuple(self.native.dice())

    @property
    def cube(self) -> Cube:
        """In backgammon: its `value` and `owner`, the `jacoby` rule and any `match_length`."""
        return self._cube

    @property
    def exact_notation(self) -> str:
        """A notation that also keeps the mover and all that counts towards a draw.

        In backgammon it is the XGID.
        """
        text = self.native.exact_notation()
        return text if self._cube == _NO_CUBE else _cube.written(text, self._cube)

    def chances(self) -> list[tuple[Position, float]]:
        """Where dice are due, the position after each roll, with its probability."""
        return [
            (Position(self._game, rolled, self._cube), p) for rolled, p in self.native.chances()
        ]

    def roll(self, *dice: int) -> Position:
        """The position with these dice, such as `roll(3, 1)`."""
        faces = checked("dice", dice, _Faces)
        return Position(self._game, self.native.roll(faces), self._cube)

    def legal_moves(self) -> list[str]:
        """One move for each distinct resulting position; none while dice are due."""
        return self.native.legal_moves()

    def play(self, move: str) -> Position:
        """The position after a move. An illegal move raises ValueError."""
        cube = self._cube if self._cube.owner == "centered" else self._cube.for_other_side()
        return Position(self._game, self.native.play(_typed(move, "a move")), cube)

    def svg(self, seat: int | None = None) -> str:
        """A drawing. Checkers and backgammon boards are turned to face `seat`, if it is given."""

        return self._game.entry.draw(self, checked("seat", seat, Literal[0, 1] | None))

    def _repr_svg_(self) -> str:
        return self.svg()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Position) and self.native.equals(other.native)

    def __hash__(self) -> int:
        return self.native.key()

    def __reduce__(self) -> tuple[Any, ...]:
        return self._game.position, (self.exact_notation,)

    def __str__(self) -> str:
        return self.native.board()

    def __repr__(self) -> str:
        return f"{self._game!r}.position({self.notation!r})"


def _tidy(score: float) -> float:
    return int(score) if score.is_integer() else score


def with_cube(position: Position, cube: Cube) -> Position:
    return Position(position.game, position.native, cube)


def for_money(position: Position) -> _core.Position:
    """As `native_position`, for one that is about to be valued."""
    native = native_position(position)
    if length := position.cube.match_length:
        raise ValueError(
            f"this position is from a match to {length}, whose score changes what is right, and "
            "tdplay knows only money play: to value it as that, read it with money=True or --money"
        )
    return native


def native_position(position: Position) -> _core.Position:
    if not isinstance(position, Position):
        raise TypeError(f"expected a position, such as game.position(...), not {position!r}")
    return position.native
