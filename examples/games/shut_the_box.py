"""Shut the Box, a dice game for one. Roll two dice, and shut open tiles that add up to the roll.

Each tile pays its number. The game ends when no tiles make the roll, so 45 is the best score.
"""

from itertools import combinations

import tdplay

TILES = range(1, 10)
ROLLS = {total: (6 - abs(total - 7)) / 36 for total in range(2, 13)}


def ways_to_make(roll, tiles):
    groups = (group for size in range(1, 5) for group in combinations(tiles, size))
    return [group for group in groups if sum(group) == roll]


class ShutTheBox:
    """A state is (the open tiles, the roll). The roll is 0 while the dice are due."""

    players = 1
    cell_states = [2] * 9 + [13]

    def start(self):
        return tuple(TILES), 0

    def chances(self, state):
        tiles, roll = state
        return None if roll else [(chance, (tiles, total)) for total, chance in ROLLS.items()]

    def successors(self, state):
        tiles, roll = state
        return {
            "+".join(map(str, shut)): (tuple(tile for tile in tiles if tile not in shut), 0)
            for shut in ways_to_make(roll, tiles)
        }

    def reward(self, state, after):
        return sum(state[0]) - sum(after[0])

    def outcome(self, state):
        tiles, roll = state
        return [0] if not tiles or (roll and not ways_to_make(roll, tiles)) else None

    def mover(self, state):
        return 0

    def cells(self, state):
        tiles, roll = state
        return [*(tile in tiles for tile in TILES), roll]

    def text(self, state):
        return f"Open: {' '.join(map(str, state[0]))}. Roll: {state[1]}"


if __name__ == "__main__":
    agent = tdplay.Agent(ShutTheBox)
    agent.train(seconds=5)
    print(agent.evaluate(1000))
