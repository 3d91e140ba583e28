"""The learners that serve only single-agent tasks."""

from typing import Annotated, Any, NamedTuple

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from tdplay._util.settings import Count, NonNegative, NonNegativeInt, Positive, Probability
from tdplay._util.visibility import internal
from tdplay.learners._base import (
    BaseLearner,
    Capacity,
    Initial,
    Steps,
    TaskRule,
    Traces,
    multi_step_rule,
)
from tdplay.policies import Policy
from tdplay.schedules import Rate


class _ForTasks(BaseLearner, frozen=True, kw_only=True):
    discount: Probability = 0.99
    initial: Initial = 0.0
    costs: bool = False
    horizon: Count | None = None

    @internal
    def task_rule(self) -> TaskRule:
        raise NotImplementedError


class _ActionValues(_ForTasks, frozen=True):
    lam: Rate = 0.0
    n: Steps = 1
    traces: Traces = "accumulating"
    residual: bool = False


class Sarsa(_ActionValues, frozen=True, kw_only=True, tag="sarsa"):
    """Learns Q from the next action taken: δ = r + γ Q(s', a') - Q(s, a).

    With a `target` policy it learns that policy's values, by importance weights.
    """

    target: Policy | None = None

    def task_rule(self) -> TaskRule:
        return multi_step_rule(self, "sampled")


class ExpectedSarsa(_ActionValues, frozen=True, kw_only=True, tag="expected-sarsa"):
    """Learns Q from the mean over next actions: δ = r + γ Σ π(a' | s') Q(s', a') - Q(s, a).

    π is `target`, or else the agent's policy.
    """

    target: Policy | None = None

    def task_rule(self) -> TaskRule:
        return multi_step_rule(self, "expected")


class QLearning(_ActionValues, frozen=True, kw_only=True, tag="q-learning"):
    """Learns Q from the best next action: δ = r + γ max Q(s', ·) - Q(s, a).

    With `lam` or `n` it is Watkins' method, in which exploring cuts the trace.
    With `double`, one of two estimates picks the action and the other values it.
    """

    double: bool = False

    def task_rule(self) -> TaskRule:
        rule = multi_step_rule(self, "best")
        if self.double and (rule.backup != "steps" or self.n > 1):
            raise ValueError(
                "double Q-learning is a one-step method: it takes no lam, n or residual"
            )
        return rule._replace(doubled=True, estimates=2) if self.double else rule


class GTD2(_ForTasks, frozen=True, kw_only=True, tag="gtd2"):
    """Learns a linear V that converges off-policy. Second weights v estimate the error:

    v += β ρ (δ - v·x) x;  w += α ρ (x - γ x') v·x

    ρ is the importance ratio of `target`, and β is `second_step_size`.
    """

    target: Policy | None = None
    step_size: Rate | None = 0.005
    second_step_size: Rate = 0.05

    def task_rule(self) -> TaskRule:
        backup = str(self.__struct_config__.tag)
        return TaskRule("state", backup, second_step_size=self.second_step_size)


class TDC(GTD2, frozen=True, kw_only=True, tag="tdc"):
    """TD(0) with a gradient correction. It is GTD2, but with w += α ρ (δ x - γ x' v·x)."""


class DifferentialSarsa(_ForTasks, frozen=True, kw_only=True, tag="differential-sarsa"):
    """Maximises the average reward R of a task that never ends:

    δ = r - R + Q(s', a') - Q(s, a);  R += β δ

    β is `second_step_size`, and `agent.average_reward` is R.
    """

    discount: Annotated[float, Meta(ge=1, le=1)] = 1.0
    second_step_size: Rate = 0.01

    def task_rule(self) -> TaskRule:
        return TaskRule("sampled", "differential", second_step_size=self.second_step_size)


_Updates = Annotated[int, Meta(ge=0, le=10**6)]


