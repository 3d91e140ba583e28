"""What Python knows of each built-in game. A new game is one more entry in `ENTRIES`.

Other modules read a game's `entry`, and never compare its name.
"""

import re
from collections.abc import Callable, Mapping
from functools import partial
from string import ascii_lowercase
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import fields, replace

from tdplay._util.settings import Settings
from tdplay.games.drawing import Drawable, backgammon, checkers, grids, squares, text, tiles

_NAME = re.compile(r"\s*([\w-]+)\s*(?:\((.*)\)\s*)?", re.DOTALL)
_PARAMETER = re.compile(r"\s*(\w+)\s*=\s*(-?\d{1,9})\s*")
ANY_GAME = "any-game"


class GameEntry(Struct, frozen=True):
    """The defaults suit any game without dice."""

    name: str
    title: str
    sides: tuple[str, ...] = ("First", "Second")  # on a drawn board
    marks: tuple[str, ...] = ("X", "O")  # the sides on a printed board
    # Integer fields with defaults, in the order in which the core takes them.
    parameters: type[Settings] = Settings
    variants: GameEntry | None = None  # stands in for this entry where parameters are changed
    presets: str = ANY_GAME  # a folder of tdplay/presets
    opponents: tuple[str, ...] = ("random", "mcts:200")  # of a learning curve
    final_opponents: tuple[str, ...] = ("random", "mcts:1000")  # at the end of a run
    draw: Callable[[Drawable, int | None], str] = text.svg  # a position, facing a seat
    clicks: Literal["cell", "squares", "path", "dice", "changes", "arrows"] | None = None
    # With no `clicks`, the page offers only a list of moves.
    most_moves: int | None = 256  # in a position; None if the opening lists every move
    moves: tuple[str, ...] = ()  # every move, where the opening does not list them in order
    records: Literal["pdn", "digits"] | None = None  # how text files hold its games
    in_python: str | None = None  # its class in export/templates
    is_backgammon: bool = False
    skips_i_in_gtp: bool = False  # whether its engines name the columns as in Go
    has_tiles: bool = False  # whether a cell's state n is the tile 2^n, which a report counts

    def parameters_in(self, name: str, given: Mapping[str, int]) -> Settings:
        """Those written in a name such as "hex(size=9)", together with those `given`."""
        values = dict(given)
        written = name.partition("(")[2].rstrip().removesuffix(")")
        for part in written.split(",") if written.strip() else ():
            if not (found := _PARAMETER.fullmatch(part)):
                raise ValueError(f"{name!r}: a parameter is written as in size=9, not as {part!r}")
            if found[1] in values:
                raise ValueError(f"{name!r}: the parameter {found[1]} is given twice")
            values[found[1]] = int(found[2])
        known = self.parameters.__struct_fields__
        if unknown := sorted(values.keys() - known):
            choices = f"its parameters are {', '.join(known)}" if known else "it takes none"
            raise ValueError(f"{self.name} has no parameter {unknown[0]!r}; {choices}")
        return self.parameters(**values)

    def name_with(self, parameters: Settings) -> str:
        """Defaults are left out, so that each game has one name."""
        changed = ",".join(
            f"{field.name}={value}"
            for field in fields(parameters)
            if (value := getattr(parameters, field.name)) != field.default
        )
        return f"{self.name}({changed})" if changed else self.name


# The core checks each game's own range.
_Parameter = Annotated[int, Meta(gt=-(10**9), lt=10**9)]


class _ConnectX(Settings, frozen=True):
    columns: _Parameter = 7
    rows: _Parameter = 6
    connect: _Parameter = 4


def _sized(default: int) -> type[Settings]:
    class Square(Settings, frozen=True):
        size: _Parameter = default

    return Square


def _cells(size: int) -> tuple[str, ...]:
    return tuple(f"{column}{row + 1}" for row in range(size) for column in ascii_lowercase[:size])


