"""Small MDPs: grid worlds from a text map, and the examples of Sutton and Barto (2018)."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from tdplay._util.settings import Count, Probability, checked
from tdplay.envs.mdp import MDP

_STEPS = {"left": (0, -1), "down": (1, 0), "right": (0, 1), "up": (-1, 0)}
_CELLS = "S.FGHC#"


def grid(
    text: str | Sequence[str],
    *,
    step_reward: float = -1.0,
    rewards: Mapping[str, float] | None = None,
    slip: float = 0.0,
    wind: Sequence[int] | None = None,
    time_limit: int | None = None,
) -> MDP:
    """A world from rows of S (start), . or F (free), G (goal), H (hole), C (cliff) and # (wall).

    States count along the rows. The actions are left, down, right and up. G and H end the episode,
    and C sends the walker back to the start. A step pays `step_reward`, or `rewards[letter]` of the
    cell that it enters; a cliff pays -100 by default. With chance `slip` a step goes to one side.
    `wind` pushes the walker up by so many cells from each column.
    """
    lines = text.lstrip("\ufeff").splitlines() if isinstance(text, str) else text
    cells = [row for line in lines if (row := "".join(line.split()).upper())]
    _check_map(cells)
    width = len(cells[0])
    winds = checked("wind", [0] * width if wind is None else wind, list[int])
    if len(winds) != width:
        raise ValueError(f"wind needs a number for each of the {width} columns")
    slip = checked("slip", slip, Probability)
    pay = {"C": -100.0} | {letter.upper(): reward for letter, reward in (rewards or {}).items()}
    if unknown := pay.keys() - set(_CELLS):
        raise ValueError(f"rewards names {sorted(unknown)}, but the cells are {' '.join(_CELLS)}")
    letters = "".join(cells)
    starts = [state for state, letter in enumerate(letters) if letter == "S"]

    def rows() -> Iterator[tuple[float, ...]]:
        ways = list(_STEPS.values())
        for state, letter in enumerate(letters):
            for action in range(4) if letter in "S.F" else ():
                for turn, chance in ((-1, slip / 2), (0, 1 - slip), (1, slip / 2)):
                    row, column = _walk(
                        cells, divmod(state, width), ways[(action + turn) % 4], winds[state % width]
                    )
                    entered = cells[row][column]
                    ends = starts if entered == "C" else [row * width + column]
                    reward = pay.get(entered, step_reward)
                    yield from ((state, action, end, chance / len(ends), reward, 1) for end in ends)

    start = np.isin(np.arange(len(letters)), starts) / len(starts)
    return MDP.from_rows(
        list(rows()), states=len(letters), start=start, time_limit=time_limit, name="grid"
    )


def _check_map(cells: list[str]) -> None:
    for number, row in enumerate(cells, 1):
        if len(row) != len(cells[0]):
            raise ValueError(
                f"row {number} of the map has {len(row)} cells, and row 1 has {len(cells[0])}"
            )
        if unknown := set(row) - set(_CELLS):
            raise ValueError(
                f"row {number} of the map has {min(unknown)!r}; the cells are {' '.join(_CELLS)}"
            )
    if not any("S" in row for row in cells):
        raise ValueError("the map has no start, S")


def _walk(
    cells: list[str], place: tuple[int, int], way: tuple[int, int], wind: int
) -> tuple[int, int]:
    """The wind adds to the step, and a wall stops either."""
    (row, column), rise = place, way[0] - wind
    for down, across in [(0, way[1])] + [(1 if rise > 0 else -1, 0)] * min(abs(rise), len(cells)):
        inside = 0 <= row + down < len(cells) and 0 <= column + across < len(cells[0])
        if inside and cells[row + down][column + across] != "#":
            row, column = row + down, column + across
    return row, column


def cliff_walking() -> MDP:
    """Example 6.6. The shortest way, along the edge, costs 13."""
    return grid(["." * 12] * 3 + ["S" + "C" * 10 + "G"])


def windy_grid() -> MDP:
    """Example 6.5. The shortest way costs 15."""
    return grid(
        ["." * 10] * 3 + ["S......G.."] + ["." * 10] * 3, wind=[0, 0, 0, 1, 1, 1, 2, 2, 1, 0]
    )


def dyna_maze() -> MDP:
    """Example 8.1. Only the goal pays, and the shortest way to it is 14 steps."""
    rows = [".......#G", "..#....#.", "S.#....#.", "..#......", ".....#...", "........."]
    return grid(rows, step_reward=0, rewards={"G": 1})


def access_control() -> MDP:
    """Example 10.2, which never ends. Action 1 gives one of ten servers to the next customer, who
    pays 1, 2, 4 or 8, and action 0 turns the customer away. Each busy server then comes free with
    chance 0.06. The state is 4 times the free servers, plus the customer's rank from 0 to 3.
    """
    servers, ranks, release = 10, 4, 0.06

    def rows() -> Iterator[tuple[float, ...]]:
        for free, rank, action in itertools.product(range(servers + 1), range(ranks), (0, 1)):
            served = min(action, free)
            busy = servers - free + served
            for freed, next_rank in itertools.product(range(busy + 1), range(ranks)):
                chance = math.comb(busy, freed) * release**freed * (1 - release) ** (busy - freed)
                after = ranks * (free - served + freed) + next_rank
                yield ranks * free + rank, action, after, chance / ranks, served * 2**rank, 1

    start = np.repeat(np.arange(servers + 1) == servers, ranks) / ranks
    return MDP.from_rows(list(rows()), start=start, name="access-control")


def frozen_lake(text: str | Sequence[str] = ("SFFF", "FHFH", "FFFH", "HFFG")) -> MDP:
    """As Gymnasium's FrozenLake-v1: two steps in three slip, and only the goal pays."""
    return grid(text, step_reward=0, rewards={"G": 1}, slip=2 / 3, time_limit=100)


def random_walk(states: int = 5, left_reward: float = 0.0) -> MDP:
    """Example 6.2. States 1 to `states` lie between two ends, and the right end pays 1."""
    states = checked("states", states, Count)
    pay = {0: left_reward, states + 1: 1.0}
    rows = [
        (at, 0, to, 0.5, pay.get(to, 0), 1)
        for at in range(1, states + 1)
        for to in (at - 1, at + 1)
    ]
    return MDP.from_rows(rows, start=(states + 1) // 2, name="random-walk")


# Baird's features: one row for each of the seven states.
BAIRD_FEATURES = np.block([[2 * np.eye(6), np.zeros((6, 1)), np.ones((6, 1))], [np.zeros(6), 1, 2]])


def baird() -> MDP:
    """Figure 11.1. Action 0 goes to any of states 0-5, and action 1 to state 6. Nothing pays."""
    dashed = [(state, 0, to, 1 / 6, 0, 1) for state in range(7) for to in range(6)]
    return MDP.from_rows(dashed + [(state, 1, 6, 1, 0, 1) for state in range(7)], name="baird")
