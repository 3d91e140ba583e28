"""Rollouts, and reviews of played games. See docs/study.md."""

from tdplay.study._review import Decision, Review, Summary, review
from tdplay.study._rollout import Rollout, rollout

__all__ = ["Decision", "Review", "Rollout", "Summary", "review", "rollout"]
