"""A grid of settings over many seeds, on local processes or a Dask cluster."""

from tdplay._metrics.curves import Curve
from tdplay.sweeps._curves import read_curves
from tdplay.sweeps._sweep import SweepResult, sweep

__all__ = ["Curve", "SweepResult", "read_curves", "sweep"]
