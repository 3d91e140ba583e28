"""Cliff walking (Sutton and Barto, example 6.6).

Q-learning finds the path along the edge, and falls off it when it explores. SARSA allows for its
own exploring, and keeps away.
"""

import numpy as np
from matplotlib.figure import Figure

import tdplay
from tdplay.learners import QLearning, Sarsa

RUNS, EPISODES = 200, 500

cliff = tdplay.env("cliff-walking")
policy = tdplay.policies.EpsilonGreedy(0.1)

figure = Figure(figsize=(7, 3.5), layout="constrained")
axes = figure.subplots()
for name, kind in (("SARSA", Sarsa), ("Q-learning", QLearning)):
    learner = kind(step_size=0.5, discount=1.0)
    agents = (tdplay.Agent(cliff, learner=learner, policy=policy, seed=s) for s in range(RUNS))
    curve = np.mean([a.train(episodes=EPISODES, progress=False).returns for a in agents], axis=0)
    axes.plot(curve, linewidth=0.9, label=name)
    print(f"{name}: {curve[-100:].mean():.1f} an episode over the last 100")

axes.set(xlabel="episode", ylabel=f"return while learning, mean of {RUNS} runs", ylim=(-100, 0))
axes.legend(loc="lower right", frameon=False)
figure.savefig("cliff_walking.png", dpi=80)
