"""A learning curve over several seeds."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

_RESAMPLES = 2000

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Curve:
    """The mean of one metric over seeds, and its 95% interval."""

    label: str
    metric: str
    axis: str
    seeds: int
    x: Floats
    mean: Floats
    low: Floats
    high: Floats


def bootstrap_interval(samples: ArrayLike) -> tuple[Floats, Floats]:
    """The 95% percentile interval of the mean. Each row is one seed's, and is resampled whole."""
    values = np.asarray(samples, dtype=np.float64)
    seeds = len(values)
    draws = np.random.default_rng(0).multinomial(seeds, np.full(seeds, 1 / seeds), _RESAMPLES)
    low, high = np.percentile(draws @ values / seeds, [2.5, 97.5], axis=0)
    return low, high


def mean_interval(samples: ArrayLike) -> tuple[Floats, Floats]:
    """Student's 95% interval for the mean of each column. Each row is one seed's."""
    values = np.asarray(samples, dtype=np.float64)
    seeds, mean = len(values), values.mean(axis=0)
    if seeds == 1:
        return mean, mean
    # Where t = √(seeds - 1) tan θ, the density of θ is in proportion to cos θ ^ (seeds - 2).
    angles = np.linspace(0, np.pi / 2, 10_001)
    mass = np.cumsum(np.cos((angles[:-1] + angles[1:]) / 2) ** (seeds - 2))
    margin = np.tan(np.interp(0.95 * mass[-1], mass, angles[1:])) * values.std(axis=0)
    return mean - margin, mean + margin
