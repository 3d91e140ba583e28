"""This tdplay against an older one: the strength of the default, and the time to install."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import tdplay
from bench.isolation import isolated
from bench.judges import matches
from bench.protocols import SEEDS
from bench.results import Score, Target
from bench.training import THREADS, train_default
from bench.trials import Settings
from bench.user_games import NUMBA_GAMES

_SECONDS, _GAMES, _TARGET = 60, 100, 85
_TRAINING = """
import sys, tdplay
game, seed, seconds, threads, file = sys.argv[1:]
agent = tdplay.Agent(game, seed=int(seed))
agent.train(seconds=float(seconds), threads=int(threads), progress=False)
agent.save(file)
"""


def default_scores(settings: Settings) -> Iterator[Score]:
    """Both train for as long on the same file of rules, and play greedily."""
    if settings.older_python is None:
        return
    games, seeds = settings.games or _GAMES, settings.seeds()
    for game in settings.numba_games or NUMBA_GAMES.values():
        for seconds in settings.seconds or (_SECONDS,):
            scores = []
            for seed in seeds:
                old = _older_agent(settings.older_python, game, seed, seconds)
                new, _ = train_default(game, seed=seed, threads=THREADS, seconds=seconds)
                scores.append(100 * matches.score(new, matches.fixed(old), games, seed))
            yield Score(
                f"{Path(game).name}, {seconds:g} s: the default against the older default",
                "% score",
                scores,
                Target(_TARGET) if seconds == _SECONDS else None,
                provisional=games < _GAMES or len(seeds) < SEEDS,
            )


def _older_agent(python: Path, game: str, seed: int, seconds: float) -> tdplay.Agent:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "agent.safetensors")
        train_into(file, python, game, seed, seconds)
        return tdplay.load(file, game=game)


def train_into(file: Path, python: Path, game: str, seed: int, seconds: float) -> None:
    """The default of the tdplay that this Python has."""
    words = (python, "-P", "-c", _TRAINING, game, seed, seconds, THREADS, file)
    isolated(partial(_run, list(map(str, words))), cores=THREADS)


def install_times(commit: str | None) -> Iterator[Score]:
    """One after the other, so that each has the machine to itself."""
    if commit is None:
        return
    times = {}
    for each in (commit, "HEAD"):
        times[each] = isolated(partial(_install_seconds, each), cores=THREADS)
        yield Score(f"pip install of {each}", "s", [times[each]])
    share = 100 * times["HEAD"] / times[commit]
    yield Score("pip install of HEAD", f"% of {commit}", [share])


def _install_seconds(commit: str) -> float:
    """From a clean copy into a new environment, with no cache of wheels or of objects."""
    with tempfile.TemporaryDirectory() as folder:
        source, venv = Path(folder, "source"), Path(folder, "venv")
        archive = ["git", "archive", "--prefix=source/", f"--output={source}.tar", commit]
        _run(archive, cwd=Path(__file__).parents[1])
        _run(["tar", "-xf", "source.tar"], cwd=folder)
        _run([sys.executable, "-m", "venv", venv])
        started = time.perf_counter()
        _run([venv / "bin/python", "-m", "pip", "install", "--quiet", "--no-cache-dir", source])
        return time.perf_counter() - started


def _run(command: Sequence[str | Path], cwd: str | Path | None = None) -> None:
    """PYTHONPATH could lead an older Python to this checkout."""
    environment = os.environ | {"CCACHE_DISABLE": "1", "PYTHONPATH": ""}
    subprocess.check_call(command, cwd=cwd, env=environment)
