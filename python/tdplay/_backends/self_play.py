"""One round of fitted value iteration: a batch of games, and a target for each position."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tdplay import _core
from tdplay._backends.batches import turns
from tdplay._backends.successors import Floats, Indices, Successors
from tdplay._backends.value_models import ValueModel
from tdplay.learners import GameLearner
from tdplay.policies import Custom, EpsilonGreedy, Greedy, Policy, Softmax, Uniform
from tdplay.schedules import Rate

RateNow = Callable[[Rate], float]


@dataclass
class Turn:
    """One move in each of the games `which`."""

    which: Indices
    observations: NDArray[np.uint8]  # of the position moved to
    signs: NDArray[np.int8]
    settled: NDArray[np.bool_]
    values: Floats
    best_values: Floats
    greedy: NDArray[np.bool_]


def explore(policy: Policy, now: RateNow, moves: Successors, rng: np.random.Generator) -> Indices:
    """The row that the policy picks in each decision."""
    ranks, decisions = moves.ranks(), len(moves.counts)
    if isinstance(policy, Custom):
        chances = [policy.probabilities(each) for each in np.split(moves.values, moves.firsts[1:])]
        picks: Indices = np.array([rng.choice(len(each), p=each) for each in chances])
        return moves.firsts + picks
    if not isinstance(policy, Greedy | Uniform | EpsilonGreedy | Softmax):
        raise ValueError(f"a regressor cannot explore by {type(policy).__name__}")
    if isinstance(policy, Softmax):
        ranks = ranks + now(policy.temperature) * rng.gumbel(size=len(ranks))
    rows = moves.best_rows(ranks, rng)
    allowed = np.ones(len(ranks))
    allowed[rows] = not getattr(policy, "others_only", False)
    epsilon = now(getattr(policy, "epsilon", float(isinstance(policy, Uniform))))
    return np.where(rng.random(decisions) < epsilon, moves.best_rows(allowed, rng), rows)


def play(
    model: ValueModel,
    games: _core.GameBatch,
    policy: Policy,
    now: RateNow,
    rng: np.random.Generator,
) -> list[Turn]:
    count = games.size()
    one_is_greedy = rng.random(count) < getattr(policy, "greedy_side", 0)
    greedy_side = np.where(one_is_greedy, rng.integers(2, size=count), -1)
    opening = rng.integers(getattr(policy, "random_start", 0) + 1, size=count)
    opening *= rng.random(count) < 2 / 3
    history: list[Turn] = []
    for which, sides in turns(games):
        moves = model.successors(games, which)
        ranks = moves.ranks()
        best = moves.best_rows(ranks, rng)
        rows = np.where(sides == greedy_side[which], best, explore(policy, now, moves, rng))
        at_random = moves.firsts + rng.integers(moves.counts)
        rows = np.where(len(history) < opening[which], at_random, rows)
        games.play(which, rows - moves.firsts)
        chosen: tuple[Any, ...] = (moves.observations, moves.signs, moves.settled, moves.values)
        cells, signs, settled, values = (column[rows] for column in chosen)
        greedy = ranks[rows] == ranks[best]
        history.append(Turn(which, cells, signs, settled, values, moves.values[best], greedy))
    return history


def lambda_returns(
    history: list[Turn], learner: GameLearner, lam: float, most: float
) -> tuple[NDArray[np.uint8], Floats, Floats]:
    """The positions moved to, their targets, and the values that they had, each for its mover.

    G(s) = γ ((1 - λ) max V(s') + λ G(s')). Estimates are held within the score `most`.
    """
    count = int(history[0].which.max()) + 1
    ahead, wanted = np.zeros(count), np.ones(count, bool)
    samples = []
    for turn in reversed(history):
        targets, kept = ahead[turn.which], ~turn.settled & wanted[turn.which]
        samples.append((turn.observations[kept], targets[kept], (turn.signs * turn.values)[kept]))
        played = np.where(turn.settled, turn.values, turn.signs * targets)
        followed = turn.greedy | (learner.exploration == "learn")
        best, corrects = np.clip(turn.best_values, -most, most), learner.exploration == "correct"
        played = np.where(followed, played, best + corrects * (played - turn.values))
        mixed = (1 - lam) * best + lam * played
        ahead[turn.which] = learner.discount * (np.clip(mixed, -most, most) if corrects else mixed)
        wanted[turn.which] = turn.greedy | (learner.exploration != "skip")
    observations, targets, values = map(np.concatenate, zip(*samples, strict=True))
    return observations, targets, values
