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
