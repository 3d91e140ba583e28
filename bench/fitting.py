"""The fitted methods. Each row runs on one thread."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import tdplay
from bench.experience import TINSLEY_FILE
from bench.isolation import isolated
from bench.results import Score, Target
from tdplay import features, learners, models, players
from tdplay.experience import Transitions
from tdplay.fitting import MovePredictor, accuracy


def on_one_core(row: Callable[..., Iterator[Score]], *arguments: Any) -> Iterator[Score]:
    yield from isolated(partial(_listed, row, *arguments), cores=1)


def _listed(row: Callable[..., Iterator[Score]], *arguments: Any) -> list[Score]:
    return list(row(*arguments))


def extra_trees(seeds: Sequence[int]) -> Iterator[Score]:
    from sklearn.ensemble import ExtraTreesRegressor

    def model(seed: int) -> models.Regressor:
        forest = ExtraTreesRegressor(
            10, min_samples_leaf=2, random_state=np.random.RandomState(seed)
        )
        return models.Regressor(forest, crossed=False)

    return _fitted_q(
        "extra trees", model, seeds, steps=10_000, stages=1, iterations=25, speed_cost=0.03
    )


def neural_fitted_q(seeds: Sequence[int]) -> Iterator[Score]:
    network = models.MLP(hidden=(32, 32))
    return _fitted_q(
        "MLP", lambda _: network, seeds, steps=10_000, stages=200, iterations=1, speed_cost=0.1
    )


def _fitted_q(
    name: str,
    model: Callable[[int], Any],
    seeds: Sequence[int],
    steps: int,
    stages: int,
    iterations: int,
    speed_cost: float,
) -> Iterator[Score]:
    """Learning sees only the log. Trial episodes may end it early; others give the score."""
    env, returns, made = tdplay.env("CartPole-v1"), [], []
    for seed in seeds:
        log = _prepared(tdplay.record(env, steps=steps, seed=seed), speed_cost)
        is_network = isinstance(model(seed), models.MLP)
        learner = learners.QLearning(discount=0.95, step_size=0.01 if is_network else None)
        inputs = features.Raw(scale=True)
        agent = tdplay.TaskAgent(
            log.spec, features=inputs, model=model(seed), learner=learner, seed=seed
        )
        for stage in range(1, stages + 1):
            agent.fit(log, iterations=iterations, epochs=1)
            if agent.evaluate(20, seed=stage, env=env).mean >= 495:
                break
        returns.append(agent.evaluate(100, seed=0, env=env).mean)
        made.append(float(stage * iterations))
    label = f"Fitted Q, {name}, {steps:,} random steps of CartPole-v1, mirrored and shaped"
    yield Score(label, "mean return", returns, Target(475), every_seed=True)
    yield Score(f"{label}: stopped after", "iterations", made)


def _prepared(log: Transitions, speed_cost: float) -> Transitions:
    """The steps and their mirror images, with a cost for tilt and speed.

    Random play falls long before the track ends, so on the plain log the cart learns to drift.
    """
    _, speed, tilt, _ = log.next_state.T
    reward = 1 - (tilt / 0.21) ** 2 - speed_cost * speed**2
    steps = log.state, log.action, reward, log.next_state, log.terminated
    mirrored = -log.state, 1 - log.action, reward, -log.next_state, log.terminated
    return Transitions.from_arrays(
        *map(np.concatenate, zip(steps, mirrored, strict=True)), env=log.spec
    )


def distillation(seeds: Sequence[int]) -> Iterator[Score]:
    losses = []
    for seed in seeds:
        table = tdplay.Agent("tictactoe", seed=seed)
        table.train(games=200_000, progress=False)
        network = tdplay.distill(
            table, models.MLP(hidden=(128, 64)), epsilon=1.0, epochs=200, seed=seed
        )
        losses.append(float(sum(_losses(network, side) for side in (0, 1))))
    never = Target(0, ceiling=True)
    yield Score(
        "Distilled tic-tac-toe, every reply", "lost endings", losses, never, every_seed=True
    )

    agreement: dict[str, list[float]] = {"table": [], "network": []}
    scores = []
    judge = tdplay.Agent("connect4")
    judge.train(games=20_000, progress=False)
    for seed in seeds:
        table = tdplay.Agent("connect4", preset="table", seed=seed)
        table.train(games=30_000, progress=False)
        network = tdplay.distill(table, models.MLP(), epsilon=0.2, epochs=10, seed=seed)
        unseen = _unvisited(table, seed)
        for name, agent in (("table", table), ("network", network)):
            hits = [agent.move(position) == judge.move(position) for position in unseen]
            agreement[name].append(100 * float(np.mean(hits)))
        scores.append(100 * tdplay.match(network, table, 1000, seed, opening_moves=8).score)
    for name, shares in agreement.items():
        yield Score(f"Connect-4 {name}, unvisited positions", "% as n-tuples move", shares)
    yield Score("Distilled network against its table, 8 random moves", "% score", scores)


def _losses(agent: tdplay.Agent, side: int) -> int:
    lost, reached = set(), {agent.game.start()}
    while reached:
        position = reached.pop()
        if position.outcome is None:
            moves = [agent.move(position)] if position.mover == side else position.legal_moves()
            reached.update(map(position.play, moves))
        elif position.outcome < 0 and position.mover == side:
            lost.add(position)
    return len(lost)


def _unvisited(table: tdplay.Agent, seed: int) -> list[tdplay.Position]:
    """Positions of random games that the table does not hold, nor any of their successors."""
    held = set(table.weights()["keys"].tolist())
    encode = features.StateKeys().encode
    return [
        position
        for game in tdplay.record(players.Random(), game=table.game, games=100, seed=seed)
        for position in game.positions[:-1]
        if held.isdisjoint(encode([position, *map(position.play, position.legal_moves())]).tolist())
    ]


class _Timed:
    def __init__(self, estimator: Any) -> None:
        self._estimator, self.seconds = estimator, 0.0

    def fit(self, inputs: Any, targets: Any) -> None:
        self._call(self._estimator.fit, inputs, targets)

    def predict(self, inputs: Any) -> Any:
        return self._call(self._estimator.predict, inputs)

    def _call(self, method: Callable[..., Any], *arguments: Any) -> Any:
        started = time.perf_counter()
        result = method(*arguments)
        self.seconds += time.perf_counter() - started
        return result


def boosting(seeds: Sequence[int]) -> Iterator[Score]:
    from sklearn.ensemble import HistGradientBoostingRegressor

    wins, inside = [], []
    for seed in seeds:
        trees = HistGradientBoostingRegressor(max_iter=100, learning_rate=0.2, early_stopping=False)
        timed, cells = _Timed(trees), features.OneHot(view="playable")
        agent = tdplay.Agent("connect4", features=cells, model=timed, seed=seed)
        seconds = agent.train(games=4000, progress=False).seconds
        inside.append(100 * timed.seconds / seconds)
        wins.append(tdplay.match(agent, players.Random(), 1000, seed, opening_moves=0).wins / 10)
    label = "Gradient boosting, 4,000 games of Connect-4"
    yield Score(f"{label}: against random", "% won", wins, Target(99), every_seed=True)
    yield Score(f"{label}: inside the model", "% of time", inside, Target(80), every_seed=True)


def move_prediction(seeds: Sequence[int], data: Path | None) -> Iterator[Score]:
    if data is None or not (data / TINSLEY_FILE).is_file():
        print(f"Move prediction is left out: it needs --data, a folder with {TINSLEY_FILE}")
        return
    games = tdplay.read_games(data / TINSLEY_FILE).games
    self_taught = tdplay.Agent("checkers")
    self_taught.train(games=5000, progress=False)
    shares: dict[str, list[float]] = {}
    for seed in seeds:
        training, held_out = games.split(0.8, seed)
        predictor = MovePredictor("checkers", seed=seed)
        predictor.fit(training)
        guessers: dict[str, Any] = {
            "move predictor": predictor,
            "uniform guess": players.Random(),
            "agent of 5,000 self-play games": self_taught,
        }
        for name, guesser in guessers.items():
            shares.setdefault(name, []).append(100 * accuracy(guesser, held_out))
    for name, samples in shares.items():
        yield Score(f"Tinsley's held-out games: {name}", "% of unforced moves", samples)


def growth(seed: int) -> Iterator[Score]:
    """Ten times the data should take about ten times as long."""

    def games(scale: int) -> Any:
        return tdplay.record(players.Random(), game="checkers", games=700 * scale, seed=seed)

    def steps(scale: int) -> Any:
        return tdplay.record(tdplay.env("CartPole-v1"), steps=20_000 * scale, seed=seed)

    small = models.MLP(hidden=(32, 32))
    methods: dict[str, tuple[Callable[[int], Any], Callable[[Any], object]]] = {
        "fitted Q": (steps, lambda log: tdplay.Agent(log.spec, model=small).fit(log, iterations=5)),
        "results": (games, lambda log: tdplay.Agent("checkers").fit(log, epochs=1)),
        "moves": (games, lambda log: MovePredictor("checkers").fit(log, epochs=1)),
    }
    for name, (make, fit) in methods.items():
        seconds = []
        for log in (make(1), make(10)):
            started = time.process_time()
            fit(log)
            seconds.append(time.process_time() - started)
        ratio, most = seconds[1] / seconds[0], Target(15, ceiling=True)
        yield Score(f"Fitting {name}: ten times the data", "times as long", [ratio], most)
