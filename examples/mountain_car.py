"""Mountain Car's cost to go (Sutton and Barto, figure 10.1), as SARSA(λ) learns it on tiles."""

import numpy as np
from matplotlib.figure import Figure

import tdplay

agent = tdplay.TaskAgent("MountainCar-v0", preset="sarsa-tiles")
positions, velocities = np.meshgrid(*(np.linspace(*axis.bounds, 40) for axis in agent.spec.axes))
states = np.stack([positions, velocities], axis=-1)

figure = Figure(figsize=(10, 3.3))
figure.subplots_adjust(left=0, right=0.96, bottom=0.1, wspace=0.1)
panels = figure.subplots(1, 3, subplot_kw={"projection": "3d"})
for axes, episodes in zip(panels, (12, 104, 9000), strict=True):
    agent.train(episodes=episodes - agent.games, progress=False)
    cost = -np.apply_along_axis(agent.values, -1, states).max(axis=-1)
    axes.plot_surface(positions, velocities, cost, cmap="viridis")
    axes.set(title=f"episode {episodes:,}", xlabel="position", ylabel="velocity")
    axes.set(xticks=(-1.2, -0.3, 0.6), yticks=(-0.07, 0, 0.07))
    axes.view_init(elev=45, azim=-60)
    print(f"After {episodes:,} episodes the highest cost to go is {cost.max():.0f} steps")

print(agent.evaluate())
figure.savefig("mountain_car.png", dpi=80)
