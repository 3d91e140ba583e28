"""Bandit methods: thousands of simulated runs in one call, or one bandit that lives elsewhere."""

import operator
import threading
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from tdplay import _core
from tdplay._util.settings import Count, NonNegativeInt, checked
from tdplay.envs.bandit import Arms, Bandit, Mean
from tdplay.policies import UCB, EpsilonGreedy, Greedy, Policy, as_policy
from tdplay.schedules import Rate, native_rate, spans_budget

__all__ = ["Bandit", "Chooser", "Curves", "simulate"]


@dataclass(frozen=True)
class Curves:
    """The result of `simulate`: for each step, means over the runs.

    `regret` is the best arm's mean less the chosen arm's, and `best_arm` is the share of runs
    that pulled the best arm.
    """

    reward: NDArray[np.float64]
    regret: NDArray[np.float64]  # of that step alone: the best mean less the chosen arm's
    best_arm: NDArray[np.float64]  # the share of runs that pulled it


def _method(policy: Policy, step_size: Rate | None, initial: float) -> _core.BanditMethod:
    if checked("step_size", step_size, Rate | None) == 0:
        raise ValueError("a step size of 0 learns nothing; None gives sample averages")
    if getattr(policy, "greedy_side", 0) or getattr(policy, "random_start", 0):
        raise ValueError("greedy_side and random_start are for games: leave them out for a bandit")
    return _core.BanditMethod(
        (Greedy() if isinstance(policy, UCB) else policy).native(),
        native_rate(step_size or 0.0),
        checked("initial", initial, Mean),
        policy.c if isinstance(policy, UCB) else 0.0,
    )


def simulate(
    bandit: Bandit | None = None,
    policy: Any = None,
    *,
    step_size: Rate | None = None,
    initial: float = 0.0,
    runs: int = 2000,
    steps: int = 1000,
    seed: int = 0,
) -> Curves:
    """Each run meets a bandit of its own, drawn like `bandit`; by default, the 10-armed testbed.

    Estimates start at `initial`, and are sample averages unless there is a `step_size`.
    """
    bandit = Bandit() if bandit is None else bandit
    if not isinstance(bandit, Bandit):
        raise TypeError(f"expected a tdplay.bandits.Bandit, not {bandit!r}")
    method = _method(as_policy(policy or EpsilonGreedy()), step_size, initial)
    runs, steps = (
        checked("runs", runs, Count),
        checked("steps", steps, Annotated[int, Meta(ge=1, le=10**8)]),
    )
    totals = _core.run_bandits(
        bandit.native_spec(), method, runs, steps, checked("seed", seed, NonNegativeInt)
    )
    return Curves(*(totals / runs).T)


class Chooser:
    """Says which arm to pull, and learns from the rewards that it is told. It can be pickled."""

    def __init__(
        self,
        arms: int,
        policy: Any = None,
        *,
        step_size: Rate | None = None,
        initial: float = 0.0,
        seed: int = 0,
    ) -> None:
        policy = as_policy(policy or EpsilonGreedy())
        rates = (step_size, getattr(policy, "epsilon", None), getattr(policy, "temperature", None))
        if any(map(spans_budget, rates)):
            raise ValueError("a chooser has no budget, so its schedules need steps=")
        self.arms: int = checked("arms", arms, Arms)
        self._settings = {
            "arms": arms,
            "policy": policy,
            "step_size": step_size,
            "initial": initial,
            "seed": seed,
        }
        self._learner = _core.BanditLearner(self.arms, _method(policy, step_size, initial))
        self._seed: int = checked("seed", seed, NonNegativeInt)
        self._selections = self._updates = 0
        self._lock = threading.RLock()

    @property
    def values(self) -> NDArray[np.float32]:
        """The estimate of each arm's mean."""
        return self._learner.values()

    @property
    def pulls(self) -> NDArray[np.uint64]:
        """How many rewards each arm has had."""
        return self._learner.pulls()

    def select(self) -> int:
        """The arm to pull next, counted from 0."""
        with self._lock:
            self._selections += 1
            return self._learner.select(self._updates, self._seed, self._selections)

    def update(self, arm: int, reward: float) -> None:
        """Learns that a pull of `arm` paid `reward`."""
        if not 0 <= operator.index(arm) < self.arms:
            raise ValueError(f"the arms are 0 to {self.arms - 1}, not {arm}")
        with self._lock:
            self._learner.update(arm, reward, self._updates)
            self._updates += 1

    def __getstate__(self) -> tuple[Any, ...]:
        return self._settings, self.values, self.pulls, self._selections

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        settings, values, pulls, selections = state
        Chooser.__init__(self, **settings)
        self._learner.restore(values, pulls)
        self._selections, self._updates = selections, int(pulls.sum())
