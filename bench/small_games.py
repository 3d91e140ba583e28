"""Five seconds of the default on small games, against the exact values of tests/piles.py."""

import runpy
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import tdplay
from bench.results import Score, Target
from bench.user_games import EXAMPLES

_SECONDS = 5


def scores(seeds: Sequence[int]) -> Iterator[Score]:
    piles = runpy.run_path(str(Path(__file__).parents[1] / "tests/piles.py"))
    games = {f"A pile for {n}, with dice": piles["PaidPile"](n, dice=True) for n in (1, 2, 3)}
    games["Shut the Box"] = runpy.run_path(str(EXAMPLES / "shut_the_box.py"))["ShutTheBox"]()
    for name, rules in games.items():
        agents = [tdplay.Agent(rules, seed=seed) for seed in seeds]
        for agent in agents:
            agent.train(seconds=_SECONDS, progress=False)
        for play, target in (("good", Target(100)), ("any", None)):
            states = piles["decisions"](rules, good_play=play == "good")
            best = {state: piles["best_moves"](rules, state) for state in states}
            shares = [_share_right(agent, best) for agent in agents]
            label = f"{name}, {_SECONDS} s: best move after {play} play"
            yield Score(label, "% of positions", shares, target, every_seed=True, decimals=2)


def _share_right(agent: tdplay.Agent, best: dict[Any, list[str]]) -> float:
    right = sum(agent.move(agent.game.position_of(state)) in moves for state, moves in best.items())
    return 100 * right / len(best)
