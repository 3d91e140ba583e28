"""Fits one model to the values of another."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from tdplay import _core, experience, schedules
from tdplay._backends import recorded, self_play
from tdplay._backends.batches import BATCH_GAMES
from tdplay._backends.successors import Floats, Indices, Successors
from tdplay._backends.value_models import ValueModel, value_model
from tdplay._recording import record
from tdplay._util.guards import keeping
from tdplay._util.settings import Count, NonNegativeInt, Probability, checked
from tdplay.agents import Agent, GameAgent, TaskAgent
from tdplay.envs import Spec
from tdplay.features import OneHot, Raw
from tdplay.learners import LambdaReturn, QLearning
from tdplay.models import MLP
from tdplay.policies import EpsilonGreedy

_SAMPLES_TO_SEE = 2_000_000  # by default, over all the passes
_MOST_EPOCHS = 1000


def distill(
    teacher: Agent,
    student: Any,
    data: experience.Games | experience.Transitions | None = None,
    *,
    games: int | None = None,
    steps: int | None = None,
    epsilon: float | None = None,
    epochs: int | None = None,
    step_size: schedules.Rate | None = None,
    seed: int = 0,
) -> Agent:
    """Fits `student`, an agent or just a model, to the teacher's values, and returns the agent.

    It learns every legal move in the positions of `data`. Without data the teacher plays `games`
    (5,000), or `steps` of a task (50,000), with the share `epsilon` (0.5) of its moves at random.
    """
    if not isinstance(teacher, Agent):
        raise TypeError(f"the teacher must be an agent, not {teacher!r}")
    if not isinstance(teacher, TaskAgent):
        teacher.game.require_contest("distillation")
    if data is not None and any(each is not None for each in (games, steps, epsilon)):
        raise ValueError("games, steps and epsilon say how to make data: give them or data")
    if (games if isinstance(teacher, TaskAgent) else steps) is not None:
        raise ValueError("a game's teacher plays a number of games, and a task's a number of steps")
    games = checked("games", games, Count | None) or 5000
    steps = checked("steps", steps, Count | None) or 50_000
    epsilon = checked("epsilon", 0.5 if epsilon is None else epsilon, Probability)
    epochs = checked("epochs", epochs, Count | None)
    step_size = checked("step_size", step_size, schedules.Rate | None)
    rng = np.random.default_rng(checked("seed", seed, NonNegativeInt))
    pupil = student if isinstance(student, Agent) else _agent_with(student, teacher, seed)
    if pupil.backend.subject() != teacher.backend.subject():
        raise ValueError(f"a teacher of {teacher.name} cannot teach {pupil.name}")
    source, model = value_model(teacher.backend), value_model(pupil.backend)
    model.require_used(epochs, step_size)
    observations: NDArray[Any]
    actions: Indices | None = None
    if isinstance(teacher, TaskAgent):
        if data is None:
            data = record(teacher, steps=steps, epsilon=epsilon, seed=seed)
        observations, targets, actions = _action_values(teacher, pupil, data)
    else:
        with teacher.backend.lock:
            if data is None:
                batches = _played(teacher, source, games, epsilon, rng)
            else:
                chunks = recorded.require_games(data, teacher.game).chunks(BATCH_GAMES)
                batches = (chunk.game_batch() for chunk in chunks)
            observations, targets = _position_values(source, pupil, batches)
    passes = epochs or int(np.clip(_SAMPLES_TO_SEE // len(targets), 3, _MOST_EPOCHS))
    with pupil.backend.sole_trainer(), keeping(pupil):
        model.fit(observations, targets, actions, model.step_sizes(passes, step_size), rng)
        if actions is None:
            recorded.keep_for_training(model, observations, targets)
        else:
            model.restrict(model.support_with(observations, actions))
            assert isinstance(pupil, TaskAgent) and isinstance(teacher, TaskAgent)
            pupil.backend.spec = _as_taught(pupil.spec, teacher.spec)
    return pupil


def _as_taught(spec: Spec, teacher: Spec) -> Spec:
    """The student needs the masks and the statistics that its teacher needs."""
    moments = teacher.observation_moments or spec.observation_moments
    return replace(spec, masked=spec.masked or teacher.masked, observation_moments=moments)


def _agent_with(model: Any, teacher: Agent, seed: int) -> Agent:
    """It values what the teacher values, by the same discount and tactics."""
    taught: Any = teacher.config.learner
    settings: dict[str, Any] = {"discount": taught.discount}
    if isinstance(model, MLP):
        settings |= {"optimizer": "adam", "step_size": schedules.Linear(0.005, 0.0001)}
    if not isinstance(teacher, TaskAgent):
        learner = LambdaReturn(tactics=taught.tactics, draw=taught.draw, **settings)
        cells = OneHot() if isinstance(model, MLP) else None
        return Agent(teacher.game, features=cells, model=model, learner=learner, seed=seed)
    features = Raw(scale=True) if isinstance(model, MLP) else None
    control = QLearning(costs=taught.costs, **settings)
    task = teacher.backend.attached_env or teacher.spec
    return Agent(task, features=features, model=model, learner=control, seed=seed)


def _played(
    teacher: Agent, source: ValueModel, count: int, epsilon: float, rng: np.random.Generator
) -> Iterator[_core.GameBatch]:
    for done in range(0, count, BATCH_GAMES):
        size, seed = min(BATCH_GAMES, count - done), int(rng.integers(2**63))
        games = _core.GameBatch.of_match(
            teacher.game.native, teacher.game.native.start(), size, seed, 0
        )
        self_play.play(source, games, EpsilonGreedy(epsilon), lambda rate: epsilon, rng)
        yield games


def _position_values(
    source: ValueModel, pupil: Agent, batches: Iterator[_core.GameBatch]
) -> tuple[NDArray[np.uint8], Floats]:
    """Each position once. What a table never visited is left for the student to work out."""
    assert isinstance(pupil, GameAgent)
    samples = []
    for games in batches:
        taught = source.successors(games, None)
        seen = Successors.of(games, None, pupil.backend, valued=False)
        known = source.knows(taught.observations)
        if not getattr(pupil.config.learner, "tactics", False):
            known |= taught.values != 0  # what the teacher's tactics tell it
        kept = known & ~seen.settled
        samples.append(_distinct(seen.observations[kept], (taught.signs * taught.values)[kept]))
    observations, targets = _distinct(*map(np.concatenate, zip(*samples, strict=True)))
    if not len(targets):
        raise ValueError("the teacher has a value for none of these positions: train it first")
    return observations, targets


def _action_values(
    teacher: TaskAgent, pupil: Agent, data: Any
) -> tuple[NDArray[np.float32], Floats, Indices]:
    assert isinstance(pupil, TaskAgent)
    batch = recorded.require_transitions(data, teacher.spec)
    states, legal = _distinct(batch.state, np.asarray(data.legal, bool))
    source = value_model(teacher.backend)
    if source.support:
        legal = source.support.among(source.cells(states), legal)
    rows, actions = legal.nonzero()
    values = teacher.backend.sign * pupil.backend.sign * source.predict(states)
    return states[rows], values[rows, actions], actions


def _distinct(rows: NDArray[Any], others: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    whole = np.ascontiguousarray(rows).view(f"V{rows.shape[1] * rows.itemsize}").ravel()
    firsts = np.unique(whole, return_index=True)[1]
    return rows[firsts], others[firsts]
