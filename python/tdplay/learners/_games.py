"""The learners of games. `TD` and `MonteCarlo` also serve tasks."""

from typing import Annotated, Literal

from msgspec import Meta

from tdplay import _core
from tdplay._util.settings import Count, Positive, Probability, Settings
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
from tdplay.schedules import Rate, native_rate

Exploration = Literal["cut", "skip", "learn", "correct"]


class Replay(Settings, frozen=True):
    """Keeps the last `capacity` samples, and learns `ratio` of them again for each new one.

    It is left out once the agent's whole budget is likely to be over `most_steps` steps.
    """

    capacity: Capacity = 100_000
    ratio: Annotated[float, Meta(gt=0, le=100)] = 1.0
    most_steps: Count | None = None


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


class _ForGames(BaseLearner, frozen=True, kw_only=True):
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


# A struct has one line of bases, so the learners for both kinds repeat the settings of tasks.
class _ForBoth(_ForGames, frozen=True, kw_only=True):
    initial: Initial = 0.0
    costs: bool = False
    horizon: Count | None = None
    target: Policy | None = None

    @internal
    def task_rule(self) -> TaskRule:
        raise NotImplementedError


class TD(_ForBoth, frozen=True, tag="td"):
    """Learns V by TD(λ), with online traces; TD(0) by default. After every step:

    δ = r + γ V(s') - V(s);  e = γλ e + ∇V(s);  w += α δ e
    """

    lam: Rate = 0.0
    n: Steps = 1
    traces: Traces = "accumulating"
    residual: bool = False

    def is_online(self) -> bool:
        return True

    def task_rule(self) -> TaskRule:
        return multi_step_rule(self, "state")


class LambdaReturn(_ForGames, frozen=True, tag="lambda-return"):
    """After each game, moves each value towards G(t) = γ ((1 - λ) V(s') + λ G(t + 1)).

    It costs one update a step whatever λ is, and an MLP learns it in minibatches.
    """

    lam: Rate = 0.7
    replay: Replay | None = None
    initial: Initial | None = None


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
