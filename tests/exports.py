"""Agents of every shape that can be exported, and their values."""

import random

import numpy as np
from msgspec.structs import replace

import tdplay
from tdplay import features, learners, models

TUPLES = features.NTuples(count=6, length=4)
MODELS = [
    *(models.Linear(output=output) for output in ("identity", "tanh", "logistic", "outcomes")),
    models.MLP(hidden=(5,), activation="relu", output="outcomes"),
    models.MLP(hidden=(20, 7), activation="tanh", output="identity"),
    models.MLP(hidden=(6, 6), activation="sigmoid"),
    models.MLP(hidden=(9, 6), activation="gated"),
]
CONNECT4_CASES = [
    *(("connect4", replace(TUPLES, view="playable"), model) for model in MODELS),
    ("connect4", replace(TUPLES, view="threats", per_side=False), MODELS[1]),
    ("connect4", replace(TUPLES, symmetric=False), MODELS[1]),
    ("connect4", features.OneHot(view="threats", per_side=True), MODELS[4]),
    ("connect4", features.Unary(view="playable"), MODELS[0]),
]
PATTERNS = models.Patterns(hidden=(9, 4), channels=16)
OTHER_CASES = [
    ("othello", features.OneHot(per_side=True), PATTERNS),
    ("hex(size=4)", features.Unary(), replace(PATTERNS, activation="gated", output="outcomes")),
    ("checkers", features.OneHot(view="threats", per_side=True), PATTERNS),
    ("backgammon", features.Unary(view="measured"), PATTERNS),
    ("tictactoe", features.OneHot(), MODELS[5]),
    ("checkers", TUPLES, MODELS[2]),
    ("backgammon", features.Tesauro(), MODELS[4]),
    ("backgammon", features.Unary(), MODELS[1]),
]


def scrambled(agent):
    rng = np.random.default_rng(0)
    agent.set_weights({name: rng.normal(0, 0.2, w.shape) for name, w in agent.weights().items()})
    return agent


def game_agent(game, encoder, model):
    learner = learners.LambdaReturn()
    return scrambled(tdplay.Agent(game, features=encoder, model=model, learner=learner))


def valued_positions(agent):
    """Positions of random games, and the agent's value of each for its side to move."""
    rng, positions, values = random.Random(0), [], []
    position = agent.game.start()
    while len(positions) < 60:
        while chances := position.chances():
            position = rng.choice(chances)[0]
        move, value = rng.choice(list(agent.analyze(position).items()))
        mover, position = position.mover, position.play(move)
        if position.outcome is None:
            positions.append(position)
            values.append(value if position.mover == mover else -value)
        else:
            position = agent.game.start()
    return positions, values
