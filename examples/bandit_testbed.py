"""The 10-armed testbed (Sutton and Barto, figure 2.2): a little exploration beats none."""

from matplotlib.figure import Figure

import tdplay

figure = Figure(figsize=(8, 3), layout="constrained")
rewards, best_arm = figure.subplots(1, 2)

for epsilon in (0.1, 0.01, 0.0):
    policy = tdplay.policies.EpsilonGreedy(epsilon)
    curves = tdplay.bandits.simulate(policy=policy, runs=2000, steps=1000)
    rewards.plot(curves.reward, linewidth=0.7)
    best_arm.plot(100 * curves.best_arm, linewidth=0.9, label=f"ε = {epsilon:g}")
    print(f"ε = {epsilon:g}: the best arm in {curves.best_arm[-1]:.0%} of runs at the last step")

rewards.set(xlabel="step", ylabel="mean reward")
best_arm.set(xlabel="step", ylabel="best arm (% of runs)", ylim=(0, 100))
figure.legend(loc="outside upper center", ncols=3, frameon=False)
figure.savefig("bandit_testbed.png", dpi=80)
