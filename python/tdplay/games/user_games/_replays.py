"""Checksums which show that a dataset's games replay as they were played.

A dataset holds the number of each branch taken, so it relies on the order of a game's successors.
"""

import zlib
from collections.abc import Iterable, Sequence
from typing import Self

import msgspec

from tdplay.games._game import Position
from tdplay.games.user_games._description import UserGame
from tdplay.games.user_games._states import spelled

_MOST_BRANCHES = 100_000


class Replays(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    opening: int  # of the first state alone
    states: int
    cells: int

    @classmethod
    def of(cls, game: UserGame, scripts: Iterable[tuple[Position, Sequence[int]]]) -> Self:
        """Follows each start's branches, until a bounded amount of work is done."""

        def add(state: object, total: int) -> int:
            return zlib.crc32(spelled(game.identity(state)).encode(), total)

        states = cells = listed = 0
        for start, script in scripts:
            game.require_text(state := game.state(start))
            for branch in script:
                following, _ = game.branches(state)
                listed += len(following)
                if branch >= len(following) or listed > _MOST_BRANCHES:
                    break
                state = following[branch]
                states, cells = add(state, states), zlib.crc32(game.cells(state), cells)
            if listed > _MOST_BRANCHES:
                break
        return cls(add(game.state(game.start()), 0), states, cells)

    def matches(self, other: Replays) -> bool:
        """States decide, unless they are now written in another way. Then their cells do."""
        if self.opening == other.opening:
            return self.states == other.states
        return self.cells == other.cells
