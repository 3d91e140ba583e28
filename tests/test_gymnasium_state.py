"""What an environment holds besides its spaces: masks, attributes and running statistics."""

import pickle
import threading

import gymnasium
import numpy as np
import pytest
from gymnasium import wrappers
from gymnasium.spaces import Box, Discrete
from gymnasium.utils import EzPickle
from gymnasium.vector import AsyncVectorEnv, AutoresetMode, SyncVectorEnv

import tdplay
from agents import trained
from tasks import Scripted, ends, table_agent, times_out
from tdplay import envs, features, models
from tdplay.learners import QLearning


class Alternating(gymnasium.Env):
    """Only the action that equals the state is legal. Each costs 1."""

    observation_space, action_space = Discrete(3), Discrete(3)

    def __init__(self, truncates=False):
        self.truncates = truncates

    def reset(self, *, seed=None, options=None):
        self.state = 0
        return 0, {}

    def step(self, action):
        assert action == self.state
        self.state += 1
        over = self.state == 2
        return self.state, -1.0, over and not self.truncates, over and self.truncates, {}

    def action_masks(self):
        return [action == self.state for action in range(3)]


@pytest.mark.parametrize(
    ("vector", "mode"),
    [*((SyncVectorEnv, mode) for mode in AutoresetMode), (AsyncVectorEnv, AutoresetMode.SAME_STEP)],
)
def test_a_vector_obeys_action_masks(vector, mode):
    env = tdplay.env(vector([Alternating] * 2, autoreset_mode=mode))
    agent = trained(table_agent(env, QLearning(step_size=1, discount=1)), steps=40)
    env.close()
    assert agent.values().tolist() == np.diag([-2, -1, 0]).tolist()


@pytest.mark.parametrize("mode", [None, *AutoresetMode])
def test_a_truncated_episode_bootstraps_under_its_last_mask(mode):
    env = wrappers.RecordEpisodeStatistics(Alternating(truncates=True))
    env = env if mode is None else SyncVectorEnv([lambda: env], autoreset_mode=mode)
    agent = table_agent(env, QLearning(step_size=1, discount=1))
    agent.set_weights({"layer0.weight": [[0, 0, 0], [0, 0, 0], [50, 50, 7]]})
    assert trained(agent, steps=4).values(1)[1] == 6


def test_evaluation_and_recording_obey_action_masks():
    agent = tdplay.Agent(Alternating())
    assert agent.evaluate().mean == -2
    log = tdplay.record(Alternating(), steps=4)
    assert log.legal.tolist() == [[1, 0, 0], [0, 1, 0]] * 2
    agent.fit(log)
    with pytest.raises(ValueError, match="pass the mask"):
        agent.act(0)


def test_an_agent_trained_under_masks_asks_for_one(tmp_path):
    taxi = tdplay.env("Taxi-v4")
    agent = trained(tdplay.Agent(taxi), steps=100)
    agent.save(tmp_path / "taxi")
    observation, info = taxi.reset(seed=0)
    for each in (agent, tdplay.load(tmp_path / "taxi"), pickle.loads(pickle.dumps(agent))):
        assert info["action_mask"][each.act(observation, info["action_mask"])]
        with pytest.raises(ValueError, match="pass the mask"):
            each.act(observation)


def test_a_built_in_task_supplies_its_own_mask():
    env = envs.MDP.from_rows([(0, 1, 1, 1, -5, 0)])
    assert trained(tdplay.Agent(env), steps=10).act(0) == 1


def test_a_mask_that_forbids_nothing_is_not_asked_for():
    script = [ends(1, action_mask=[0, 0])]
    env = Scripted(script, actions=Discrete(2), first_info={"action_mask": [1, 1]})
    assert trained(tdplay.Agent(env), steps=10).act(0) in (0, 1)


class Prize(gymnasium.Env, EzPickle):
    observation_space, action_space = Discrete(1), Discrete(1)

    def __init__(self, locked):
        EzPickle.__init__(self, locked)
        self.prize, self.lock = 1.0, threading.Lock() if locked else None

    def reset(self, *, seed=None, options=None):
        return 0, {}

    def step(self, action):
        return ends(0, self.prize)


