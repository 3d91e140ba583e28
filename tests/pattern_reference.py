"""The pattern network in plain double-precision NumPy, from each position's own cells."""

from itertools import product

import numpy as np

from reference import Network
from tdplay import _core


def _shapes(length, states):
    """The offsets of the four lines and the block, as large as their tables may be."""
    half = max(h for h in range(length // 2 + 1) if states ** (2 * h + 1) <= _most_numbers(h))
    lines = [
        [(far * down, far * right) for far in range(-half, half + 1)]
        for down, right in [(0, 1), (1, 0), (1, 1), (1, -1)]
    ]
    blocks = (
        [(r, c) for r, c in product([-1, 0, 1], repeat=2) if abs(r) + abs(c) <= steps]
        for steps in (2, 1, 0)
    )
    return [*lines, next(block for block in blocks if states ** len(block) <= 2**18)]


def _most_numbers(half):
    return 20_000 if half > 1 else 2**18


def _places(game, view):
    if game.name == "checkers":
        return [(r, c) for r, c in product(range(8), repeat=2) if (r + c) % 2]
    if game.name == "backgammon":
        return [*product([0], range(26)), *product([1], range(25, -1, -1))]
    return list(product(*map(range, view.shape)))


class PatternNetwork(Network):
    """Only the tying of rows comes from the core, and other tests check that."""

    def __init__(self, agent):
        super().__init__(agent)
        self.view = agent.game.views.index(self.config.features.view)
        view = agent.game.view(self.config.features.view)
        places = {place: cell for cell, place in enumerate(_places(agent.game, view))}
        states = max(view.states[: len(places)])
        tables, size = {}, 0
        self.first = np.zeros((len(places), 5), int)
        self.digits = np.zeros((len(places), 5, len(places)), int)
        for (row, column), cell in places.items():
            for kind, shape in enumerate(_shapes(self.config.model.length, states)):
                members = [places.get((row + down, column + right)) for down, right in shape]
                on_board = [member for member in members if member is not None]
                table = kind, *(member is None for member in members)
                if table not in tables:
                    tables[table], size = size, size + states ** len(on_board)
                self.first[cell, kind] = tables[table]
                self.digits[cell, kind, on_board] = states ** np.arange(len(on_board))
        self.row_of_number = agent.backend.patterns.tables()[2]
        assert len(self.row_of_number) == size

    def inputs(self, position):
        cells = _core.observe([position.native], self.view)[: len(self.first)]
        side = position.mover if self.config.features.per_side else 0
        return super().inputs(position), self.row_of_number[self.first + self.digits @ cells], side

    def first_sums(self, inputs):
        plain, rows, side = inputs
        places = self.weights["places.weight"].reshape(-1, len(rows), self.config.model.channels)
        channels = np.maximum(self.weights["patterns.weight"][rows].sum(1) + places[side], 0)
        gains = self.weights["gains.weight"].reshape(places.shape)[side]
        pooled = (gains * channels).sum(0) * 2 / np.sqrt(len(rows))
        weight = np.split(self.weights["pooled.weight"], len(places))[side]
        return super().first_sums(plain) + pooled @ weight
