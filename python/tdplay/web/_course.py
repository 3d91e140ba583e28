"""The course of a game on the page: its moves, and in backgammon the turns of the cube."""

from typing import NamedTuple

from tdplay.agents import GameAgent
from tdplay.games import Position
from tdplay.games._game import with_cube
from tdplay.games._turns import Turn, verdict

ROLL, DOUBLE, TAKE, DROP = "roll", "double", "take", "drop"


class Stage(NamedTuple):
    """`last` is the choice that led here, if it was about the cube."""

    turn: Turn
    last: str = ""

    @property
    def position(self) -> Position:
        return self.turn.position

    @property
    def is_over(self) -> bool:
        return self.last == DROP or self.position.outcome is not None

    @property
    def is_about_cube(self) -> bool:
        return not self.is_over and bool(self.position.chances())

    @property
    def decider(self) -> int:
        return 1 - self.position.mover if self.last == DOUBLE else self.position.mover

    def choices(self) -> list[str]:
        if self.is_about_cube:
            return [TAKE, DROP] if self.last == DOUBLE else [ROLL, DOUBLE]
        return self.position.legal_moves()

    def after(self, choice: str, seed: int, has_cube: bool) -> Stage:
        if self.is_over:
            raise ValueError("the game is over")
        if not self.is_about_cube:
            turn = self.turn.play(choice)
            may_double = has_cube and turn.position.cube.owner != "opponent"
            return Stage(turn if may_double else turn.rolled(seed))
        if choice not in self.choices():
            raise ValueError(f"the choices are {' and '.join(self.choices())}")
        if choice in (DOUBLE, DROP):
            return Stage(self.turn, choice)
        cube = self.position.cube.taken() if choice == TAKE else self.position.cube
        return Stage(self.turn._replace(position=with_cube(self.position, cube)).rolled(seed))

    def cube_values(self, agent: GameAgent) -> dict[str, float]:
        """Each choice's equity for the side that makes it."""
        found = agent.cube(self.position)
        if self.last == DOUBLE:
            return {TAKE: -found.double_take, DROP: -found.double_pass}
        return {ROLL: found.no_double, DOUBLE: found.doubled}

    def result(self, seat: int) -> str:
        """Empty unless the game has been won or lost."""
        if self.last == DROP:
            return "win" if self.position.mover == seat else "loss"
        lead = self.position.scores[seat] if self.is_over and self.position.game.players > 1 else 0
        return "win" if lead > 0 else "loss" if lead < 0 else ""

    def verdict(self, seat: int, has_cube: bool) -> str:
        if not has_cube:
            return verdict(self.position, seat)
        cube, score = self.position.cube, self.position.scores[seat] or 1
        points = cube.value * (1 if cube.jacoby and cube.owner == "centered" else abs(score))
        stake = f"{points:g} point{'s' * (points > 1)}"
        return f"You win {stake}!" if self.result(seat) == "win" else f"You lose {stake}."
