"""The agent for a single-agent task. `tdplay.Agent(env)` makes one."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, NoReturn

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

from tdplay import _core, config, envs, schedules
from tdplay._settings import Count, Tally, checked
from tdplay._task_machinery import TaskMachinery
from tdplay.agent import Agent
from tdplay.envs import Env, Spec
from tdplay.games import Position
from tdplay.players import Player
from tdplay.training import Run, Trainer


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


def _unpacked(observation: Any, mask: ArrayLike | None) -> tuple[Any, ArrayLike | None]:
    """Some observations are dictionaries that carry their own mask."""
    if isinstance(observation, dict) and observation.keys() >= {"observation", "action_mask"}:
        return observation["observation"], observation["action_mask"] if mask is None else mask
    return observation, mask


class TaskAgent(Agent):
    """Learns the values of a task's actions or states. Its `games` are episodes."""

    _other_kinds_members = ("game", "move", "search", "analyze")

    def _assemble(self, task: Any, preset: str | config.Config, parts: dict[str, Any]) -> None:
        self._env = None if isinstance(task, Spec) else envs.env(task)
        self.spec: Spec = self._env.spec if self._env else task
        self.name = self.spec.name
        if not isinstance(preset, config.Config):
            given = (parts[name] for name in ("features", "model", "learner"))
            preset = config.task_preset(self._env or task, preset, *given)
        self._machinery = self._task = TaskMachinery(
            self.spec, preset.with_parts(**parts), self._seed
        )
        self._idle_players: dict[tuple[bool, bool], _core.TaskPlayer] = {}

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
        """The greedy action among those that `mask` allows, as the environment spells it.

        An agent that learnt under masks needs one, unless its environment is built in.
        """
        observation, mask = _unpacked(observation, mask)
        with self._borrowed_player(acts=True) as player:
            if mask is None and self.spec.masked:
                player.outputs(observation)  # checks it
                mask = self._known_mask(observation)
            self._moves_made += 1
            action = player.act(observation, mask, self._seed, self._moves_made)
        return self.spec.first_action + action

    def values(self, observation: Any = None, mask: ArrayLike | None = None) -> NDArray[np.float32]:
        """Q for each action, or V. With no observation, a row for each state of a discrete task.

        Q is NaN where `mask`, of the result's shape, rules an action out. Without a mask, such an
        action shows a value that was never learnt.
        """
        observation, mask = _unpacked(observation, mask)
        with self._borrowed_player(acts=False) as player:
            outputs = (
                np.array([player.outputs(state) for state in self._states()])
                if observation is None
                else player.outputs(observation)
            )
        estimates = outputs.reshape(*outputs.shape[:-1], self._task.estimates, -1)
        values: NDArray[np.float32] = estimates.sum(-2)
        values *= self._task.sign / self._task.estimates
        if self._task.bootstrap == "state":
            return values.T[0]  # type: ignore[no-any-return]
        if mask is not None:
            if np.shape(mask) != values.shape:
                raise ValueError(f"the mask must have shape {values.shape}, not {np.shape(mask)}")
            values[np.logical_not(mask)] = np.nan
        return values

    def encode(self, observation: Any) -> NDArray[np.float32]:
        """The model's inputs."""
        with self._weights_lock:
            player = _core.TaskPlayer(self._task.function, None)
            return player.inputs(_unpacked(observation, None)[0])

    def evaluate(
        self, episodes: int = 100, seed: int = 0, *, env: Any = None, max_steps: int = 10_000
    ) -> Episodes:
        """Plays greedily in `env`, or in a copy of the environment that it trains in.

        No episode runs past `max_steps`.
        """
        seed, episodes = checked("seed", seed, Tally), checked("episodes", episodes, Count)
        max_steps = checked("max_steps", max_steps, Count)
        chosen = self.env if env is None else self._fitting(env)
        with self._borrowed_player(acts=True) as player, chosen._moments_frozen():
            self._require_moments(chosen)
            spared = self._env if env is None or self._training else None
            native = chosen._for_evaluation(seed, spared, idle=not self._training)
            returns, lengths = zip(*player.play(native, episodes, max_steps, seed), strict=True)
        return Episodes(np.array(returns), np.array(lengths))

    def fit(
        self,
        data: Any,
        *,
        iterations: int | None = None,
        epochs: int | None = None,
        step_size: schedules.Rate | None = None,
    ) -> Any:
        """Learns from transitions alone, by fitted Q iteration. `train` goes on from the result.

        Each of the `iterations` makes `epochs` passes.
        """
        report = super().fit(data, iterations=iterations, epochs=epochs, step_size=step_size)
        self._note_masks(not np.all(data.legal))
        if self._env and not self.spec.observation_moments:
            self.spec = self._env._with_moments(self.spec)
        return report

    def _note_masks(self, met: bool) -> None:
        if met:
            self.spec = msgspec.structs.replace(self.spec, masked=True)

    def _known_mask(self, observation: Any) -> list[int]:
        mask = self._env._mask_of(observation) if self._env else None
        if mask is None:
            raise ValueError(
                "this agent learnt under action masks, so it knows nothing of the actions that "
                'they forbid: pass the mask, as in act(observation, info["action_mask"]) or '
                "act(observation, env.action_masks())"
            )
        return mask

    def _require_moments(self, env: Env) -> None:
        """A wrapper that the agent had no statistics for must bring its own."""
        held = env._with_moments(env.spec).observation_moments
        if self.steps and held and held.count < 1:
            raise ValueError(
                "this agent holds no statistics for NormalizeObservation, and the wrapper is new: "
                "give it the obs_rms that it had in training, or leave it out if it was not there"
            )

    def _states(self) -> Iterator[tuple[int, ...]]:
        if self.spec.states is None or self.spec.states > 10**7:
            raise ValueError("there are too many states to list: give an observation")
        bounds = (axis.bounds for axis in self.spec.axes)
        return itertools.product(*(range(int(low), int(high) + 1) for low, high in bounds))

    @contextmanager
    def _borrowed_player(self, acts: bool) -> Iterator[_core.TaskPlayer]:
        """A user's function that calls back into the agent meanwhile gets another."""
        with self._weights_lock:
            kind = acts, self._task.needs_support()
            player = self._idle_players.pop(kind, None) or self._task.player(acts)
            yield player
            self._idle_players[kind] = player

    def _fitting(self, source: Any) -> Env:
        env = envs.env(source)
        ours, theirs = (
            (len(s.axes), s.states, s.actions, s.first_action) for s in (self.spec, env.spec)
        )
        if ours != theirs:
            raise ValueError(
                f"the spaces of {env.name} are not those of {self.name}, which this agent learns"
            )
        env._adopt_moments(self.spec)
        return env

    def _why_not(self, member: str) -> str:
        return (
            f"this agent learns {self.name}, which is not a game, so it has no {member!r}: "
            "use act, values and evaluate"
        )

    def _start(self, start: Position | str) -> NoReturn:
        raise ValueError(f"{self.name} is not a game, so it takes no starting positions")

    def _trainer(self, run: Run, opponent: Player | None, starts: list[Position]) -> Trainer:
        if opponent is not None:
            raise ValueError(f"{self.name} has no opponent")
        task, env = self._task, self.env
        env._adopt_moments(self.spec)
        control = _core.Control(
            task.function, task.method(), task.target, task.experience, run.limits(), env._lanes
        )
        # Each run meets new episodes, and the same ones for the same seed.
        train = env._for_training(
            int(np.random.SeedSequence([self._seed, self.steps]).generate_state(1)[0])
        )

        def run_slice(pause: _core.Limits) -> None:
            try:
                train(control, task.experience, pause)
            finally:
                self._note_masks(control.met_masks())
            self.spec = env._with_moments(self.spec)

        return Trainer(
            run_slice, completed=lambda report: replace(report, returns=control.returns())
        )

    def _subject(self) -> Spec:
        return self.spec

    def _attachment(self) -> Any:
        return None if self._env and self._env.spec.by_name else self._env

    def __repr__(self) -> str:
        return f"<tdplay.Agent for {self.name}, trained for {self.steps:,} steps>"
