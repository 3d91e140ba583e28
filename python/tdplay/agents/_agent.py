"""The three agent classes. They share a module because `Agent(...)` chooses among them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, NoReturn, overload

import numpy as np
from msgspec.structs import replace
from numpy.typing import ArrayLike, NDArray

from tdplay import _core, games, players, solo
from tdplay._backends import recorded
from tdplay._backends.base import Backend
from tdplay._backends.cube import CubeDecision
from tdplay._backends.factory import game_backend, task_backend
from tdplay._backends.game import GameBackend
from tdplay._backends.task import TaskBackend
from tdplay._backends.training import (
    Episodes,
    FitReport,
    Report,
    Run,
    Seat,
    amount_of_work,
)
from tdplay._util.settings import NonNegativeInt, Threads, checked, parsed
from tdplay._util.system import PathLike
from tdplay.agents import _agent_file
from tdplay.agents._pickling import restore_state, state_of
from tdplay.agents._training import Hook, train_in_slices
from tdplay.config import Config
from tdplay.envs import Env, Spec
from tdplay.experience._games import Games
from tdplay.experience._transitions import Transitions
from tdplay.features import Features
from tdplay.games import Game, Position
from tdplay.games._cube import Owner
from tdplay.games._game import native_position
from tdplay.learners import Learner
from tdplay.models import Model, Regressor, as_model
from tdplay.players import Player
from tdplay.policies import Policy, PolicyFunction
from tdplay.schedules import Rate
from tdplay.search import Analysis


class _OtherKindError(AttributeError, ValueError):
    """`hasattr` takes it for a missing member, and the command line for a user's mistake."""


