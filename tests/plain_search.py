"""Minimax and the mean over the dice, with no pruning and no table."""

from boards import successors
from reference import Network

WIN = 1000  # less the moves that it takes, and so above any estimate


class Minimax(Network):
    """For games without dice. Values are for the side making a move."""

    def __init__(self, agent):
        super().__init__(agent)
        self.tactics = self.config.learner.tactics
        self.known = {}

    def glance(self, child, moves):
        """A move's value with no search, and whether the rules settle it."""
        if child.outcome is not None:
            return -child.outcome * (WIN - moves), True
        if self.tactics and must_capture(child):
            return -max(self.glance(reply, moves + 1)[0] for reply in successors(child)), False
        if self.tactics and any(reply.outcome == -1 for reply in successors(child)):
            return moves + 1 - WIN, True
        if child not in self.known:
            self.known[child] = self.value(child)
        return -self.known[child], False

    def move_values(self, position, depth, moves=1):
        """Captures and lone playable moves cost no depth, except in a search of depth 1."""
        children = successors(position)
        glances = [self.glance(child, moves) for child in children]
        playable = sum(value > -WIN / 2 for value, _ in glances)
        if (depth, moves) == (1, 1) or not (playable <= 1 or must_capture(position)):
            depth -= 1
        return [
            value if settled or depth == 0 else -max(self.move_values(child, depth, moves + 1))
            for child, (value, settled) in zip(children, glances, strict=True)
        ]

    def shown(self, value):
        """As `analyze` gives it, where a later result is discounted."""
        if abs(value) < WIN / 2:
            return value
        return value / abs(value) * self.config.learner.discount ** (WIN - abs(value) - 1)


def must_capture(position):
    return "x" in position.legal_moves()[0]


def expectimax(network, position, plies):
    """For the side to roll. It plays the move that seems best, and ends the game if it can."""
    if plies == 0 or position.outcome is not None:
        return network.value(position)
    total = 0
    for high in range(1, 7):
        for low in range(1, high + 1):
            replies = successors(position.roll(high, low))
            best = min(replies, key=lambda reply: (reply.outcome is None, network.value(reply)))
            total -= (1 if high == low else 2) * expectimax(network, best, plies - 1)
    return total / 36
