"""The Dyna maze (Sutton and Barto, figure 8.2): planning finds the way in far fewer episodes."""

import numpy as np
from matplotlib.figure import Figure

import tdplay
from tdplay import learners, policies

EPISODES, RUNS = 50, 30


def lengths(planning_steps: int, seed: int) -> list[int]:
    agent = tdplay.Agent(
        "dyna-maze",
        learner=learners.DynaQ(planning_steps=planning_steps, step_size=0.1, discount=0.95),
        policy=policies.EpsilonGreedy(0.1),
        seed=seed,
    )
    return [agent.train(episodes=1, progress=False).steps for _ in range(EPISODES)]


figure = Figure(figsize=(6, 3.5), layout="constrained")
axes = figure.subplots()
for planning_steps in (0, 5, 50):
    means = np.mean([lengths(planning_steps, seed) for seed in range(RUNS)], axis=0)
    # Nothing is learnt before the goal is first found, so the first episode is left out.
    axes.plot(range(2, EPISODES + 1), means[1:], label=f"{planning_steps} planning steps")
    print(f"{planning_steps} planning steps: {means[4]:.0f} steps in episode 5")
axes.set(xlabel="episode", ylabel="steps", ylim=(0, 800))
axes.legend(frameon=False)
figure.savefig("dyna_maze.png", dpi=80)
