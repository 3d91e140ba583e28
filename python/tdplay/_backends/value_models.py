"""What the fitted methods ask of a model, and how built-in models and regressors answer."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tdplay import _core
from tdplay._backends.base import FLOAT_BYTES, Backend
from tdplay._backends.game import GameBackend
from tdplay._backends.successors import Floats, Indices, Successors
from tdplay._backends.support import Cells, Support, cells_of, is_tabular
from tdplay._backends.task import TaskBackend
from tdplay._util.system import require_memory
from tdplay.envs import Spec
from tdplay.models import Regressor, Table
from tdplay.schedules import Exponential, InverseTime, Rate, native_rate, spans_budget

Observations = NDArray[Any]
_ERROR_SAMPLE = 20_000


class ValueModel:
    """Values of a game's positions for their movers, or of a task's actions.

    Larger is better, so a task's costs are negated.
    """

    starts_afresh = False  # at each fit

    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.actions = self.spec.actions if isinstance(backend, TaskBackend) else 1
        model = backend.config.model
        self.is_exact = isinstance(model, Table) and model.output == "identity"

    @property
    def spec(self) -> Spec:
        assert isinstance(self.backend, TaskBackend)
        return self.backend.spec

    @property
    def support(self) -> Support | None:
        """Once it is fitted to a log: the actions that it has learnt from."""
        raise NotImplementedError

    def restrict(self, support: Support | None) -> None:
        """From now on it acts only within `support`."""
        raise NotImplementedError

    def support_with(self, observations: Observations, actions: Indices) -> Support:
        """What it will have learnt of once it is fitted to these too."""
        logged = Support.of(self.cells(observations), actions, self.actions)
        if self.starts_afresh:
            return logged
        if self.support:
            return self.support | logged
        return self._with_tried(logged) if self.backend.training.steps else logged

    def _with_tried(self, logged: Support) -> Support:
        assert isinstance(self.backend, TaskBackend)
        return logged.with_tried(self.backend.tried())

    def cells(self, observations: Observations) -> Cells:
        assert isinstance(self.backend, TaskBackend)
        return cells_of(observations, self.spec, self.backend.config, self.backend.function)

    def require_used(self, epochs: int | None, step_size: Rate | None) -> None:
        """Refuses an argument of `fit` or `distill` that would have no effect."""
        if step_size is not None and self.is_exact and is_tabular(self.backend.config):
            raise ValueError("a table takes the mean of its targets, so leave step_size out")

    def predict(self, observations: Observations) -> Floats:
        """A row for each observation, with a column for each action, or one for a game."""
        raise NotImplementedError

    def fit(
        self,
        observations: Observations,
        targets: Floats,
        actions: Indices | None,
        steps: list[float],
        rng: np.random.Generator,
    ) -> None:
        """A model that learns by passes makes one for each of the step sizes."""
        raise NotImplementedError

    def error(self, observations: Observations, targets: Floats, actions: Indices | None) -> float:
        """The root mean square, over an even sample of the rows."""
        rows = np.arange(0, len(targets), 1 + len(targets) // _ERROR_SAMPLE)
        values = self.predict(observations[rows])
        chosen = values[np.arange(len(rows)), 0 if actions is None else actions[rows]]
        return float(np.sqrt(np.mean((chosen - targets[rows]) ** 2)))

    def knows(self, observations: Observations) -> NDArray[np.bool_]:
        """False where a table has no entry."""
        if self.backend.index is None:
            return np.ones(len(observations), bool)
        return np.diff(self.rows(observations).sparse_inputs()[2]) > 0

    def successors(self, games: _core.GameBatch, which: Indices | None) -> Successors:
        assert isinstance(self.backend, GameBackend)
        return Successors.of(games, which, self.backend)

    def rows(self, observations: Observations) -> _core.Rows:
        if isinstance(self.backend, GameBackend):
            return _core.Rows.of_game(self.backend.function, observations)
        assert isinstance(self.backend, TaskBackend)
        return _core.Rows.of_task(self.backend.function, observations)

    def step_sizes(self, passes: int, rate: Rate | None = None) -> list[float]:
        """The learner's, by default. A schedule that spans the budget spans the passes."""
        training = self.backend.training
        if rate is None:
            rate = self.backend.config.learner.step_size or 0.0
            # A fit takes no steps, so a task's rate that falls with them falls over its passes.
            is_task = isinstance(self.backend, TaskBackend)
            if is_task and isinstance(rate, InverseTime) and rate.start > rate.end > 0:
                now = rate.at(training.steps if rate.steps else training.games)
                rate = Exponential(now, rate.end)
        schedule = native_rate(rate)
        if spans_budget(rate):
            return [schedule.at(done / passes) for done in range(passes)]
        age = training.games if getattr(rate, "games", None) else training.steps
        return [schedule.at(age)] * passes


