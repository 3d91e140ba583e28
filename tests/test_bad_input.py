"""Each mistake gets an error at once, with words that point to it."""

from math import inf, nan

import numpy as np
import pytest

import tdplay
from agents import RECIPES, small_agent, state_of
from boards import CONNECT4, TICTACTOE
from tdplay import Agent, match, perft, playouts
from tdplay.config import Config
from tdplay.features import NTuples, OneHot, StateKeys
from tdplay.learners import TD, LambdaReturn, Replay
from tdplay.models import MLP, Linear, Table
from tdplay.optimizers import Adam
from tdplay.players import MCTS, Perfect, Random, by_name
from tdplay.policies import EpsilonGreedy, Softmax
from tdplay.schedules import Exponential, InverseTime
from tdplay.schedules import Linear as Ramp

updated = Config(**RECIPES["ntuples"]).updated


def cases(*pairs):
    return pytest.mark.parametrize(("words", "call"), pairs, ids=[words for words, _ in pairs])


@cases(
    ("did you mean 'connect4'", lambda: tdplay.game("conect4")),
    ("did you mean 'table'", lambda: Agent(CONNECT4, preset="tabel")),
    ("did you mean 'learner'", lambda: updated({"lerner": {}})),
    ("did you mean 'step_size'", lambda: updated({"learner": {"stepsize": 1}})),
    ("did you mean 'softmax'", lambda: updated({"policy": {"type": "softmx"}})),
    ("did you mean 'adam'", lambda: TD(optimizer="adamm")),
    ("did you mean 'random'", lambda: by_name("randon")),
    ("seed", lambda: small_agent(seed=-1)),
    ("step_size", lambda: TD(step_size=-0.1)),
    ("TD.step_size", lambda: TD(step_size=nan)),
    ("lam", lambda: TD(lam=1.5)),
    ("discount", lambda: TD(discount=2)),
    ("exploration", lambda: TD(exploration="none")),
    ("capacity", lambda: Replay(0)),
    ("decay", lambda: Adam(decay=1)),
    ("epsilon", lambda: EpsilonGreedy(Ramp(2, 0))),
    ("temperature", lambda: Softmax(inf)),
    ("not both", lambda: Ramp(1, 0, steps=1, games=1)),
    ("above 0", lambda: Exponential(1, 0)),
    ("steps or games", lambda: InverseTime(1)),
    ("hidden", lambda: MLP(hidden=())),
    ("MLP.hidden", lambda: MLP(hidden=(8, 0))),
    ("megabytes", lambda: Table(0)),
    ("no view 'threats'", lambda: small_agent(features=OneHot(view="threats"))),
    ("cell 9", lambda: small_agent(features=NTuples(tuples=[(0, 9)]))),
    ("twice", lambda: small_agent(features=NTuples(tuples=[(1, 1)]))),
    ("do not fit", lambda: small_agent(features=NTuples(length=10))),
    ("shorter", lambda: small_agent(game=CONNECT4, features=NTuples(length=30))),
    ("only together", lambda: small_agent(features=StateKeys(), model=Linear())),
    ("outcomes", lambda: small_agent(model=Linear("outcomes"), learner=TD())),
    ("draw", lambda: small_agent(model=Linear("outcomes"), learner=LambdaReturn(draw=-1))),
    ("same game", lambda: OneHot().encode([CONNECT4.start(), TICTACTOE.start()])),
    ("one or more", lambda: OneHot().encode([])),
    ("no legal move", lambda: Softmax().probabilities([1], [False])),
    ("depth", lambda: perft(CONNECT4.start(), -1)),
    ("games", lambda: playouts(CONNECT4, 0)),
    ("simulations", lambda: MCTS(0)),
    ("tic-tac-toe only", lambda: Perfect().move(CONNECT4.start())),
    ("game=", lambda: match(Random(), Random())),
    ("cannot play", lambda: match(small_agent(), small_agent(game=CONNECT4))),
    ("threads", lambda: match(small_agent(), Random(), threads=0)),
)
def test_bad_values(words, call):
    with pytest.raises(ValueError, match=words):
        call()


@cases(
    ("a position is written as a string", lambda: CONNECT4.position(4453)),
    ("a move is written as a string", lambda: CONNECT4.start().play(4)),
    ("expected a position", lambda: small_agent().move("5")),
    ("model must be", lambda: small_agent(model=MLP)),
    ("policy must be", lambda: small_agent(policy="greedy")),
    ("a player is", lambda: match(small_agent(), Random)),
    ("callbacks", lambda: small_agent().train(games=1, callbacks=[3])),
    ("stepsize", lambda: TD(stepsize=1)),
)
def test_bad_types(words, call):
    with pytest.raises(TypeError, match=words):
        call()


@cases(
    ("exactly one", lambda agent: agent.train()),
    ("exactly one of", lambda agent: agent.train(games=1, seconds=1)),
    ("games", lambda agent: agent.train(games=0)),
    ("steps", lambda agent: agent.train(steps=1.5)),
    ("seconds", lambda agent: agent.train(seconds=nan)),
    ("threads", lambda agent: agent.train(games=1, threads=0)),
    ("needs an opponent", lambda agent: agent.train(games=1, seat=0)),
    ("seat", lambda agent: agent.train(games=1, opponent=Random(), seat=2)),
    ("self-play", lambda agent: agent.train(games=1, opponent=agent)),
    ("cannot train from", lambda agent: agent.train(games=1, starts=["14253"])),
    ("belongs to another game", lambda agent: agent.train(games=1, starts=[CONNECT4.start()])),
    ("no run", lambda agent: agent.resume()),
    ("game is over", lambda agent: agent.move(TICTACTOE.position("14253"))),
    ("another game", lambda agent: agent.analyze(CONNECT4.start())),
    ("cannot set", lambda agent: agent.set_weights({"output.bias": [[5]], "bias": [[1]]})),
    ("shape", lambda agent: agent.set_weights({"output.bias": np.ones(3)})),
    ("finite", lambda agent: agent.set_weights({"output.bias": [[nan]]})),
)
def test_a_refused_call_leaves_the_agent_as_it_was(words, call):
    agent = small_agent("mlp-replay")
    before = state_of(agent)
    with pytest.raises(ValueError, match=words):
        call(agent)
    assert state_of(agent) == before
    assert not agent.can_resume


def test_a_model_too_large_for_memory():
    with pytest.raises(MemoryError, match="GB"):
        small_agent(model=MLP((65_536,) * 100))
