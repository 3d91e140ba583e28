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


def self_play(name: str, preset: str, **learner: float) -> Batch:
    """One agent that goes on learning from batch to batch, as the peers' agents do.

    The keywords replace settings of the preset's learner.
    """
    config = tdplay.config.preset(name, preset).updated({"learner": learner})
    agent = tdplay.Agent(tdplay.game(name), preset=config, seed=0)

    def batch() -> Work:
        report = agent.train(seconds=0.5, threads=1, progress=False)
        return Work(report.games, report.steps)

    return batch


def whole_run(name: str, preset: str, steps: int) -> Batch:
    """A new agent learns a built-in task from nothing."""
    seeds = itertools.count()

    def batch() -> Work:
        agent = tdplay.Agent(name, preset=preset, seed=next(seeds))
        report = agent.train(steps=steps, progress=False)
        return Work(report.games, report.steps)

    return batch


def epsilon_greedy(epsilon: float, runs: int, steps: int) -> Batch:
    """The 10-armed testbed."""
    policy, seeds = tdplay.policies.EpsilonGreedy(epsilon), itertools.count()

    def batch() -> Work:
        tdplay.bandits.simulate(policy=policy, runs=runs, steps=steps, seed=next(seeds))
        return Work(runs, runs * steps)

    return batch
