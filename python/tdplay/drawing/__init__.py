"""Positions as SVG. `Position.svg` is the way in."""

from tdplay.drawing import backgammon, checkers, grids, text
from tdplay.games import Game, Position


def family(game: Game) -> str | None:
    """Which board a game is played on. A user's game has none, whatever it is called."""
    return game.name.removesuffix("-one-point") if game.is_built_in else None


def svg(position: Position, seat: int | None = None) -> str:
    match family(position.game):
        case "tictactoe":
            return grids.tictactoe(position)
        case "connect4":
            return grids.connect4(position)
        case "checkers":
            return checkers.draw(checkers.read(position), turned=seat == 0)
        case "backgammon":
            viewer = position.mover if seat is None else seat
            return backgammon.draw(backgammon.read(position), viewer, position.mover, position.dice)
    return text.draw(str(position))