_on_squares = partial(
    GameEntry, sides=("Black", "White"), draw=squares.svg, clicks="squares", most_moves=None
)
_CONNECT_X = GameEntry(
    "connect4",
    "Connect-X",
    sides=("Red", "Yellow"),
    parameters=_ConnectX,
    draw=partial(squares.svg, colours=grids.DISCS),
    in_python="Connect",
    clicks="cell",
    most_moves=None,
)
_BACKGAMMON = GameEntry(
    "backgammon",
    "Backgammon",
    sides=("Black", "White"),
    presets="backgammon",
    # Rollouts through dice are slow, and play hardly better than chance.
    opponents=("random", "novice"),
    final_opponents=("random", "novice"),
    draw=backgammon.svg,
    clicks="dice",
    most_moves=4096,
    is_backgammon=True,
    in_python="Backgammon",
)
ONE_POINT_BACKGAMMON = replace(_BACKGAMMON, name="backgammon-one-point")

ENTRIES = {
    entry.name: entry
    for entry in (
        GameEntry(
            "tictactoe",
            "Tic-tac-toe",
            sides=("X", "O"),
            presets="tictactoe",
            opponents=("random", "mcts:200", "perfect"),
            final_opponents=("random", "mcts:1000", "perfect"),
            draw=grids.tictactoe,
            in_python="TicTacToe",
            clicks="cell",
            most_moves=None,
            records="digits",
        ),
        GameEntry(
            "connect4",
            "Connect-4",
            sides=("Red", "Yellow"),
            parameters=_ConnectX,
            variants=_CONNECT_X,
            presets="connect4",
            draw=grids.connect4,
            in_python="Connect",
            clicks="cell",
            most_moves=None,
            records="digits",
        ),
        GameEntry(
            "checkers",
            "Checkers",
            sides=("Black", "White"),
            marks=("Black (b, and B for a king)", "White (w, and W for a king)"),
            presets="checkers",
            opponents=("random", "material:2"),
            final_opponents=("random", "material:2", "material:4"),
            draw=checkers.svg,
            clicks="path",
            records="pdn",
            in_python="Checkers",
        ),
        _BACKGAMMON,
        ONE_POINT_BACKGAMMON,
        _on_squares("othello", "Othello", moves=(*_cells(8), "pass"), in_python="Othello"),
        _on_squares(
            "breakthrough",
            "Breakthrough",
            sides=("White", "Black"),
            parameters=_sized(8),
            draw=partial(squares.svg, colours=squares.BLACK_AND_WHITE[::-1]),
            most_moves=256,
            in_python="Breakthrough",
        ),
        _on_squares(
            "gomoku", "Gomoku", parameters=_sized(15), in_python="Gomoku", skips_i_in_gtp=True
        ),
        _on_squares("hex", "Hex", parameters=_sized(11), in_python="Hex"),
        _on_squares(
            "ultimate-tictactoe",
            "Ultimate Tic-Tac-Toe",
            draw=partial(squares.svg, block=3),
            moves=_cells(9),
            in_python="Ultimate",
        ),
        GameEntry(
            "2048",
            "2048",
            sides=("Player",),
            marks=("the player",),
            presets="2048",
            moves=("up", "down", "left", "right"),
            draw=tiles.svg,
            clicks="arrows",
            has_tiles=True,
            in_python="Game2048",
        ),
    )
}


def entry_for(name: str) -> GameEntry | None:
    """The entry of a built-in game's name, which may carry parameters."""
    found = _NAME.fullmatch(name)
    return ENTRIES.get(found[1]) if found else None


def user_entry(name: str, in_python: bool, players: int) -> GameEntry:
    """A user's rules may be a thousand times slower than ours, so its opponents are quick."""
    strongest = f"mcts:{10 if in_python else 100}"
    entry = GameEntry(name, name, opponents=("random",), final_opponents=("random", strongest))
    seats = tuple(f"Seat {seat}" for seat in range(players))
    return entry if players == 2 else replace(entry, sides=seats, marks=seats)
