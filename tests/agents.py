"""Small agents with every part given, so that no test depends on how a preset is tuned."""

from collections import deque

import numpy as np

import tdplay
from tdplay import features, learners, models, policies, schedules

RECIPES = {
    "table": dict(
        features=features.StateKeys(),
        model=models.Table(megabytes=4),
        learner=learners.TD(lam=0.5, step_size=schedules.InverseTime(0.4, 0.1, games=5000)),
        policy=policies.EpsilonGreedy(schedules.Linear(0.5, 0.1, games=300)),
    ),
    "full-table": dict(
        features=features.StateKeys(),
        model=models.Table(megabytes=0.01),
        learner=learners.LambdaReturn(lam=0.5, step_size=0.3, optimizer="coherence"),
        policy=policies.EpsilonGreedy(0.2),
    ),
    "ntuples": dict(
        features=features.NTuples(count=6, length=4, seed=3),
        model=models.Linear(),
        learner=learners.LambdaReturn(lam=0.6, step_size=0.05, optimizer="adagrad"),
        policy=policies.Softmax(0.3, greedy_side=0.5),
    ),
    "linear-traces": dict(
        features=features.NTuples(count=6, length=4, seed=3),
        model=models.Linear("identity"),
        learner=learners.TD(lam=0.5, step_size=0.0005, optimizer="momentum"),
        policy=policies.EpsilonGreedy(0.2),
    ),
    "linear-replay": dict(
        features=features.NTuples(count=6, length=4, seed=3),
        model=models.Linear("outcomes"),
        learner=learners.MonteCarlo(
            step_size=0.003, optimizer="adam", replay=learners.Replay(200, ratio=0.5)
        ),
        policy=policies.EpsilonGreedy(0.2),
    ),
    "mlp-replay": dict(
        features=features.OneHot(),
        model=models.MLP(hidden=(12, 5), activation="tanh", batch_size=32),
        learner=learners.LambdaReturn(
            lam=schedules.Linear(0.9, 0.5, steps=2000),
            step_size=schedules.Exponential(0.01, 0.005, games=300),
            optimizer="adam",
            replay=learners.Replay(150),
        ),
        policy=policies.Softmax(0.3),
    ),
    "patterns": dict(
        features=features.OneHot(per_side=True),
        model=models.Patterns(hidden=(8,), batch_size=32, channels=16, length=3),
        learner=learners.LambdaReturn(
            step_size=0.003, optimizer="adam", exploration="correct", symmetries=True
        ),
        policy=policies.Softmax(0.3),
    ),
    "mlp-traces": dict(
        features=features.OneHot(per_side=True),
        model=models.MLP(hidden=(9,)),
        learner=learners.TD(lam=0.7, step_size=0.02, optimizer="sgd"),
        policy=policies.EpsilonGreedy(0.2),
    ),
}


def small_agent(recipe="ntuples", game="tictactoe", seed=0, **parts):
    return tdplay.Agent(game, seed=seed, **RECIPES[recipe] | parts)


def trained(agent, **arguments):
    agent.train(progress=False, **arguments)
    return agent


def state_of(agent):
    """Equal only for two agents with the same counts and, bit for bit, the same weights."""
    weights = {name: array.tobytes() for name, array in agent.weights().items()}
    return agent.games, agent.steps, weights


def randomize(agent, scale=0.2):
    """Returns the new weights in double precision."""
    rng = np.random.default_rng(0)
    agent.set_weights({k: rng.normal(0, scale, w.shape) for k, w in agent.weights().items()})
    return {name: array.astype(float) for name, array in agent.weights().items()}


def value_of(agent, notation):
    """What the last move of a notation is worth to the side that made it."""
    return agent.analyze(agent.game.position(notation[:-1]))[notation[-1]]


class Script:
    """A policy that picks the moves it is told to, by their places among the legal moves."""

    def __init__(self):
        self.places = deque()

    def __call__(self, values):
        return np.eye(len(values))[self.places.popleft()]


class Follower:
    """A player that keeps to one line of play."""

    def __init__(self, line):
        self.line = line

    def move(self, position):
        return self.line[len(position.notation)]


def scripted_agent(learner, recipe="table", game="tictactoe", **parts):
    return small_agent(recipe, game, learner=learner, policy=Script(), **parts)


def teach(agent, moves, start="", seat=None, **budget):
    """Trains a scripted agent on one game: from both sides, or from `seat` alone."""
    script, position = agent.config.policy.function, agent.game.position(start)
    for move in moves:
        if seat in (None, position.mover):
            script.places.append(position.legal_moves().index(move))
        position = position.play(move)
    opponent = None if seat is None else Follower(start + moves)
    trained(agent, starts=[start], opponent=opponent, seat=seat, **budget or {"games": 1})
    assert not script.places
    return agent
