"""Baird's counterexample (Sutton and Barto, figure 11.2), by expected updates.

Every true value is 0, and the features can say so. Off-policy semi-gradient TD still diverges.
The residual gradient drives the Bellman error down, though the values are slow to follow it.
"""

import numpy as np
from matplotlib.figure import Figure

import tdplay
from tdplay.envs.textbook import BAIRD_FEATURES

DISCOUNT = 0.99

figure = Figure(figsize=(10, 3), layout="constrained")
left, middle, right = figure.subplots(1, 3)

for axes, name in ((left, "semi-gradient"), (middle, "residual gradient")):
    weights = tdplay.dp.linear_sweeps(
        "baird",
        BAIRD_FEATURES,
        weights=[1, 1, 1, 1, 1, 1, 10, 1],
        policy=[1] * 7,  # always to the last state
        discount=DISCOUNT,
        step_size=0.01,
        sweeps=1000,
        residual=axes is middle,
    )
    axes.plot(weights[:, [0, 6, 7]], label=["w1 to w6", "w7", "w8"])
    axes.set(title=name, xlabel="sweeps", ylabel="weight")

    values = weights @ BAIRD_FEATURES.T
    errors = np.sqrt(np.mean((DISCOUNT * values[:, -1:] - values) ** 2, axis=1))
    right.semilogy(errors, "k-" if axes is middle else "k--", label=name)
    print(
        f"{name}: w8 = {weights[-1, -1]:.6f}, Bellman error {errors[-1]:.3g}, "
        f"largest value {values[-1].max():.3g}"
    )

left.legend(frameon=False)
right.set(title="RMS Bellman error", xlabel="sweeps")
right.legend(frameon=False)
figure.savefig("baird.png", dpi=80)
