"""Several C++ threads in one run, and several Python threads on one agent."""

import copy
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

import tdplay
from agents import small_agent, state_of, trained
from boards import CONNECT4, unfinished_positions


def together(*jobs):
    with ThreadPoolExecutor(len(jobs)) as pool:
        return [future.result() for future in [pool.submit(job) for job in jobs]]


@pytest.mark.parametrize(
    "recipe", ["full-table", "ntuples", "linear-replay", "mlp-replay", "patterns"]
)
def test_a_run_uses_the_threads_it_is_given(recipe):
    assert small_agent(recipe).train(games=2, threads=4, progress=False).threads == 4


@pytest.mark.parametrize("recipe", ["table", "linear-traces", "mlp-traces"])
def test_online_traces_run_on_one_thread_and_say_so(recipe):
    agent = small_agent(recipe)
    assert agent.train(games=100, threads=4, progress=False).threads == 1
    assert state_of(agent) == state_of(trained(small_agent(recipe), games=100))


@pytest.mark.parametrize("threads", [2, 8])
def test_a_team_keeps_a_networks_targets_fresh(threads):
    """A round is at most eight minibatches, and the games under way when it filled."""
    agent = small_agent("mlp-replay", model=tdplay.models.MLP((4,), batch_size=32))
    agent.train(steps=100_000, threads=threads, progress=False)
    assert agent.steps / agent.backend.training.rounds < 1.3 * (8 * 32 + 9 * threads)


@pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="needs processor affinity")
def test_threads_default_to_one_for_a_count_and_all_for_a_time():
    agent = small_agent()
    assert agent.train(games=1, progress=False).threads == 1
    assert agent.train(steps=1, progress=False).threads == 1
    assert agent.train(seconds=0.01, progress=False).threads == len(os.sched_getaffinity(0))


@pytest.mark.parametrize("recipe", ["table", "mlp-replay"])
def test_two_calls_of_train_take_turns(recipe):
    agent = small_agent(recipe, CONNECT4)
    together(*[lambda: trained(agent, games=500)] * 2)
    assert state_of(agent) == state_of(trained(small_agent(recipe, CONNECT4), games=1000))


@pytest.mark.parametrize("recipe", ["table", "mlp-replay"])
def test_reading_an_agent_while_it_trains_sees_whole_games(recipe, tmp_path):
    agent, twins = small_agent(recipe, CONNECT4), []
    pauses = [tdplay.callbacks.Every(lambda agent, report: None, games=10)]

    def read():
        for position in unfinished_positions(CONNECT4)[:5]:
            assert agent.move(position) in agent.analyze(position)
            tdplay.match(agent, agent, games=2)
            agent.save(tmp_path / "agent.safetensors")
            twins.extend([tdplay.load(tmp_path / "agent.safetensors"), copy.deepcopy(agent)])

    together(lambda: trained(agent, games=1500, callbacks=pauses), read, read)
    alone = small_agent(recipe, CONNECT4)
    for twin in sorted([*twins, agent], key=lambda twin: twin.games):
        if twin.games > alone.games:
            trained(alone, games=twin.games - alone.games)
        assert state_of(twin) == state_of(alone)


def test_two_agents_can_train_against_each_other_at_once():
    first, second = small_agent(), small_agent("table")
    together(
        lambda: trained(first, games=3000, opponent=second),
        lambda: trained(second, games=3000, opponent=first),
    )
    assert first.games == second.games == 3000
