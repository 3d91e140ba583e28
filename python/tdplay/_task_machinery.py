"""Builds the C++ objects for a single-agent task."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tdplay import _core
from tdplay._machinery import FLOAT_BYTES, Machinery
from tdplay._settings import require_function
from tdplay._support import cells_of, is_tabular
from tdplay._task_features import TaskFeatures
from tdplay.config import Config
from tdplay.envs import Spec
from tdplay.features import Bins, Function, OneHot, Raw, StateKeys
from tdplay.learners import DQN, TD, ExpectedSarsa, MonteCarlo, QLearning, TaskLearner
from tdplay.models import MLP, Linear, Table
from tdplay.optimizers import SGD
from tdplay.policies import Given, Greedy, Policy, Uniform
from tdplay.schedules import native_rate

_LINEAR_BATCH = 32


class TaskMachinery(Machinery):
    def __init__(self, spec: Spec, config: Config, seed: int) -> None:
        features, model, learner = config.features, config.model, config.learner
        learner._require_fit_for(game=False)
        assert isinstance(learner, TaskLearner)
        if model.output not in (None, "identity"):
            raise ValueError(
                "a task's values have no bounds, so the model's output must be 'identity'"
            )
        self._settle(config, "adam" if isinstance(model, MLP) else "sgd", "identity")
        self._spec, self._learner = spec, learner
        self.sign = -1 if learner.costs else 1
        self.bootstrap, self._backup = _bootstrap(learner), _backup(learner)
        self._check_method()

        encoder = _encoder(features, spec)
        self._encoded = features.size if isinstance(features, Function) else len(spec.axes)
        self.estimates = 2 if isinstance(learner, QLearning) and learner.double else 1
        outputs = 1 if self.bootstrap == "state" else spec.actions * self.estimates
        if (
            isinstance(model, Table)
            and encoder.inputs() * outputs * FLOAT_BYTES > model.megabytes * 2**20
        ):
            raise ValueError(
                f"a table of {encoder.inputs():,} states does not fit in {model.megabytes} MB"
            )
        self.replay_capacity = learner.capacity if isinstance(learner, DQN) else 0
        record_bytes = FLOAT_BYTES * _core.record_floats(self._encoded, spec.actions)
        self._build_model(encoder.inputs(), encoder.active(), outputs, 1, record_bytes, seed)
        self.target = self.model.twin() if isinstance(learner, DQN) else None
        self.function = _core.TaskFunction(
            spec._native(),
            features._transform() if isinstance(features, Function) else None,
            self._encoded,
            encoder,
            self.model,
            self.estimates,
            self.sign * learner.initial,
        )
        self.experience = _core.Experience(record_bytes, 0, seed)

    def method(self) -> _core.ControlMethod:
        learner, model = self._learner, self.config.model
        plan = _core.ReplayPlan(0, 0, 0, 1, 1, 1, 0)
        if isinstance(learner, DQN):
            batch = model.batch_size if isinstance(model, MLP) else _LINEAR_BATCH
            plan = _core.ReplayPlan(
                learner.capacity,
                batch,
                learner.start,
                learner.every,
                learner.updates,
                learner.target_every,
                learner.huber,
            )
        return _core.ControlMethod(
            _core.Bootstrap[self.bootstrap],
            _core.Backup[self._backup],
            getattr(learner, "double", False),
            getattr(learner, "n", 1),
            native_rate(learner._lambda()),
            native_rate(self.config.learner.step_size or 0.0),
            learner.discount,
            self.sign,
            learner.horizon or 0,
            self.config.policy._for_task(self._spec),
            self._target_policy(),
            plan,
        )

    def player(self, acts: bool) -> _core.TaskPlayer:
        """V alone cannot choose an action, so such an agent follows the policy it evaluates."""
        if self.needs_support():
            return self.reader(self._supported_values()).player(acts)
        followed = None
        if acts and self.bootstrap == "state":
            followed = self._target_policy() or self.config.policy._for_task(self._spec)
        return _core.TaskPlayer(self.function, followed)

    def needs_support(self) -> bool:
        support = self.current_support()
        return bool(support and not support.is_total and not is_tabular(self.config))

    def reader(self, values: Callable[[NDArray[np.float32]], Any]) -> TaskMachinery:
        """With `values` as its inputs and weights that pass them on, the core acts, masks and
        records by them as it does for any agent.
        """
        learner = QLearning(costs=self.sign < 0, double=self.estimates == 2)
        parts = Config(Function(values, self._spec.actions), Linear(), learner, Greedy())
        reader, identity = TaskMachinery(self._spec, parts, 0), np.eye(self._spec.actions)
        reader.model.tensors()["layer0.weight"][0][:] = np.tile(identity, self.estimates)
        return reader

    def _supported_values(self) -> Callable[[NDArray[np.float32]], Any]:
        plain = _core.TaskPlayer(self.function, None)

        def values(state: NDArray[np.float32]) -> Any:
            assert self.support
            means = plain.outputs(state).reshape(1, self.estimates, -1).mean(axis=1)
            cells = cells_of(state[None], self._spec, self.config, self.function)
            return self.support.lowered(cells, means)

        return values

    def restore_records(self, samples: _core.Samples, records: NDArray[Any]) -> None:
        samples.restore(None, records)
        numbers = records.view(np.float32).reshape(-1, samples.record_size() // FLOAT_BYTES)
        actions = numbers[:, 2 * self._encoded]
        if not (
            np.isfinite(numbers).all() and ((actions >= 0) & (actions < self._spec.actions)).all()
        ):
            raise ValueError("its replay buffer holds an impossible transition")

    def _target_policy(self) -> _core.ActionPolicy | None:
        target: Policy | None = getattr(self._learner, "target", None)
        if name := _lost_function(target):
            require_function(name, "learner")
        return None if target is None else target._for_task(self._spec)

    def _check_method(self) -> None:
        learner, policy = self.config.learner, self.config.policy
        traces, target = (
            getattr(learner, "traces", "accumulating"),
            getattr(learner, "target", None),
        )
        if traces != "accumulating" and isinstance(self.config.model, MLP):
            raise ValueError(f"{traces} traces need a table or a linear model")
        if traces == "true-online" and (target or not isinstance(learner.optimizer, SGD)):
            raise ValueError("true-online traces need the 'sgd' optimizer, and no target policy")
        if (
            isinstance(learner, QLearning)
            and learner.double
            and (self._backup != "steps" or learner.n > 1)
        ):
            raise ValueError(
                "double Q-learning is a one-step method: it takes no lam, n or residual"
            )
        for each in filter(None, (policy, target)):
            # A loaded agent can be used without the functions that it was trained with.
            if not _lost_function(each):
                each._for_task(self._spec)
        fixed = all(isinstance(each, Given | Uniform) for each in (policy, target or policy))
        if self.bootstrap == "state" and self._spec.actions > 1 and not fixed:
            raise ValueError(
                "V alone cannot choose among actions, so it needs a policy to evaluate: "
                "policies.Given(...) or policies.Uniform()"
            )


def _lost_function(policy: Policy | None) -> str | None:
    """The name that a file kept in place of the policy's function."""
    held = getattr(policy, "function", getattr(policy, "policy", None))
    return held if isinstance(held, str) else None


