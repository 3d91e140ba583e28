"""Chooses n-tuples for a board: its lines and its blocks, as long as memory allows."""

from tdplay.games import Game

_LONGEST = 6
_LONGEST_LINE = 4
_MOST_WEIGHTS = 2**24

type Tuples = tuple[tuple[int, ...], ...]


def tuples_for(game: Game) -> Tuples:
    """Each cell beside the board is a tuple by itself."""
    states = game.view("board").states
    for length in range(_LONGEST, 1, -1):
        tuples = _without_images(_placed(*game.view("board").shape, length), game.symmetries())
        if sum(max(states[c] for c in cells) ** len(cells) for cells in tuples) <= _MOST_WEIGHTS:
            break
    rows, columns = game.view("board").shape
    return (*tuples, *((cell,) for cell in range(rows * columns, len(states))))


def _placed(rows: int, columns: int, length: int) -> Tuples:
    """Every place for a line, and for a block that is two cells wide, both ways round."""
    line = [(0, along) for along in range(min(length, _LONGEST_LINE, max(rows, columns)))]
    block = [(along % 2, along // 2) for along in range(length)]
    shapes = [line, block, *([(c, r) for r, c in shape] for shape in (line, block))]
    return tuple(
        tuple((row + r) * columns + column + c for r, c in shape)
        for shape in shapes
        for row in range(rows - max(r for r, _ in shape))
        for column in range(columns - max(c for _, c in shape))
    )


def _without_images(tuples: Tuples, symmetries: list[list[int]]) -> Tuples:
    first_of = {
        min(tuple(sorted(images[cell] for cell in cells)) for images in symmetries): cells
        for cells in reversed(tuples)
    }
    return tuple(sorted(first_of.values()))
