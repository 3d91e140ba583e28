"""The random walk (Sutton and Barto, example 6.2): TD(0) predicts sooner than Monte Carlo."""

import numpy as np
from matplotlib.figure import Figure

import tdplay
from tdplay.learners import TD, MonteCarlo

RUNS, EPISODES, EVERY = 100, 100, 5

walk = tdplay.env("random-walk")
truth = tdplay.dp.evaluate_policy(walk).values[1:-1]  # the two ends have no value to learn


def errors(learner: TD | MonteCarlo, seed: int) -> list[float]:
    """The root mean square error before training, and after every few episodes."""
    agent = tdplay.TaskAgent(walk, learner=learner, policy=tdplay.policies.Uniform(), seed=seed)
    found: list[float] = []

    def measure(*_: object) -> None:
        found.append(np.sqrt(np.mean((agent.values()[1:-1] - truth) ** 2)))

    measure()
    callback = tdplay.callbacks.Every(measure, games=EVERY)
    agent.train(episodes=EPISODES, callbacks=[callback], progress=False)
    return found


learners = [TD(step_size=size, initial=0.5) for size in (0.05, 0.1, 0.15)] + [
    MonteCarlo(step_size=size, initial=0.5, values="V") for size in (0.01, 0.02, 0.04)
]

figure = Figure(figsize=(7, 3.5), layout="constrained")
axes = figure.subplots()
for learner in learners:
    curve = np.mean([errors(learner, seed) for seed in range(RUNS)], axis=0)
    label = f"{type(learner).__name__}, α = {learner.step_size}"
    style = "-" if isinstance(learner, TD) else "--"
    axes.plot(range(0, EPISODES + 1, EVERY), curve, style, label=label)
    print(f"{label}: error {curve[-1]:.3f} after {EPISODES} episodes")

axes.set(xlabel="episodes", ylabel=f"RMS error, mean of {RUNS} runs", ylim=(0, 0.25))
axes.legend(ncols=2, frameon=False)
figure.savefig("random_walk.png", dpi=80)
