"""The rows of a review: each decision, and each player's record."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal, NamedTuple

from tdplay.games import Position

_MISTAKE, _BLUNDER = 0.04, 0.08
WORST_SHOWN = 5


class Decision(NamedTuple):
    """One choice. `loss` and `value` are for the `player` who made it."""

    game: int  # counted from 1
    number: int  # of the move in its game, counted from 1
    seat: int
    player: str
    kind: Literal["move", "cube"]
    played: str
    best: str
    loss: float
    value: float  # of the best choice
    position: Position

    @property
    def mark(self) -> str:
        """As in an annotated game: ? for a loss over 0.04, and ?? for a blunder, over 0.08."""
        return "?" * ((self.loss > _MISTAKE) + (self.loss > _BLUNDER))


class Summary(NamedTuple):
    """One player's record. The `error_rate` is the mean loss of a decision."""

    player: str
    decisions: int
    error_rate: float
    blunders: int
    worst: list[Decision]


def summarised(decisions: Iterable[Decision], worst: int = WORST_SHOWN) -> list[Summary]:
    by_player = defaultdict(list)
    for decision in decisions:
        by_player[decision.player].append(decision)
    return [
        Summary(
            player,
            len(own),
            sum(each.loss for each in own) / len(own),
            sum(each.loss > _BLUNDER for each in own),
            sorted((each for each in own if each.loss), key=lambda each: -each.loss)[:worst],
        )
        for player, own in by_player.items()
    ]
