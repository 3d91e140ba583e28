"""What a row yields: a ratio of two speeds, or a score over training seeds."""

import statistics
from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    """A floor, or a ceiling, for a figure."""

    bound: float
    ceiling: bool = False

    def met_by(self, value: float) -> bool:
        return value <= self.bound if self.ceiling else value >= self.bound


@dataclass(frozen=True)
class Comparison:
    """Our rate and a peer's in each repeat. Its value is the ratio of the medians."""

    label: str
    unit: str
    our_rates: list[float]
    peer: str
    peer_rates: list[float]
    target: Target

    @property
    def value(self) -> float:
        return statistics.median(self.our_rates) / statistics.median(self.peer_rates)

    @property
    def met(self) -> bool:
        return self.target.met_by(self.value)


@dataclass(frozen=True)
class Score:
    """One figure for each training seed. Its value is their mean."""

    label: str
    unit: str
    samples: list[float]
    target: Target | None = None
    every_seed: bool = False
    """Whether each seed must meet the target, and not just the mean."""
    spare_seeds: int = 0
    """How many of them may miss it all the same."""
    error: float | None = None
    """The standard error of the mean that comes from the luck of the games."""
    decimals: int = 1

    @property
    def value(self) -> float:
        return statistics.fmean(self.samples)

    @property
    def met(self) -> bool | None:
        if self.target is None:
            return None
        judged = self.samples if self.every_seed else [self.value]
        return sum(not self.target.met_by(value) for value in judged) <= self.spare_seeds


Result = Comparison | Score
