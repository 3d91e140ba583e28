"""The strength rows that have no curve. A row takes the settings and yields its results."""

from collections.abc import Callable, Iterator

from bench import (
    connectx,
    fitting,
    older,
    programs,
    search,
    ship,
    small_games,
    study,
    thresholds,
    unseen_tasks,
)
from bench.judges import tictactoe
from bench.results import Result, Score, Target
from bench.training import THREADS, train_default
from bench.trials import Settings


def tictactoe_default(settings: Settings) -> Iterator[Result]:
    """Count the positions in which one second of training finds an optimal move."""
    total = len(tictactoe.optimal_moves())
    right: list[float] = []
    for seed in settings.seeds():
        agent, _ = train_default("tictactoe", seed=seed, threads=THREADS, seconds=1)
        right.append(total - len(tictactoe.mistakes(agent)))
    label = "Tic-tac-toe, 1 s: optimal move"
    yield Score(label, "positions", right, Target(total), every_seed=True)


def exported(settings: Settings) -> Iterator[Result]:
    """Judge the exported Connect-4 agent at each budget."""
    for seconds in settings.seconds or (5,):
        yield from connectx.scores(settings.seeds(), seconds, settings.games)


ROWS: dict[str, Callable[[Settings], Iterator[Result]]] = {
    "tictactoe": tictactoe_default,
    "connectx": exported,
    "small-connectx": programs.connectx,
    "small-ultimate": programs.ultimate,
    "shipped": ship.scores,
    "cube": study.cube,
    "review": study.review,
    "rollout": study.rollout,
    "older": older.default_scores,
    "older-search": search.against_older,
    "small-games": lambda settings: small_games.scores(settings.seeds()),
    "tasks": lambda settings: thresholds.scores(settings.seeds(10)),
    "scales": lambda settings: unseen_tasks.scales(settings.seeds(10)),
    "mountain-car": lambda settings: unseen_tasks.mountain_car(settings.seeds(10)),
    "lander": lambda settings: unseen_tasks.lander(settings.seeds(10)),
    "lander-race": lambda settings: unseen_tasks.lander_race(settings.seeds()),
    "minatar": lambda settings: unseen_tasks.arcade(
        settings.seeds(), *settings.seconds[:1] or [300]
    ),
    "extra-trees": lambda settings: fitting.on_one_core(fitting.extra_trees, settings.seeds()),
    "nfq": lambda settings: fitting.on_one_core(fitting.neural_fitted_q, settings.seeds()),
    "distillation": lambda settings: fitting.on_one_core(fitting.distillation, settings.seeds()),
    "boosting": lambda settings: fitting.on_one_core(fitting.boosting, settings.seeds()),
    "move-prediction": lambda settings: fitting.on_one_core(
        fitting.move_prediction, settings.seeds(), settings.data
    ),
    "fitting-growth": lambda settings: fitting.on_one_core(fitting.growth, settings.seeds()[0]),
}
