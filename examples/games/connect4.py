"""Connect-4 for Numba, on bitboards: bit 7 * column + row, with a spare bit above each column."""

import numpy as np

import tdplay

MINE, THEIRS, MOVES = 0, 1, 2  # a state: the mover's discs, the other's, and the moves made


def has_four(discs):
    found = 0
    for step in (1, 6, 7, 8):
        pairs = discs & (discs >> step)
        found |= pairs & (pairs >> 2 * step)
    return found != 0


class Connect4:
    cell_count, cell_states, shape, max_successors = 42, 3, (7, 6), 7

    def start():
        return np.zeros(3, np.int64)

    def successors(state, out):
        taken, count = state[MINE] | state[THEIRS], 0
        for column in range(7):
            disc = (taken + (1 << 7 * column)) & (0b111111 << 7 * column)
            if disc:
                out[count, MINE] = state[THEIRS]
                out[count, THEIRS] = state[MINE] | disc
                out[count, MOVES] = state[MOVES] + 1
                count += 1
        return count

    def outcome(state):
        if has_four(state[THEIRS]):
            return -1.0
        return 0.0 if state[MOVES] == 42 else None

    def mover(state):
        return state[MOVES] % 2

    def cells(state, viewer, out):
        taken = state[MINE] | state[THEIRS]
        others = state[THEIRS] if viewer == state[MOVES] % 2 else state[MINE]
        for column in range(7):
            for row in range(6):
                bit = 7 * column + row
                out[6 * column + row] = (taken >> bit & 1) + (others >> bit & 1)

    def move_name(state, after):
        return (int(after[THEIRS] ^ state[MINE]).bit_length() - 1) // 7 + 1


game = tdplay.compiled(Connect4)

if __name__ == "__main__":
    agent = tdplay.Agent(game)
    agent.train(seconds=5)
    print(tdplay.match(agent, tdplay.players.MCTS(200), games=100))
