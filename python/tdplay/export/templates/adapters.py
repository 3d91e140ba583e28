"""A user's rules, in the one form that the player calls."""

from __future__ import annotations

from typing import Any

import numpy as np


def unpaid(state: Any, after: Any) -> float:
    return 0


class PlainRules:
    can_win = None

    def __init__(self, own: Any, takes_viewer: bool) -> None:
        self.own, self.takes_viewer = own, takes_viewer
        self.has_dice = hasattr(own, "chances")
        self.start, self.mover, self.outcome = own.start, own.mover, own.outcome
        self.reward = getattr(own, "reward", unpaid)

    def adopted(self, state: Any) -> Any:
        return state

    def successors(self, state: Any) -> list[Any]:
        listed = self.own.successors(state)
        return list(listed.values() if isinstance(listed, dict) else listed)

    def chances(self, state: Any) -> list[tuple[float, Any]]:
        rolls = self.own.chances(state) if self.has_dice else None
        return [] if rolls is None else list(rolls)

    def cells(self, state: Any) -> Any:
        cells = self.own.cells(state, *[self.mover(state)] * self.takes_viewer)
        return np.ravel(list(cells) if isinstance(cells, bytes) else cells)

    def move_name(self, state: Any, after: Any) -> str:
        listed = self.own.successors(state)
        if hasattr(self.own, "move_name") and not isinstance(listed, dict):
            return str(self.own.move_name(state, after))
        named = listed if isinstance(listed, dict) else dict(enumerate(listed, 1))
        key = getattr(self.own, "key", frozen)
        return next(str(name) for name, each in named.items() if key(each) == key(after))


def frozen(state: Any) -> Any:
    """Equal for equal states, even if they hold arrays."""
    if isinstance(state, np.ndarray):
        return state.tolist()
    if isinstance(state, (tuple, list)):
        return [frozen(part) for part in state]
    if isinstance(state, dict):
        return {name: frozen(part) for name, part in state.items()}
    return frozen(vars(state)) if hasattr(state, "__dict__") else state


class ArrayRules:
    """Rules for Numba, run as Python. Numba computes in 64 bits, so the states have that many."""

    can_win = None

    def __init__(self, own: Any, most: int, cell_count: int) -> None:
        self.own, self.cell_count, self.has_dice = own, cell_count, hasattr(own, "chances")
        self.mover, self.outcome = own.mover, own.outcome
        self.reward = getattr(own, "reward", unpaid)
        self.kind = np.uint64 if np.asarray(own.start()).dtype == np.uint64 else np.int64
        self.out = np.zeros((most, len(own.start())), self.kind)

    def adopted(self, state: Any) -> Any:
        return np.array(state, self.kind)

    def start(self) -> Any:
        return self.adopted(self.own.start())

    def successors(self, state: Any) -> list[Any]:
        return list(self.out[: self.own.successors(state, self.out)].copy())

    def chances(self, state: Any) -> list[tuple[float, Any]]:
        if not (self.has_dice and self.own.is_chance(state)):
            return []
        count = self.own.chances(state, self.out, odds := np.zeros(len(self.out)))
        return list(zip(odds.tolist(), self.out[:count].copy()))

    def cells(self, state: Any) -> Any:
        self.own.cells(state, self.mover(state), cells := np.zeros(self.cell_count, np.int64))
        return cells

    def move_name(self, state: Any, after: Any) -> str:
        if hasattr(self.own, "move_name"):
            return str(self.own.move_name(state, after))
        return str(1 + [each.tolist() for each in self.successors(state)].index(after.tolist()))