class NativeModel(ValueModel):
    """A table, a linear model or an MLP."""

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        task = self.backend if isinstance(self.backend, TaskBackend) else None
        self._estimates = task.estimates if task else 1
        self._offset = task.sign * task.learner.initial if task else 0.0

    @property
    def support(self) -> Support | None:
        return self.backend.current_support()

    def restrict(self, support: Support | None) -> None:
        assert isinstance(self.backend, TaskBackend)
        with self.backend.lock:
            if support and is_tabular(self.backend.config):
                self._lower_entries(support)
                self._copy_to_target()
            self.backend.restrict(support)

    def _lower_entries(self, support: Support) -> None:
        """A table holds its support in its values, so training and exports start from that too."""
        weights = self.backend.weight_views()["layer0.weight"]
        rows = support.cells if support.anywhere.all() else np.arange(len(weights), dtype=np.uint64)
        for first in range(0, self._estimates * self.actions, self.actions):
            entries = weights[:, first : first + self.actions]
            values = entries[rows].astype(float) + self._offset
            entries[rows] = support.lowered(rows[:, None], values) - self._offset

    def predict(self, observations: Observations) -> Floats:
        with self.backend.lock:
            outputs = self.rows(observations).predict()
        values: Floats = outputs.reshape(-1, self._estimates, self.actions).mean(axis=1)
        return values + self._offset

    def fit(
        self,
        observations: Observations,
        targets: Floats,
        actions: Indices | None,
        steps: list[float],
        rng: np.random.Generator,
    ) -> None:
        if isinstance(task := self.backend, TaskBackend):
            with task.lock:
                task.keep_values()
                if task.normalizer and not task.normalizer.statistics().any():
                    task.normalizer.learn(observations)
        rows = self.rows(observations)
        wanted = (targets - self._offset).astype(np.float32)
        chosen = np.zeros(len(targets), np.int64) if actions is None else actions
        for estimate in range(self._estimates):
            outputs = (chosen + estimate * self.actions).astype(np.uint32)
            if not (self.is_exact and self._averaged(rows, wanted, outputs)):
                for step in steps:
                    with self.learning(step):
                        rows.fit_values(wanted, outputs, step, int(rng.integers(2**63)))
        self._copy_to_target()

    def _copy_to_target(self) -> None:
        if target := self.backend.target:
            with self.backend.lock:
                for name, views in self.backend.model.tensors().items():
                    target.tensors()[name][0][:] = views[0]

    @contextmanager
    def learning(self, step: float) -> Iterator[None]:
        with self.backend.lock, self.backend.noting_divergence(step):
            yield

    def _averaged(
        self, rows: _core.Rows, targets: NDArray[np.float32], outputs: NDArray[np.uint32]
    ) -> bool:
        """Least squares for a plain table is the mean of each entry's targets."""
        with self.learning(0.0):
            if self.backend.index:
                rows.fit_values(targets, outputs, 0.0, 0)  # gives each new state an entry
            _, states, ends = rows.sparse_inputs()
            if np.diff(ends).max() > 1:
                return False
            held = np.diff(ends) == 1
            weights = self.backend.weight_views()["layer0.weight"]
            cells = states.astype(np.int64) * weights.shape[1] + outputs[held]
            entries, groups = np.unique(cells, return_inverse=True)
            means = np.bincount(groups, targets[held]) / np.bincount(groups)
            weights[np.divmod(entries, weights.shape[1])] = means
        return True


