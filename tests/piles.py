"""Small games for any number of players, and their exact values by dynamic programming."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

import tdplay

STONES = 9


def worth(stones, taken, seat):
    """Arbitrary amounts, among which no two sums are equal."""
    return 10 * math.sin(7 * stones + 3 * taken + 11 * seat)


@dataclass(frozen=True)
class Pile:
    """Take one to three stones. Taking two earns another turn, and dice may take one more.

    A state is (stones, mover, whether dice are due).
    """

    players: int = 2
    dice: bool = False
    times: float = 1
    plus: float = 0
    opening_moves = 0

    def start(self):
        return STONES, 0, False

    def successors(self, state):
        stones, mover, _ = state
        return {
            str(taken): (stones - taken, (mover + (taken != 2)) % self.players, self.dice)
            for taken in range(1, min(3, stones) + 1)
        }

    def chances(self, state):
        stones, mover, rolling = state
        if not rolling:
            return None
        return [(0.75, (stones, mover, False)), (0.25, (stones - 1, mover, False))]

    def outcome(self, state):
        stones, mover, rolling = state
        if stones > 0:
            return None
        scores = [self.times * worth(mover, rolling, s) + self.plus for s in range(self.players)]
        return scores[0] if self.players == 2 else scores

    def mover(self, state):
        return state[1]

    def cells(self, state):
        return state[0], state[2]


@dataclass(frozen=True)
class PaidPile(Pile):
    def reward(self, state, after):
        return self.times * worth(state[0], state[0] - after[0], state[1])


@cache
def compiled_pile(count):
    """The same as PaidPile(count, dice=True)."""

    def for_two(state):
        return None if state[0] > 0 else worth(state[1], state[2], 0)

    def by_seat(state):
        if state[0] > 0:
            return None
        return np.array([worth(state[1], state[2], seat) for seat in range(count)])

    class CompiledPile:
        players, cell_count, outcome = count, 2, for_two if count == 2 else by_seat

        def start():
            return np.array([STONES, 0, 0], np.int8)

        def successors(state, out):
            for move in range(min(3, state[0])):
                out[move, 0], out[move, 2] = state[0] - move - 1, 1
                out[move, 1] = (state[1] + (move != 1)) % count
            return min(3, state[0])

        def is_chance(state):
            return state[2] == 1

        def chances(state, out, probabilities):
            for lost in range(2):
                out[lost, 0], out[lost, 1], out[lost, 2] = state[0] - lost, state[1], 0
                probabilities[lost] = 0.25 if lost else 0.75
            return 2

        def reward(state, after):
            return worth(state[0], state[0] - after[0], state[1])

        def mover(state):
            return state[1]

        def cells(state, viewer, out):
            out[0], out[1] = state[0], state[2]

    return tdplay.compiled(CompiledPile)


def paid_to(rules, seat, amount):
    others = -amount if rules.players == 2 else 0
    return np.array([amount if each == seat else others for each in range(rules.players)])


@cache
def exact(rules, state, discount=1):
    """What each seat gains from here on, if each makes the most of its own."""
    if (outcome := rules.outcome(state)) is not None:
        return (
            paid_to(rules, rules.mover(state), outcome) if rules.players == 2 else np.array(outcome)
        )
    if rolls := rules.chances(state):
        return sum(chance * exact(rules, after, discount) for chance, after in rolls)
    gains = exact_moves(rules, state, discount).values()
    return max(gains, key=lambda each: each[rules.mover(state)])


def exact_moves(rules, state, discount=1):
    reward = getattr(rules, "reward", lambda *_: 0)
    return {
        name: paid_to(rules, rules.mover(state), reward(state, after))
        + (discount if rules.outcome(after) is None else 1) * exact(rules, after, discount)
        for name, after in rules.successors(state).items()
    }


def best_moves(rules, state):
    gains = {move: each[rules.mover(state)] for move, each in exact_moves(rules, state).items()}
    return [move for move, gain in gains.items() if gain > max(gains.values()) - 1e-4]


def decisions(rules, good_play=False):
    """Every state that play reaches, in which a side chooses a move."""

    def played(state):
        successors = rules.successors(state)
        return map(successors.get, best_moves(rules, state) if good_play else successors)

    found = [rules.start()]
    for state in found:
        if rules.outcome(state) is None:
            rolled = [after for _, after in rules.chances(state) or ()]
            found += {*(rolled or played(state))} - {*found}
    return [s for s in found if rules.outcome(s) is None and not rules.chances(s)]
