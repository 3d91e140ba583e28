"""Ctrl-C stops work that would otherwise never end, and nothing is lost."""

import signal
import threading
from contextlib import contextmanager

import gymnasium
import pytest

import tdplay
from agents import RECIPES, randomize, small_agent, state_of, trained
from boards import BACKGAMMON, CHECKERS, CONNECT4
from own_games import Nim
from tasks import Scripted, cart_agent, table_agent
from tdplay.learners import DQN, LambdaReturn, Search
from tdplay.players import MCTS, Material

FOREVER = 10**15


@contextmanager
def ctrl_c_soon(training=None):
    """If an agent is `training`, not before its run has begun, however busy the machine is."""
    over = threading.Event()

    def press():
        while not over.wait(0.05):
            if training is None or training.can_resume:
                return signal.raise_signal(signal.SIGINT)

    # A shell starts its background jobs with the signal ignored.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            threading.Thread(target=press).start()
            yield
    finally:
        over.set()
        signal.signal(signal.SIGINT, handler)


def assert_interruption_leaves_no_mark(recipe, **run):
    agent = small_agent(recipe, CONNECT4)
    with ctrl_c_soon(agent):
        trained(agent, games=FOREVER, **run)
    assert agent.can_resume
    stop = tdplay.callbacks.Every(lambda agent, report: True, games=agent.games + 2)
    agent.resume(callbacks=[stop], progress=False)
    undisturbed = trained(small_agent(recipe, CONNECT4), games=agent.games, **run)
    assert state_of(agent) == state_of(undisturbed)


@pytest.mark.parametrize("recipe", RECIPES)
def test_self_play_resumes_exactly(recipe):
    assert_interruption_leaves_no_mark(recipe)


@pytest.mark.parametrize("recipe", ["mlp-replay", "mlp-traces"])
def test_a_run_stopped_while_the_opponent_thinks_resumes_exactly(recipe):
    for _ in range(3):  # the signal may come before the game has taught anything
        assert_interruption_leaves_no_mark(recipe, opponent=MCTS(200))


@pytest.mark.parametrize("recipe", ["full-table", "ntuples", "mlp-replay"])
@pytest.mark.parametrize("opponent", [None, MCTS(10**7)], ids=str)
def test_a_team_stops_and_leaves_a_usable_agent(recipe, opponent, tmp_path):
    agent = small_agent(recipe, CONNECT4)
    with ctrl_c_soon():
        trained(agent, seconds=FOREVER, threads=2, opponent=opponent)
    agent.save(tmp_path / "agent.safetensors")
    assert state_of(tdplay.load(tmp_path / "agent.safetensors")) == state_of(agent)
    assert agent.train(games=5, progress=False).games == 5


@pytest.mark.parametrize(
    "work",
    [
        lambda: tdplay.perft(CONNECT4.start(), 40),
        lambda: tdplay.playouts(CONNECT4, FOREVER),
        lambda: tdplay.check_game(CONNECT4, FOREVER),
        lambda: tdplay.match(MCTS(10**7), MCTS(10**7), 1000, game=CONNECT4, threads=2),
        lambda: tdplay.match(Material(100), Material(100), 2, threads=2),
    ],
    ids=["perft", "playouts", "check_game", "match", "searching-match"],
)
def test_other_long_calls_stop(work):
    with ctrl_c_soon():
        work()
    assert tdplay.perft(CONNECT4.start(), 5) == 7**5


DEEP_GAMES = [CHECKERS.start(), BACKGAMMON.start().roll(3, 1)]
each_kind_of_search = pytest.mark.parametrize("position", DEEP_GAMES, ids=lambda p: p.game.name)


@each_kind_of_search
@pytest.mark.parametrize("limit", [{"depth": 100}, {"seconds": FOREVER}], ids=["depth", "seconds"])
def test_a_deep_search_stops_and_leaves_no_mark(position, limit):
    agent = small_agent("mlp-traces", position.game)
    randomize(agent)
    before = agent.search(position, depth=2)
    for think in (agent.move, agent.analyze):
        with ctrl_c_soon():
            think(position, **limit)
        assert agent.search(position, depth=2) == before


@each_kind_of_search
def test_training_stops_inside_a_deep_search(position):
    agent = small_agent("mlp-traces", position.game, learner=LambdaReturn(search=Search(12)))
    before = state_of(agent)
    with ctrl_c_soon():
        trained(agent, games=1)
    assert state_of(agent) == before


@pytest.mark.parametrize(
    "make",
    [
        cart_agent,
        lambda: table_agent("baird"),
        lambda: cart_agent("dqn", learner=DQN(start=30, updates=10**6, step_size=1e-9)),
        lambda: cart_agent(env=gymnasium.make("CartPole-v1")),
        lambda: cart_agent(env=gymnasium.make_vec("CartPole-v1", 2)),
    ],
    ids=["built-in", "endless-episode", "long-burst", "gymnasium", "vector"],
)
def test_training_on_a_task_stops_and_leaves_a_usable_agent(make, tmp_path):
    agent = make()
    with ctrl_c_soon(agent):
        trained(agent, episodes=FOREVER)
    assert agent.can_resume
    agent.save(tmp_path / "agent.safetensors")
    assert state_of(tdplay.load(tmp_path / "agent.safetensors")) == state_of(agent)
    assert agent.train(steps=1, progress=False).steps == 1


ENDLESS_GAME = tdplay.envs.MDP.from_rows([(0, 0, 0, 1, 1, -1)])  # its value swings for ever


@pytest.mark.parametrize(
    "work",
    [
        lambda: table_agent("baird").evaluate(1, max_steps=FOREVER),
        lambda: tdplay.bandits.simulate(runs=FOREVER),
        lambda: tdplay.dp.value_iteration(ENDLESS_GAME, max_sweeps=FOREVER),
    ],
    ids=["evaluate", "bandits", "planning"],
)
def test_long_calls_on_tasks_stop(work):
    with ctrl_c_soon():
        work()
    assert table_agent("baird").evaluate(1, max_steps=5).lengths.tolist() == [5]


class Interrupted:
    """Stands for an array that NumPy is reading when Ctrl-C comes."""

    def __array__(self, dtype=None, copy=None):
        raise KeyboardInterrupt


class InterruptedNim(Nim):
    def cells(self, state):
        return super().cells(state) if state == self.start() else Interrupted()


class InterruptedRewards(gymnasium.vector.VectorRewardWrapper):
    def rewards(self, rewards):
        return Interrupted()


@pytest.mark.parametrize(
    "make",
    [
        lambda: table_agent(Scripted([], first=Interrupted())),
        lambda: table_agent(Scripted([], first_info={"action_mask": Interrupted()})),
        lambda: cart_agent(env=InterruptedRewards(gymnasium.make_vec("CartPole-v1", 2))),
        lambda: tdplay.Agent(InterruptedNim),
    ],
    ids=["observation", "mask", "vector", "cells"],
)
def test_ctrl_c_while_an_array_is_read_is_not_taken_for_bad_input(make):
    with pytest.raises(KeyboardInterrupt):
        trained(make(), steps=10)
