"""Measurements of training, as rows, curves and TensorBoard events."""
