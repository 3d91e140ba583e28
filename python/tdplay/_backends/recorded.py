"""`agent.fit`: learning from a dataset alone."""

import time
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tdplay._backends.base import Backend
from tdplay._backends.batches import BATCH_GAMES
from tdplay._backends.episodes import Step
from tdplay._backends.fitted_q import iterate
from tdplay._backends.game import GameBackend
from tdplay._backends.successors import Floats, lengths_of
from tdplay._backends.task import TaskBackend
from tdplay._backends.training import FitReport
from tdplay._backends.value_models import RegressorModel, ValueModel, value_model
from tdplay._util.settings import Count, checked
from tdplay.envs import Spec
from tdplay.experience import Games, Transitions
from tdplay.experience._transitions import require_same_task
from tdplay.games import Game
from tdplay.learners import Custom, DifferentialSarsa
from tdplay.schedules import Rate, native_rate, spans_budget


def require_games(data: object, game: Game) -> Games:
    game.require_contest("fitting")
    if not isinstance(data, Games | Transitions):
        raise TypeError(f"expected games from tdplay.record or read_games(...).games, not {data!r}")
    name = data.game.name if isinstance(data, Games) else data.spec.name
    if not isinstance(data, Games) or data.game is not game:
        raise ValueError(f"the dataset is of {name}, and cannot teach {game.name}")
    if not data.steps:
        raise ValueError("the dataset is empty: it has no moves")
    return data


def require_transitions(data: object, spec: Spec) -> Step:
    if not isinstance(data, Games | Transitions):
        raise TypeError(f"expected transitions, such as tdplay.record makes, not {data!r}")
    if isinstance(data, Games):
        raise ValueError(f"the dataset is of {data.game.name}, and cannot teach {spec.name}")
    require_same_task(data.spec, spec)
    if not data.steps:
        raise ValueError("the dataset is empty: it has no transitions")
    return Step(
        np.asarray(data.state, np.float32).reshape(data.steps, -1),
        data.action.astype(np.int64),
        data.reward,
        np.asarray(data.next_state, np.float32).reshape(data.steps, -1),
        data.terminated.astype(bool),
        np.asarray(data.next_legal, bool),
    )


def discounted_results(games: Games, board: GameBackend) -> tuple[NDArray[np.uint8], Floats]:
    """Each unfinished position that was moved to, and its game's result for its mover."""
    learner, samples = board.config.learner, []
    for chunk in games.chunks(BATCH_GAMES):
        _, cells, _, _, _, finished, ends = chunk.game_batch().columns(board.view_index)
        cells = cells.reshape(-1, board.view.observation_size)
        lengths = lengths_of(ends)
        to_go = np.repeat(lengths.cumsum(), lengths) - np.arange(len(cells)) - 1
        # After its cells, an observation has the side that it is for.
        results = np.repeat(chunk.results, lengths) * (1 - 2.0 * cells[:, len(board.view.states)])
        results[results == 0] = getattr(learner, "draw", 0.0)
        kept = (finished == 0) & ~np.isnan(results)
        samples.append((cells[kept], (results * learner.discount**to_go)[kept]))
    observations, targets = map(np.concatenate, zip(*samples, strict=True))
    if not len(targets):
        raise ValueError("none of the games has both a known result and a position to learn")
    return observations, targets


def keep_for_training(model: ValueModel, *columns: NDArray[Any]) -> None:
    """An estimator that starts afresh at each fit would otherwise forget them in `train`."""
    if isinstance(model, RegressorModel):
        model.memory = ()
        model.remember(*columns)


def _final(rate: Rate) -> float:
    """A policy that changes in training is valued as it ends."""
    return native_rate(rate).at(1.0 if spans_budget(rate) else 2.0**63)


def fit(
    backend: Backend, data: Any, iterations: int | None, epochs: int | None, step_size: Rate | None
) -> FitReport:
    started, model = time.perf_counter(), value_model(backend)
    iterations = checked("iterations", iterations, Count | None)
    epochs = checked("epochs", epochs, Count | None)
    step_size = checked("step_size", step_size, Rate | None)
    model.require_used(epochs, step_size)
    backend.training.rounds += 1  # so that a second fit shuffles in another order
    rng = np.random.default_rng([backend.seed, backend.training.rounds])
    if isinstance(backend, TaskBackend):
        if isinstance(learner := backend.learner, Custom | DifferentialSarsa):
            raise ValueError(f"fitted Q iteration has no form for {type(learner).__name__}")
        batch = require_transitions(data, backend.spec)
        iterations = iterations or (10_000 if model.is_exact else 100)
        # Two passes over a short log are too few updates to move a model.
        by_passes = not (model.is_exact or model.starts_afresh)
        epochs = epochs or (int(np.clip(5000 // len(batch.reward), 2, 50)) if by_passes else 1)
        sizes = np.reshape(model.step_sizes(iterations * epochs, step_size), (iterations, epochs))
        support = model.support_with(batch.state, batch.action)
        try:
            made, error = iterate(model, batch, support, _final, sizes.tolist(), rng)
        except KeyboardInterrupt:
            model.restrict(support)  # what is fitted so far may be used
            raise
        model.restrict(support)
        keep_for_training(model, *batch)
        backend.note_masks(not np.all(data.legal))
        if backend.attached_env and not backend.spec.observation_moments:
            backend.spec = backend.attached_env.with_moments(backend.spec)
        return FitReport(len(batch.reward), made, time.perf_counter() - started, error)
    if iterations is not None:
        raise ValueError("the results of games are fixed targets: give epochs, not iterations")
    assert isinstance(backend, GameBackend)
    observations, targets = discounted_results(require_games(data, backend.game), backend)
    model.fit(observations, targets, None, model.step_sizes(epochs or 3, step_size), rng)
    keep_for_training(model, observations, targets)
    error = model.error(observations, targets, None)
    return FitReport(len(targets), 1, time.perf_counter() - started, error)
