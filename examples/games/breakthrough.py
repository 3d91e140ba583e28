"""Breakthrough for Numba. A state is the 64 squares, from a1 to h8, and then the mover.

A square holds 0, or 1 + the side that owns it.
"""

import numpy as np

import tdplay

MOVER = 64


def square_name(square):
    return f"{'abcdefgh'[square % 8]}{square // 8 + 1}"


class Breakthrough:
    cell_count, cell_states, shape, max_successors = 64, 3, (8, 8), 48

    def symmetries():
        return [np.fliplr(np.arange(64).reshape(8, 8)).ravel().tolist()]

    def start():
        return np.array([1] * 16 + [0] * 32 + [2] * 16 + [0], np.int8)

    def successors(state, out):
        mover, count = state[MOVER], 0
        mine, forward = 1 + mover, 8 - 16 * mover
        for origin in range(64):
            if state[origin] != mine:
                continue
            for sideways in range(-1, 2):
                if not 0 <= origin % 8 + sideways < 8:
                    continue
                target = origin + forward + sideways
                if state[target] == 0 or (sideways != 0 and state[target] != mine):
                    for square in range(64):  # quicker in Numba than out[count] = state
                        out[count, square] = state[square]
                    out[count, origin], out[count, target], out[count, MOVER] = 0, mine, 1 - mover
                    count += 1
        return count

    def outcome(state):
        """The side to move has lost if a pawn has broken through, or if it has none."""
        for column in range(8):
            if state[column] == 2 or state[56 + column] == 1:
                return -1.0
        pawns = 0
        for square in range(64):
            pawns += state[square] == 1 + state[MOVER]
        return None if pawns else -1.0

    def mover(state):
        return state[MOVER]

    def cells(state, viewer, out):
        """Each side sees its own pawns as 1, moving up the board."""
        if viewer == 0:
            for square in range(64):
                out[square] = state[square]
        else:
            for row in range(8):
                for column in range(8):
                    piece = state[8 * (7 - row) + column]
                    out[8 * row + column] = 3 - piece if piece else 0

    def move_name(state, after):
        first, second = np.flatnonzero(state[:64] != after[:64])
        origin, target = (first, second) if after[first] == 0 else (second, first)
        return square_name(origin) + square_name(target)

    def text(state):
        rows = state[:64].reshape(8, 8)[::-1]
        return "\n".join(" ".join(".XO"[piece] for piece in row) for row in rows)


game = tdplay.compiled(Breakthrough)

if __name__ == "__main__":
    agent = tdplay.Agent(game)
    agent.train(seconds=10)
    print(tdplay.match(agent, tdplay.players.MCTS(50), games=100))
