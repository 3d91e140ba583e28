"""Agents, and loading them."""

from tdplay.agents._agent import Agent, GameAgent, TaskAgent, unpickle_agent
from tdplay.agents._loading import load
from tdplay.agents._shipped import pretrained

__all__ = ["Agent", "GameAgent", "TaskAgent", "load", "pretrained", "unpickle_agent"]
