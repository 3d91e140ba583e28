"""The exported Connect-4 agent, judged by Kaggle's own environment."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from bench.results import Score, Target
from bench.training import THREADS, train_default
from tdplay.export import to_connectx

QUICK_SECONDS = 0.01
_JUDGE = Path(__file__).with_name("judges") / "kaggle_connectx.py"


def scores(seeds: Sequence[int], seconds: float, games: int | None) -> Iterator[Score]:
    """Half of the games from each seat at a short time a move, then one each at the default."""
    per_seat = -(-(games or 50) // 2)
    quick, slow, megabytes = [], [], []
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "main.py")
        for seed in seeds:
            agent, _ = train_default("connect4", seed=seed, threads=THREADS, seconds=seconds)
            to_connectx(agent, program, seconds=QUICK_SECONDS)
            quick.append(_played(program, per_seat, seed))
            to_connectx(agent, program)
            slow.append(_played(program, 1, seed))
            megabytes.append(program.stat().st_size / 1e6)

    name = f"ConnectX, {seconds:g} s"
    for seat, order in enumerate(("first", "second")):
        wins = [100 * sum(g["won"] for g in run if g["seat"] == seat) / per_seat for run in quick]
        label = f"{name}: {QUICK_SECONDS:g} s a move against negamax, moving {order}"
        yield Score(label, f"% won of {per_seat}", wins, None if games else Target(98))
    faults = [float(sum(g["fault"] for g in a + b)) for a, b in zip(quick, slow, strict=True)]
    never, in_time = Target(0, ceiling=True), Target(2, ceiling=True)
    yield Score(f"{name}: time-outs and errors", "games", faults, never, every_seed=True)
    longest = [max(game["longest"] for game in run) for run in slow]
    label = f"{name}: longest move at the default time, with loading"
    yield Score(label, "s", longest, in_time, every_seed=True, decimals=2)
    yield Score(f"{name}: size of the program", "MB", megabytes)


def _played(program: Path, per_seat: int, seed: int) -> list[dict[str, Any]]:
    # The package is large, so it may live in an environment of its own.
    python = os.environ.get("TDPLAY_KAGGLE_PYTHON", sys.executable)
    if python == sys.executable and not find_spec("kaggle_environments"):
        raise ModuleNotFoundError("No module named 'kaggle_environments'")
    command = [python, "-P", str(_JUDGE), str(program), str(per_seat), str(seed)]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    games: list[dict[str, Any]] = json.loads(output.splitlines()[-1])
    return games
