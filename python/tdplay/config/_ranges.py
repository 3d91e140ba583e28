"""Fits a preset's features to the numbers that a task gives, where its bounds say little."""

import math

import numpy as np
from msgspec.structs import replace

from tdplay.envs import Env
from tdplay.features import Features, Raw, Tiles

_SAMPLE_STEPS = 1000
_NARROW = 4  # bounds this close together are about as wide as a model's inputs should be
_LOOSE = 4  # how many times wider than their numbers bounds must be, to be set aside
_MARGIN = 100  # tiles go on for this many times the range seen, since random play sees only part
_MOST_SEPARATE = 64  # more numbers than this are a screen or a memory, and share one range


def fitted_to_range(features: Features, env: Env) -> Features:
    """Tiles or scaled inputs as fine as the numbers that random play meets."""
    axes = env.spec.axes
    low, high = np.array([axis.bounds for axis in axes], float).T
    bounded = np.isfinite(high - low) & (high > low) & [not axis.discrete for axis in axes]
    wide = bounded & (high - low > _NARROW)
    if not (isinstance(features, Tiles | Raw) and wide.any()):
        return features
    seen = env.range_seen(_SAMPLE_STEPS)
    if seen is None:
        return features
    least, most = seen
    if len(axes) > _MOST_SEPARATE:
        least, most = np.full(len(axes), least[wide].min()), np.full(len(axes), most[wide].max())
    spread = most - least
    loose = wide & (spread > 0) & (spread * _LOOSE < high - low) & (low <= least) & (most <= high)
    if not loose.any():
        return features
    # Bounds of ±1 leave a number as it is.
    low, high = np.where(bounded, low, -1), np.where(bounded, high, 1)
    margin = _MARGIN * spread if isinstance(features, Tiles) else 0
    low = np.where(loose, np.maximum(low, least - margin), low)
    high = np.where(loose, np.minimum(high, most + margin), high)
    features = replace(features, low=tuple(low.tolist()), high=tuple(high.tolist()))
    if isinstance(features, Raw):
        return features
    ranges = np.divide(high - low, spread, out=np.ones(len(axes)), where=loose)
    return replace(features, tiles=tuple(map(math.ceil, ranges * features.tiles)))
