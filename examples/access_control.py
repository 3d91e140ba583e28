"""Access control by differential SARSA (Sutton and Barto, figure 10.5).

It pays to turn a cheap customer away when few servers are free.
"""

import numpy as np
from matplotlib.figure import Figure

import tdplay
from tdplay import learners, policies

agent = tdplay.Agent(
    "access-control",
    learner=learners.DifferentialSarsa(step_size=0.01, second_step_size=0.01),
    policy=policies.EpsilonGreedy(0.1),
)
agent.train(steps=2_000_000, progress=False)
values = agent.values().reshape(11, 4, 2)  # by free servers, customer and action
print(f"average reward: {agent.average_reward:.2f}")

figure = Figure(figsize=(9, 3.2), layout="constrained")
left, right = figure.subplots(1, 2)
left.imshow(values[1:].argmax(axis=2).T, cmap="Greys", vmax=2, extent=(0.5, 10.5, 3.5, -0.5))
left.set(title="accept (grey) or reject", xlabel="free servers", ylabel="customer pays")
left.set_yticks(range(4), ["1", "2", "4", "8"])
right.plot(np.max(values, axis=2), label=[f"pays {2**rank}" for rank in range(4)])
right.set(title="differential value of the best action", xlabel="free servers")
right.legend(frameon=False)
figure.savefig("access_control.png", dpi=80)
