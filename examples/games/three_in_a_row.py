"""A game for three. Each in turn marks a cell of a 5 by 5 board, and three in a row win."""

import tdplay

SIDE = 5
CELLS = range(SIDE * SIDE)
LINES = [
    [(row + step * down) * SIDE + column + step * across for step in range(3)]
    for down, across in [(0, 1), (1, 0), (1, 1), (1, -1)]
    for row in range(SIDE - 2 * down)
    for column in range(SIDE)
    if 0 <= column + 2 * across < SIDE
]
LINES_THROUGH = [[line for line in LINES if cell in line] for cell in CELLS]


class ThreeInARow:
    """A state is (board, mover, winner). A cell holds 0, or 1 + the seat that marked it."""

    players = 3
    shape = SIDE, SIDE
    cell_states = 4

    def start(self):
        return (0,) * len(CELLS), 0, None

    def successors(self, state):
        board, mover, _ = state
        moves = {}
        for cell in (cell for cell in CELLS if not board[cell]):
            after = (*board[:cell], 1 + mover, *board[cell + 1 :])
            won = any(after[a] == after[b] == after[c] for a, b, c in LINES_THROUGH[cell])
            name = f"{'abcde'[cell % SIDE]}{cell // SIDE + 1}"
            moves[name] = after, (mover + 1) % 3, mover if won else None
        return moves

    def outcome(self, state):
        board, _, winner = state
        if winner is None:
            return [1 / 3] * 3 if all(board) else None
        return [seat == winner for seat in range(3)]

    def mover(self, state):
        return state[1]

    def cells(self, state, viewer):
        """The viewer's marks are 1, and the next seat's 2, so what one seat learns serves all."""
        return [mark and 1 + (mark - 1 - viewer) % 3 for mark in state[0]]

    def text(self, state):
        marks = [".XOZ"[mark] for mark in state[0]]
        rows = (f"{row + 1} {' '.join(marks[row * SIDE :][:SIDE])}" for row in range(SIDE))
        return "\n".join(["  a b c d e", *rows])


if __name__ == "__main__":
    agent = tdplay.Agent(ThreeInARow)
    agent.train(seconds=30)
    print(tdplay.match(agent, tdplay.players.MCTS(50), games=60))
