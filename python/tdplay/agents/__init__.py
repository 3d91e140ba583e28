"""Agents, and loading them."""

from tdplay.agents._agent import Agent, GameAgent, TaskAgent, unpickle_agent
from tdplay.agents._loading import load

__all__ = ["Agent", "GameAgent", "TaskAgent", "load", "unpickle_agent"]
