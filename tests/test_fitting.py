"""Fitted methods, against dynamic programming, minimax and cases worked by hand."""

import math

import numpy as np
import pytest

import tdplay
from boards import SMALL_GAMES
from own_games import Nim
from regressors import LeastSquares
from tdplay import cli, dp, features, learners, models, players
from tdplay.experience import Transitions
from tdplay.fitting import MovePredictor, accuracy

TICTACTOE = tdplay.game("tictactoe")


def listed(tmp_path, text, game="tictactoe"):
    (tmp_path / "games.txt").write_text(text)
    return tdplay.read_games(tmp_path / "games.txt", game).games


def mdp_and_log():
    """Every chance is a number of quarters, so a log can hold it exactly."""
    rng = np.random.default_rng(0)
    nexts, rewards = rng.integers(6, size=(6, 3, 4)), rng.normal(size=(6, 3))
    legal = np.ones((6, 3), bool)
    legal[1, 0] = legal[3, 2] = False
    chances = (nexts[..., None] == np.arange(6)).mean(axis=2)
    mdp = tdplay.envs.MDP(chances, rewards, terminal=[5], legal=legal)
    state, action, draw = np.nonzero(np.repeat(legal[:5, :, None], 4, axis=2))
    after = nexts[state, action, draw]
    cut_short = (draw == 0) & (after != 5)
    columns = state, action, rewards[state, action], after, after == 5, cut_short
    log = Transitions.from_arrays(*columns, legal=legal[state], next_legal=legal[after], env=mdp)
    return mdp, log, legal


@pytest.mark.parametrize(
    "model, settings",
    [
        (models.Table, {}),
        (models.Table, dict(double=True, initial=50.0)),
        (models.Table, dict(costs=True, initial=3.0)),
        (LeastSquares, {}),
        (LeastSquares, dict(costs=True)),
    ],
)
def test_fitted_q_iteration_is_value_iteration(model, settings):
    mdp, log, legal = mdp_and_log()
    learner = learners.QLearning(discount=0.9, **settings)
    agent = tdplay.Agent(log.spec, model=model(), learner=learner)
    agent.fit(log, iterations=200)
    best = np.nanmin if learner.costs else np.nanmax
    truth = dp.value_iteration(mdp, 0.9, costs=learner.costs).values
    assert best(agent.values(mask=legal), axis=1)[:5] == pytest.approx(truth[:5], abs=1e-3)


def test_a_table_learns_the_mean_discounted_result(tmp_path):
    games = listed(tmp_path, "14253\n14253\n152397\n")  # two wins, and a loss on the sixth move
    agent = tdplay.Agent(TICTACTOE, learner=learners.LambdaReturn(discount=0.5))
    agent.fit(games)
    expected = (2 * 0.5**4 - 0.5**5) / 3
    assert agent.analyze(TICTACTOE.start())["1"] == pytest.approx(expected)
    assert agent.analyze(TICTACTOE.position("1"))["5"] == pytest.approx(0.5**4)
    assert agent.train(games=10, progress=False).games == 10


def test_a_network_distilled_from_the_table_never_loses():
    table = tdplay.Agent(TICTACTOE)
    table.train(games=200_000, progress=False)
    network = tdplay.distill(table, models.MLP(hidden=(128, 64)), epsilon=1.0, epochs=200)
    for side in (0, 1):
        reached = {TICTACTOE.start()}
        while reached:
            position = reached.pop()
            if position.outcome is not None:
                assert position.outcome == 0 or position.mover != side
            else:
                own = position.mover == side
                moves = [network.move(position)] if own else position.legal_moves()
                reached.update(map(position.play, moves))


def test_distilling_a_task_copies_its_action_values():
    mdp, log, legal = mdp_and_log()
    teacher = tdplay.Agent(mdp)
    teacher.fit(log)
    student = tdplay.distill(teacher, LeastSquares(), log)
    wanted = teacher.values(mask=legal)[:5]
    assert student.values(mask=legal)[:5] == pytest.approx(wanted, abs=1e-3, nan_ok=True)


def test_the_cross_entropy_and_its_gradient(tmp_path):
    """From logits of 0, Adam's first step is the step size times the gradient's sign."""
    predictor = MovePredictor(TICTACTOE, model=models.Linear())
    report = predictor.fit(listed(tmp_path, "5\n"), epochs=1, step_size=0.5)
    assert report.error == pytest.approx(math.log(9))
    chances = predictor.probabilities(TICTACTOE.start())
    assert chances["5"] == pytest.approx(math.e / (math.e + 8), rel=1e-3)
    assert sum(chances.values()) == pytest.approx(1)


