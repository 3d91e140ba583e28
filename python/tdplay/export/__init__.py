"""Writes agents in forms that run without tdplay. See docs/export.md."""

from tdplay.export._connectx import to_connectx
from tdplay.export._onnx import to_onnx

__all__ = ["to_connectx", "to_onnx"]
