"""The speed of search: on two threads against one, and against an older tdplay."""

import random
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import tdplay
from bench import older
from bench.judges import checkers, servers
from bench.results import Comparison, Result, Score, Target
from bench.training import THREADS, train_default
from bench.trials import Settings
from tdplay.players import Searching

_DEPTHS = {"checkers": 8, "connect4": 10}
_POSITIONS, _REPEATS, _TRAINING_SECONDS = 20, 3, 20
_MATCH_SECONDS, _MATCH_GAMES = 0.02, 100
_OLDER_PLAYER = Path(__file__).parent / "judges/older_player.py"


def nodes_a_second(seconds: float, repeats: int) -> Iterator[Result]:
    """A node is a position that the search has given a value."""
    for name in (*_DEPTHS, "othello"):
        agent, _ = train_default(name, seed=0, threads=THREADS, seconds=3)
        rates: dict[int, list[float]] = {1: [], 2: []}
        for repeat in range(repeats):
            for threads, found in rates.items():
                positions = _openings(agent.game, repeat).values()
                limits = dict(seconds=seconds / len(positions), threads=threads)
                agent.set_weights({})  # so that it forgets its last searches
                started = time.perf_counter()
                nodes = sum(agent.search(each, **limits).nodes for each in positions)
                found.append(nodes / (time.perf_counter() - started))
        label = f"{agent.game.entry.title}, search on two threads"
        yield Comparison(label, "nodes", rates[2], "one thread", rates[1], Target(1.8))


def against_older(settings: Settings) -> Iterator[Result]:
    """Both have the same weights. The older one counts no nodes, so they race to a depth."""
    if (python := settings.older_python) is None:
        return
    with tempfile.TemporaryDirectory() as folder:
        for name, depth in _DEPTHS.items():
            file = Path(folder, f"{name}.safetensors")
            older.train_into(file, python, name, settings.first_seed, _TRAINING_SECONDS)
            agent = tdplay.load(file)
            assert isinstance(agent, tdplay.GameAgent)
            ask = partial(servers.ask, (python, "-I", _OLDER_PLAYER, file))
            yield _race(agent, ask, depth)
            if name == "checkers":
                player, games = (
                    Searching(agent, None, _MATCH_SECONDS),
                    settings.games or _MATCH_GAMES,
                )
                opponent = partial(ask, 0, _MATCH_SECONDS)
                score = checkers.score(player, games, settings.first_seed, opponent=opponent).score
                label = f"Checkers at {1000 * _MATCH_SECONDS:g} ms, against the older search"
                yield Score(label, "% score", [100 * score], Target(60))


def _race(agent: tdplay.GameAgent, ask: Callable[..., str], depth: int) -> Comparison:
    openings = _openings(agent.game, 0)

    def rate(search: Callable[[tuple[str, ...]], str]) -> float:
        search(())
        started = time.perf_counter()
        for moves in openings:
            search(moves)
        return len(openings) / (time.perf_counter() - started)

    start = agent.game.start()
    ours, theirs = [], []
    for _ in range(_REPEATS):
        ours.append(rate(lambda moves: agent.move(openings.get(moves, start), depth=depth)))
        theirs.append(rate(lambda moves: ask(depth, 0, *moves)))
    label = f"{agent.game.entry.title}, search to depth {depth}"
    return Comparison(label, "moves", ours, "the older search", theirs, Target(3))


def _openings(game: tdplay.Game, seed: int) -> dict[tuple[str, ...], tdplay.Position]:
    """Unfinished positions after 4 to 13 random moves, by those moves."""
    rng, found = random.Random(seed), dict[tuple[str, ...], tdplay.Position]()
    while len(found) < _POSITIONS:
        position, moves = game.start(), list[str]()
        for _ in range(rng.randrange(4, 14)):
            if position.outcome is None:
                moves.append(rng.choice(position.legal_moves()))
                position = position.play(moves[-1])
        if position.outcome is None:
            found[tuple(moves)] = position
    return found
