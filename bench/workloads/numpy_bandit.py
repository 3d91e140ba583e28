"""The 10-armed testbed as it is usually made fast: NumPy, with all the runs in lockstep."""

import numpy as np

from bench.timing import Batch, Work


def epsilon_greedy(epsilon: float, runs: int, steps: int, arms: int = 10) -> Batch:
    """Sample averages, and the same three curves as ours. Ties go to the first arm, for speed."""
    generator = np.random.default_rng(0)
    firsts = arms * np.arange(runs)  # Flat indices are faster than pairs of them.

    def batch() -> Work:
        means = generator.standard_normal((runs, arms))
        best_arms, best_mean = means.argmax(axis=1), means.max(axis=1).mean()
        values, pulls = np.zeros(runs * arms), np.zeros(runs * arms)
        curves = np.empty((steps, 3))
        for step in range(steps):
            chosen = values.reshape(runs, arms).argmax(axis=1)
            exploring = np.flatnonzero(generator.random(runs) < epsilon)
            chosen[exploring] = generator.integers(arms, size=len(exploring))
            cells = firsts + chosen
            expected = means.take(cells)
            rewards = expected + generator.standard_normal(runs)
            pulls[cells] = counts = pulls[cells] + 1
            before = values[cells]
            values[cells] = before + (rewards - before) / counts
            curves[step] = rewards.mean(), best_mean - expected.mean(), (chosen == best_arms).mean()
        return Work(runs, runs * steps)

    return batch
