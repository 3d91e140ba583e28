"""DQN's n-step returns, priorities and second thread, and rules written in Python."""

import numpy as np
import pytest
from gymnasium.spaces import Box, Discrete

import tdplay
from agents import state_of, trained
from tasks import Scripted, cart_agent, ends, goes, table_agent, times_out
from tdplay import features, models
from tdplay.learners import DQN, Custom
from tdplay.policies import EpsilonGreedy

EACH_STEP = dict(start=0, every=1, target_every=1)


def double_q(batch):
    best = np.where(batch.next_legal, batch.next_values, -np.inf).argmax(axis=1)
    return batch.reward + batch.discount * batch.next_target_values[np.arange(len(best)), best]


def transitions_seen(env, **settings):
    seen = set()

    def note(batch):
        columns = (
            batch.observation[:, 0],
            batch.reward,
            batch.discount,
            batch.next_observation[:, 0],
        )
        seen.update(zip(*(column.tolist() for column in columns), strict=True))
        return batch.reward

    trained(table_agent(env, Custom(note, **EACH_STEP, **settings)), episodes=3)
    return seen


@pytest.mark.parametrize(
    ("last", "tails"),
    [(ends, {(1, 4, 0, 0), (2, 4, 0, 0)}), (times_out, {(1, 4, 0.25, 3), (2, 4, 0.5, 3)})],
)
def test_n_step_transitions_by_hand(last, tails):
    env = Scripted([goes(1, 1), goes(2, 2), last(3, 4)])
    assert transitions_seen(env, n=2, discount=0.5) == {(0, 2, 0.25, 2), *tails}


def test_n_step_returns_reach_the_true_values():
    env = Scripted([goes(1, 1), goes(2, 2), goes(3, 4), ends(0, 8)])
    agent = table_agent(env, DQN(n=3, discount=0.5, step_size=1, **EACH_STEP))
    assert trained(agent, episodes=50).values().ravel() == pytest.approx([4, 6, 8, 8], abs=1e-3)


@pytest.mark.parametrize("n", [1, 3])
def test_a_rule_in_python_can_be_double_dqn(n):
    settings = dict(capacity=90, start=20, every=3, updates=2, target_every=37, n=n)
    own, built_in = (
        trained(cart_agent("dqn", learner=learner), steps=400).weights()
        for learner in (Custom(double_q, **settings), DQN(double=True, **settings))
    )
    for name, weights in own.items():
        assert weights == pytest.approx(built_in[name], abs=1e-4)


@pytest.mark.parametrize("rule", [lambda batch: batch.values, lambda batch: batch.reward * np.nan])
def test_a_rule_must_return_a_finite_target_for_each_row(rule):
    with pytest.raises(ValueError, match="4 finite targets"):
        trained(cart_agent("dqn", learner=Custom(rule, start=5)), steps=20)


def test_a_file_holds_only_the_name_of_a_rule(tmp_path):
    learner = Custom(double_q, start=10)
    trained(cart_agent("dqn", learner=learner), steps=50).save(tmp_path / "agent")
    loaded = tdplay.load(tmp_path / "agent")
    assert loaded.act([0, 0, 0, 0]) in (0, 1)
    with pytest.raises(ValueError, match="learner="):
        trained(loaded, steps=1)
    assert trained(tdplay.load(tmp_path / "agent", learner=learner), steps=10).steps == 60


@pytest.mark.parametrize(("power", "share"), [(0, 0.5), (0.5, 0.75), (1, 0.9)])
def test_a_transition_is_drawn_in_proportion_to_a_power_of_its_error(power, share):
    rewards = []

    def note(batch):
        rewards.extend(batch.reward)
        return batch.reward

    learner = Custom(note, priority=power, step_size=0, start=2, every=2, updates=200)
    trained(table_agent(Scripted([goes(1, 1), ends(2, 9)]), learner), steps=2)
    assert np.mean(np.equal(rewards, 9)) == pytest.approx(share, abs=0.02)


@pytest.mark.parametrize(("correction", "value"), [(1, 2), (0, 8 / (1 + 3**0.5))])
def test_the_correction_undoes_the_bias_of_priorities(correction, value):
    """Of rewards 0, 0, 0 and 8, the mean is 2. Without it, 3 v² = (8 - v)²."""
    env = Scripted([goes(0), goes(0), goes(0), ends(0, 8)])
    rates = dict(discount=0, step_size=0.01, start=4, every=4, updates=4000)
    agent = trained(table_agent(env, DQN(priority=1, correction=correction, **rates)), steps=4)
    assert agent.values(0)[0] == pytest.approx(value, abs=0.15)


@pytest.mark.parametrize("priority", [0, 0.6])
def test_a_second_thread_changes_no_bit(priority):
    def run(threads):
        learner = DQN(
            parallel=True, normalize=True, start=50, every=25, updates=9, priority=priority
        )
        agent = cart_agent("dqn", learner=learner, features=features.Raw(normalize=True))
        assert agent.train(steps=3000, threads=threads, progress=False).threads == min(threads, 2)
        return state_of(agent)

    assert run(1) == run(2) == run(8)


def byte_agent(observations, packed):
    first, *rest = observations
    env = Scripted([*map(goes, rest), ends(first, 1)], first, Box(0, 255, (5,)), Discrete(2))
    parts = dict(features=features.Raw(scale=True), model=models.MLP((4,), batch_size=4))
    return tdplay.Agent(env, learner=DQN(packed=packed, **EACH_STEP), **parts)


def test_packing_bytes_changes_no_result(tmp_path):
    seen = [np.full(5, 255), *np.random.default_rng(0).integers(256, size=(4, 5))]
    packed, plain = (trained(byte_agent(seen, each), steps=40) for each in (True, False))
    packed.save(tmp_path / "agent")
    assert state_of(tdplay.load(tmp_path / "agent")) == state_of(plain)


@pytest.mark.parametrize("number", [0.5, -1, 256])
def test_what_is_not_a_byte_is_not_packed(number):
    with pytest.raises(ValueError, match="whole numbers from 0 to 255"):
        trained(byte_agent([np.full(5, number)], True), steps=2)


def test_an_exploratory_action_lasts_n_steps_or_more_with_chance_one_in_n():
    env = Scripted([goes(0)] * 20_000, actions=Discrete(1000))
    trained(table_agent(env, policy=EpsilonGreedy(1, repeat=4)), steps=20_000)
    lengths = np.diff(np.flatnonzero(np.diff(env.actions)))
    shares = [np.mean(lengths >= n) for n in range(1, 6)]
    assert shares == pytest.approx([1, 1 / 2, 1 / 3, 1 / 4, 0], abs=0.02)
    with pytest.raises(ValueError, match="'repeat' is not for games"):
        tdplay.Agent("tictactoe", policy=EpsilonGreedy(repeat=4))
