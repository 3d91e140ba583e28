"""The doubling cube in money play, from the probabilities of the outcomes.

Janowski's model (1993) blends two equities that can be worked out exactly: that with no cube, and
that with a cube in a game whose chances never jump. All equities are for one unit of the cube.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tdplay import _core
from tdplay.games._cube import Owner

# How far the blend leans to the second: GNU Backgammon's figure for positions with contact.
_EFFICIENCY = 0.68

type Chances = Sequence[float]  # of each whole score, lowest first
type BestMove = Callable[[_core.Position], tuple[_core.Position, Chances]]


@dataclass(frozen=True)
class CubeDecision:
    """Equities are for the side on roll, in points for each unit that the cube shows now."""

    double: bool
    take: bool  # whether the other side should take, if it is doubled
    no_double: float
    double_take: float
    double_pass: float = 1.0

    @property
    def doubled(self) -> float:
        """The equity of a double that is answered rightly."""
        return min(self.double_take, self.double_pass)


class Equities(NamedTuple):
    """Of one position, for each place that the cube could be."""

    centered: float
    player: float
    opponent: float

    def for_other_side(self) -> Equities:
        return Equities(-self.centered, -self.opponent, -self.player)

    def with_choice(self) -> Equities:
        """From those of not doubling now, to those of doubling where that is better."""
        doubled = min(2 * self.opponent, 1)
        return Equities(max(self.centered, doubled), max(self.player, doubled), self.opponent)

    def decision(self, owner: Owner) -> CubeDecision:
        waiting, taken = getattr(self, owner), 2 * self.opponent
        return CubeDecision(
            owner != "opponent" and min(taken, 1) > waiting, taken <= 1, waiting, taken
        )


def janowski(chances: Chances, jacoby: bool) -> Equities:
    """For the side that the chances are for."""
    middle = len(chances) // 2
    wins, losses = chances[middle + 1 :], chances[middle - 1 :: -1]
    won, lost = (sum(n * chance for n, chance in enumerate(each, 1)) for each in (wins, losses))
    p = sum(wins) + chances[middle] / 2
    win, loss = (
        total / sum(each) if sum(each) > 1e-9 else 1
        for total, each in ((won, wins), (lost, losses))
    )
    take_point, cash_point = (loss - 0.5) / (win + loss + 0.5), (loss + 1) / (win + loss + 0.5)

    def blend(dead: float, *corners: tuple[float, float]) -> float:
        at = next((n for n in range(1, len(corners)) if p <= corners[n][0]), len(corners) - 1)
        (x0, y0), (x1, y1) = corners[at - 1], corners[at]
        return _EFFICIENCY * (y0 + (y1 - y0) * (p - x0) / (x1 - x0)) + (1 - _EFFICIENCY) * dead

    take, cash, plain = (take_point, -1), (cash_point, 1), won - lost
    if jacoby:
        centered = blend(2 * p - 1, (0, -1), take, cash, (1, 1))
    else:
        centered = blend(plain, (0, -loss), take, cash, (1, win))
    return Equities(
        centered, blend(plain, (0, -loss), cash, (1, win)), blend(plain, (0, -loss), take, (1, win))
    )


def after_move(chances: Chances, jacoby: bool) -> Equities:
    """For the side that has just moved. The other may now double."""
    return janowski(chances[::-1], jacoby).with_choice().for_other_side()


def before_roll(position: _core.Position, depth: int, jacoby: bool, best: BestMove) -> Equities:
    """Of not doubling now: the mean over `depth` rolls, with the right cube action between them."""
    totals = [0.0, 0.0, 0.0]
    for rolled, chance in position.chances():
        after, chances = best(rolled)
        if (score := after.outcome()) is not None:
            equities = Equities(1 if jacoby else -score, -score, -score)
        elif depth > 1:
            equities = before_roll(after, depth - 1, jacoby, best).with_choice().for_other_side()
        else:
            equities = after_move(chances, jacoby)
        totals = [total + chance * each for total, each in zip(totals, equities, strict=True)]
    return Equities(*totals)
