"""What every agent has: its parts, seed and counters, training, weights and saving."""

import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from msgspec.structs import replace
from numpy.typing import ArrayLike, NDArray

from tdplay import _agent_file, _core, games, players
from tdplay._machinery import Machinery
from tdplay._settings import Tally, Threads, checked
from tdplay._system import PathLike
from tdplay.config import Config
from tdplay.envs import Spec
from tdplay.features import Features
from tdplay.games import Position, native_position
from tdplay.learners import Learner
from tdplay.models import Model, Regressor, as_model
from tdplay.players import Player
from tdplay.policies import Policy, PolicyFunction
from tdplay.schedules import Rate
from tdplay.training import (
    DivergenceError,
    Hook,
    Report,
    Run,
    Trainer,
    amount_of_work,
    train_in_slices,
)

if TYPE_CHECKING:
    from tdplay.experience import Games, Transitions
    from tdplay.fitting import FitReport


class _OtherKindError(AttributeError, ValueError):
    """`hasattr` takes it for a missing member, and the command line for a user's mistake."""


class Agent:
    """A value function for one game or task, and the way it learns.

    `preset` is a preset's name or a `Config`. Any of the four parts replaces the preset's.
    Given a game this makes a `GameAgent`, and given an environment a `TaskAgent`.
    """

    _machinery: Machinery
    name: str  # of the game or task
    _other_kinds_members: tuple[str, ...] = ()

    def __new__(cls, game: Any, **parts: Any) -> Agent:
        from tdplay.fitting.game_agent import RegressorGameAgent
        from tdplay.fitting.task_agent import RegressorTaskAgent
        from tdplay.game_agent import GameAgent
        from tdplay.task_agent import TaskAgent

        if cls is Agent:
            cls = GameAgent if games.is_game(game) else TaskAgent
        model = as_model(parts.get("model")) or getattr(parts.get("preset"), "model", None)
        if isinstance(model, Regressor) and cls in (GameAgent, TaskAgent):
            cls = RegressorGameAgent if cls is GameAgent else RegressorTaskAgent
        return super().__new__(cls)

    def __init__(
        self,
        game: Any,
        *,
        preset: str | Config = "default",
        features: Features | None = None,
        model: Model | Any = None,
        learner: Learner | None = None,
        policy: Policy | PolicyFunction | None = None,
        seed: int = 0,
    ) -> None:
        self._seed: int = checked("seed", seed, Tally)
        parts = dict(features=features, model=as_model(model), learner=learner, policy=policy)
        self._assemble(game, preset, parts)
        self._moves_made = 0
        self._run: Run | None = None
        self._divergence: str | None = None
        # The first is held for one slice or move at a time; the second for a whole run.
        self._weights_lock = threading.RLock()
        self._run_lock = threading.RLock()
        self._training = False

    @property
    def seed(self) -> int:
        return self._seed

    @property
    def config(self) -> Config:
        """The four parts, with every default filled in."""
        return self._machinery.config

    @property
    def games(self) -> int:
        """Training games in the agent's whole life."""
        return self._machinery.experience.games

    @property
    def steps(self) -> int:
        """Training decisions in the agent's whole life."""
        return self._machinery.experience.steps

    @property
    def seconds(self) -> float:
        """Training time in the agent's whole life."""
        return self._machinery.experience.seconds

    @property
    def can_resume(self) -> bool:
        """Whether the last call of `train` stopped before its budget was spent."""
        return self._run is not None and self._run.remaining(self._machinery.experience) > 0

    def train(
        self,
        *,
        seconds: float | None = None,
        games: int | None = None,
        steps: int | None = None,
        episodes: int | None = None,
        threads: int | None = None,
        opponent: Player | None = None,
        seat: Literal[0, 1] | None = None,
        starts: Iterable[Position | str] = (),
        callbacks: Sequence[Hook] = (),
        progress: bool = True,
    ) -> Report:
        """Trains for one budget, by self-play or against `opponent`.

        `threads` defaults to every core for `seconds`, and otherwise to 1, where the seed fixes
        every bit of the result. Against an opponent the agent takes `seat`, or each seat in turn.
        Each game begins at a random one of `starts`, if there are any. `episodes` means `games`.
        """
        if games is not None and episodes is not None:
            raise ValueError("games= and episodes= are the same budget: give only one")
        unit, amount = amount_of_work(
            "train", seconds, games if episodes is None else episodes, steps
        )
        if seat is not None and opponent is None:
            raise ValueError("a seat needs an opponent: in self-play the agent takes both")
        if isinstance(starts, str | Position):
            starts = [starts]
        positions = [self._start(start) for start in starts]
        with self._sole_trainer():
            run = Run(
                unit,
                getattr(self._machinery.experience, unit) + amount,
                checked("threads", threads, Threads | None),
                checked("seat", seat, Literal[0, 1] | None),
                [native_position(position).exact_notation() for position in positions],
                None if opponent is None else players.name_of(opponent) or "",
            )
            return self._work(run, opponent, positions, callbacks, progress)

    def resume(
        self,
        *,
        threads: int | None = None,
        opponent: Player | None = None,
        callbacks: Sequence[Hook] = (),
        progress: bool = True,
    ) -> Report:
        """Spends what is left of the last budget, as if the run had never stopped.

        An opponent that is not a reference player must be passed again.
        """
        with self._sole_trainer():
            if (run := self._run) is None:
                raise ValueError("there is no run to resume: this agent has never trained")
            if threads is not None:
                run = replace(run, threads=checked("threads", threads, Threads))
            if opponent is None and run.opponent is not None:
                if not run.opponent:
                    raise ValueError("this run's opponent was not saved: pass it as opponent=")
                opponent = players.by_name(run.opponent)
            starts = [self._start(notation) for notation in run.starts]
            return self._work(run, opponent, starts, callbacks, progress)

    def fit(
        self,
        data: Games | Transitions,
        *,
        iterations: int | None = None,
        epochs: int | None = None,
        step_size: Rate | None = None,
    ) -> FitReport:
        """Learns from a dataset alone: the results of games, or by fitted Q iteration on a task.

        Each of a task's `iterations` makes `epochs` passes. `train` goes on from the result.
        """
        from tdplay.fitting.recorded import fit

        with self._sole_trainer():
            return fit(self, data, iterations, epochs, step_size)

    def weights(self) -> dict[str, NDArray[Any]]:
        """Copies of the model's weights, by name. A table adds the `keys` of its rows."""
        with self._weights_lock:
            weights: dict[str, NDArray[Any]] = {
                name: view.copy() for name, view in self._weight_views().items()
            }
            if index := self._machinery.index:
                weights["keys"] = index.keys()
            return weights

    def set_weights(self, weights: Mapping[str, ArrayLike]) -> None:
        """Overwrites some of the arrays that `weights` returns, but not a table's keys."""
        with self._weights_lock:
            views = self._weight_views()
            arrays = {name: np.asarray(array, np.float32) for name, array in weights.items()}
            for name, array in arrays.items():
                if name not in views:
                    raise ValueError(f"cannot set {name!r}; the weights are {list(views)}")
                if array.shape != views[name].shape or not np.isfinite(array).all():
                    raise ValueError(f"{name} must be finite numbers of shape {views[name].shape}")
            for name, array in arrays.items():
                views[name][:] = array

    def save(self, path: PathLike) -> None:
        """Writes the whole agent, atomically. `tdplay.load` reads it."""
        snapshot = self._snapshot()
        if self._divergence or not _agent_file.is_finite(snapshot):
            cause = self._divergence or "some weights are not finite numbers"
            raise DivergenceError(f"{path} was left as it is, because {cause}")
        _agent_file.write(snapshot, path)

    @contextmanager
    def _noting_divergence(self, step_size: Rate | None) -> Iterator[None]:
        try:
            yield
        except _core.Diverged as error:
            self._divergence = (
                f"{error}. The likely cause is a step size ({step_size}) too "
                "large for these inputs: lower it, or use the 'adagrad' or 'adam' optimizer"
            )
            raise DivergenceError(self._divergence) from None

    def _weight_views(self) -> dict[str, NDArray[np.float32]]:
        views = {name: arrays[0] for name, arrays in self._machinery.model.tensors().items()}
        views["layer0.weight"] = views["layer0.weight"][: self._machinery.inputs()]
        return views

    @contextmanager
    def _sole_trainer(self) -> Iterator[None]:
        with self._run_lock:
            if self._training:
                raise RuntimeError("an agent cannot be trained from inside its own training")
            if self._divergence:
                raise DivergenceError(self._divergence)
            try:
                self._training = True
                yield
            finally:
                self._training = False

    def _work(
        self,
        run: Run,
        opponent: Player | None,
        starts: list[Position],
        callbacks: Sequence[Hook],
        progress: bool,
    ) -> Report:
        if not (isinstance(callbacks, Sequence) and all(map(callable, callbacks))):
            raise TypeError(f"callbacks must be a list of callbacks or functions: {callbacks!r}")
        trainer = self._trainer(run, opponent, starts or self._usual_starts(opponent))
        self._run = run

        def run_slice(pause: _core.Limits) -> None:
            step_size = self.config.learner.step_size
            with self._noting_divergence(step_size), players.holding(self, opponent):
                trainer.run(pause)

        report = train_in_slices(self, run, run_slice, trainer.threads, callbacks, progress)
        return trainer.completed(report)

    def _snapshot(self) -> _agent_file.Snapshot:
        with self._weights_lock:
            return _agent_file.take_snapshot(
                self._subject(), self._seed, self._machinery, self._run
            )

    def __reduce__(self) -> tuple[Any, ...]:
        from tdplay._loading import restored

        state = {"_moves_made": self._moves_made, "_divergence": self._divergence}
        return restored, (self._snapshot(), self._attachment(), {}), state

    def __getattr__(self, name: str) -> Any:
        if name in self._other_kinds_members:
            raise _OtherKindError(self._why_not(name))
        return object.__getattribute__(self, name)

    def _assemble(self, game: Any, preset: str | Config, parts: dict[str, Any]) -> None:
        """Sets `name` and `_machinery`."""
        raise TypeError("to extend an agent, subclass tdplay.GameAgent or tdplay.TaskAgent")

    def _why_not(self, member: str) -> str:
        raise NotImplementedError

    def _start(self, start: Position | str) -> Position:
        raise NotImplementedError

    def _usual_starts(self, opponent: Player | None) -> list[Position]:
        """Where training begins if the caller does not say. An empty list is the opening."""
        return []

    def _trainer(self, run: Run, opponent: Player | None, starts: list[Position]) -> Trainer:
        raise NotImplementedError

    def _subject(self) -> str | Spec:
        """What a file says the agent is for."""
        raise NotImplementedError

    def _attachment(self) -> Any:
        """What a pickle holds and a file does not."""
        raise NotImplementedError
