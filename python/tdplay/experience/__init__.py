"""Recorded experience: whole games, and the transitions of a task."""

from tdplay.experience._batch import Batch
from tdplay.experience._games import Games, RecordedGame
from tdplay.experience._loading import load
from tdplay.experience._reading import Records, Skipped, SkippedGamesWarning, read_games
from tdplay.experience._transitions import Transitions

__all__ = [
    "Batch",
    "Games",
    "RecordedGame",
    "Records",
    "Skipped",
    "SkippedGamesWarning",
    "Transitions",
    "load",
    "read_games",
]
