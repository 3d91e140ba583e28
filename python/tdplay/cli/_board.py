"""Boards in colour."""

from tdplay.games import Position

_STYLES = ("bold red", "bold yellow")  # by seat; both show on dark and on light terminals
_PIECES = (r"\b[XbB]\b", r"\b[OwW]\b")


def show(position: Position) -> None:
    from rich.console import Console  # slow to import, and not every command needs it

    screen = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    board = screen.render_str(f"\n{position}\n")
    for pieces, style in zip(_PIECES, _STYLES, strict=True):
        board.highlight_regex(pieces, style)
    screen.print(board)
