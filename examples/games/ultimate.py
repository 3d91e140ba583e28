"""Ultimate Tic-Tac-Toe for Numba. Each small board is nine bits for each side, so the rules are
quick in plain Python too, which is how `tdplay export` runs them.

A state is the nine boards of the side to move and those of the other side, the boards that each
has won, the boards that are closed, the mover, and the last cell played.
"""

import numpy as np

import tdplay

OTHER, WON, CLOSED, MOVER, LAST = 9, 18, 20, 21, 22
FULL = 0o777
LINES = (0o007, 0o070, 0o700, 0o111, 0o222, 0o444, 0o421, 0o124)
HAS_LINE = np.array([any(bits & line == line for line in LINES) for bits in range(FULL + 1)])
# The cell of the 9 x 9 grid for each place of each small board.
CELL = np.arange(81).reshape(3, 3, 3, 3).swapaxes(1, 2).ravel()


def open_boards(state):
    sent = 1 << state[LAST] % 9
    return FULL ^ state[CLOSED] if state[LAST] < 0 or state[CLOSED] & sent else sent


class Ultimate:
    cell_count, cell_states, shape, max_successors = 81, 4, (9, 9), 81

    def symmetries():
        grid = np.arange(81).reshape(9, 9)
        images = [np.rot90(each, turns) for each in (grid, grid.T) for turns in range(4)]
        return [image.ravel().tolist() for image in images[1:]]

    def start():
        state = np.zeros(23, np.int16)
        state[LAST] = -1
        return state

    def successors(state, out):
        count, boards = 0, open_boards(state)
        for board in range(9):
            if not boards >> board & 1:
                continue
            taken = state[board] | state[OTHER + board]
            for place in range(9):
                if taken >> place & 1:
                    continue
                after, marks = out[count], state[board] | 1 << place
                after[:OTHER], after[OTHER:WON] = state[OTHER:WON], state[:OTHER]
                after[WON], after[WON + 1] = state[WON + 1], state[WON]
                after[CLOSED], after[MOVER] = state[CLOSED], 1 - state[MOVER]
                after[OTHER + board], after[LAST] = marks, 9 * board + place
                if HAS_LINE[marks]:  # a won board shows its winner in every cell
                    after[board], after[OTHER + board] = 0, FULL
                    after[WON + 1] |= 1 << board
                if after[board] | after[OTHER + board] == FULL:
                    after[CLOSED] |= 1 << board
                count += 1
        return count

    def outcome(state):
        if HAS_LINE[state[WON + 1]]:
            return -1.0
        return 0.0 if state[CLOSED] == FULL else None

    def mover(state):
        return state[MOVER]

    def cells(state, viewer, out):
        """1 is the viewer's mark, 2 the other side's, and 3 a cell where the mover may play."""
        own, boards = 0 if viewer == state[MOVER] else OTHER, open_boards(state)
        for board in range(9):
            first, second = state[own + board], state[OTHER - own + board]
            free = FULL ^ first ^ second if boards >> board & 1 else 0
            for place in range(9):
                mark = (first | free) >> place & 1 | ((second | free) >> place & 1) << 1
                out[CELL[9 * board + place]] = mark

    def move_name(state, after):
        row, column = divmod(CELL[after[LAST]], 9)
        return f"{'abcdefghi'[column]}{row + 1}"


game = tdplay.compiled(Ultimate)