class DynaQ(_ForTasks, frozen=True, kw_only=True, tag="dyna-q"):
    """Q-learning that also repeats `planning_steps` random earlier transitions after each step.

    Its model is the last outcome of each state and action.
    """

    planning_steps: _Updates = 10

    def task_rule(self) -> TaskRule:
        return TaskRule("best", "dyna", planning=(self.planning_steps, 0, 0))


class DynaQPlus(DynaQ, frozen=True, kw_only=True, tag="dyna-q-plus"):
    """Dyna-Q that plans with r + `bonus` √τ for an action that was last tried τ steps ago."""

    bonus: Positive = 0.001

    def task_rule(self) -> TaskRule:
        return TaskRule("best", "dyna", planning=(self.planning_steps, self.bonus, 0))


class PrioritizedSweeping(_ForTasks, frozen=True, kw_only=True, tag="prioritized-sweeping"):
    """Plans with Dyna-Q's model, largest |δ| first, and works back to the states that lead there.

    It makes up to `planning_steps` updates after each step, where |δ| is above `threshold`.
    """

    planning_steps: Annotated[int, Meta(ge=1, le=10**6)] = 10
    threshold: NonNegative = 0.0

    def task_rule(self) -> TaskRule:
        return TaskRule("best", "sweeping", planning=(self.planning_steps, 0, self.threshold))


class _WithReplay(_ForTasks, frozen=True, kw_only=True):
    capacity: Capacity = 100_000
    start: NonNegativeInt = 1000
    every: Count = 4
    updates: Annotated[int, Meta(ge=1, le=10**6)] = 1
    target_every: Count = 500
    huber: NonNegative = 0.0
    n: Annotated[int, Meta(ge=1, le=1000)] = 1
    priority: Probability = 0.0
    correction: Probability = 0.5
    normalize: bool = False
    packed: bool = False

    def task_rule(self) -> TaskRule:
        return TaskRule("best", "replay", self.n, doubled=getattr(self, "double", False))


class DQN(_WithReplay, frozen=True, kw_only=True, tag="dqn"):
    """Q-learning from a replay buffer of `capacity`, towards a target network:

    y = r(1) + γ r(2) + ... + γ^n max Q_target(s', ·)

    After `start` steps, every `every` steps it makes `updates` updates on minibatches. The target
    is copied every `target_every` steps. docs/tasks.md has the other settings.
    """

    double: bool = False
    parallel: bool = False


class Batch(NamedTuple):
    """What a `Custom` rule is given. Each array has a row for each transition."""

    observation: NDArray[np.float32]
    action: NDArray[np.int64]  # from 0
    reward: NDArray[np.float32]  # over up to n steps, discounted
    discount: NDArray[np.float32]  # for the next value: γ^n, or 0 after a true end
    next_observation: NDArray[np.float32]
    next_legal: NDArray[np.bool_]  # by action; all true after a true end
    values: NDArray[np.float32]  # Q(s, ·)
    next_values: NDArray[np.float32]  # Q(s', ·)
    next_target_values: NDArray[np.float32]  # the same from the target network


class Custom(_WithReplay, frozen=True, tag="custom"):
    """Your own rule: `function` takes a `Batch`, and returns the target of each Q(s, a).

    The rest is as in `DQN`. A saved agent keeps only the function's name.
    """

    function: Any

    @internal
    def targets(self, *columns: NDArray[Any]) -> NDArray[np.float32]:
        """From the core's flat columns."""
        before, action, reward, after, kept, *values = columns
        rows = len(action)
        before, after, kept, *values = (a.reshape(rows, -1) for a in (before, after, kept, *values))
        discount = np.float32(self.discount) * kept.max(axis=1)
        legal = (kept > 0) | ~kept.any(axis=1, keepdims=True)
        returned = self.function(Batch(before, action, reward, discount, after, legal, *values))
        result = np.asarray(returned, np.float32)
        if result.shape != (rows,) or not np.isfinite(result).all():
            raise ValueError(f"the rule must return {rows} finite targets, not {returned!r}")
        return result
