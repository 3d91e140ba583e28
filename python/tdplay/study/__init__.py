"""Rollouts, and reviews of played games. See docs/study.md."""

from tdplay.study._review import Review, review
from tdplay.study._rollout import Rollout, rollout
from tdplay.study._rows import Decision, Summary

__all__ = ["Decision", "Review", "Rollout", "Summary", "review", "rollout"]
