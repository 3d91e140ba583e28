"""Models: from an encoder's inputs to a value for the side to move."""

from itertools import pairwise
from typing import Annotated, Any, Literal

from msgspec import Meta

from tdplay._util.settings import Count, Settings
from tdplay._util.visibility import internal

__all__ = ["MLP", "Linear", "Patterns", "Regressor", "Table"]

Output = Literal["identity", "tanh", "logistic", "outcomes"]


class Table(Settings, frozen=True, tag="table"):
    """One value for each visited state, within `megabytes` of memory.

    An unvisited state is worth 0. When the table is full, a new state replaces one that has not
    been learnt again lately (the clock rule).
    """

    megabytes: Annotated[float, Meta(ge=0.01, le=32_768)] = 256.0
    output: Output = "identity"


class Linear(Settings, frozen=True, tag="linear"):
    """A weighted sum of the inputs, with weights that start at 0.

    The output is by default "tanh" for a game and "identity" for a task, as it is for an MLP.
    """

    output: Output | None = None


_Width = Annotated[int, Meta(ge=1, le=65_536)]
_Layers = Annotated[tuple[_Width, ...], Meta(min_length=1, max_length=100)]


class MLP(Settings, frozen=True, tag="mlp"):
    """A multilayer perceptron. One update sums the gradients of `batch_size` samples.

    A "gated" one has rectifiers, and multiplies each in its first layer by a second weighted sum.
    """

    hidden: _Layers = (64,)
    activation: Literal["relu", "tanh", "sigmoid", "gated"] = "relu"
    output: Output | None = None
    batch_size: Annotated[int, Meta(ge=1, le=65_536)] = 64

    @internal
    def weight_count(self, inputs: int) -> int:
        """How many weights are stored, given that each layer is padded to 16 units."""
        widths = [-(-units // 16) * 16 for units in self.hidden]
        gates = inputs * widths[0] if self.activation == "gated" else 0
        return gates + sum(before * after for before, after in pairwise([inputs, *widths]))


class Patterns(MLP, frozen=True, tag="patterns"):
    """An MLP over a board, which also sees local patterns that all cells share.

    Each cell has five patterns: the four lines of `length` cells through it, and the block around
    it. Their embeddings of `channels` numbers are added, rectified, and summed over the board. It
    takes `OneHot` or `Unary` features. Lines are shorter where cells have many states.

    With `grows`, a long budget doubles the channels and the first layer, once or twice.
    """

    hidden: _Layers = (128, 32)
    channels: Annotated[int, Meta(ge=16, le=1024, multiple_of=16)] = 32
    length: Literal[1, 3, 5, 7, 9] = 7
    grows: bool = False

    def _validate(self) -> None:
        if self.grows and self.activation == "gated":
            raise ValueError("a gated network cannot grow: set grows=False")


class Regressor(Settings, frozen=True, tag="regressor"):
    """Any object with `fit` and `predict`, which is fitted in place. See docs/fitting.md.

    `train` plays `batch` games or episodes between fits. Without `partial_fit`, each fit is to the
    last `window` samples. `fitted` says that the estimator can predict already. `sparse` gives it
    SciPy matrices. `crossed` gives each of a task's actions inputs of its own.
    """

    estimator: Any
    batch: Count | None = None
    window: Count = 200_000
    fitted: bool = False
    sparse: bool = False
    crossed: bool = True
    output: Literal["identity"] = "identity"

    def _validate(self) -> None:
        if not _is_estimator(self.estimator):
            raise ValueError(
                f"a regressor is an object with fit and predict methods, not {self.estimator!r}"
            )


Model = Table | Linear | MLP | Patterns | Regressor


def _is_estimator(model: object) -> bool:
    methods = (getattr(model, name, None) for name in ("fit", "predict"))
    return not isinstance(model, type) and all(map(callable, methods))


def as_model(model: Any) -> Any:
    """A bare estimator is a `Regressor`."""
    return Regressor(model) if _is_estimator(model) else model
