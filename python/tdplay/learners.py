"""Learners: what each value is moved towards, and how fast.

`TD` and `MonteCarlo` serve games and single-agent tasks. `LambdaReturn` is for games, and the rest
are for tasks. docs/parts.md and docs/tasks.md say which settings belong to which.
"""

from typing import Annotated, Literal, NamedTuple

import msgspec
from msgspec import Meta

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
    "TD",
    "ExpectedSarsa",
    "LambdaReturn",
    "MonteCarlo",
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
    capacity: int = 0  # of a replay buffer, which comes with a target network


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

    @internal
    def replay_plan(self, batch_size: int) -> _core.ReplayPlan:
        return _core.ReplayPlan(0, 0, 0, 1, 1, 1, 0)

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
    """

    exploration: Exploration = "learn"
    replay: Replay | None = None
    visits: Literal["every", "first"] = "every"
    values: Literal["Q", "V"] = "Q"

    def task_rule(self) -> TaskRule:
        return TaskRule("state" if self.values == "V" else "sampled", f"{self.visits}_visit")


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


class DQN(_ForTasks, frozen=True, kw_only=True, tag="dqn"):
    """Q-learning from a replay buffer of `capacity`, towards a target network.

    After `start` steps, every `every` steps it makes `updates` updates on minibatches. The target
    is copied every `target_every` steps. The loss is the squared error, so values are means. With
    `huber` it turns linear at that error, which discounts rare large rewards.
    """

    capacity: _Capacity = 100_000
    start: NonNegativeInt = 1000
    every: Count = 4
    updates: Annotated[int, Meta(ge=1, le=10**6)] = 1
    target_every: Count = 500
    huber: NonNegative = 0.0
    double: bool = False

    def task_rule(self) -> TaskRule:
        return TaskRule("best", "replay", doubled=self.double, capacity=self.capacity)

    def replay_plan(self, batch_size: int) -> _core.ReplayPlan:
        timing = self.start, self.every, self.updates, self.target_every
        return _core.ReplayPlan(self.capacity, batch_size, *timing, self.huber)


GameLearner = TD | LambdaReturn | MonteCarlo
TaskLearner = TD | MonteCarlo | Sarsa | ExpectedSarsa | QLearning | DQN
Learner = GameLearner | TaskLearner
