"""Gymnasium's environments: their spaces, masks and vectors."""

import threading

import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Text, Tuple
from gymnasium.vector import AutoresetMode, SyncVectorEnv

import tdplay
from agents import state_of, trained
from tasks import Scripted, cart_agent, ends, goes, table_agent, times_out
from tdplay import features, models
from tdplay.learners import TD, QLearning, Sarsa
from tdplay.policies import Given

each_mode = pytest.mark.parametrize("mode", AutoresetMode)
each_form = pytest.mark.parametrize("mode", [None, *AutoresetMode])


def in_form(make, mode):
    return make() if mode is None else SyncVectorEnv([make] * 2, autoreset_mode=mode)


@each_form
@pytest.mark.parametrize(
    "space",
    [
        Discrete(9, start=-4),
        MultiDiscrete([[2, 3], [4, 2]], start=[[-1, 5], [0, 0]]),
        MultiBinary(5),
        Box(-1, 1, (2, 2)),
        Box(0, 1, (), np.float64),
        Box(0, 255, (3,), np.uint8),
        Tuple([Discrete(3, start=1), Tuple([Box(0, 1, (2,)), MultiDiscrete([2, 2])])]),
    ],
    ids=lambda space: type(space).__name__,
)
def test_every_kind_of_observation(space, mode):
    space.seed(1)
    first, _, last = (space.sample() for _ in range(3))
    env = in_form(lambda: Scripted([times_out(last, 1.0)], first, space), mode)
    learner = TD(step_size=1, discount=0.5)
    agent = table_agent(env, learner, features=features.Bins(20), model=models.Linear())
    agent.set_weights({"layer0.weight": 6 * agent.encode(last)[:, None]})
    trained(agent, steps=6)
    assert (agent.values(first), agent.values(last)) == (4, 6)


def test_states_are_listed_and_given_in_one_order():
    space = Tuple([Discrete(2, start=1), Discrete(3, start=-1)])
    env = Scripted([ends((1, 0), 7)], (2, -1), space, Discrete(2, start=4))
    agent = table_agent(env, TD(step_size=1), Given([4, 4, 4, 5, 4, 4]))
    assert trained(agent, steps=1).values().tolist() == [0, 0, 0, 7, 0, 0]
    assert env.actions == [5] == [agent.act((2, -1))]


@each_form
def test_actions_keep_their_offset(mode):
    env = in_form(lambda: Scripted([ends(1)], actions=Discrete(3, start=-1)), mode)
    agent = trained(table_agent(env), steps=100)
    assert set((env if mode is None else env.envs[0]).actions) == {-1, 0, 1}
    assert {agent.act(0) for _ in range(50)} == {-1, 0, 1}


@each_form
@pytest.mark.parametrize("place", ["array", "list", "observation"])
def test_masks_rule_actions_and_targets(place, mode):
    def percept(state, mask):
        mask = mask if place == "list" else np.int8(mask)
        if place == "observation":
            return {"observation": state, "action_mask": mask}, {}
        return state, {"action_mask": mask}

    (first, first_info), (last, last_info) = percept(0, [0, 1, 0]), percept(1, [1, 0, 1])
    space = Dict(observation=Discrete(2), action_mask=MultiBinary(3))
    space = space if place == "observation" else Discrete(2)
    env = in_form(
        lambda: Scripted([times_out(last, **last_info)], first, space, Discrete(3), first_info),
        mode,
    )
    agent = table_agent(env, QLearning(step_size=1, discount=1))
    agent.set_weights({"layer0.weight": [[0, 0, 0], [2, 9, 1]]})
    assert trained(agent, steps=20).values(0).tolist() == [0, 2, 0]
    assert agent.act(last, last_info.get("action_mask")) == 0
    np.testing.assert_equal(agent.values(last, last_info.get("action_mask")), [2, np.nan, 1])
    assert agent.encode(last).tolist() == [0, 1]


def three_steps():
    return Scripted([goes(1, 1.0), goes(2, 2.0), times_out(3, 4.0)])


@each_mode
def test_eight_steps_of_a_vector(mode):
    env, calls = in_form(three_steps, mode), []
    in_form(three_steps, AutoresetMode.NEXT_STEP if mode.name == "SAME_STEP" else "SameStep")
    step = env.step
    agent = table_agent(env, TD(lam=1, step_size=1, discount=0))

    def counted(actions):
        calls.append(agent.steps)
        return step(actions)

    env.step = counted
    report = agent.train(steps=20, progress=False)
    assert calls[8] == 2 * (6 if mode is AutoresetMode.NEXT_STEP else 8)
    assert (report.steps, report.returns.tolist()) == (20, [7] * 6)
    assert agent.values().tolist() == [1, 2, 4, 0]


@each_mode
def test_lanes_that_end_at_different_times_keep_their_own_traces(mode):
    space = Discrete(8)
    lanes = [
        lambda: Scripted([goes(1), ends(7, 1.0)], 0, space),
        lambda: Scripted([goes(3), goes(4), times_out(5, 8.0)], 2, space),
    ]
    agent = table_agent(SyncVectorEnv(lanes, autoreset_mode=mode), TD(lam=1, step_size=0.5))
    assert trained(agent, episodes=2).values().tolist() == [0.5, 0.5, 4, 4, 4, 0, 0, 0]
    assert trained(agent, steps=400).values() == pytest.approx([1, 1, 8, 8, 8, 0, 0, 0])


def test_gymnasiums_own_vector_cart_pole():
    def run():
        env = gymnasium.make_vec("CartPole-v1", 8, vectorization_mode="vector_entry_point")
        learner = Sarsa(lam=0.8, traces="replacing", step_size=0.05)
        agent = cart_agent(env=env, learner=learner)
        return agent, agent.train(steps=8000, progress=False)

    agent, report = run()
    assert (report.steps, report.games) == (8000, len(report.returns))
    assert report.returns.min() >= 8
    assert agent.evaluate(20, env="CartPole-v1").mean > 50
    assert state_of(run()[0]) == state_of(agent)
    with pytest.raises(ValueError, match="single environment"):
        agent.evaluate()


@pytest.mark.parametrize(
    "spaces",
    [
        dict(observations=Text(5)),
        dict(observations=Tuple([Dict(a=Text(2))])),
        dict(actions=Box(0, 1)),
        dict(actions=MultiDiscrete([2, 2])),
    ],
)
def test_an_unsupported_space_is_refused(spaces):
    with pytest.raises(ValueError, match="not supported"):
        tdplay.Agent(Scripted([], **spaces))


def test_evaluation_copies_only_the_environment_in_training():
    env, other = three_steps(), three_steps()
    agent = table_agent(env)
    assert agent.evaluate(2).mean == 7
    assert env.actions == []
    assert agent.evaluate(2, env=env).mean == 7
    assert len(env.actions) == 6
    env.lock = other.lock = threading.Lock()
    with pytest.raises(ValueError, match="pass another as env="):
        agent.train(steps=1, callbacks=[lambda *_: agent.evaluate()], progress=False)
    assert agent.evaluate(2).mean == 7
    assert agent.evaluate(2, env=other).lengths.tolist() == [3, 3]
    assert len(other.actions) == 6
