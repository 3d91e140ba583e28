"""Chooses n-tuples for a board: parts of its lines and blocks, as long as memory allows."""

from itertools import product

from tdplay.features._boards import MOST_TUPLES
from tdplay.games import Game

_LONGEST = 6
_LONGEST_LINE = 4
_MOST_WEIGHTS = 2**24

type Tuples = tuple[tuple[int, ...], ...]


def tuples_for(game: Game) -> Tuples:
    """Each cell beside the board is a tuple by itself."""
    view = game.view("board")
    rows, columns = view.shape
    states = max(view.states[: rows * columns])
    beside = [(cell,) for cell in range(rows * columns, len(view.states))]
    for length, ends in product(range(_LONGEST, 1, -1), (2, 1)):
        line = (1, length) if length <= _LONGEST_LINE else (2, _LONGEST_LINE)
        sizes = line, (2, (length + 1) // 2)
        blocks = _without_images(_rectangles(rows, columns, sizes), view.symmetries)
        # A block that is too large gives its first cells, and if there is room its last ones too.
        parts = tuple(part for cells in blocks for part in (cells[:length], cells[-length:])[:ends])
        tuples = _without_images(parts, view.symmetries)
        weights = sum(states ** len(each) for each in tuples)
        if weights <= _MOST_WEIGHTS and len(tuples) + len(beside) <= MOST_TUPLES:
            break
    return (*tuples, *beside)


def _rectangles(rows: int, columns: int, sizes: tuple[tuple[int, int], ...]) -> Tuples:
    """Every place for a rectangle of each size, lying and standing."""
    lying = [[(r, c) for r in range(short) for c in range(long)] for short, long in sizes]
    return tuple(
        tuple((row + r) * columns + column + c for r, c in shape)
        for shape in (*lying, *([(c, r) for r, c in shape] for shape in lying))
        for row in range(rows - shape[-1][0])
        for column in range(columns - shape[-1][1])
    )


def _without_images(tuples: Tuples, symmetries: list[list[int]]) -> Tuples:
    first_of = {
        min(tuple(sorted(images[cell] for cell in cells)) for images in symmetries): cells
        for cells in reversed(tuples)
    }
    return tuple(sorted(first_of.values()))
