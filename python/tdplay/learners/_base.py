"""What the learners of games and of tasks share."""

from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import Meta

from tdplay import optimizers
from tdplay._util.settings import Probability, Settings
from tdplay._util.visibility import internal
from tdplay.schedules import Rate, require_probability

Capacity = Annotated[int, Meta(ge=1, le=2**31)]
Initial = Annotated[float, Meta(ge=-1e30, le=1e30)]
Steps = Annotated[int, Meta(ge=1, le=100_000)]
Traces = Literal["accumulating", "replacing", "true-online"]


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


def multi_step_rule(learner: Any, bootstrap: str) -> TaskRule:
    if (learner.lam != 0) + (learner.n > 1) + learner.residual > 1:
        raise ValueError("lam, n and residual are different methods: set only one of them")
    backup = "residual" if learner.residual else "steps"
    if learner.lam != 0:
        backup = learner.traces.replace("-", "_")
    return TaskRule(bootstrap, backup, learner.n, learner.lam)


class BaseLearner(Settings, frozen=True, kw_only=True):
    step_size: Rate | None = None
    optimizer: optimizers.Name | optimizers.Optimizer | None = None
    discount: Probability = 1.0

    def _lambda(self) -> Rate:
        return getattr(self, "lam", 1.0)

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
        if not hasattr(self, "game_method" if game else "task_rule"):
            raise ValueError(f"{type(self).__name__} is not a learner for {kind}")
        for field in msgspec.structs.fields(self):
            if field.name in foreign and getattr(self, field.name) != field.default:
                raise ValueError(f"the learner's setting {field.name!r} is not for {kind}")
