"""How a gradient changes the weights. Each touches only the rows of the active inputs."""

from typing import ClassVar, Literal

import msgspec

from tdplay import _core
from tdplay._util.settings import Decay, NonNegative, Positive, Settings, checked
from tdplay._util.visibility import internal

__all__ = ["SGD", "Adagrad", "Adam", "Average", "Momentum", "TemporalCoherence"]


class _Optimizer(Settings, frozen=True):
    # The default step; and whether it is shared out among the active inputs, as it must be where
    # the change grows with the gradient.
    _step: ClassVar[float] = 0.2
    _shared: ClassVar[bool] = True

    @internal
    def default_step(self, active: int, summed: int) -> float:
        """`summed` is how many samples' gradients one update adds up."""
        return self._step / (active * summed**0.5 if self._shared else 1)

    @internal
    def native(self) -> _core.Optimizer:
        rule = _core.Rule[str(self.__struct_config__.tag)]
        return _core.Optimizer(rule, **msgspec.structs.asdict(self))


class SGD(_Optimizer, frozen=True, tag="sgd"):
    """Plain gradient steps: w += α g."""


class Momentum(_Optimizer, frozen=True, tag="momentum"):
    """Steps along a decaying sum of gradients: m = decay m + g;  w += α m."""

    decay: Decay = 0.9

    _step = 0.02


class Adagrad(_Optimizer, frozen=True, tag="adagrad"):
    """Smaller steps for weights that change often: s += g²;  w += α g / (√s + epsilon)."""

    epsilon: Positive = 0.01

    _step = 0.05
    _shared = False


class Adam(_Optimizer, frozen=True, tag="adam"):
    """Kingma and Ba's rule. The moments of inactive rows do not decay.

    Update number k first takes a share α `shrinkage` / √k off each weight that it touches.
    """

    decay: Decay = 0.9
    square_decay: Decay = 0.999
    epsilon: Positive = 1e-8
    shrinkage: NonNegative = 0.0

    _step = 0.001
    _shared = False


class TemporalCoherence(_Optimizer, frozen=True, tag="coherence"):
    """Larger steps for weights whose gradients agree.

    w += α r g, where r = |Σg| / Σ|g| over the weight's earlier gradients.
    With a `sharpness` above 0, r becomes exp(sharpness (r - 1)).
    """

    sharpness: NonNegative = 0.0

    _step = 0.5


class Average(_Optimizer, frozen=True, tag="average"):
    """Sample averages: n += 1;  w += α g / n.

    In a table, with α = 1, a value is the mean of its targets.
    """

    _step = 1.0


Optimizer = Average | SGD | Momentum | Adagrad | Adam | TemporalCoherence
Name = Literal["sgd", "momentum", "adagrad", "adam", "coherence", "average"]


def as_optimizer(chosen: Name | Optimizer) -> Optimizer:
    """A name stands for that optimiser with its defaults."""
    return checked("optimizer", {"type": chosen}, Optimizer) if isinstance(chosen, str) else chosen
