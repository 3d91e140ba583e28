"""Othello for Numba, a game with passes. A set of squares is 64 bits: bit 8 * row + column."""

import numpy as np

import tdplay

MINE, THEIRS, MOVER = 0, 1, 2  # a state: the mover's discs, the other's, and the mover
INNER_COLUMNS = 0x7E7E7E7E7E7E7E7E
DIRECTIONS = (1, 7, 8, 9, -1, -7, -8, -9)


def shifted(squares, step):
    if step > 0:
        return squares << step
    return (squares >> -step) & (0x7FFFFFFFFFFFFFFF >> (-step - 1))  # without copies of the sign


def runs(origins, theirs, step):
    """The unbroken lines of their discs that lead away from the origins."""
    if abs(step) != 8:
        theirs &= INNER_COLUMNS  # so that no line wraps around the board
    found = shifted(origins, step) & theirs
    for _ in range(5):
        found |= shifted(found, step) & theirs
    return found


def moves(mine, theirs):
    ends = 0
    for step in DIRECTIONS:
        ends |= shifted(runs(mine, theirs, step), step)
    return ends & ~(mine | theirs)


def turned(disc, mine, theirs):
    discs = 0
    for step in DIRECTIONS:
        line = runs(disc, theirs, step)
        if shifted(line, step) & mine:
            discs |= line
    return discs


class Othello:
    cell_count, cell_states, shape, max_successors = 64, 3, (8, 8), 60

    def symmetries():
        """Those that keep the opening position: a half turn, and the two diagonal mirrors."""
        grid = np.arange(64).reshape(8, 8)
        return [image.ravel().tolist() for image in (np.flip(grid), grid.T, np.flip(grid).T)]

    def start():
        return np.array([1 << 28 | 1 << 35, 1 << 27 | 1 << 36, 0], np.int64)

    def successors(state, out):
        mine, theirs, count = state[MINE], state[THEIRS], 0
        legal = moves(mine, theirs)
        out[0, MINE], out[0, THEIRS], out[0, MOVER] = theirs, mine, 1 - state[MOVER]  # a pass
        for square in range(64):
            if legal >> square & 1:
                disc = np.int64(1) << square
                discs = turned(disc, mine, theirs)
                out[count, MINE], out[count, THEIRS] = theirs ^ discs, mine | discs | disc
                out[count, MOVER] = 1 - state[MOVER]
                count += 1
        return max(count, 1)

    def outcome(state):
        mine, theirs, lead = state[MINE], state[THEIRS], 0
        if moves(mine, theirs) or moves(theirs, mine):
            return None
        for square in range(64):
            lead += (mine >> square & 1) - (theirs >> square & 1)
        return float(np.sign(lead))

    def mover(state):
        return state[MOVER]

    def cells(state, viewer, out):
        taken = state[MINE] | state[THEIRS]
        others = state[THEIRS] if viewer == state[MOVER] else state[MINE]
        for square in range(64):
            out[square] = (taken >> square & 1) + (others >> square & 1)

    def move_name(state, after):
        disc = int(after[THEIRS] & ~(state[MINE] | state[THEIRS]))
        row, column = divmod(disc.bit_length() - 1, 8)
        return f"{'abcdefgh'[column]}{row + 1}" if disc else "pass"

    def text(state):
        cells = np.zeros(64, int)
        Othello.cells(state, 0, cells)
        return "\n".join(" ".join(".XO"[cell] for cell in row) for row in cells.reshape(8, 8))


game = tdplay.compiled(Othello)

if __name__ == "__main__":
    agent = tdplay.Agent(game)
    agent.train(seconds=10)
    print(tdplay.match(agent, tdplay.players.MCTS(50), games=100))