@pytest.mark.parametrize("locked", [False, True])
def test_an_attribute_set_after_an_ez_pickle_was_made_counts(locked):
    env, scores = wrappers.TimeLimit(Prize(locked), 5), []
    agent = tdplay.Agent(env)
    env.unwrapped.prize = 9.0

    def score(agent, report=None):
        scores.extend([agent.evaluate(1).mean, agent.evaluate(1, env=env).mean])

    agent.train(steps=5, callbacks=[score], progress=False)
    score(agent)
    assert {*scores, *tdplay.record(agent, steps=2).reward.tolist()} == {9}


def test_an_environment_made_by_name_is_evaluated_as_it_now_is():
    agent = tdplay.Agent("Blackjack-v1")
    agent.env.as_gymnasium().unwrapped.step = lambda action: ends((4, 4, 0), 7.0)
    assert agent.evaluate(3).mean == 7


def readings():
    script = [times_out(np.float32([104]), 1.0)]
    return Scripted(script, np.float32([100]), Box(-np.inf, np.inf, (1,)))


def normalised():
    return wrappers.NormalizeObservation(readings())


@pytest.mark.parametrize(
    "make",
    [
        normalised,
        lambda: SyncVectorEnv([normalised] * 2),
        lambda: wrappers.vector.NormalizeObservation(SyncVectorEnv([readings] * 2)),
    ],
)
def test_the_statistics_of_observations_travel_with_the_agent(make, tmp_path):
    agent = table_agent(make(), features=features.Raw(), model=models.Linear())
    trained(agent, steps=200).save(tmp_path / "agent")
    at_loading, at_evaluation = normalised(), normalised()
    tdplay.load(tmp_path / "agent", env=at_loading)
    tdplay.load(tmp_path / "agent").evaluate(env=at_evaluation)
    for env in (at_loading, at_evaluation):
        assert [*env.obs_rms.mean, *env.obs_rms.var] == pytest.approx([102, 4], rel=0.01)
        assert env.update_running_mean
    assert at_loading.obs_rms.count == at_evaluation.obs_rms.count
    with pytest.raises(ValueError, match="NormalizeObservation"):
        tdplay.load(tmp_path / "agent", env=readings())


def test_a_fit_keeps_the_statistics_that_its_log_was_recorded_with():
    env, other = normalised(), normalised()
    agent = tdplay.Agent(env)
    agent.fit(tdplay.record(env, steps=50), iterations=1)
    agent.evaluate(1, env=other)
    assert other.obs_rms.mean == pytest.approx([102], rel=0.01)


def test_the_statistics_of_rewards_travel_with_the_agent(tmp_path):
    first, second = (wrappers.NormalizeReward(Scripted([ends(1, 3.0)])) for _ in range(2))
    trained(tdplay.Agent(first), steps=50).save(tmp_path / "agent")
    tdplay.load(tmp_path / "agent", env=second)
    assert vars(second.return_rms) == vars(first.return_rms)


def test_a_new_wrapper_is_refused_by_an_agent_with_no_statistics():
    agent = trained(tdplay.Agent(readings()), steps=10)
    with pytest.raises(ValueError, match="holds no statistics"):
        agent.evaluate(env=normalised())


@pytest.mark.parametrize("name", [*envs.names(), "Taxi-v4", "Blackjack-v1"])
def test_every_environment_has_gymnasiums_spaces(name):
    env = tdplay.env(name)
    assert env.action_space is env.action_space
    assert env.reset(seed=0)[0] in env.observation_space
    assert env.step(env.action_space.sample())[0] in env.observation_space
    if name in gymnasium.registry:
        theirs = gymnasium.make(name)
        assert env.action_space == theirs.action_space
        assert env.observation_space == theirs.observation_space


def test_a_vector_has_gymnasiums_spaces():
    theirs = gymnasium.make_vec("CartPole-v1", 3)
    for name in ("action_space", "observation_space", "single_action_space"):
        assert getattr(tdplay.env(theirs), name) == getattr(theirs, name)
