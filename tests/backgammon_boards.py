"""Backgammon boards as plain lists: a side's checkers borne off, on points 1-24, and on the bar."""

import base64

from hypothesis import strategies as st

from boards import BACKGAMMON

BAR = 25


def side(points):
    counts = [points.get(point, 0) for point in range(1, BAR + 1)]
    return [15 - sum(counts), *counts]


def position_id(own, other):
    bits = "".join("1" * count + "0" for count in other[1:] + own[1:])
    return base64.b64encode(int(bits[::-1], 2).to_bytes(10, "little")).decode().rstrip("=")


def position_of(own, other, *dice):
    """Each side is a dictionary of checkers by its own point numbers."""
    position = BACKGAMMON.position(position_id(side(own), side(other)))
    return position.roll(*dice) if dice else position


def sides_of(position):
    """The side on roll, then the other."""
    number = int.from_bytes(base64.b64decode(position.notation[:14] + "=="), "little")
    counts = [len(run) for run in f"{number:080b}"[::-1].split("0")]
    return [[15 - sum(half), *half] for half in (counts[BAR : 2 * BAR], counts[:BAR])]


def contrived_sides(rng):
    """Boards that play seldom reaches: crowded bars, stragglers, and bearing off under fire."""

    def scatter(points, spots, strays):
        held = rng.sample(points, min(len(points), rng.randint(1, spots)))
        counts = [0] * (BAR + 1)
        for point in strays + rng.choices(held, k=rng.randint(1, 15 - len(strays))):
            counts[point] += 1
        return [15 - sum(counts), *counts[1:]]

    strays = rng.choice([[], [], [BAR], [BAR] * rng.randint(2, 4), [rng.randint(7, 12)]])
    own = scatter(range(1, rng.choice([7, 7, 10, BAR])), 6, strays)
    free = [point for point in range(rng.choice([1, 1, 15]), BAR + 1) if not own[BAR - point]]
    if BAR in strays and rng.random() < 0.5:
        free = [point for point in free if point <= 9]
    return own, scatter(free or [BAR], 12, [])


boards = st.randoms(use_true_random=True).map(contrived_sides)
dice = st.tuples(st.integers(1, 6), st.integers(1, 6))
