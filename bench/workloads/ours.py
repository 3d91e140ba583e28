"""tdplay, through its public interface."""

import itertools

import tdplay
from bench.timing import Batch, Work


def random_play(name: str, games: int = 200_000) -> Batch:
    """Uniformly random games."""
    game = tdplay.game(name)
    seeds = itertools.count()

    def batch() -> Work:
        report = tdplay.playouts(game, games=games, seed=next(seeds))
        return Work(report.games, report.steps)

    return batch


def self_play(name: str, preset: str) -> Batch:
    """One agent that goes on learning from batch to batch, as the peers' agents do."""
    agent = tdplay.Agent(tdplay.game(name), preset=preset, seed=0)

    def batch() -> Work:
        report = agent.train(seconds=0.5, threads=1, progress=False)
        return Work(report.games, report.steps)

    return batch
