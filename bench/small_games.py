"""Five seconds of the default on small games, against the exact values of tests/piles.py."""

import runpy
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import tdplay
from bench.results import Score, Target
from bench.user_games import EXAMPLES

_SECONDS = 5
_TIE = 1e-4


def scores(seeds: Sequence[int]) -> Iterator[Score]:
    """Every position that any play reaches is counted, and not only those of good play."""
    piles = runpy.run_path(str(Path(__file__).parents[1] / "tests/piles.py"))
    games = {f"A pile for {n}, with dice": piles["PaidPile"](n, dice=True) for n in (1, 2, 3)}
    games["Shut the Box"] = runpy.run_path(str(EXAMPLES / "shut_the_box.py"))["ShutTheBox"]()
    for name, rules in games.items():
        shares = [_share_right(rules, seed, piles) for seed in seeds]
        label = f"{name}, {_SECONDS} s: best move"
        yield Score(label, "% of positions", shares, Target(100), every_seed=True, decimals=2)


def _share_right(rules: Any, seed: int, piles: dict[str, Any]) -> float:
    agent = tdplay.Agent(rules, seed=seed)
    agent.train(seconds=_SECONDS, progress=False)
    right = 0
    for state in (states := piles["decisions"](rules)):
        gains = {
            m: each[rules.mover(state)] for m, each in piles["exact_moves"](rules, state).items()
        }
        right += gains[agent.move(agent.game.position_of(state))] > max(gains.values()) - _TIE
    return 100 * right / len(states)
