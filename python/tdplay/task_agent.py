"""The agent for a single-agent task. `tdplay.Agent(env)` makes one."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tdplay import _core, config, envs
from tdplay._settings import Count, Tally, checked
from tdplay._task_machinery import TaskMachinery
from tdplay.agent import Agent
from tdplay.envs import Env, Spec
from tdplay.games import Game, Position
from tdplay.players import Player
from tdplay.training import Hook, Report, Run


@dataclass(frozen=True)
class Episodes:
    """The undiscounted return and the length of each episode of an evaluation."""

    returns: NDArray[np.float64]
    lengths: NDArray[np.int64]

    @property
    def mean(self) -> float:
        return float(self.returns.mean())

    def __str__(self) -> str:
        return (
            f"mean return {self.mean:.4g} (standard deviation {self.returns.std():.3g}) over "
            f"{len(self.returns)} episodes"
        )


class TaskAgent(Agent):
    """Learns the values of a task's actions or states. Its `games` are episodes."""

    def _assemble(self, task: Any, preset: str | config.Config, parts: dict[str, Any]) -> None:
        self._env = None if isinstance(task, Spec) else envs.env(task)
        self.spec: Spec = self._env.spec if self._env else task
        base = (
            preset
            if isinstance(preset, config.Config)
            else config.task_preset(self.spec, preset, parts["model"], parts["learner"])
        )
        self._machinery = self._task = TaskMachinery(
            self.spec, base.with_parts(**parts), self._seed
        )
        self._actor: _core.TaskPlayer | None = None
        self._returns: Callable[[], NDArray[np.float32]] = lambda: np.zeros(0, np.float32)

    @property
    def name(self) -> str:
        return self.spec.name

    @property
    def game(self) -> Game:
        raise ValueError(
            f"this agent learns {self.name}, which is not a game: use act, values and evaluate"
        )

    @property
    def env(self) -> Env:
        """The environment. A loaded agent makes it again if its name is enough."""
        if self._env is None:
            if not self.spec.by_name or ":" in self.name:
                raise ValueError(
                    f"files do not hold the environment {self.name}: pass it as env=, "
                    "here or to tdplay.load"
                )
            self._env = self._fitting(self.name)
        return self._env

    def act(self, observation: Any, mask: ArrayLike | None = None) -> int:
        """The greedy action among those that `mask` allows, as the environment spells it."""
        if isinstance(observation, dict) and "action_mask" in observation:
            observation, mask = observation["observation"], observation["action_mask"]
        with self._weights_lock:
            self._moves_made += 1
            return self.spec.first_action + self._acting().act(
                observation, mask, self._seed, self._moves_made
            )

    def values(self, observation: Any = None) -> NDArray[np.float32]:
        """Q for each action, or V. With no observation, a row for each state of a discrete task."""
        if observation is None:
            if self.spec.states is None or self.spec.states > 10**7:
                raise ValueError("there are too many states to list: give an observation")
            ranges = (
                range(int(axis.bounds[0]), int(axis.bounds[1]) + 1) for axis in self.spec.axes
            )
            return np.array([self.values(state) for state in itertools.product(*ranges)])
        with self._weights_lock:
            outputs = self._acting().outputs(observation)
        values: NDArray[np.float32] = self._task.sign * outputs.reshape(
            self._task.estimates, -1
        ).mean(axis=0)
        return values[0] if self._task.bootstrap == "state" else values  # type: ignore[no-any-return]

    def encode(self, observation: Any) -> NDArray[np.float32]:
        """The model's inputs."""
        with self._weights_lock:
            return self._acting().inputs(observation)

    def evaluate(
        self, episodes: int = 100, seed: int = 0, *, env: Any = None, max_steps: int = 10_000
    ) -> Episodes:
        """Plays greedily in a copy of the environment. No episode runs past `max_steps`."""
        seed, episodes = checked("seed", seed, Tally), checked("episodes", episodes, Count)
        native = (self.env if env is None else self._fitting(env))._for_evaluation(seed)
        with self._weights_lock:
            played = self._task.player().play(
                native, episodes, checked("max_steps", max_steps, Count), seed
            )
        returns, lengths = zip(*played, strict=True)
        return Episodes(np.array(returns), np.array(lengths))

    def _acting(self) -> _core.TaskPlayer:
        self._actor = self._actor or self._task.player()
        return self._actor

    def _fitting(self, source: Any) -> Env:
        env = envs.env(source)
        ours, theirs = (
            (len(s.axes), s.states, s.actions, s.first_action) for s in (self.spec, env.spec)
        )
        if ours != theirs:
            raise ValueError(
                f"the spaces of {env.name} are not those of {self.name}, which this agent learns"
            )
        return env

    def _slices(
        self, run: Run, opponent: Player | None, starts: list[Position]
    ) -> tuple[Callable[[_core.Limits], None], int]:
        if opponent is not None:
            raise ValueError(f"{self.name} has no opponent")
        task, env = self._task, self.env
        control = _core.Control(
            task.function, task.method(), task.target, task.experience, run.limits(), env._lanes
        )
        # Each run meets new episodes, and the same ones for the same seed.
        train = env._for_training(
            int(np.random.SeedSequence([self._seed, self.steps]).generate_state(1)[0])
        )
        self._returns = control.returns
        return lambda pause: train(control, task.experience, pause), 1

    def _work(
        self,
        run: Run,
        opponent: Player | None,
        starts: list[Position],
        callbacks: Sequence[Hook],
        progress: bool,
    ) -> Report:
        return replace(
            super()._work(run, opponent, starts, callbacks, progress), returns=self._returns()
        )

    def _subject(self) -> str | Spec:
        return self.spec

    def _attach(self, env: Any) -> None:
        self._env = None if env is None else self._fitting(env)

    def _attachment(self) -> Any:
        return None if self.spec.by_name else self._env

    def __repr__(self) -> str:
        return f"<tdplay.Agent for {self.name}, trained for {self.steps:,} steps>"
