"""A learning curve over several seeds."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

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
