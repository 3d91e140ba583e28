"""Lines of Action for Numba. A state is the 64 squares, and then the mover.

A piece moves in a line, as many squares as that line has pieces. It may pass over its own side's,
and capture the other's by landing on one. The first side whose pieces all touch has won.
"""

import numpy as np

import tdplay

MOVER = 64
STEPS = ((0, 1), (1, 0), (1, 1), (1, -1))


def is_on_board(row, column):
    return 0 <= row < 8 and 0 <= column < 8


def landing(state, origin, down, across):
    """The square that a move in this direction ends on, or -1 if there is no such move."""
    row, column, distance = origin // 8, origin % 8, 0
    for far in range(-7, 8):
        if is_on_board(row + far * down, column + far * across):
            distance += state[origin + far * (8 * down + across)] != 0
    if not is_on_board(row + distance * down, column + distance * across):
        return -1
    for far in range(1, distance):
        if state[origin + far * (8 * down + across)] == 3 - state[origin]:
            return -1
    target = origin + distance * (8 * down + across)
    return -1 if state[target] == state[origin] else target


def is_one_group(state, piece):
    pieces = np.uint64(0)
    for square in range(64):
        pieces |= np.uint64(state[square] == piece) << np.uint64(square)
    one, row = np.uint64(1), np.uint64(8)
    group, before = pieces & ~(pieces - one), np.uint64(0)
    while group != before:
        before = group
        group |= (group << one) & np.uint64(0xFEFEFEFEFEFEFEFE)
        group |= (before >> one) & np.uint64(0x7F7F7F7F7F7F7F7F)
        group = (group | group << row | group >> row) & pieces
    return group == pieces


class LinesOfAction:
    cell_count, cell_states, shape, move_cap = 64, 3, (8, 8), 300

    def symmetries():
        board = np.arange(64).reshape(8, 8)
        return [np.flip(board, axis).ravel().tolist() for axis in (0, 1, None)]

    def start():
        board = np.zeros((8, 8), np.int8)
        board[[0, 7], 1:7], board[1:7, [0, 7]] = 1, 2
        return np.append(board, np.int8(0))

    def successors(state, out):
        count = 0
        for origin in range(64):
            if state[origin] != 1 + state[MOVER]:
                continue
            for down, across in STEPS:
                for way in (1, -1):
                    target = landing(state, origin, way * down, way * across)
                    if target >= 0:
                        for square in range(64):
                            out[count, square] = state[square]
                        out[count, origin], out[count, target] = 0, state[origin]
                        out[count, MOVER] = 1 - state[MOVER]
                        count += 1
        if count == 0:  # a side that cannot move passes
            out[0], count = state, 1
            out[0, MOVER] = 1 - state[MOVER]
        return count

    def outcome(state):
        """If a move joins both sides, the side that made it wins."""
        if is_one_group(state, 2 - state[MOVER]):
            return -1.0
        return 1.0 if is_one_group(state, 1 + state[MOVER]) else None

    def mover(state):
        return state[MOVER]

    def cells(state, viewer, out):
        for square in range(64):
            out[square] = 3 - state[square] if viewer and state[square] else state[square]


game = tdplay.compiled(LinesOfAction)
