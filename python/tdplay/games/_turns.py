"""The course of a game against a person, in the terminal or in a browser."""

import random
from typing import NamedTuple

from tdplay.games._game import Position

_MARGINS = {2: " a gammon (2 points)", 3: " a backgammon (3 points)"}


class Turn(NamedTuple):
    position: Position
    number: int = 0

    def play(self, move: str) -> Turn:
        return Turn(self.position.play(move), self.number + 1)

    def rolled(self, seed: int) -> Turn:
        """The dice depend on the turn's number alone, so an undo does not change them."""
        position, dice = self.position, random.Random(f"{seed}/{self.number}")
        while chances := position.chances():
            [position] = dice.choices(*zip(*chances, strict=True))
        return Turn(position, self.number)


def verdict(end: Position, seat: int) -> str:
    """How a finished game went for the person in `seat`."""
    own, others = end.scores[seat], end.scores[:seat] + end.scores[seat + 1 :]
    if not others:
        return f"You scored {own:,.10g}."
    score = own if len(others) == 1 else own - max(others)
    margin = _MARGINS.get(int(abs(score)), "") if end.game.entry.is_backgammon else ""
    if end.game.is_scoring and score:
        margin = f" by {abs(score):,.10g}"
    return f"You win{margin}!" if score > 0 else f"You lose{margin}." if score < 0 else "A draw."
