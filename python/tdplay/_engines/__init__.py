"""Outside programs as players. `players` exports the public names."""

from tdplay._engines.engine import Engine, is_command
from tdplay._engines.process import EngineError

__all__ = ["Engine", "EngineError", "is_command"]
