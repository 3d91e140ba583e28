"""Supervised learners as value learners: fitted methods, distillation and move prediction."""

from tdplay.fitting.distillation import distill
from tdplay.fitting.move_predictor import MovePredictor, accuracy
from tdplay.fitting.pytorch import TorchRegressor
from tdplay.fitting.recorded import FitReport

__all__ = ["FitReport", "MovePredictor", "TorchRegressor", "accuracy", "distill"]
