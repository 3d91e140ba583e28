"""Chooses n-tuples for a board: its lines and its blocks, as long as memory allows."""

from tdplay.games import Game

_LONGEST = 6
_LONGEST_LINE = 4
_MOST_WEIGHTS = 2**24

type Tuples = tuple[tuple[int, ...], ...]


def tuples_for(game: Game) -> Tuples:
    """Each cell beside the board is a tuple by itself."""
    view = game.view("board")
    rows, columns = view.shape
    for length in range(_LONGEST, 1, -1):
        sizes = (1, min(length, _LONGEST_LINE)), (2, (length + 1) // 2)
        blocks = _without_images(_rectangles(rows, columns, sizes), view.symmetries)
        tuples = tuple(cells[:length] for cells in blocks)
        if sum(max(view.states[: rows * columns]) ** len(each) for each in tuples) <= _MOST_WEIGHTS:
            break
    return (*tuples, *((cell,) for cell in range(rows * columns, len(view.states))))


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
