"""Learners: what each value is moved towards, and how fast.

`TD` and `MonteCarlo` serve games and single-agent tasks. `LambdaReturn` is for games, and the rest
are for tasks. docs/parts.md and docs/tasks.md say which settings belong to which.
"""

from typing import Annotated, Any, Literal, NamedTuple

import msgspec
import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from tdplay import _core, optimizers
from tdplay._util.settings import (
    Count,
    NonNegative,
    NonNegativeInt,
    Positive,
    Probability,
    Settings,
)
from tdplay._util.visibility import internal
from tdplay.policies import Policy
from tdplay.schedules import Rate, native_rate, require_probability

__all__ = [
    "DQN",
    "GTD2",
    "TD",
    "TDC",
    "Batch",
    "Custom",
    "DifferentialSarsa",
    "DynaQ",
    "DynaQPlus",
    "ExpectedSarsa",
    "LambdaReturn",
    "MonteCarlo",
    "PrioritizedSweeping",
    "QLearning",
    "Replay",
    "Sarsa",
    "Search",
]

Exploration = Literal["cut", "skip", "learn", "correct"]
_Capacity = Annotated[int, Meta(ge=1, le=2**31)]


class Replay(Settings, frozen=True):
    """Keeps the last `capacity` samples, and learns `ratio` of them again for each new one."""

    capacity: _Capacity = 100_000
    ratio: Annotated[float, Meta(gt=0, le=100)] = 1.0


class Search(Settings, frozen=True):
    """Values moves in training by looking `depth` moves ahead, into the best `width` of them.

    Dice are averaged exactly. `learn` says which positions learn: the one moved to ("root"), the
    end of its main line ("leaf", TD-Leaf), or all that were looked into ("tree", TreeStrap).
    It begins once the share `start` of the budget is spent.
    """

    depth: Annotated[int, Meta(ge=1, le=12)] = 2
    width: Annotated[int, Meta(ge=1, le=10_000)] | None = None
    learn: Literal["root", "leaf", "tree"] = "root"
    start: Probability = 0.0


_GAME_SETTINGS = {
    "exploration",
    "slip",
    "symmetries",
    "tactics",
    "draw",
    "probabilities",
    "search",
    "patience",
    "replay",
    "scale",
}
_TASK_SETTINGS = {
    "n",
    "traces",
    "residual",
    "target",
    "costs",
    "horizon",
    "visits",
    "importance",
    "values",
}


class TaskRule(NamedTuple):
    """A task's learner in the core's terms."""

    bootstrap: str  # a member of _core.Bootstrap
    backup: str  # a member of _core.Backup
    steps: int = 1
    lam: Rate = 1.0
    doubled: bool = False
    estimates: int = 1  # of each value, side by side in one model
    importance: str | None = None  # a member of _core.Importance
    second_step_size: Rate = 0.0
    planning: tuple[int, float, float] = (0, 0, 0)  # steps, bonus and threshold

    @property
    def has_twin(self) -> bool:
        """A target network, or gradient TD's second weights."""
        return self.backup in ("replay", "gtd2", "tdc")

    @property
    def has_model(self) -> bool:
        return self.backup in ("dyna", "sweeping")


def _multi_step_rule(learner: TD | _ActionValues, bootstrap: str) -> TaskRule:
    if (learner.lam != 0) + (learner.n > 1) + learner.residual > 1:
        raise ValueError("lam, n and residual are different methods: set only one of them")
    backup = "residual" if learner.residual else "steps"
    if learner.lam != 0:
        backup = learner.traces.replace("-", "_")
    return TaskRule(bootstrap, backup, learner.n, learner.lam)


class _Learner(Settings, frozen=True, kw_only=True):
    step_size: Rate | None = None
    optimizer: optimizers.Name | optimizers.Optimizer | None = None
    discount: Probability = 1.0

    def _lambda(self) -> Rate:
        return getattr(self, "lam", 1.0)

    @internal
    def task_rule(self) -> TaskRule:
        raise NotImplementedError

    def _validate(self) -> None:
        require_probability("lam", self._lambda())
        if getattr(self, "search", None) and getattr(self, "draw", 0):
            raise ValueError("search takes a game to be zero-sum, so a draw must be worth 0")
        if getattr(self, "slip", 0) and getattr(self, "exploration", None) == "learn":
            raise ValueError("exploration='learn' learns from the moves played, so it needs slip=0")

    @internal
    def require_fit_for(self, game: bool) -> None:
        kind, foreign = (
            ("games", _TASK_SETTINGS) if game else ("single-agent tasks", _GAME_SETTINGS)
        )
        if not isinstance(self, GameLearner if game else TaskLearner):
            raise ValueError(f"{type(self).__name__} is not a learner for {kind}")
        for field in msgspec.structs.fields(self):
            if field.name in foreign and getattr(self, field.name) != field.default:
                raise ValueError(f"the learner's setting {field.name!r} is not for {kind}")


