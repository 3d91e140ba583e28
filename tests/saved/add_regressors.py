"""Adds pickles of regressor agents. From tests/: python -m saved.add_regressors"""

import json
import pickle
from pathlib import Path

import tdplay
from regressors import LeastSquares
from saved.add import values_at
from tdplay import learners, models


def add(name, agent, cases):
    path = Path(__file__).with_name(f"{name}.pickle")
    if path.exists():
        return
    agent.train(games=20, progress=False)
    path.write_bytes(pickle.dumps(agent))
    values = {case: values_at(agent, case) for case in cases}
    expected = {"games": agent.games, "steps": agent.steps, "values": values}
    path.with_suffix(".json").write_text(json.dumps(expected, indent=1) + "\n")


if __name__ == "__main__":
    model = models.Regressor(LeastSquares(), batch=10, window=100)
    add("v1-regressor-game", tdplay.Agent("tictactoe", model=model), ["", "5", "41"])
    model = models.Regressor(LeastSquares(), batch=10, window=100)
    # Version 1 took any learner for Q-learning.
    learner = learners.Sarsa(discount=0.9, lam=0.5, initial=3.0)
    cart = tdplay.Agent("CartPole-v1", model=model, learner=learner)
    add("v1-regressor-task", cart, ["[0, 0, 0, 0]", "[0.3, -0.5, 0.05, 1.0]"])
