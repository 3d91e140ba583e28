"""Run folders: training that leaves its agent, settings and metrics on disk, and can be resumed."""

from tdplay.agents._loading import AGENT, load_agent, load_player
from tdplay.runs._folder import (
    CONFIG,
    CURVE,
    METRICS,
    RunFolder,
    create,
    finished_agents,
    read_metrics,
    reopen,
)
from tdplay.runs._measuring import strength
from tdplay.runs._settings import RunSettings, read_layer

__all__ = [
    "AGENT",
    "CONFIG",
    "CURVE",
    "METRICS",
    "RunFolder",
    "RunSettings",
    "create",
    "finished_agents",
    "load_agent",
    "load_player",
    "read_layer",
    "read_metrics",
    "reopen",
    "strength",
]
