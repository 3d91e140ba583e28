"""The back end that learns and plays a single-agent task with one of the core's models."""

import dataclasses
import itertools
import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

from tdplay import _core, envs, optimizers
from tdplay._backends.base import FLOAT_BYTES, Backend
from tdplay._backends.support import Flags, Support, cells_are_inputs, cells_of, is_tabular
from tdplay._backends.task_method import (
    check_method,
    native_method,
    normalizes_values,
    record_layout,
    target_policy,
)
from tdplay._backends.training import Episodes, Report, Run, Trainer
from tdplay._util.settings import Count, NonNegativeInt, checked
from tdplay._util.system import usable_cores
from tdplay.config import Config
from tdplay.envs import Env, Spec
from tdplay.envs._base import Step, native_spaces, split_mask
from tdplay.features import Bins, Function, OneHot, Planes, Raw, StateKeys
from tdplay.features._tasks import TaskFeatures
from tdplay.games import Position
from tdplay.learners import QLearning, TaskLearner
from tdplay.models import MLP, Linear, Patterns, Table
from tdplay.policies import Greedy


class _OpenEpisode(NamedTuple):
    """Where a run stopped that was too short to end an episode."""

    env: Env
    footprint: object
    train: Step
    control: _core.Control


class TaskBackend(Backend):
    _open: _OpenEpisode | None = None
    # The steps taken, and the weights of the actions, when `support` was last up to date.
    _supported_at: tuple[int, NDArray[np.float32]] | None = None

    def __init__(self, task: Env | Spec, config: Config, seed: int) -> None:
        self.attached_env = None if isinstance(task, Spec) else task
        spec = task if isinstance(task, Spec) else task.spec
        super().__init__(spec.name, seed)
        features, model, learner = config.features, config.model, config.learner
        learner.require_fit_for(game=False)
        assert isinstance(learner, TaskLearner)
        if model.output not in (None, "identity"):
            raise ValueError(
                "a task's values have no bounds, so the model's output must be 'identity'"
            )
        if isinstance(model, Patterns):
            if not isinstance(features, Planes):
                raise ValueError("on a task, the 'patterns' model takes 'planes' features")
            self.patterns = features.patterns(spec.axes, model.length)
        self.rule = rule = learner.task_rule()
        for_table: optimizers.Name = "average" if rule.importance else "sgd"
        self._settle(config, "adam" if isinstance(model, MLP) else for_table, "identity")
        self.spec, self.learner = spec, learner
        self.sign = -1 if learner.costs else 1
        self.bootstrap, self.estimates = rule.bootstrap, rule.estimates
        check_method(self.config, rule, spec)

        encoder = _encoder(features, spec)
        self.normalizer = encoder if isinstance(encoder, _core.NormalizedInputs) else None
        self._layout = record_layout(self.config, rule, spec)
        outputs = 1 if self.bootstrap == "state" else spec.actions * self.estimates
        if (
            isinstance(model, Table)
            and encoder.inputs() * outputs * FLOAT_BYTES > model.megabytes * 2**20
        ):
            raise ValueError(
                f"a table of {encoder.inputs():,} states does not fit in {model.megabytes} MB"
            )
        self.replay_capacity = getattr(learner, "capacity", 0)
        record_bytes = FLOAT_BYTES * self._layout.floats()
        self._build_model(
            self.config.model, encoder.inputs(), encoder.active(), outputs, 1, record_bytes
        )
        if rule.has_model:  # it grows only with the states that are met, so it was not set aside
            self.replay_capacity = encoder.inputs() * spec.actions
        self.target = self.model.twin() if rule.has_twin else None
        self.function = _core.TaskFunction(
            native_spaces(spec),
            features.transform() if isinstance(features, Function) else None,
            self._layout,
            encoder,
            self.model,
            self.estimates,
            self.sign * learner.initial,
        )
        self.training = _core.TrainingState(record_bytes, 0, seed)
        self._idle_players: dict[tuple[bool, bool], _core.TaskPlayer] = {}

    def player(self, acts: bool) -> _core.TaskPlayer:
        """V alone cannot choose an action, so such an agent follows the policy it evaluates."""
        if self.needs_support():
            return self.reader(self._supported_values()).player(acts)
        followed = None
        if acts and self.bootstrap == "state":
            followed = target_policy(self.config, self.spec) or self.config.policy.for_task(
                self.spec
            )
        return _core.TaskPlayer(self.function, followed)

    def needs_support(self) -> bool:
        support = None if is_tabular(self.config) else self.current_support()
        return bool(support and not support.is_total)

    def current_support(self) -> Support | None:
        """Training adds the actions that it has learnt from."""
        with self.lock:
            if self.support and self._supported_at and self._supported_at[0] < self.training.steps:
                self.restrict(self.support.with_tried(self.tried(since=self._supported_at[1])))
                self._watch_training()
            return self.support

    def restrict(self, support: Support | None) -> None:
        self.support, self._supported_at = support, None

    def _watch_training(self) -> None:
        if self.support and not self._supported_at:
            self._supported_at = self.training.steps, self._action_weights().copy()

    def tried(self, since: ArrayLike = 0) -> Flags:
        """The actions whose weights have changed: in each cell, if cells have their own."""
        changed = np.not_equal(self._action_weights(), since)
        by_cell = cells_are_inputs(self.config, self.spec) and not isinstance(
            self.config.model, MLP
        )
        rows = changed.reshape(len(changed), self.estimates, self.spec.actions)
        return np.asarray(rows.any(axis=1 if by_cell else (0, 1)))

    def _action_weights(self) -> NDArray[np.float32]:
        """Weights that start at 0, and that each belong to one output."""
        views = self.weight_views()
        return views.get("output.bias", views["layer0.weight"])

    def reader(self, values: Callable[[NDArray[np.float32]], Any]) -> TaskBackend:
        """With `values` as its inputs and weights that pass them on, the core acts, masks and
        records by them as it does for any agent.
        """
        learner = QLearning(costs=self.sign < 0, double=self.estimates == 2)
        parts = Config(Function(values, self.spec.actions), Linear(), learner, Greedy())
        reader, identity = TaskBackend(self.spec, parts, 0), np.eye(self.spec.actions)
        reader.model.tensors()["layer0.weight"][0][:] = np.tile(identity, self.estimates)
        return reader

    def _supported_values(self) -> Callable[[NDArray[np.float32]], Any]:
        plain = _core.TaskPlayer(self.function, None)
        self = weakref.proxy(self)  # the collector cannot see a cycle that passes through the core

        def values(state: NDArray[np.float32]) -> Any:
            assert self.support
            means = plain.outputs(state).reshape(1, self.estimates, -1).mean(axis=1)
            cells = cells_of(state[None], self.spec, self.config, self.function)
            return self.support.lowered(cells, means)

        return values

    def restore_records(self, samples: _core.Samples, records: NDArray[Any]) -> None:
        samples.restore(None, records)
        numbers = records.view(np.float32).reshape(-1, samples.record_size() // FLOAT_BYTES)
        tails = numbers[:, 2 * self._layout.observation_floats() :]
        floats = tails if getattr(self.learner, "packed", False) else numbers
        is_sound = np.isfinite(floats).all() and (tails[:, 2:] >= 0).all()
        if not (is_sound and ((tails[:, 0] >= 0) & (tails[:, 0] < self.spec.actions)).all()):
            raise ValueError("its replay buffer holds an impossible transition")

    def statistics(self) -> dict[str, NDArray[Any]]:
        if not (inputs := self.normalizer):
            return {}
        return {"inputs.statistics": inputs.statistics(), "inputs.scaling": inputs.scaling()}

    def set_weights(self, weights: Mapping[str, ArrayLike]) -> None:
        super().set_weights(weights)
        if weights:
            self.keep_values()

    def keep_values(self) -> None:
        """Its values come from elsewhere, so training must not start by setting their scale."""
        if normalizes_values(self.config):
            self.training.value_scale = self.training.value_scale or 1
            self.training.largest_reward = 0

    @property
    def env(self) -> Env:
        if self.attached_env is None:
            if not self.spec.by_name or ":" in self.name:
                raise ValueError(
                    f"files do not hold the environment {self.name}: pass it as env=, "
                    "here or to tdplay.load"
                )
            self.attached_env = self.checked_env(self.name)
        return self.attached_env

    def act(self, observation: Any, mask: ArrayLike | None) -> int:
        observation, mask = self._split(observation, mask)
        with self.lock:  # as borrowed_player, which would cost more than the rest of this call
            kind = True, self.needs_support()
            player = self._idle_players.pop(kind, None) or self.player(acts=True)
            if mask is None and self.spec.masked:
                player.outputs(observation)  # checks it
                mask = self._known_mask(observation)
            self.moves_made += 1
            action = player.act(observation, mask, self.seed, self.moves_made)
            self._idle_players[kind] = player
        return self.spec.first_action + action

    def values(self, observation: Any, mask: ArrayLike | None) -> NDArray[np.float32]:
        observation, mask = self._split(observation, mask)
        with self.borrowed_player(acts=False) as player:
            outputs = (
                np.array([player.outputs(state) for state in self._states()])
                if observation is None
                else player.outputs(observation)
            )
        estimates = outputs.reshape(*outputs.shape[:-1], self.estimates, -1)
        values: NDArray[np.float32] = estimates.sum(-2)
        values *= self.sign / self.estimates
        if self.bootstrap == "state":
            return values.T[0]  # type: ignore[no-any-return]
        if mask is not None:
            if np.shape(mask) != values.shape:
                raise ValueError(f"the mask must have shape {values.shape}, not {np.shape(mask)}")
            values[np.logical_not(mask)] = np.nan
        return values

    def encode(self, observation: Any) -> NDArray[np.float32]:
        with self.lock:
            player = _core.TaskPlayer(self.function, None)
            return player.inputs(self._split(observation, None)[0])

    def evaluate(self, episodes: int, seed: int, env: Any, max_steps: int) -> Episodes:
        seed, episodes = checked("seed", seed, NonNegativeInt), checked("episodes", episodes, Count)
        max_steps = checked("max_steps", max_steps, Count)
        chosen = self.env if env is None else self.checked_env(env)
        with self.borrowed_player(acts=True) as player, chosen.moments_frozen():
            self._require_moments(chosen)
            spared = self.attached_env if env is None or self.is_training else None
            native = chosen.for_evaluation(seed, spared, idle=not self.is_training)
            returns, lengths = zip(*player.play(native, episodes, max_steps, seed), strict=True)
        return Episodes(np.array(returns), np.array(lengths))

    def _split(self, observation: Any, mask: ArrayLike | None) -> tuple[Any, ArrayLike | None]:
        observation, mask = split_mask(observation, mask)
        if isinstance(observation, dict) and tuple(sorted(map(str, observation))) != self.spec.keys:
            expected = f"the keys {list(self.spec.keys)}" if self.spec.keys else "no keys"
            raise ValueError(f"an observation has {expected}, not {list(observation)}")
        return observation, mask

    def note_masks(self, met: bool) -> None:
        if met:
            self.spec = msgspec.structs.replace(self.spec, masked=True)

    def _known_mask(self, observation: Any) -> list[int]:
        mask = self.attached_env.mask_of(observation) if self.attached_env else None
        if mask is None:
            raise ValueError(
                "this agent learnt under action masks, so it knows nothing of the actions that "
                'they forbid: pass the mask, as in act(observation, info["action_mask"]) or '
                "act(observation, env.action_masks())"
            )
        return mask

    def _require_moments(self, env: Env) -> None:
        """A wrapper that the agent had no statistics for must bring its own."""
        held = env.with_moments(env.spec).observation_moments
        if self.training.steps and held and held.count < 1:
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
    def borrowed_player(self, acts: bool) -> Iterator[_core.TaskPlayer]:
        """A user's function that calls back into the agent meanwhile gets another."""
        with self.lock:
            kind = acts, self.needs_support()
            player = self._idle_players.pop(kind, None) or self.player(acts)
            yield player
            self._idle_players[kind] = player

    def checked_env(self, source: Any) -> Env:
        env = envs.env(source)
        ours, theirs = (
            (len(s.axes), s.states, s.actions, s.first_action) for s in (self.spec, env.spec)
        )
        if ours != theirs:
            raise ValueError(
                f"the spaces of {env.name} are not those of {self.name}, which this agent learns"
            )
        env.adopt_moments(self.spec)
        return env

    def trainer(
        self, run: Run, opponent: _core.PlayerSpec | None, starts: list[Position]
    ) -> Trainer:
        env = self.env
        env.adopt_moments(self.spec)
        threads = run.threads or (usable_cores() if run.unit == "seconds" else 1)
        threads = min(threads, 2 if getattr(self.learner, "parallel", False) else 1)
        method = native_method(self.config, self.rule, self.spec)
        control = _core.Control(
            self.function, method, self.target, self.training, run.limits(), env.num_envs, threads
        )
        self._watch_training()
        left, self._open = self._open, None
        if left and left.env is env and left.footprint == env.footprint():
            train = left.train
            control.carry_on(left.control)
        else:
            # Each run meets new episodes, and the same ones for the same seed.
            seeds = np.random.SeedSequence([self.seed, self.training.steps])
            train = env.for_training(int(seeds.generate_state(1)[0]))

        def run_slice(pause: _core.Limits) -> None:
            try:
                train(control, self.training, pause)
            finally:
                self.note_masks(control.met_masks())
                control.settle()
            self.spec = env.with_moments(self.spec)

        def completed(report: Report) -> Report:
            if not report.games:
                self._open = _OpenEpisode(env, env.footprint(), train, control)
            return dataclasses.replace(report, returns=control.returns())

        return Trainer(run_slice, threads, completed)

    def subject(self) -> Spec:
        return self.spec

    def attachment(self) -> Any:
        return None if self.attached_env and self.attached_env.spec.by_name else self.attached_env


def _encoder(features: object, spec: Spec) -> _core.ObservationEncoder:
    if isinstance(features, StateKeys | OneHot):
        if spec.states is None:
            raise ValueError(
                "a table or one-hot inputs need discrete observations: use Bins, Tiles or Raw"
            )
        features = Bins() if isinstance(features, StateKeys) else Raw()
    if not isinstance(features, TaskFeatures | Function):
        raise ValueError(f"{type(features).__name__} is not an encoder for single-agent tasks")
    return features.for_task(spec.axes)
