"""Pig, a game with dice: roll to add to the turn's points, or hold to bank them. A 1 loses them."""

import tdplay

GOAL = 30


class Pig:
    """A state is (the mover's score, the other's, the turn's points, the mover, is rolling)."""

    cell_states = GOAL + 1

    def start(self):
        return 0, 0, 0, 0, False

    def successors(self, state):
        mine, theirs, points, mover, _ = state
        moves = {"roll": (mine, theirs, points, mover, True)}
        if points:
            moves["hold"] = (theirs, mine + points, 0, 1 - mover, False)
        return moves

    def chances(self, state):
        mine, theirs, points, mover, rolling = state
        if not rolling:
            return None
        gains = [(mine, theirs, points + face, mover, False) for face in range(2, 7)]
        return [(1 / 6, after) for after in [(theirs, mine, 0, 1 - mover, False), *gains]]

    def outcome(self, state):
        return -1 if state[1] >= GOAL else None

    def mover(self, state):
        return state[3]

    def cells(self, state):
        mine, theirs, points, _, rolling = state
        return mine, min(theirs, GOAL), min(points, GOAL), min(mine + points, GOAL), rolling

    def text(self, state):
        mine, theirs, points, mover, _ = state
        first, second = (theirs, mine) if mover else (mine, theirs)
        turn = f"{('First', 'Second')[mover]} has {points} this turn"
        return f"First:  {first:2} of {GOAL}\nSecond: {second:2} of {GOAL}\n{turn}"


if __name__ == "__main__":
    agent = tdplay.Agent(Pig)
    agent.train(seconds=5)
    print(tdplay.match(agent, tdplay.players.MCTS(50), games=200))
