"""When callbacks are called, and how they stop a run."""

import pytest

import tdplay
from agents import small_agent, state_of, trained
from tdplay import learners
from tdplay.callbacks import Checkpoint, Evaluate, Every
from tdplay.players import Random


def recorder(unit, interval):
    counts = []
    return counts, Every(lambda agent, _: counts.append(getattr(agent, unit)), **{unit: interval})


@pytest.mark.parametrize("threads", [1, 2])
def test_each_is_called_at_its_multiples_and_once_at_the_end(threads):
    (thirties, first), (fifties, second) = recorder("games", 30), recorder("games", 50)
    agent = trained(small_agent(), games=100, callbacks=[first, second], threads=threads)
    assert (thirties, fifties) == ([30, 60, 90, 100], [50, 100])
    trained(agent, games=25, callbacks=[first], threads=threads)
    assert thirties[4:] == [120, 125]


def test_an_interval_of_steps_waits_for_the_end_of_a_game():
    counts, callback = recorder("steps", 100)
    trained(small_agent(), steps=350, callbacks=[callback])
    assert counts == pytest.approx([104, 204, 304, 350], abs=4)


def test_an_interval_of_seconds_is_never_early():
    counts, callback = recorder("seconds", 0.01)
    trained(small_agent(), seconds=0.05, callbacks=[callback])
    assert all(count >= 0.01 * number for number, count in enumerate(counts[:-1], 1))
    assert counts[-1] >= 0.05


def test_a_plain_function_stops_a_run_and_the_checkpoint_is_still_written(tmp_path):
    path = tmp_path / "agent.safetensors"
    hooks = [Checkpoint(path, games=10**14), lambda agent, report: True]
    agent = trained(small_agent(), games=10**15, callbacks=hooks)
    assert state_of(tdplay.load(path)) == state_of(agent)
    assert tdplay.load(path).can_resume


def test_evaluate_keeps_a_history():
    evaluate = Evaluate(Random(), match_games=50, seed=3, games=100)
    agent = trained(small_agent(), games=200, callbacks=[evaluate])
    assert [entry.games for entry in evaluate.history] == [100, 200]
    assert evaluate.history[-1].result == tdplay.match(agent, Random(), 50, seed=3)


def test_evaluate_stops_at_a_score():
    evaluate = Evaluate(Random(), stop_at=0.85, games=20)
    assert trained(small_agent(), games=20_000, callbacks=[evaluate]).can_resume
    *earlier, last = (entry.result.score for entry in evaluate.history)
    assert max(earlier, default=0) < 0.85 <= last


def test_evaluate_stops_when_patience_runs_out():
    agent = small_agent(learner=learners.TD(step_size=0))
    trained(agent, games=1000, callbacks=[Evaluate(Random(), patience=3, games=10)])
    assert agent.games == 40


@pytest.mark.parametrize(("costs", "goal"), [(False, -13), (True, 13)])
def test_evaluate_stops_a_task_at_a_mean_return(costs, goal):
    corridor = tdplay.envs.grid("S" + "." * 12 + "G", step_reward=goal / 13, time_limit=50)
    learner = learners.QLearning(step_size=0.5, costs=costs)
    agent = tdplay.Agent(corridor, learner=learner, policy=tdplay.policies.Greedy())
    evaluate = Evaluate(match_games=5, stop_at=goal, games=2)
    assert trained(agent, games=1000, callbacks=[evaluate]).can_resume
    assert abs(evaluate.history[0].score) > 13
    assert evaluate.history[-1].score == goal


def test_evaluate_takes_an_opponent_for_a_game_only():
    with pytest.raises(ValueError, match="takes an opponent"):
        trained(small_agent(), games=1, callbacks=[Evaluate(games=1)])
    with pytest.raises(ValueError, match="takes no opponent"):
        trained(tdplay.Agent("bandit"), games=1, callbacks=[Evaluate(Random(), games=1)])


def test_an_error_in_a_callback_leaves_a_run_that_resumes():
    agent = small_agent()
    with pytest.raises(RuntimeError, match="inside its own training"):
        trained(agent, games=50, callbacks=[Every(lambda a, _: a.train(games=1), games=20)])
    assert agent.resume(progress=False).games == 30
    assert state_of(agent) == state_of(trained(small_agent(), games=50))