class _ForGames(_Learner, frozen=True, kw_only=True):
    exploration: Exploration = "cut"
    tactics: bool | Literal["best"] = False
    draw: Annotated[float, Meta(ge=-1, le=1)] = 0.0
    probabilities: bool = False
    search: Search | None = None
    patience: Annotated[int, Meta(ge=1, le=10_000)] | None = None
    slip: Probability = 0.0
    symmetries: bool = False
    scale: Positive | None = None

    @internal
    def is_online(self) -> bool:
        """Whether it learns after each move, and not after each game."""
        return False

    @internal
    def learns_outcomes(self) -> bool:
        """Whether it can train a model whose output is the probability of each score."""
        return not (self.is_online() or self.draw)

    @internal
    def game_method(self) -> _core.Method:
        replay, search = getattr(self, "replay", None), self.search or Search(depth=1)
        return _core.Method(
            self.is_online(),
            native_rate(self._lambda()),
            native_rate(self.step_size or 0.0),
            _core.Exploration[self.exploration],
            replay.capacity if replay else 0,
            replay.ratio if replay else 0.0,
            search.depth,
            search.width or 0,
            _core.SearchTarget[search.learn],
            self.patience or 2**32 - 1,
            self.slip,
            self.symmetries,
            search.start,
        )


_Initial = Annotated[float, Meta(ge=-1e30, le=1e30)]
_Steps = Annotated[int, Meta(ge=1, le=100_000)]
Traces = Literal["accumulating", "replacing", "true-online"]


class _ForTasks(_Learner, frozen=True, kw_only=True):
    discount: Probability = 0.99
    initial: _Initial = 0.0
    costs: bool = False
    horizon: Count | None = None


# A struct has one line of bases, so the learners for both kinds repeat the settings of tasks.
class _ForBoth(_ForGames, frozen=True, kw_only=True):
    initial: _Initial = 0.0
    costs: bool = False
    horizon: Count | None = None
    target: Policy | None = None


class TD(_ForBoth, frozen=True, tag="td"):
    """Learns V by TD(λ), with online traces; TD(0) by default. After every step:

    δ = r + γ V(s') - V(s);  e = γλ e + ∇V(s);  w += α δ e
    """

    lam: Rate = 0.0
    n: _Steps = 1
    traces: Traces = "accumulating"
    residual: bool = False

    def is_online(self) -> bool:
        return True

    def task_rule(self) -> TaskRule:
        return _multi_step_rule(self, "state")


class LambdaReturn(_ForGames, frozen=True, tag="lambda-return"):
    """After each game, moves each value towards G(t) = γ ((1 - λ) V(s') + λ G(t + 1)).

    It costs one update a step whatever λ is, and an MLP learns it in minibatches.
    """

    lam: Rate = 0.7
    replay: Replay | None = None
    initial: _Initial | None = None


class MonteCarlo(_ForBoth, frozen=True, kw_only=True, tag="monte-carlo"):
    """After each game or episode, moves each value towards the discounted result.

    On a task it learns the `values` Q or V, from the first of its `visits` or from every one.
    With a `target` policy, whose ratios to the behaviour multiply to ρ, `importance` chooses
    between Σ ρ G / n ("ordinary") and Σ ρ G / Σ ρ ("weighted").
    """

    exploration: Exploration = "learn"
    replay: Replay | None = None
    visits: Literal["every", "first"] = "every"
    values: Literal["Q", "V"] = "Q"
    importance: Literal["ordinary", "weighted"] | None = None

    def task_rule(self) -> TaskRule:
        bootstrap = "state" if self.values == "V" else "sampled"
        return TaskRule(bootstrap, f"{self.visits}_visit", importance=self.importance)


class _ActionValues(_ForTasks, frozen=True):
    lam: Rate = 0.0
    n: _Steps = 1
    traces: Traces = "accumulating"
    residual: bool = False


class Sarsa(_ActionValues, frozen=True, kw_only=True, tag="sarsa"):
    """Learns Q from the next action taken: δ = r + γ Q(s', a') - Q(s, a).

    With a `target` policy it learns that policy's values, by importance weights.
    """

    target: Policy | None = None

    def task_rule(self) -> TaskRule:
        return _multi_step_rule(self, "sampled")


class ExpectedSarsa(_ActionValues, frozen=True, kw_only=True, tag="expected-sarsa"):
    """Learns Q from the mean over next actions: δ = r + γ Σ π(a' | s') Q(s', a') - Q(s, a).

    π is `target`, or else the agent's policy.
    """

    target: Policy | None = None

    def task_rule(self) -> TaskRule:
        return _multi_step_rule(self, "expected")


class QLearning(_ActionValues, frozen=True, kw_only=True, tag="q-learning"):
    """Learns Q from the best next action: δ = r + γ max Q(s', ·) - Q(s, a).

    With `lam` or `n` it is Watkins' method, in which exploring cuts the trace.
    With `double`, one of two estimates picks the action and the other values it.
    """

    double: bool = False

    def task_rule(self) -> TaskRule:
        rule = _multi_step_rule(self, "best")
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
    capacity: _Capacity = 100_000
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


GameLearner = TD | LambdaReturn | MonteCarlo
ReplayLearner = DQN | Custom
TaskLearner = (
    TD
    | MonteCarlo
    | Sarsa
    | ExpectedSarsa
    | QLearning
    | GTD2
    | TDC
    | DifferentialSarsa
    | DynaQ
    | DynaQPlus
    | PrioritizedSweeping
    | ReplayLearner
)
Learner = GameLearner | TaskLearner
