"""Policies: how an agent chooses its moves while it trains."""

from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
from msgspec import Meta
from numpy.typing import ArrayLike, NDArray

from tdplay import _core
from tdplay._settings import Settings, Share
from tdplay.schedules import Rate, native_rate, require_share

PolicyFunction = Callable[[NDArray[np.float32]], ArrayLike]


class _Policy(Settings, frozen=True):
    def probabilities(
        self, values: ArrayLike, legal: ArrayLike | None = None
    ) -> NDArray[np.float64]:
        """The chance of each move, at the start of any schedule. `legal` is a mask."""
        values = np.asarray(values, np.float32)
        mask = np.ones(values.shape, bool) if legal is None else np.asarray(legal, bool)
        if values.ndim != 1 or mask.shape != values.shape or not np.isfinite(values[mask]).all():
            raise ValueError("expected a list of finite values, and a mask of the same length")
        weights = np.zeros(len(values))
        weights[mask] = self._native().weigh(values[mask])
        weights /= weights.sum()
        return weights

    def _native(self) -> _core.Policy:
        raise NotImplementedError


class Greedy(_Policy, frozen=True, tag="greedy"):
    """Always a best move; each of several is equally likely."""

    def _native(self) -> _core.Policy:
        return _core.Policy.epsilon_greedy(native_rate(0.0), 0.0, 0)


class Uniform(_Policy, frozen=True, tag="uniform"):
    """Every legal move is equally likely."""

    def _native(self) -> _core.Policy:
        return _core.Policy.epsilon_greedy(native_rate(1.0), 0.0, 0)


class _Exploring(_Policy, frozen=True, kw_only=True):
    """In the share `greedy_side` of games, one side, chosen at random, does not explore.

    With `random_start`, two games in three begin with up to that many random moves.
    """

    greedy_side: Share = 0.0
    random_start: Annotated[int, Meta(ge=0, le=1000)] = 0


class EpsilonGreedy(_Exploring, frozen=True, tag="epsilon-greedy"):
    """With chance `epsilon` any legal move, else a best one."""

    epsilon: Rate = 0.1

    def _validate(self) -> None:
        require_share("epsilon", self.epsilon)

    def _native(self) -> _core.Policy:
        return _core.Policy.epsilon_greedy(
            native_rate(self.epsilon), self.greedy_side, self.random_start
        )


class Softmax(_Exploring, frozen=True, tag="softmax"):
    """Chances in proportion to exp(value / temperature), with values taken before any tanh.

    With chance `epsilon` any legal move, so that an underrated one is still tried.
    """

    temperature: Rate = 0.2
    epsilon: Share = 0.0

    def _native(self) -> _core.Policy:
        return _core.Policy.softmax(
            native_rate(self.temperature), self.epsilon, self.greedy_side, self.random_start
        )


class Custom(_Policy, frozen=True, tag="custom"):
    """A Python function from the values of the legal moves to their probabilities.

    It is called for every move, on one thread. A saved agent keeps only its name.
    """

    function: Any

    def _native(self) -> _core.Policy:
        if not callable(self.function):
            raise ValueError(
                f"the policy {self.function!r} is Python code, which files do not hold: "
                "pass it again, as in tdplay.load(path, policy=...)"
            )
        return _core.Policy.custom(self._checked_probabilities)

    def _checked_probabilities(self, values: NDArray[np.float32]) -> NDArray[np.float32]:
        result = np.asarray(self.function(values), np.float32)
        if result.shape != values.shape or not (result.min() >= 0 and abs(result.sum() - 1) < 1e-3):
            raise ValueError(
                f"a policy must return {len(values)} probabilities that sum to 1, not {result}"
            )
        return result


Policy = Greedy | Uniform | EpsilonGreedy | Softmax | Custom
