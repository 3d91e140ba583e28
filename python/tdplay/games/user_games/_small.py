"""Lists every position of a game that has few."""

import graphlib
import random
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cache
from typing import Any

from tdplay.games._game import Game, Position
from tdplay.games.user_games._description import UserGame

_MOST_POSITIONS = 10_000
_MOST_BRANCHES = 200_000
_MOST_GAMES = 10**10


@dataclass(frozen=True)
class SmallGame:
    starts: list[Position]  # every unfinished position; the few near the opening many times
    has_dice: bool
    has_cycles: bool  # whether moves alone can lead back to a position


@cache
def small_game(game: Game) -> SmallGame | None:
    """None for a game that is too large, which is found after bounded work."""
    if not isinstance(game, UserGame):
        return None if _is_surely_large(game) else _listed(_ByPosition(), game.start())
    try:
        return _listed(game, game.state(game.start()))
    except ValueError, TypeError, LookupError, ArithmeticError:
        return None  # training and `check_game` report broken rules, with the position


class _ByPosition:
    """Walks a built-in game, whose states are its positions."""

    def branches(self, position: Position) -> tuple[list[Position], bool]:
        if rolls := position.chances():
            return [rolled for rolled, _ in rolls], True
        return list(map(position.play, position.legal_moves())), False

    def position_at(self, position: Position) -> Position:
        return position

    identity = position_at


def _is_surely_large(game: Game) -> bool:
    """By the number of games that one line of play suggests (Knuth, 1975)."""
    rng, position, games = random.Random(0), game.start(), 1
    while games <= _MOST_GAMES and (following := _ByPosition().branches(position)[0]):
        position, games = rng.choice(following), games * len(following)
    return games > _MOST_GAMES


def _listed(game: UserGame | _ByPosition, start: Any) -> SmallGame | None:
    numbers: dict[Hashable, int] = {game.identity(start): 0}
    moves: dict[int, list[int]] = {}
    levels: list[list[Any]] = []
    frontier, branches, has_dice = {0: start}, 0, False
    while frontier:
        level, frontier = frontier, {}
        levels.append([])
        for number, state in level.items():
            following, is_roll = game.branches(state)
            branches += len(following)
            reached = []
            for after in following:
                known = len(numbers)
                reached.append(numbers.setdefault(game.identity(after), known))
                if reached[-1] == known:
                    frontier[known] = after
            if len(numbers) > _MOST_POSITIONS or branches > _MOST_BRANCHES:
                return None
            has_dice |= is_roll
            if following:
                levels[-1].append(state)
            if not is_roll:
                moves[number] = reached

    # Each distance from the opening gets at least an even share of the starts.
    share = len(numbers) // len(levels)
    starts = [
        position
        for states in filter(None, levels)
        for position in list(map(game.position_at, states)) * max(1, share // len(states))
    ]
    return SmallGame(starts, has_dice, _has_cycle(moves))


def _has_cycle(graph: dict[int, list[int]]) -> bool:
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError:
        return True
    return False
