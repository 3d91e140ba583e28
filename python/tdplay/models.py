"""Models: from an encoder's inputs to a value for the side to move."""

from itertools import pairwise
from typing import Annotated, Literal

from msgspec import Meta

from tdplay._settings import Settings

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


class MLP(Settings, frozen=True, tag="mlp"):
    """A multilayer perceptron. One update sums the gradients of `batch_size` samples."""

    hidden: Annotated[tuple[_Width, ...], Meta(min_length=1, max_length=100)] = (64,)
    activation: Literal["relu", "tanh", "sigmoid"] = "relu"
    output: Output | None = None
    batch_size: Annotated[int, Meta(ge=1, le=65_536)] = 64

    def _weights(self, inputs: int) -> int:
        """How many weights are stored, given that each layer is padded to 16 units."""
        widths = [-(-units // 16) * 16 for units in self.hidden]
        return sum(before * after for before, after in pairwise([inputs, *widths]))


Model = Table | Linear | MLP
