"""A user's regressor as the value function."""

import io
import json
import pickle
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import tdplay
from boards import SMALL_GAMES
from regressors import LeastSquares
from saved.add import values_at
from tdplay import learners, models, players, policies

TICTACTOE = tdplay.game("tictactoe")


class Lookup:
    """Remembers the last target of each row."""

    def __init__(self):
        self.table, self.calls = {}, 0

    def fit(self, inputs, targets):
        self.table.update(zip(map(bytes, inputs), targets, strict=True))

    def predict(self, inputs):
        self.calls += 1
        return [self.table.get(bytes(row), 0.0) for row in inputs]


class Incremental(Lookup):
    partial_fit, fit = Lookup.fit, pytest.fail


def negamax(position):
    if position.outcome is not None:
        return position.outcome
    return max(-negamax(position.play(move)) for move in position.legal_moves())


@pytest.mark.parametrize("lam", [0.0, 0.7])
def test_fitted_value_iteration_finds_the_minimax_values(lam):
    agent = tdplay.Agent(
        TICTACTOE,
        model=models.Regressor(Incremental(), batch=2000),
        learner=learners.LambdaReturn(lam=lam),
        policy=policies.Uniform(),
    )
    assert agent.train(games=50_000, progress=False).games == 50_000
    for position in map(TICTACTOE.position, ["152", "519", "125", "1592"]):
        truth = {move: -negamax(position.play(move)) for move in position.legal_moves()}
        assert agent.analyze(position) == pytest.approx(truth, abs=0.02)
        assert truth[agent.move(position)] == max(truth.values())
    agent.estimator.calls = 0
    result = tdplay.match(agent, players.Random(), games=500, opening_moves=0)
    assert result.losses == 0 < result.wins
    assert agent.estimator.calls <= 9
    assert tdplay.match(players.Random(), agent, games=500, opening_moves=0).wins == 0


@pytest.mark.parametrize("name", SMALL_GAMES)
def test_every_game_trains_plays_and_pickles(name):
    agent = tdplay.Agent(name, model=Lookup(), policy=policies.Softmax(random_start=2))
    assert agent.train(steps=300, progress=False).steps >= 300
    copy = pickle.loads(pickle.dumps(agent))
    for each in (agent, copy):
        each.train(games=4, progress=False)
    assert (copy.steps, copy.estimator.table) == (agent.steps, agent.estimator.table)
    assert tdplay.match(agent, copy, games=4).games == 4
    assert len(tdplay.record(agent, games=1)) == 1


def test_a_task_trains_to_its_optimum():
    chances = np.eye(4)[[[0, 1], [0, 2], [1, 3], [3, 3]]]  # a corridor: left or right
    env = tdplay.envs.MDP(chances, -np.ones((4, 2)), terminal=[3], start=[1, 0, 0, 0], time_limit=9)
    agent = tdplay.Agent(env, model=Lookup(), learner=learners.QLearning(discount=1.0))
    assert len(agent.train(episodes=100, progress=False).returns) == 100
    assert agent.values(0).tolist() == [-4, -3]
    assert (agent.act(0), agent.act(0, mask=[1, 0])) == (1, 0)
    assert pickle.loads(pickle.dumps(agent)).evaluate(5).mean == -3
    assert agent.train(steps=50, progress=False).steps == 50


def test_a_regressor_that_learnt_under_masks_asks_for_one():
    taxi = gymnasium.make("Taxi-v4", max_episode_steps=5)
    played = tdplay.Agent(taxi, model=Lookup())
    played.train(episodes=2, progress=False)
    taught = tdplay.distill(played, Lookup(), steps=10)
    for agent in (played, pickle.loads(pickle.dumps(played)), taught):
        with pytest.raises(ValueError, match="pass the mask"):
            agent.act(1)


def test_a_regressor_keeps_the_statistics_of_a_wrapper_that_normalises():
    env = gymnasium.wrappers.NormalizeObservation(gymnasium.make("CartPole-v1"))
    agent = tdplay.Agent(env, model=Lookup())
    with pytest.raises(ValueError, match="statistics"):
        agent.train(episodes=1, progress=False)
    for seed in range(20):
        env.reset(seed=seed)
    agent.train(episodes=2, progress=False)
    fresh = gymnasium.wrappers.NormalizeObservation(gymnasium.make("CartPole-v1"))
    assert agent.evaluate(3, env=fresh).mean == agent.evaluate(3).mean
    assert np.array_equal(fresh.obs_rms.mean, env.obs_rms.mean)


def test_a_warm_start_is_kept_when_training_goes_on():
    sizes = []

    class Counting(Lookup):
        def fit(self, inputs, targets):
            sizes.append(len(inputs))

    agent = tdplay.Agent(TICTACTOE, model=Counting())
    agent.fit(tdplay.record(players.Random(), game=TICTACTOE, games=100))
    agent.train(games=1, progress=False)
    assert sizes[0] < sizes[1] < sizes[0] + 9


@pytest.mark.parametrize("subject", ["tictactoe", "CartPole-v1"])
@pytest.mark.parametrize(
    "predict, message",
    [
        (lambda inputs: np.full(len(inputs), np.nan), "NaN"),
        (lambda inputs: np.zeros((len(inputs), 2)), "shape"),
        (lambda inputs: None, "shape"),
        (lambda inputs: ["good"] * len(inputs), "numbers"),
    ],
)
def test_bad_predictions_are_named(subject, predict, message):
    estimator = Lookup()
    estimator.predict = predict
    agent = tdplay.Agent(subject, model=models.Regressor(estimator, fitted=True))
    with pytest.raises(ValueError, match=f"Lookup.predict.*{message}"):
        agent.train(games=1, progress=False)


