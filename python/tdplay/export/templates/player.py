"""What a program's users call."""

from __future__ import annotations

import time
from typing import Any

from tdplay.export.templates.contest import Search
from tdplay.export.templates.model import SECONDS, rules


def choose(state: Any, seconds: float | None = None) -> tuple[str, Any]:
    """The name of the best move that it finds in time, and the state after it."""
    search = Search(time.perf_counter() + (SECONDS if seconds is None else seconds))
    after = search.best(rules.adopted(state))
    return rules.move_name(rules.adopted(state), after), after


def state_after(moves: list[str]) -> Any:
    """From the start. A roll of the dice is written by its number, as in ?3."""
    state = rules.start()
    for move in moves:
        if hasattr(rules, "play"):
            state = rules.play(state, move)
            continue
        options = {f"?{n}": rolled for n, (_, rolled) in enumerate(rules.chances(state), 1)} or {
            rules.move_name(state, after).replace(" ", "_"): after
            for after in rules.successors(state)
        }
        if move not in options:
            raise ValueError(f"cannot play {move!r}: the choices are {' '.join(options)}")
        state = options[move]
    return state