class RegressorModel(ValueModel):
    """The user's estimator. The back end only encodes: its own weights stay at 0."""

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        assert isinstance(backend.config.model, Regressor)
        self.settings = backend.config.model
        self.estimator = self.settings.estimator
        self.is_incremental = hasattr(self.estimator, "partial_fit")
        self.starts_afresh = not self.is_incremental
        self._support: Support | None = None
        self.is_fitted = self.settings.fitted or hasattr(self.estimator, "n_features_in_")
        # The latest samples, for an estimator that starts afresh at each fit.
        self.memory: tuple[NDArray[Any], ...] = ()
        self.budget = 0.0  # of the present run

    @property
    def support(self) -> Support | None:
        return self._support

    def restrict(self, support: Support | None) -> None:
        self._support = support

    def _with_tried(self, logged: Support) -> Support:
        states, actions, *_ = self.memory
        return logged | Support.of(self.cells(states), actions, self.actions)

    def require_used(self, epochs: int | None, step_size: Rate | None) -> None:
        if step_size is not None:
            raise ValueError("a regressor takes no step_size: set the estimator's own")
        if epochs not in (None, 1) and not self.is_incremental:
            raise ValueError("epochs are calls of partial_fit, which this estimator lacks")

    def supported_values(self, observations: Observations) -> Floats:
        """The values to act by."""
        values = self.predict(observations)
        return self.support.lowered(self.cells(observations), values) if self.support else values

    def predict(self, observations: Observations) -> Floats:
        if not (self.is_fitted and len(observations)):
            return np.zeros((len(observations), self.actions))
        actions = None
        if isinstance(self.backend, TaskBackend):
            actions = np.tile(np.arange(self.actions), len(observations))
            observations = np.repeat(observations, self.actions, axis=0)
        returned = self.estimator.predict(self._inputs(observations, actions))
        return self._checked(returned, len(observations)).reshape(-1, self.actions)

    def fit(
        self,
        observations: Observations,
        targets: Floats,
        actions: Indices | None,
        steps: list[float],
        rng: np.random.Generator,
    ) -> None:
        inputs, targets = self._inputs(observations, actions), targets.astype(np.float64)
        if self.is_incremental:
            for _ in steps:
                order = rng.permutation(len(targets))
                self.estimator.partial_fit(inputs[order], targets[order])
        else:
            self.estimator.fit(inputs, targets)
        self.is_fitted = True

    def remember(self, *columns: NDArray[Any]) -> tuple[NDArray[Any], ...]:
        """Adds samples to the window, and returns all that it holds."""
        if self.memory:
            columns = tuple(map(np.concatenate, zip(self.memory, columns, strict=True)))
        self.memory = tuple(column[-self.settings.window :].copy() for column in columns)
        return self.memory

    def successors(self, games: _core.GameBatch, which: Indices | None) -> Successors:
        moves = super().successors(games, which)
        moves.settled |= moves.values != 0  # with weights of 0, that can only be tactics
        open_ = ~moves.settled
        moves.values[open_] = moves.signs[open_] * self.predict(moves.observations[open_])[:, 0]
        return moves

    def _inputs(self, observations: Observations, actions: Indices | None) -> Any:
        """For a task: the action one-hot, then the features, in a block for each if `crossed`."""
        rows, count, width = self.rows(observations), len(observations), self.backend.inputs()
        blocks = self.actions if self.settings.crossed else 1
        total = width if actions is None else self.actions + blocks * width
        if not self.settings.sparse:
            require_memory(count * total * FLOAT_BYTES, "without sparse=True, a batch of inputs")
            if actions is None:
                return rows.dense_inputs()
        values, columns, ends = rows.sparse_inputs()
        lines, places = np.repeat(np.arange(count), np.diff(ends)), columns.astype(np.int64)
        if actions is not None:
            places = np.concatenate(
                [actions, self.actions + actions[lines] % blocks * width + places]
            )
            lines = np.concatenate([np.arange(count), lines])
            values = np.concatenate([np.ones(count, np.float32), values])
        if self.settings.sparse:
            from scipy.sparse import csr_matrix  # type: ignore[import-untyped,unused-ignore]

            return csr_matrix((values, (lines, places)), shape=(count, total))
        inputs = np.zeros((count, total), np.float32)
        inputs[lines, places] = values
        return inputs

    def _checked(self, returned: Any, count: int) -> Floats:
        method = f"{type(self.estimator).__name__}.predict"
        try:
            values = np.asarray(returned, np.float32)
        except (TypeError, ValueError) as error:
            raise ValueError(f"{method} must return numbers: {error}") from None
        if values.shape not in ((count,), (count, 1)):
            raise ValueError(
                f"{method} returned shape {values.shape} for {count} rows; "
                f"it must return one value for each, shape ({count},)"
            )
        if bad := np.count_nonzero(~np.isfinite(values)):
            raise ValueError(f"{method} returned NaN or infinity for {bad} of {count} rows")
        return values


def value_model(backend: Backend) -> ValueModel:
    if isinstance(backend, TaskBackend) and backend.bootstrap == "state":
        raise ValueError("fitting needs action values, and this agent learns V: use QLearning")
    return getattr(backend, "regressor", None) or NativeModel(backend)
