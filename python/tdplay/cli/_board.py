"""Boards in colour, and the names of the sides."""

from tdplay.games import Game, Position

_STYLES = ("bold red", "bold yellow")  # by seat; both show on dark and on light terminals
_PIECES = (r"\b[XbB]\b", r"\b[OwW]\b")
_CHECKERS_SIDES = ("Black (b, and B for a king)", "White (w, and W for a king)")


def side_name(game: Game, seat: int) -> str:
    return (_CHECKERS_SIDES if game.name == "checkers" else "XO")[seat]


def show(position: Position) -> None:
    from rich.console import Console  # slow to import, and not every command needs it

    screen = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    board = screen.render_str(f"\n{position}\n")
    for pieces, style in zip(_PIECES, _STYLES, strict=True):
        board.highlight_regex(pieces, style)
    screen.print(board)
