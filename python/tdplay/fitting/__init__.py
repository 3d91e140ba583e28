"""Supervised learners as value learners: fitted methods, distillation and move prediction."""

from tdplay._backends.training import FitReport
from tdplay.fitting.distillation import distill
from tdplay.fitting.move_predictor import MovePredictor, accuracy
from tdplay.fitting.pytorch import TorchRegressor

__all__ = ["FitReport", "MovePredictor", "TorchRegressor", "accuracy", "distill"]
