"""A position in the two forms that engines take: the moves from the start, or a board."""

import re
from typing import NamedTuple

from tdplay.games import Game, Position

PASS = "pass"
_BOARD = re.compile(r'@"([.XO]+)[XO]"')


class Ply(NamedTuple):
    side: int
    move: str


def history(position: Position) -> list[Ply] | None:
    """The moves from the game's start, if the notation lists them."""
    for moves in (position.notation.split(), list(position.notation)):
        reached, plies = position.game.start(), []
        try:
            for move in moves:
                plies.append(Ply(reached.mover, move))
                reached = reached.play(move)
        except ValueError:
            continue
        if reached == position:
            return plies
    return None


def shape(game: Game) -> tuple[int, int]:
    """Rows and columns. A game that has no grid has none of either."""
    return game.view(game.views[0]).shape


def board(position: Position) -> list[str]:
    """The rows as they are printed, with X and O for the sides and . for an empty cell."""
    game = position.game
    try:
        found = _BOARD.fullmatch(game.position(str(position)).notation)
    except ValueError:
        found = None
    rows, columns = shape(game)
    if not found or len(found[1]) != rows * columns:
        raise ValueError(
            f"cannot give an engine the {game.name} position {position.notation[:200]!r}: "
            "it is neither moves from the start nor a grid of two sides' pieces"
        )
    return [found[1][row * columns :][:columns] for row in range(rows)]
