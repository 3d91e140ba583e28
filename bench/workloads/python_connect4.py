"""Connect-4 as a user's Python class, on a tuple of cells."""

LINES = [
    [6 * (column + i * right) + row + i * up for i in range(4)]
    for column in range(7)
    for row in range(6)
    for right, up in ((0, 1), (1, 0), (1, 1), (1, -1))
    if column + 3 * right < 7 and 0 <= row + 3 * up < 6
]


class Connect4:
    cell_states = 3

    def start(self):
        return (0,) * 42, 0

    def successors(self, state):
        board, mover = state
        cells = [board.index(0, foot) for foot in range(0, 42, 6) if not board[foot + 5]]
        return [((*board[:cell], 1 + mover, *board[cell + 1 :]), 1 - mover) for cell in cells]

    def outcome(self, state):
        board = state[0]
        if any(board[a] and board[a] == board[b] == board[c] == board[d] for a, b, c, d in LINES):
            return -1
        return None if 0 in board else 0

    def mover(self, state):
        return state[1]

    def cells(self, state):
        return state[0]
