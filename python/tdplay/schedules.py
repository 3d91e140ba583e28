"""Rates that change as an agent learns. Any rate takes one of these or a number.

A schedule counts `steps` or `games` over the agent's whole life. With neither, it spans the budget.
"""

from typing import ClassVar

from tdplay import _core
from tdplay._util.settings import Count, NonNegative, Positive, Settings
from tdplay._util.visibility import internal

__all__ = ["Exponential", "InverseTime", "Linear", "Polynomial"]


class _Schedule(Settings, frozen=True):
    start: NonNegative
    end: NonNegative = 0.0
    steps: Count | None = None
    games: Count | None = None

    _curve: ClassVar[_core.Curve]

    def at(self, time: float) -> float:
        """The rate after that many steps or games, or at that share of the budget."""
        return self.native().at(time)

    def _validate(self) -> None:
        if self.steps and self.games:
            raise ValueError("a schedule counts steps or games, not both")

    @internal
    def native(self) -> _core.Schedule:
        unit = _core.Unit["steps" if self.steps else "games" if self.games else "budget"]
        span = self.steps or self.games or 1
        power = getattr(self, "power", 1.0)
        return _core.Schedule(self._curve, self.start, self.end, unit, span, power)


class Linear(_Schedule, frozen=True, tag="linear"):
    """Goes from `start` to `end` in equal steps, and stays there."""

    _curve = _core.Curve.linear


class Polynomial(_Schedule, frozen=True, tag="polynomial"):
    """start + (end - start) (t / T) ** power. Above a power of 1 it stays longer near `start`."""

    power: Positive = 2.0

    _curve = _core.Curve.linear


class Exponential(_Schedule, frozen=True, tag="exponential"):
    """Goes from `start` to `end` in equal ratios, and stays there."""

    _curve = _core.Curve.exponential

    def _validate(self) -> None:
        super()._validate()
        if not (self.start and self.end):
            raise ValueError("an exponential schedule needs a start and an end above 0")


class InverseTime(_Schedule, frozen=True, tag="inverse-time"):
    """end + (start - end) / (1 + t / T) ** power, where T is `steps` or `games`."""

    power: Positive = 1.0

    _curve = _core.Curve.inverse_time

    def _validate(self) -> None:
        super()._validate()
        if not (self.steps or self.games):
            raise ValueError("InverseTime needs steps or games: the time in which it halves")


Rate = NonNegative | Linear | Polynomial | Exponential | InverseTime


def native_rate(rate: Rate) -> _core.Schedule:
    if isinstance(rate, _Schedule):
        return rate.native()
    return _core.Schedule(_core.Curve.constant, rate, rate, _core.Unit.budget, 1, 1)


def spans_budget(rate: object) -> bool:
    return isinstance(rate, _Schedule) and not (rate.steps or rate.games)


def require_probability(name: str, rate: Rate) -> None:
    if (max(rate.start, rate.end) if isinstance(rate, _Schedule) else rate) > 1:
        raise ValueError(f"{name} must stay between 0 and 1, but it is {rate!r}")
