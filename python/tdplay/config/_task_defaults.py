"""Fits the general presets to a task's observations."""

import math

import numpy as np
from msgspec.structs import replace

from tdplay.config._config import Config
from tdplay.envs import Env
from tdplay.features import Planes, Tiles
from tdplay.learners import DQN
from tdplay.models import Patterns

_SAMPLE_STEPS = 1000
_NARROW = 4  # bounds this close together are taken at their word
_LOOSE = 4  # how many times wider than their numbers bounds must be, to be set aside
_MARGIN = 100  # tiles go on for this many times the range seen, since random play sees only part
_FEW_NUMBERS = 64  # more are a screen or a memory
_REPLAY_BYTES = 2**28
_NARROWEST_GRID, _WIDEST_GRID, _MOST_CHANNELS, _MOST_GRID_NUMBERS = 3, 20, 26, 3600


def with_patterns(config: Config, env: Env) -> Config:
    """For a small grid of channels that are each on or off. The channels are its shortest side."""
    if len(env.shape) != 3 or not env.shows_bytes:
        return config
    channels_first = env.shape[0] < min(env.shape[1:])
    rows, columns = env.shape[1:] if channels_first else env.shape[:2]
    is_grid = min(rows, columns) >= _NARROWEST_GRID and max(rows, columns) <= _WIDEST_GRID
    numbers = len(env.spec.axes)
    is_small = numbers <= min(_MOST_CHANNELS * rows * columns, _MOST_GRID_NUMBERS)
    if not (is_grid and is_small and all(axis.bounds == (0, 1) for axis in env.spec.axes)):
        return config
    model = Patterns(hidden=(128, 64), channels=16, length=5)
    # An update costs about four times as much, and teaches far more.
    slower = config.updated({"learner": {"updates": 3, "step_size": {"start": 0.0005}}})
    return replace(slower, features=Planes(rows, columns, channels_first), model=model)


def with_affordable_replay(config: Config, env: Env) -> Config:
    learner, numbers = config.learner, len(env.spec.axes)
    if not isinstance(learner, DQN) or numbers <= _FEW_NUMBERS:
        return config
    record_bytes = 2 * numbers * (1 if env.shows_bytes else 4)
    capacity = min(learner.capacity, max(learner.start, _REPLAY_BYTES // record_bytes))
    return replace(config, learner=replace(learner, capacity=capacity, packed=env.shows_bytes))


def fitted_to_range(features: Tiles, env: Env) -> Tiles:
    """Tiles as fine as the numbers that random play meets, where the bounds say little."""
    axes = env.spec.axes
    low, high = np.array([axis.bounds for axis in axes], float).T
    bounded = np.isfinite(high - low) & (high > low) & [not axis.discrete for axis in axes]
    wide = bounded & (high - low > _NARROW)
    if not wide.any():
        return features
    seen = env.range_seen(_SAMPLE_STEPS)
    if seen is None:
        return features
    least, most = seen
    spread = most - least
    loose = wide & (spread > 0) & (spread * _LOOSE < high - low) & (low <= least) & (most <= high)
    if not loose.any():
        return features
    margin = _MARGIN * spread
    low = np.where(loose, np.maximum(low, least - margin), low)
    high = np.where(loose, np.minimum(high, most + margin), high)
    features = replace(features, low=tuple(low.tolist()), high=tuple(high.tolist()))
    ranges = np.divide(high - low, spread, out=np.ones(len(axes)), where=loose)
    return replace(features, tiles=tuple(map(math.ceil, ranges * features.tiles)))
