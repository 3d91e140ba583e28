"""One thread and a seed fix every bit, however a run is split, saved or watched."""

import copy
import pickle

import numpy as np
import pytest

import tdplay
from agents import RECIPES, Follower, small_agent, state_of, trained
from tdplay import callbacks, learners, players, policies, schedules

every_recipe = pytest.mark.parametrize("recipe", RECIPES)


def stop_after(games):
    return [callbacks.Every(lambda agent, report: True, games=games)]


@pytest.fixture
def reloaded(tmp_path):
    def through_a_file(agent, **arguments):
        agent.save(tmp_path / "agent.safetensors")
        return tdplay.load(tmp_path / "agent.safetensors", **arguments)

    return through_a_file


@every_recipe
def test_a_seed_repeats(recipe):
    first, again, other = (
        state_of(trained(small_agent(recipe, "connect4", seed), games=60)) for seed in (1, 1, 2)
    )
    assert first == again != other


@every_recipe
def test_twice_n_games_equal_n_a_copy_and_n_more(recipe, reloaded):
    expected = state_of(trained(small_agent(recipe, "connect4"), games=122))
    half = trained(small_agent(recipe, "connect4"), games=61)
    twins = [reloaded(half), pickle.loads(pickle.dumps(half)), copy.deepcopy(half), half]
    for twin in twins:
        assert (twin.config, twin.seed, twin.games) == (half.config, half.seed, 61)
        assert state_of(trained(twin, games=61)) == expected


@every_recipe
def test_evaluating_and_saving_do_not_change_a_run(recipe, tmp_path):
    watchers = [
        callbacks.Evaluate(players.Random(), match_games=4, games=17),
        callbacks.Checkpoint(tmp_path / "agent.safetensors", steps=500),
        callbacks.Every(lambda agent, report: not agent.move(agent.game.start()), games=1),
    ]
    watched = trained(small_agent(recipe, "connect4"), games=80, callbacks=watchers)
    assert state_of(watched) == state_of(trained(small_agent(recipe, "connect4"), games=80))


@pytest.mark.parametrize("recipe", ["full-table", "mlp-replay"])
@pytest.mark.parametrize(
    "run",
    [
        dict(games=150),
        dict(steps=2001),
        dict(games=150, starts=["44", "123"]),
        dict(games=150, opponent=players.MCTS(5, exploration=0.5), seat=1),
    ],
    ids=["games", "steps", "starts", "opponent"],
)
def test_a_stopped_run_resumes_inside_its_budget(recipe, run, reloaded):
    def agent():
        learner = learners.LambdaReturn(
            step_size=schedules.Linear(0.02, 0), optimizer="adam", replay=learners.Replay(100)
        )
        policy = policies.EpsilonGreedy(schedules.Exponential(0.9, 0.1))
        return small_agent(recipe, "connect4", learner=learner, policy=policy)

    stopped = reloaded(trained(agent(), callbacks=stop_after(37), **run))
    assert (stopped.games, stopped.can_resume) == (37, True)
    report = stopped.resume(progress=False)
    assert (report.games, stopped.can_resume) == (stopped.games - 37, False)
    assert state_of(stopped) == state_of(trained(agent(), **run))
    assert stopped.resume(progress=False).games == 0


def test_a_python_opponent_must_be_passed_again(reloaded):
    run = dict(games=4, opponent=Follower("152374689"), starts=["15237468"], seat=0)
    agent = reloaded(trained(small_agent(), callbacks=stop_after(1), **run))
    with pytest.raises(ValueError, match="opponent="):
        agent.resume()
    assert agent.resume(opponent=run["opponent"], progress=False).games == 3


def test_a_python_policy_must_be_passed_again(reloaded):
    def uniform(values):
        return np.full(len(values), 1 / len(values))

    agent = trained(small_agent(policy=uniform), games=10)
    with pytest.raises(ValueError, match="policy="):
        trained(reloaded(agent), games=1)
    twin = reloaded(agent, policy=uniform)
    assert state_of(trained(twin, games=10)) == state_of(trained(agent, games=10))
