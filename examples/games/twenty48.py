"""2048 for Numba: a game for one, with dice and rewards."""

import numpy as np

import tdplay

DUE, PAID = 16, 17  # after the tiles: how many new ones are due, and what the last move paid
GRID = np.arange(16).reshape(4, 4)
# For each direction, the cells of each line, from the side that the tiles slide to.
LINES = np.array([GRID.T, GRID.T[:, ::-1], GRID, GRID[:, ::-1]])


def slide(state, direction, after):
    """Returns whether any tile has moved."""
    paid, moved = 0, False
    for line in range(4):
        cells, placed, waiting = LINES[direction, line], 0, 0
        for place in range(4):
            after[cells[place]] = 0
        for place in range(4):
            tile = state[cells[place]]
            if tile and tile == waiting:
                after[cells[placed - 1]] = tile + 1
                paid += 2 << tile
                waiting, moved = 0, True
            elif tile:
                after[cells[placed]] = waiting = tile
                moved = moved or placed != place
                placed += 1
    after[DUE], after[PAID] = 1, paid
    return moved


class Twenty48:
    """A cell holds n for the tile 2^n."""

    players = 1
    shape, cell_count, cell_states, max_successors = (4, 4), 16, 18, 32
    symmetries = tuple(
        np.rot90(grid, turns).ravel().tolist() for grid in (GRID, GRID.T) for turns in range(4)
    )

    def start():
        return np.array([0] * 16 + [2, 0], np.int32)

    def successors(state, out):
        count = 0
        for direction in range(4):
            count += slide(state, direction, out[count])
        return count

    def reward(state, after):
        return after[PAID]

    def is_chance(state):
        return state[DUE] > 0

    def chances(state, out, probabilities):
        count = 0
        for cell in range(16):
            for tile in range(1, 1 if state[cell] else 3):
                for other in range(16):
                    out[count, other] = state[other]
                out[count, cell], out[count, DUE], out[count, PAID] = tile, state[DUE] - 1, 0
                probabilities[count] = 0.9 if tile == 1 else 0.1
                count += 1
        for index in range(count):
            probabilities[index] /= count // 2
        return count

    def outcome(state):
        for cell in range(16):
            if state[cell] == 0 or (cell % 4 < 3 and state[cell] == state[cell + 1]):
                return None
            if cell < 12 and state[cell] == state[cell + 4]:
                return None
        return (0.0,)

    def mover(state):
        return 0

    def cells(state, viewer, out):
        for cell in range(16):
            out[cell] = state[cell]

    def move_name(state, after):
        for direction, name in enumerate(["up", "down", "left", "right"]):
            slide(state, direction, slid := np.zeros_like(state))
            if (slid == after).all():
                return name

    def text(state):
        return str(np.where(state[:16], 1 << state[:16], 0).reshape(4, 4))


game = tdplay.compiled(Twenty48)

if __name__ == "__main__":
    agent = tdplay.Agent(game)
    agent.train(seconds=60)
    print(agent.evaluate(1000))
