"""Tic-tac-toe against a minimax that shares no code with tdplay."""

from __future__ import annotations

from functools import cache

import tdplay

_CELLS = frozenset("123456789")
_LINES = [frozenset(line) for line in ("123", "456", "789", "147", "258", "369", "159", "357")]


def mistakes(agent: tdplay.Agent) -> list[str]:
    """Return the unfinished positions in which the agent's greedy move is not optimal."""
    game = tdplay.game("tictactoe")
    return [
        moves
        for moves, best in optimal_moves().items()
        if agent.move(game.position(moves)) not in best
    ]


def optimal_moves() -> dict[str, set[str]]:
    """Map each unfinished position, by one order of its moves, to the moves that keep its value."""
    optimal: dict[str, set[str]] = {}
    seen = set()
    pending = [""]
    while pending:
        moves = pending.pop()
        mover, other = frozenset(moves[-2::-2]), frozenset(moves[::-2])
        free = sorted(_CELLS - mover - other)
        if (mover, other) in seen or _has_line(other) or not free:
            continue
        seen.add((mover, other))
        value = _value(mover, other)
        optimal[moves] = {cell for cell in free if -_value(other, mover | {cell}) == value}
        pending += [moves + cell for cell in free]
    return optimal


@cache
def _value(mover: frozenset[str], other: frozenset[str]) -> int:
    if _has_line(other):
        return -1
    return max((-_value(other, mover | {cell}) for cell in _CELLS - mover - other), default=0)


def _has_line(cells: frozenset[str]) -> bool:
    return any(line <= cells for line in _LINES)
