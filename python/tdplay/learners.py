"""Learners: what each position's value is moved towards, and how fast."""

from typing import Annotated, ClassVar, Literal

from msgspec import Meta

from tdplay import _core, optimizers
from tdplay._settings import Settings, Share, checked
from tdplay.schedules import Rate, native_rate, require_share

Exploration = Literal["cut", "skip", "learn"]


class Replay(Settings, frozen=True):
    """Keeps the last `capacity` samples, and learns `ratio` of them again for each new one."""

    capacity: Annotated[int, Meta(ge=1, le=2**31)] = 100_000
    ratio: Annotated[float, Meta(gt=0, le=100)] = 1.0


class Search(Settings, frozen=True):
    """Values moves in training by looking `depth` moves ahead, into the best `width` of them.

    Dice are averaged exactly. `learn` says which positions learn: the one moved to ("root"), the
    end of its main line ("leaf", TD-Leaf), or all that were looked into ("tree", TreeStrap).
    """

    depth: Annotated[int, Meta(ge=1, le=12)] = 2
    width: Annotated[int, Meta(ge=1, le=10_000)] | None = None
    learn: Literal["root", "leaf", "tree"] = "root"


class _Learner(Settings, frozen=True, kw_only=True):
    step_size: Rate | None = None
    optimizer: optimizers.Name | optimizers.Optimizer | None = None
    discount: Share = 1.0
    exploration: Exploration = "cut"
    tactics: bool = False
    draw: Annotated[float, Meta(ge=-1, le=1)] = 0.0
    probabilities: bool = False
    search: Search | None = None
    patience: Annotated[int, Meta(ge=1, le=10_000)] | None = None

    _online: ClassVar[bool] = False

    def _lambda(self) -> Rate:
        return getattr(self, "lam", 1.0)

    def _replay(self) -> Replay | None:
        return getattr(self, "replay", None)

    def _optimizer(self, default: optimizers.Name) -> optimizers.Optimizer:
        chosen = self.optimizer or default
        if not isinstance(chosen, str):
            return chosen
        named: optimizers.Optimizer = checked("optimizer", {"type": chosen}, optimizers.Optimizer)
        return named

    def _validate(self) -> None:
        require_share("lam", self._lambda())
        if self.search and self.draw:
            raise ValueError("search takes a game to be zero-sum, so a draw must be worth 0")

    def _native(self) -> _core.Method:
        replay, search = self._replay(), self.search or Search(depth=1)
        return _core.Method(
            self._online,
            native_rate(self._lambda()),
            native_rate(self.step_size or 0.0),
            _core.Exploration[self.exploration],
            replay.capacity if replay else 0,
            replay.ratio if replay else 0.0,
            search.depth,
            search.width or 0,
            _core.Lesson[search.learn],
            self.patience or 2**32 - 1,
        )


class TD(_Learner, frozen=True, tag="td"):
    """TD(λ) with online accumulating traces; TD(0) by default. After every move:

    δ = γ V(s') - V(s);  e = γλ e + ∇V(s);  w += α δ e
    """

    lam: Rate = 0.0

    _online = True


class LambdaReturn(_Learner, frozen=True, tag="lambda-return"):
    """After each game, moves each value towards G(t) = γ ((1 - λ) V(s') + λ G(t + 1)).

    It costs one update a step whatever λ is, and an MLP learns it in minibatches.
    """

    lam: Rate = 0.7
    replay: Replay | None = None


class MonteCarlo(_Learner, frozen=True, kw_only=True, tag="monte-carlo"):
    """After each game, moves each value towards the discounted result."""

    exploration: Exploration = "learn"
    replay: Replay | None = None


Learner = TD | LambdaReturn | MonteCarlo
