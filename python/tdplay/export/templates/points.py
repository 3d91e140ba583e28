"""The search of a game for points."""

from __future__ import annotations

import time
from typing import Any

import numpy as np

from tdplay.export.templates.model import DISCOUNT, PLAYERS, estimates, rules

MOST_DEPTH = 60
# What each seat gets, counted from the mover's, when the mover gets a point.
SHARES = np.array([1, -1]) if PLAYERS == 2 else np.eye(PLAYERS)[0]


def by_seat(state: Any, gains: Any) -> Any:
    """From one number for the side to move, or one for each seat from there."""
    return np.roll(SHARES * gains if np.size(gains) == 1 else gains, rules.mover(state))


class Search:
    """Expectimax by iterative deepening, in which each side makes the most of its own points."""

    def __init__(self, deadline: float) -> None:
        self.deadline, self.is_whole = deadline, True

    def best(self, state: Any) -> Any:
        if rules.outcome(state) is not None or rules.chances(state):
            raise ValueError("there is no move to make: the game is over, or dice are due")
        try:
            for depth in range(1, MOST_DEPTH):
                self.is_whole = True
                _, best = self.decide(state, depth)
                if self.is_whole:
                    break
        except TimeoutError:
            pass
        return best

    def decide(self, state: Any, depth: int) -> tuple[Any, Any]:
        """What each seat gains by the mover's best move, and the state after it."""
        states = rules.successors(state)
        guesses = estimates(states) if depth == 1 else [None] * len(states)
        gains = [
            by_seat(state, rules.reward(state, after))
            + DISCOUNT * self.worth(after, depth - 1, guess)
            for after, guess in zip(states, guesses)
        ]
        return max(zip(gains, states), key=lambda move: move[0][rules.mover(state)])

    def worth(self, state: Any, depth: int, guess: Any = None) -> Any:
        if (outcome := rules.outcome(state)) is not None:
            return np.array(outcome) if PLAYERS > 2 else by_seat(state, outcome)
        if depth == 0:
            self.is_whole = False
            return by_seat(state, guess)
        if time.perf_counter() > self.deadline:
            raise TimeoutError
        if rolls := rules.chances(state):
            return sum(chance * self.worth(rolled, depth) for chance, rolled in rolls)
        return self.decide(state, depth)[0]
