"""Domineering for Numba. A state is the 64 squares, 1 where covered, and then the mover.

The first side lays upright dominoes and the second lays flat ones. A side with no room has lost.
"""

import numpy as np

import tdplay

MOVER = 64


def partner(state, square):
    """The second square of the mover's domino that starts here, or -1 if it does not fit."""
    other, fits = (square + 1, square % 8 < 7) if state[MOVER] else (square + 8, square < 56)
    return other if fits and state[square] == 0 and state[other] == 0 else -1


class Domineering:
    cell_count, cell_states, shape = 64, 2, (8, 8)

    def symmetries():
        board = np.arange(64).reshape(8, 8)
        return [np.flip(board, axis).ravel().tolist() for axis in (0, 1, None)]

    def start():
        return np.zeros(65, np.int8)

    def successors(state, out):
        count = 0
        for square in range(64):
            other = partner(state, square)
            if other >= 0:
                for each in range(64):
                    out[count, each] = state[each]
                out[count, square], out[count, other], out[count, MOVER] = 1, 1, 1 - state[MOVER]
                count += 1
        return count

    def outcome(state):
        for square in range(64):
            if partner(state, square) >= 0:
                return None
        return -1.0

    def mover(state):
        return state[MOVER]

    def cells(state, viewer, out):
        for square in range(64):
            out[square] = state[square]


game = tdplay.compiled(Domineering)