def _bootstrap(learner: TaskLearner) -> str:
    if isinstance(learner, TD) or (isinstance(learner, MonteCarlo) and learner.values == "V"):
        return "state"
    if isinstance(learner, QLearning | DQN):
        return "best"
    return "expected" if isinstance(learner, ExpectedSarsa) else "sampled"


def _backup(learner: TaskLearner) -> str:
    if isinstance(learner, DQN):
        return "replay"
    if isinstance(learner, MonteCarlo):
        return f"{learner.visits}_visit"
    if (learner.lam != 0) + (learner.n > 1) + learner.residual > 1:
        raise ValueError("lam, n and residual are different methods: set only one of them")
    if learner.lam != 0:
        return learner.traces.replace("-", "_")
    return "residual" if learner.residual else "steps"


def _encoder(features: object, spec: Spec) -> _core.ObservationEncoder:
    if isinstance(features, StateKeys | OneHot):
        if spec.states is None:
            raise ValueError(
                "a table or one-hot inputs need discrete observations: use Bins, Tiles or Raw"
            )
        features = Bins() if isinstance(features, StateKeys) else Raw()
    if not isinstance(features, TaskFeatures | Function):
        raise ValueError(f"{type(features).__name__} is not an encoder for single-agent tasks")
    return features._for_task(spec.axes)
