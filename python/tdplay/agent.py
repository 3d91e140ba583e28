"""The agent: it trains, plays, and is saved."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np
from msgspec.structs import replace
from numpy.typing import ArrayLike, NDArray

from tdplay import _agent_file, _core, games, players, search
from tdplay._machinery import GameMachinery, Machinery
from tdplay._settings import Tally, Threads, checked
from tdplay._system import PathLike, usable_cores
from tdplay.config import Config, game_preset
from tdplay.envs import Spec
from tdplay.features import Features
from tdplay.games import Game, Position, native_position
from tdplay.learners import GameLearner, Learner
from tdplay.models import Model, Regressor, as_model
from tdplay.players import Player
from tdplay.policies import Custom, Policy, PolicyFunction, as_policy
from tdplay.schedules import Rate
from tdplay.search import Analysis, Candidate
from tdplay.training import DivergenceError, Hook, Report, Run, amount_of_work, train_in_slices

if TYPE_CHECKING:
    from tdplay.experience import Games, Transitions
    from tdplay.fitting import FitReport


class Agent:
    """A value function for one game or task, and the way it learns.

    `preset` is a preset's name or a `Config`. Any of the four parts replaces the preset's.
    Given an environment, this makes a `TaskAgent`.
    """

    _machinery: Machinery

    def __new__(cls, game: Any = None, **parts: Any) -> "Agent":
        is_game = game is None or games.is_game(game)
        model = as_model(parts.get("model")) or getattr(parts.get("preset"), "model", None)
        if isinstance(model, Regressor) and cls.__module__.startswith("tdplay."):
            from tdplay.fitting.game_agent import RegressorGameAgent
            from tdplay.fitting.task_agent import RegressorTaskAgent

            cls = RegressorGameAgent if is_game else RegressorTaskAgent
        elif cls is Agent and not is_game:
            from tdplay.task_agent import TaskAgent

            cls = TaskAgent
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
        self._assemble(
            game,
            preset,
            {"features": features, "model": as_model(model), "learner": learner, "policy": policy},
        )
        self._moves_made = 0
        self._run: Run | None = None
        self._divergence: str | None = None
        # The first is held for one slice or move at a time; the second for a whole run.
        self._weights_lock = threading.RLock()
        self._run_lock = threading.RLock()
        self._training = False

    def _assemble(self, game: Any, preset: str | Config, parts: dict[str, Any]) -> None:
        self._game = games.game(game)
        base = preset if isinstance(preset, Config) else game_preset(self._game, preset)
        self._machinery = self._board = GameMachinery(
            self._game, base.with_parts(**parts), self._seed
        )
        self._player = self._game._native.player(self._spec())

    @property
    def name(self) -> str:
        """Of the game or task."""
        return self._game.name

    @property
    def game(self) -> Game:
        return self._game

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
        positions = [self.game.position(p) if isinstance(p, str) else p for p in starts]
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
            starts = [self.game.position(notation) for notation in run.starts]
            return self._work(run, opponent, starts, callbacks, progress)

    def fit(
        self,
        data: "Games | Transitions",
        *,
        iterations: int | None = None,
        epochs: int | None = None,
        step_size: Rate | None = None,
    ) -> "FitReport":
        """Learns from a dataset alone: the results of games, or by fitted Q iteration on a task.

        Each of a task's `iterations` makes `epochs` passes. `train` goes on from the result.
        """
        from tdplay.fitting.recorded import fit

        with self._sole_trainer():
            return fit(self, data, iterations, epochs, step_size)

    def move(
        self, position: Position, *, depth: int | None = None, seconds: float | None = None
    ) -> str:
        """The best move: greedy, or by a search of `depth` moves or for `seconds`.

        Each of several equal moves is as likely, by the agent's seed.
        """
        with self._weights_lock:
            self._moves_made += 1
            return self._limited(depth, seconds).move(
                native_position(position), self._seed, self._moves_made
            )

    def search(
        self, position: Position, *, depth: int | None = None, seconds: float | None = None
    ) -> Analysis:
        """Every legal move with its value, its main line and any outcome probabilities."""
        with self._weights_lock:
            moves, reached = self._limited(depth, seconds).analyze(native_position(position))
        candidates = (
            Candidate(move, self._reported(value), (move, *line), search.named_outcomes(estimate))
            for move, value, estimate, line in moves
        )
        return Analysis(tuple(candidates), reached)

    @overload
    def analyze(
        self, position: Position, *, depth: int | None = None, seconds: float | None = None
    ) -> dict[str, float]: ...
    @overload
    def analyze(
        self,
        position: Position,
        *,
        depth: int | None = None,
        seconds: float | None = None,
        outcomes: Literal[True],
    ) -> dict[str, dict[str, float]]: ...
    def analyze(
        self,
        position: Position,
        *,
        depth: int | None = None,
        seconds: float | None = None,
        outcomes: bool = False,
    ) -> dict[str, Any]:
        """Each legal move's value for the side making it, or its `outcomes` probabilities."""
        if outcomes and self.config.model.output != "outcomes":
            raise ValueError("only a model with output='outcomes' predicts their probabilities")
        found = self.search(position, depth=depth, seconds=seconds).candidates
        results = {each.move: each.outcomes if outcomes else each.value for each in found}
        return {move: results[move] for move in position.legal_moves()}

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

    def _reported(self, value: float) -> float:
        if getattr(self.config.learner, "probabilities", False):
            return 0.5 + 0.5 / self._game._native.max_score() * value
        return value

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

    def _limited(self, depth: int | None, seconds: float | None) -> _core.Player:
        self.game  # noqa: B018 (a task's agent says here that it plays no game)
        self._player.set_limits(*search.limits(depth, seconds))
        return self._player

    def _spec(self, depth: int | None = None, seconds: float | None = None) -> _core.PlayerSpec:
        return _core.PlayerSpec.agent(self._board.function, *search.limits(depth, seconds))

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

    def _slices(
        self, run: Run, opponent: Player | None, starts: list[Position]
    ) -> tuple[Callable[[_core.Limits], None], int]:
        """A function that trains until a pause, and the threads that it uses."""
        if getattr(opponent, "agent", opponent) is self:
            raise ValueError("for self-play give no opponent; for a frozen self, copy.deepcopy it")
        learner, policy = self.config.learner, self.config.policy
        assert isinstance(learner, GameLearner)
        threads = run.threads or (usable_cores() if run.unit == "seconds" else 1)
        in_python = self._game._holds_gil or isinstance(policy, Custom)
        if in_python or not (opponent is None or players.is_native(opponent)):
            threads = 1
        trainer = _core.Trainer(
            self._game._native,
            self._board.function,
            learner._native(),
            self._board.experience,
            policy._native(),
            [position._native for position in starts],
            None if opponent is None else players.native_player(opponent, self._game),
            run.seat,
            run.limits(),
            threads,
        )
        return trainer.run, trainer.threads()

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
        train, threads = self._slices(run, opponent, starts)
        self._run = run

        def run_slice(pause: _core.Limits) -> None:
            step_size = self.config.learner.step_size
            with self._noting_divergence(step_size), players.holding(self, opponent):
                train(pause)

        return train_in_slices(self, run, run_slice, threads, callbacks, progress)

    def _subject(self) -> str | Spec:
        """What a file says the agent is for."""
        return self._game.saved_name

    def _attachment(self) -> Any:
        """What a pickle holds and a file does not."""
        return self._game

    def _attach(self, env: Any) -> None:
        """Takes back what `_attachment` gave. A game was needed to build the agent at all."""

    def _snapshot(self) -> _agent_file.Snapshot:
        with self._weights_lock:
            return _agent_file.take_snapshot(
                self._subject(), self._seed, self._machinery, self._run
            )

    def __reduce__(self) -> tuple[Any, ...]:
        state = {"_moves_made": self._moves_made, "_divergence": self._divergence}
        return _restored, (self._snapshot(), self._attachment(), {}), state

    def __repr__(self) -> str:
        return f"<tdplay.Agent for {self._game.name}, trained for {self.games:,} games>"


def _restored(snapshot: _agent_file.Snapshot, env: Any, parts: dict[str, Any]) -> Agent:
    header = snapshot.header
    subject = header.game if isinstance(header.game, Spec) else games.saved_game(header.game, env)
    config = replace(header.config, **parts)
    agent = Agent(subject, preset=config, seed=header.seed)
    _agent_file.restore(agent._machinery, snapshot)
    agent._run = header.run
    agent._attach(env)
    return agent


def load(
    path: PathLike,
    *,
    game: Any = None,
    env: Any = None,
    features: Features | None = None,
    learner: Learner | None = None,
    policy: Policy | PolicyFunction | None = None,
) -> Agent:
    """Reads a saved agent. No code is run, so a game or an environment of your own, and any part
    that holds a function, is passed again.
    """
    given = {"features": features, "learner": learner, "policy": policy and as_policy(policy)}
    if env is not None and games.is_game(env):
        raise ValueError("a game is passed as game=, not as env=")
    try:
        return _restored(
            _agent_file.read(path),
            env if game is None else game,
            {name: part for name, part in given.items() if part},
        )
    except ValueError as error:
        raise ValueError(f"cannot load {path}: {error}") from None