def test_what_a_regressor_cannot_do_is_explained(tmp_path):
    agent = tdplay.Agent(TICTACTOE, model=Lookup())
    with pytest.raises(ValueError, match="no pickles"):
        agent.save(tmp_path / "agent.safetensors")
    with pytest.raises(ValueError, match="distill"):
        agent.move(TICTACTOE.start(), depth=2)
    with pytest.raises(ValueError, match="over"):
        agent.move(TICTACTOE.position("14253"))
    with pytest.raises(ValueError, match="fit and predict"):
        models.Regressor(Lookup)


@pytest.mark.parametrize(
    ("subject", "learner", "cause"),
    [
        *(
            ("FrozenLake-v1", learners.QLearning(**{name: value}), name)
            for name, value in dict(
                lam=0.5, n=3, residual=True, double=True, initial=1.0, horizon=5, step_size=0.1
            ).items()
        ),
        ("FrozenLake-v1", learners.DQN(), "DQN"),
        ("FrozenLake-v1", learners.MonteCarlo(), "MonteCarlo"),
        ("tictactoe", learners.TD(optimizer="adam"), "optimizer"),
        ("tictactoe", learners.TD(slip=0.1), "slip"),
        ("tictactoe", learners.LambdaReturn(replay=learners.Replay()), "replay"),
    ],
)
def test_a_learners_setting_that_would_do_nothing_is_refused(subject, learner, cause):
    with pytest.raises(ValueError, match=cause):
        tdplay.Agent(subject, model=Lookup(), learner=learner)


def test_an_argument_that_would_do_nothing_is_refused():
    agent, games = tdplay.Agent(TICTACTOE, model=Lookup()), tdplay.record(TICTACTOE, games=2)
    for call, cause in [
        (lambda: agent.fit(games, step_size=0.1), "step_size"),
        (lambda: agent.fit(games, epochs=2), "partial_fit"),
        (lambda: tdplay.Agent(TICTACTOE).fit(games, step_size=0.1), "mean"),
        (lambda: tdplay.distill(agent, Lookup(), games, epsilon=0.1), "or data"),
        (lambda: tdplay.distill(agent, Lookup(), steps=10), "number of games"),
        (lambda: tdplay.Agent(TICTACTOE, model=models.Regressor(Lookup(), crossed=False)), "cross"),
        (lambda: tdplay.Agent(TICTACTOE, model=models.Regressor(Incremental(), window=9)), "wind"),
        (lambda: tdplay.bandits.Chooser(2, policies.Softmax(random_start=2)), "for games"),
    ]:
        with pytest.raises(ValueError, match=cause):
            call()


@pytest.mark.parametrize("name", ["v1-regressor-game", "v1-regressor-task"])
def test_a_pickle_from_an_earlier_version_opens_and_trains(name):
    path = Path(__file__).with_name("saved") / name
    agent = pickle.loads(path.with_suffix(".pickle").read_bytes())
    expected = json.loads(path.with_suffix(".json").read_text())
    assert (agent.games, agent.steps) == (expected["games"], expected["steps"])
    for case, values in expected["values"].items():
        assert values_at(agent, case) == pytest.approx(values, abs=1e-5)
    assert agent.train(games=10, progress=False).games == 10
    assert values_at(agent, case) != pytest.approx(values, abs=1e-5)


def test_sparse_inputs_are_the_dense_ones():
    linear = pytest.importorskip("sklearn.linear_model")
    log = tdplay.record(tdplay.env("CartPole-v1"), steps=200)
    values = []
    for sparse in (False, True):
        model = models.Regressor(linear.Ridge(tol=1e-8), sparse=sparse)
        agent = tdplay.Agent(log.spec, model=model)
        agent.fit(log, iterations=3)
        values.append(agent.values(log.state[0]))
    assert values[0] == pytest.approx(values[1], abs=1e-3)


def test_importing_tdplay_imports_no_learning_library():
    check = "import sys, tdplay; assert not {'sklearn', 'torch', 'scipy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


@pytest.mark.parametrize("name", ["tictactoe", "CartPole-v1"])
def test_a_pickle_names_only_the_public_loader(name):
    agent = tdplay.Agent(name, model=models.Regressor(LeastSquares(), batch=2))
    agent.train(games=2, progress=False)
    named = set()

    class Watcher(pickle.Unpickler):
        def find_class(self, module, name):
            named.add(f"{module}.{name}")
            return super().find_class(module, name)

    assert Watcher(io.BytesIO(pickle.dumps(agent))).load().steps == agent.steps
    assert {each for each in named if each.startswith("tdplay")} == {"tdplay.unpickle_agent"}


def test_short_calls_on_a_task_go_on_with_their_episodes():
    rows = [(state, 0, state + 1, 1, float(state == 11), state < 11) for state in range(12)]
    task = tdplay.envs.MDP.from_rows(rows, start=0)
    agent = tdplay.Agent(task, model=LeastSquares())
    for _ in range(12):
        report = agent.train(steps=3, progress=False)
    assert report.returns.tolist() == [1, 1, 1]