def test_a_predictor_learns_the_frequency_of_each_move(tmp_path):
    games = listed(tmp_path, "5\n5\n5\n1\n" * 50)
    predictor = MovePredictor(TICTACTOE, model=models.Linear())
    predictor.fit(games, epochs=40, step_size=tdplay.schedules.Linear(0.05, 0.0))
    assert predictor.probability(TICTACTOE.start(), "5") == pytest.approx(0.75, abs=0.02)
    assert predictor.probability(TICTACTOE.position("5"), "5") == 0
    assert predictor.accuracy(games) == 0.75
    assert accuracy(players.Random(), games) == pytest.approx(1 / 9)
    predictor.save(tmp_path / "moves.safetensors")
    loaded = MovePredictor.load(tmp_path / "moves.safetensors")
    assert loaded.probabilities(TICTACTOE.start()) == predictor.probabilities(TICTACTOE.start())
    assert loaded.move(TICTACTOE.start()) == "5"
    assert tdplay.match(loaded, players.Random(), games=10).games == 10


@pytest.mark.parametrize("name", SMALL_GAMES)
def test_batched_accuracy_agrees_with_single_moves(name):
    games = tdplay.record(players.Random(), game=name, games=2)
    predictor = MovePredictor(name)
    hits = [
        predictor.move(position) == move
        for game in games
        for position, move in zip(game.positions, game.moves, strict=False)
        if len(position.legal_moves()) > 1
    ]
    assert predictor.accuracy(games) == pytest.approx(np.mean(hits))


def test_data_of_something_else_is_refused():
    games = tdplay.record(players.Random(), game=TICTACTOE, games=5)
    steps = tdplay.record(tdplay.env("CartPole-v1"), steps=20)
    for subject in ("connect4", "MountainCar-v0"):
        for data, name in ((games, "tictactoe"), (steps, "CartPole")):
            with pytest.raises(ValueError, match=f"{name}.*{subject}"):
                tdplay.Agent(subject, model=LeastSquares()).fit(data)
    with pytest.raises(ValueError, match="cannot teach checkers"):
        MovePredictor("checkers").fit(games)
    with pytest.raises(ValueError, match="cannot teach checkers"):
        tdplay.distill(tdplay.Agent(TICTACTOE), tdplay.Agent("checkers"))
    with pytest.raises(ValueError, match="empty"):
        tdplay.Agent(TICTACTOE).fit(games[:0])


def test_divergence_is_reported():
    env = tdplay.env("CartPole-v1")
    learner = learners.QLearning(step_size=1000.0)
    agent = tdplay.Agent(env, features=features.Raw(), model=models.Linear(), learner=learner)
    with pytest.raises(tdplay.DivergenceError, match="step size"):
        agent.fit(tdplay.record(env, steps=1000))


@pytest.mark.parametrize(
    "options", ["", "--moves", "--hidden 8", "--teacher teacher.safetensors --hidden 8"]
)
def test_the_command(options, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    teacher = tdplay.Agent(TICTACTOE)
    teacher.train(games=100, progress=False)
    teacher.save("teacher.safetensors")
    tdplay.record(teacher, games=50).save("games.safetensors")
    with pytest.raises(SystemExit) as stop:
        cli.main(f"fit games.safetensors --out out.safetensors --epochs 2 {options}".split())
    assert stop.value.code == 0
    assert any(tdplay.load("out.safetensors").analyze(TICTACTOE.start()).values())


def test_the_command_reads_move_lists_as_the_game_that_is_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "games.txt").write_text("14253\n")
    with pytest.raises(SystemExit) as stop:
        cli.main(["fit", "games.txt", "--game", "tictactoe", "--out", "out.safetensors"])
    assert stop.value.code == 0
    assert tdplay.load("out.safetensors").game is TICTACTOE


def test_a_predictor_for_a_users_game_loads(tmp_path):
    predictor, start = MovePredictor(Nim), tdplay.game(Nim).start()
    predictor.save(tmp_path / "moves.safetensors")
    loaded = MovePredictor.load(tmp_path / "moves.safetensors", game=Nim)
    assert loaded.probabilities(start) == predictor.probabilities(start)