class Agent:
    """A value function for one game or task, and the way it learns.

    `preset` is a preset's name or a `Config`. Any of the four parts replaces the preset's.
    Given a game this makes a `GameAgent`, and given an environment a `TaskAgent`.
    """

    backend: Backend
    name: str  # of the game or task
    _other_kinds_members: tuple[str, ...] = ()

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
        seed = checked("seed", seed, NonNegativeInt)
        parts = dict(features=features, model=as_model(model), learner=learner, policy=policy)
        self.backend = self._backend_for(game, preset, parts, seed)
        self.name = self.backend.name

    def __new__(cls, game: Any, **parts: Any) -> Agent:
        if cls is Agent:
            cls = GameAgent if games.is_game(game) else TaskAgent
        return super().__new__(cls)

    vars(__new__)["__wrapped__"] = __init__  # so that help() shows that signature

    @property
    def estimator(self) -> Any:
        """The regressor that was given as the model. It is fitted in place."""
        if not isinstance(model := self.config.model, Regressor):
            raise AttributeError("only an agent whose model is a regressor has an estimator")
        return model.estimator

    @property
    def seed(self) -> int:
        """The seed of its first weights, of its training and of its ties."""
        return self.backend.seed

    @property
    def config(self) -> Config:
        """The four parts, with every default filled in."""
        return self.backend.config

    @property
    def games(self) -> int:
        """Training games in the agent's whole life."""
        return self.backend.training.games

    @property
    def steps(self) -> int:
        """Training decisions in the agent's whole life."""
        return self.backend.training.steps

    @property
    def seconds(self) -> float:
        """Training time in the agent's whole life."""
        return self.backend.training.seconds

    @property
    def can_resume(self) -> bool:
        """Whether the last call of `train` stopped before its budget was spent."""
        run = self.backend.run
        return run is not None and run.remaining(self.backend.training) > 0

    def train(
        self,
        *,
        seconds: float | None = None,
        games: int | None = None,
        steps: int | None = None,
        episodes: int | None = None,
        threads: int | None = None,
        opponent: Player | None = None,
        seat: int | None = None,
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
            raise ValueError("a seat needs an opponent: in self-play the agent takes them all")
        if isinstance(starts, str | Position):
            starts = [starts]
        positions = [self._start(start) for start in starts]
        with self.backend.sole_trainer():
            run = Run(
                unit,
                getattr(self.backend.training, unit) + amount,
                checked("threads", threads, Threads | None),
                checked("seat", seat, Seat | None),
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
        with self.backend.sole_trainer():
            if (run := self.backend.run) is None:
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

        with self.backend.sole_trainer():
            return recorded.fit(self.backend, data, iterations, epochs, step_size)

    def weights(self) -> dict[str, NDArray[Any]]:
        """Copies of the model's weights, by name. A table adds the `keys` of its rows."""
        with self.backend.lock:
            weights: dict[str, NDArray[Any]] = {
                name: view.copy() for name, view in self.backend.weight_views().items()
            }
            if index := self.backend.index:
                weights["keys"] = index.keys()
            return weights

    def set_weights(self, weights: Mapping[str, ArrayLike]) -> None:
        """Overwrites some of the arrays that `weights` returns, but not a table's keys."""
        self.backend.set_weights(weights)

    def save(self, path: PathLike) -> None:
        """Writes the whole agent, atomically. `tdplay.load` reads it."""
        if isinstance(self.config.model, Regressor):
            raise ValueError(
                "tdplay's files hold no pickles, so they cannot hold a "
                f"{type(self.estimator).__name__}: save agent.estimator by its own library's "
                "means, pickle the agent, or tdplay.distill it into a built-in model"
            )
        _agent_file.write(self.backend, path)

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
        spec = None if opponent is None else self._opponent_spec(opponent)
        in_python = opponent is not None and not players.is_native(opponent)
        trainer = self.backend.trainer(replace(run, threads=1) if in_python else run, spec, starts)
        self.backend.run = run

        def run_slice(pause: _core.Limits) -> None:
            step_size = self.config.learner.step_size
            with self.backend.noting_divergence(step_size), players.holding(self, opponent):
                trainer.run(pause)

        report = train_in_slices(self, run, run_slice, trainer.threads, callbacks, progress)
        return trainer.completed(report)

    def __reduce__(self) -> tuple[Any, ...]:
        return unpickle_agent, (state_of(self.backend),)

    def __getattr__(self, name: str) -> Any:
        if name in self._other_kinds_members:
            raise _OtherKindError(self._why_not(name))
        return object.__getattribute__(self, name)

    def _backend_for(
        self, game: Any, preset: str | Config, parts: dict[str, Any], seed: int
    ) -> Backend:
        raise TypeError("to extend an agent, subclass tdplay.GameAgent or tdplay.TaskAgent")

    def _opponent_spec(self, opponent: Player) -> _core.PlayerSpec:
        raise NotImplementedError

    def _why_not(self, member: str) -> str:
        raise NotImplementedError

    def _start(self, start: Position | str) -> Position:
        raise NotImplementedError


class GameAgent(Agent):
    """Learns the values of a game's positions, and plays by them."""

    backend: GameBackend
    _other_kinds_members = ("env", "spec", "act", "values", "encode")

    def _backend_for(
        self, game: Any, preset: str | Config, parts: dict[str, Any], seed: int
    ) -> Backend:
        return game_backend(game, preset, parts, seed)

    @property
    def game(self) -> Game:
        """The game that it plays."""
        return self.backend.game

    def move(
        self,
        position: Position,
        *,
        depth: int | None = None,
        seconds: float | None = None,
        threads: int | None = None,
    ) -> str:
        """The best move: greedy, or by a search of `depth` moves or for `seconds`.

        A search uses one thread, or `threads`. Each of several equal moves is as likely, by the
        agent's seed.
        """
        return self.backend.move(position, depth, seconds, threads)

    def search(
        self,
        position: Position,
        *,
        depth: int | None = None,
        seconds: float | None = None,
        threads: int | None = None,
    ) -> Analysis:
        """Every legal move with its value, its main line and any outcome probabilities."""
        return self.backend.search(position, depth, seconds, threads)

    def value(
        self,
        position: Position,
        *,
        depth: int | None = None,
        seconds: float | None = None,
        threads: int | None = None,
    ) -> float:
        """For the side to move: the value of its best move, or the mean of that over the dice."""
        return self.backend.value(position, depth, seconds, threads)

    @overload
    def analyze(
        self,
        position: Position,
        *,
        depth: int | None = None,
        seconds: float | None = None,
        threads: int | None = None,
        cube: bool = False,
    ) -> dict[str, float]: ...
    @overload
    def analyze(
        self,
        position: Position,
        *,
        depth: int | None = None,
        seconds: float | None = None,
        threads: int | None = None,
        outcomes: Literal[True],
    ) -> dict[str, dict[str, float]]: ...
    def analyze(
        self,
        position: Position,
        *,
        depth: int | None = None,
        seconds: float | None = None,
        threads: int | None = None,
        outcomes: bool = False,
        cube: bool = False,
    ) -> dict[str, Any]:
        """Each legal move's value for the side making it, or its `outcomes` probabilities.

        With `cube`, a backgammon move's value is its equity with the position's doubling cube.
        """
        return self.backend.analyze(position, depth, seconds, threads, outcomes, cube)

    def cube(
        self,
        position: Position,
        owner: Owner | None = None,
        *,
        jacoby: bool | None = None,
        depth: int = 2,
    ) -> CubeDecision:
        """Whether to double and whether to take, in money play, by looking `depth` rolls ahead.

        `owner` is "centered", "player" or "opponent". It and `jacoby` default to the position's.
        """
        return self.backend.cube_decision(position, owner, jacoby, depth)

    def stop(self) -> None:
        """Ends a search that another thread is making, which returns what it has found so far."""
        self.backend.stop()

    def evaluate(
        self,
        games: int = 100,
        seed: int = 0,
        *,
        depth: int | None = None,
        seconds: float | None = None,
        start: Position | str | None = None,
        threads: int | None = None,
    ) -> solo.Scores:
        """Plays a game for one: greedily, or by a search of `depth` moves or for `seconds`."""
        is_greedy = depth is None and seconds is None
        player = self if is_greedy else players.Searching(self, depth, seconds)
        return solo.evaluate(player, games, seed, start=start, threads=threads)

    def _why_not(self, member: str) -> str:
        return (
            f"this agent plays {self.name}, which is not a single-agent task, so it has no "
            f"{member!r}: use move, analyze and tdplay.match"
        )

    def _start(self, start: Position | str) -> Position:
        return self.game.position(start) if isinstance(start, str) else start

    def __repr__(self) -> str:
        return f"<tdplay.Agent for {self.name}, trained for {self.games:,} games>"

    def _opponent_spec(self, opponent: Player) -> _core.PlayerSpec:
        if getattr(opponent, "agent", opponent) is self:
            raise ValueError("for self-play give no opponent; for a frozen self, copy.deepcopy it")
        return players.native_player(opponent, self.game)


class TaskAgent(Agent):
    """Learns the values of a task's actions or states. Its `games` are episodes."""

    _other_kinds_members = ("game", "move", "search", "analyze", "value", "cube")

    backend: TaskBackend

    def _backend_for(
        self, game: Any, preset: str | Config, parts: dict[str, Any], seed: int
    ) -> Backend:
        return task_backend(game, preset, parts, seed)

    @property
    def spec(self) -> Spec:
        """The task's name and spaces, as a saved agent keeps them."""
        return self.backend.spec

    @property
    def env(self) -> Env:
        """The environment. A loaded agent makes it again if its name is enough."""
        return self.backend.env

    @property
    def average_reward(self) -> float:
        """What `DifferentialSarsa` estimates that a step pays."""
        if self.backend.rule.backup != "differential":
            raise AttributeError("only DifferentialSarsa learns an average reward")
        return self.backend.sign * self.backend.training.average_reward

    def act(self, observation: Any, mask: ArrayLike | None = None) -> int:
        """The greedy action among those that `mask` allows, as the environment spells it.

        An agent that learnt under masks needs one, unless its environment is built in.
        """
        return self.backend.act(observation, mask)

    def values(self, observation: Any = None, mask: ArrayLike | None = None) -> NDArray[np.float32]:
        """Q for each action, or V. With no observation, a row for each state of a discrete task.

        Q is NaN where `mask`, of the result's shape, rules an action out. Without a mask, such an
        action shows a value that was never learnt.
        """
        return self.backend.values(observation, mask)

    def encode(self, observation: Any) -> NDArray[np.float32]:
        """The model's inputs for one observation, as a flat array."""
        return self.backend.encode(observation)

    def evaluate(
        self, episodes: int = 100, seed: int = 0, *, env: Any = None, max_steps: int = 10_000
    ) -> Episodes:
        """Plays greedily in `env`, or in a copy of the environment that it trains in.

        No episode runs past `max_steps`.
        """
        return self.backend.evaluate(episodes, seed, env, max_steps)

    def _why_not(self, member: str) -> str:
        return (
            f"this agent learns {self.name}, which is not a game, so it has no {member!r}: "
            "use act, values and evaluate"
        )

    def _start(self, start: Position | str) -> NoReturn:
        raise ValueError(f"{self.name} is not a game, so it takes no starting positions")

    def __repr__(self) -> str:
        return f"<tdplay.Agent for {self.name}, trained for {self.steps:,} steps>"

    def _opponent_spec(self, opponent: Player) -> NoReturn:
        raise ValueError(f"{self.name} has no opponent")


def untrained(header: _agent_file.Header, attachment: Any) -> Agent:
    """`attachment` is the game or environment, where the header alone cannot make it."""
    subject, config, seed = header.game, header.config, header.seed
    if isinstance(subject, str):
        return GameAgent(games.saved_game(subject, attachment), preset=config, seed=seed)
    agent = TaskAgent(subject, preset=config, seed=seed)
    if attachment is not None:
        agent.backend.attached_env = agent.backend.checked_env(attachment)
    return agent


def unpickle_agent(state: dict[str, Any]) -> Agent:
    """Makes an agent again from the plain data in its pickle. `pickle.load` calls this."""
    header = parsed(state["header"], _agent_file.Header)
    agent = untrained(header, state["attachment"])
    restore_state(agent.backend, header, state)
    return agent


unpickle_agent.__module__ = "tdplay"  # what pickles name, wherever this file moves
