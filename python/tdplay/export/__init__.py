"""Writes agents in forms that run without tdplay. See docs/export.md."""

from tdplay.export._onnx import to_onnx
from tdplay.export._program import Program, to_connectx, to_program

__all__ = ["Program", "to_connectx", "to_onnx", "to_program"]
