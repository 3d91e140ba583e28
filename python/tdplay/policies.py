"""Policies: how an agent chooses its moves while it trains."""

from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
from msgspec import Meta
from msgspec.structs import force_setattr
from numpy.typing import ArrayLike, NDArray

from tdplay import _core
from tdplay._util.settings import Positive, Probability, Settings, checked, require_function
from tdplay._util.visibility import internal
from tdplay.envs import Spec
from tdplay.envs._base import native_spaces
from tdplay.schedules import Rate, native_rate, require_probability

__all__ = ["UCB", "Custom", "EpsilonGreedy", "Given", "Greedy", "Softmax", "Uniform"]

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
        weights[mask] = self.native().weigh(values[mask])
        weights /= weights.sum()
        return weights

    @internal
    def native(self) -> _core.Policy:
        raise ValueError(f"{type(self).__name__} cannot be used here: see its documentation")

    @internal
    def for_task(self, spec: Spec) -> _core.ActionPolicy:
        if any(getattr(self, name, 0) for name in _Exploring.__struct_fields__):
            raise ValueError("greedy_side and random_start are for games, as is exploring_starts")
        return _core.ActionPolicy.of_values(self.native())


class Greedy(_Policy, frozen=True, tag="greedy"):
    """Never explores: it takes a best move, and each of several is equally likely."""

    def native(self) -> _core.Policy:
        return _core.Policy.epsilon_greedy(native_rate(0.0), False, 0.0, 0)


class Uniform(_Policy, frozen=True, tag="uniform"):
    """Every legal move is equally likely."""

    def native(self) -> _core.Policy:
        return _core.Policy.epsilon_greedy(native_rate(1.0), False, 0.0, 0)


class _Exploring(_Policy, frozen=True, kw_only=True):
    """In the share `greedy_side` of games, one side, chosen at random, does not explore.

    With `random_start`, two games in three begin with up to that many random moves. With
    `exploring_starts`, self-play begins at any position of a small game of your own.
    """

    greedy_side: Probability = 0.0
    random_start: Annotated[int, Meta(ge=0, le=1000)] = 0
    exploring_starts: bool = False


class EpsilonGreedy(_Exploring, frozen=True, tag="epsilon-greedy"):
    """With chance `epsilon` any legal move, else a best one.

    With `others_only`, exploring never picks the greedy move. On a task, `repeat` lets an
    exploratory action go on for up to that many steps: n or more with chance 1 / n.
    """

    epsilon: Rate = 0.1
    others_only: bool = False
    repeat: Annotated[int, Meta(ge=1, le=10**6)] = 1

    def _validate(self) -> None:
        require_probability("epsilon", self.epsilon)
        if self.others_only and self.repeat > 1:
            raise ValueError("an action that is repeated may become greedy: drop others_only")

    def native(self) -> _core.Policy:
        return _core.Policy.epsilon_greedy(
            native_rate(self.epsilon), self.others_only, self.greedy_side, self.random_start
        )


class Softmax(_Exploring, frozen=True, tag="softmax"):
    """Chances in proportion to exp(value / temperature), with values taken before any tanh.

    With chance `epsilon` any legal move, so that an underrated one is still tried.
    """

    temperature: Rate = 0.2
    epsilon: Probability = 0.0

    def native(self) -> _core.Policy:
        return _core.Policy.softmax(
            native_rate(self.temperature), self.epsilon, self.greedy_side, self.random_start
        )


class Custom(_Policy, frozen=True, tag="custom"):
    """A Python function from the values of the legal moves to their probabilities.

    It is called for every move, on one thread. A saved agent keeps only its name.
    """

    function: Any

    def native(self) -> _core.Policy:
        require_function(self.function, "policy")
        return _core.Policy.custom(self._checked_probabilities)

    def _checked_probabilities(self, values: NDArray[np.float32]) -> NDArray[np.float32]:
        return _probabilities(self.function(values), len(values))


def _probabilities(returned: Any, count: int) -> NDArray[np.float32]:
    result = np.asarray(returned, np.float32)
    if result.shape != (count,) or not (result.min() >= 0 and abs(result.sum() - 1) < 1e-3):
        raise ValueError(f"a policy must return {count} probabilities that sum to 1, not {result}")
    return result


class UCB(_Policy, frozen=True, tag="ucb"):
    """For `tdplay.bandits`: the arm with the highest Q + c √(ln t / pulls), untried ones first."""

    c: Positive = 2.0


def policy_table(
    policy: ArrayLike, states: int, actions: int, first_action: int = 0
) -> NDArray[np.float64]:
    """A row of probabilities for each state, from such rows or from one action for each."""
    table = np.asarray(policy, float)
    if table.shape == (states,):
        table = (table[:, None] == first_action + np.arange(actions)).astype(float)
    if table.shape != (states, actions):
        raise ValueError(
            f"a policy must have shape ({states},) or ({states}, {actions}), not {table.shape}"
        )
    for state in np.flatnonzero(~((table.min(axis=1) >= 0) & (abs(table.sum(axis=1) - 1) < 1e-6)))[
        :1
    ]:
        raise ValueError(
            f"the policy for state {state} is not an action, or probabilities that sum to 1"
        )
    return table


class Given(_Policy, frozen=True, tag="given"):
    """For tasks: a fixed policy, to evaluate or to behave by.

    It is an action or a row of probabilities for each state; or a function from the observation,
    as a flat array, to one of those. A saved agent keeps only a function's name.
    """

    policy: Any

    def _validate(self) -> None:
        if not (callable(self.policy) or isinstance(self.policy, str)):
            force_setattr(
                self,
                "policy",
                checked("Given.policy", self.policy, tuple[float | tuple[float, ...], ...]),
            )

    def for_task(self, spec: Spec) -> _core.ActionPolicy:
        if isinstance(self.policy, tuple):
            if spec.states is None:
                raise ValueError("a policy for continuous observations must be a function")
            table = policy_table(self.policy, spec.states, spec.actions, spec.first_action)
            return _core.ActionPolicy.table(native_spaces(spec), table)
        require_function(self.policy, "policy")
        actions = spec.first_action + np.arange(spec.actions)

        def chances(observation: NDArray[np.float32]) -> NDArray[np.float32]:
            answer = self.policy(observation)
            return _probabilities(answer if np.ndim(answer) else actions == answer, spec.actions)

        return _core.ActionPolicy.function(chances, spec.actions)


Policy = Greedy | Uniform | EpsilonGreedy | Softmax | UCB | Given | Custom


def as_policy(policy: Policy | PolicyFunction) -> Policy:
    """A bare function is a `Custom` policy."""
    if isinstance(policy, Policy):
        return policy
    if callable(policy) and not isinstance(policy, type):
        return Custom(policy)
    raise TypeError(
        f"policy must be one of tdplay.policies, such as Softmax(), or a function; it is {policy!r}"
    )
