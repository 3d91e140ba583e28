"""Small games whose best play is known, written as a user would."""

from pathlib import Path

EXAMPLES = Path(__file__).parents[1] / "examples/games"
KALAH, PIG = f"{EXAMPLES}/kalah.py:Kalah", f"{EXAMPLES}/pig.py:Pig"


class Nim:
    """Take one to three stones, and the last to win: a multiple of four is lost."""

    cell_states = 2

    def start(self):
        return 10, 0

    def successors(self, state):
        return {take: (state[0] - take, 1 - state[1]) for take in (1, 2, 3) if take <= state[0]}

    def outcome(self, state):
        return None if state[0] else -1

    def mover(self, state):
        return state[1]

    def cells(self, state):
        return [int(state[0] == stones) for stones in range(11)]
