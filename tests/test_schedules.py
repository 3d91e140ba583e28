"""The curves, and the clocks that training reads them by."""

import numpy as np
import pytest

from agents import small_agent, trained, value_of
from tdplay import learners
from tdplay.schedules import Exponential, InverseTime, Linear, Polynomial


@pytest.mark.parametrize(
    ("schedule", "expected"),
    [
        (Linear(1, 0.2, steps=100), {0: 1, 25: 0.8, 100: 0.2, 500: 0.2}),
        (Linear(0, 1), {0: 0, 0.25: 0.25, 1: 1}),
        (Polynomial(1, 0.2, games=10), {0: 1, 5: 0.8, 10: 0.2, 50: 0.2}),
        (Exponential(1, 0.01, games=100), {0: 1, 50: 0.1, 100: 0.01, 500: 0.01}),
        (InverseTime(1, games=10), {0: 1, 10: 0.5, 90: 0.1}),
        (InverseTime(1, 0.2, steps=10, power=0.5), {0: 1, 30: 0.6}),
    ],
)
def test_curves(schedule, expected):
    assert {time: schedule.at(time) for time in expected} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("schedule", "calls", "rates"),
    [
        (Linear(0.4, 0, games=4), [{"games": 3}], [0.4, 0.3, 0.2]),
        (Linear(0.4, 0, games=4), [{"games": 1}, {"games": 2}], [0.4, 0.3, 0.2]),
        (Linear(0.4, 0, steps=4), [{"games": 3}], [0.4, 0.2, 0]),
        (Linear(0.4, 0), [{"games": 4}], [0.4, 0.3, 0.2, 0.1]),
        (Linear(0.4, 0), [{"steps": 8}], [0.4, 0.3, 0.2, 0.1]),
        (Linear(0.4, 0), [{"games": 2}, {"games": 2}], [0.4, 0.2, 0.2, 0.1]),
    ],
)
def test_training_reads_the_step_size_by_the_right_clock(schedule, calls, rates):
    def first_move(values):
        return np.eye(len(values))[0]

    agent = small_agent("table", learner=learners.TD(step_size=schedule), policy=first_move)
    for budget in calls:
        trained(agent, starts=["6578"], **budget)  # X plays 1, and O wins with 2
    assert value_of(agent, "65781") == pytest.approx(np.prod(1 - np.array(rates)) - 1)
