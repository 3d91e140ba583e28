"""What every back end has: a model in the core, its counters, and the locks that guard them."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import ArrayLike, NDArray

from tdplay import _core, optimizers
from tdplay._backends.support import Support
from tdplay._backends.training import DivergenceError, Run, Trainer
from tdplay._util.system import require_memory
from tdplay.config import Config
from tdplay.envs import Spec
from tdplay.games import Position
from tdplay.models import MLP, Model, Output, Patterns, Regressor
from tdplay.optimizers import as_optimizer
from tdplay.schedules import Rate

FLOAT_BYTES = 4


class Backend:
    """All the state of one agent. `config` has its defaults filled in."""

    config: Config
    model: _core.Model
    training: _core.TrainingState
    index: _core.StateIndex | None = None
    target: _core.Model | None = None  # DQN's, or gradient TD's second weights
    patterns: _core.LocalPatterns | None = None
    support: Support | None = None  # of the logs that it was fitted to
    replay_capacity = 0
    scale = 1.0  # the points in one unit of the model's values
    doublings = 0  # of a network that grows

    def __init__(self, name: str, seed: int) -> None:
        self.name, self.seed = name, seed
        self.moves_made = 0
        self.run: Run | None = None
        self.divergence: str | None = None
        # The first is held for one slice or move at a time; the second for a whole run.
        self.lock = threading.RLock()
        self._run_lock = threading.RLock()
        self.is_training = False

    def trainer(
        self, run: Run, opponent: _core.PlayerSpec | None, starts: list[Position]
    ) -> Trainer:
        raise NotImplementedError

    def subject(self) -> str | Spec:
        """What a file says the agent is for."""
        raise NotImplementedError

    def attachment(self) -> Any:
        """What a pickle holds and a file does not."""
        raise NotImplementedError

    @contextmanager
    def sole_trainer(self) -> Iterator[None]:
        with self._run_lock:
            if self.is_training:
                raise RuntimeError("an agent cannot be trained from inside its own training")
            if self.divergence:
                raise DivergenceError(self.divergence)
            try:
                self.is_training = True
                yield
            finally:
                self.is_training = False

    @contextmanager
    def noting_divergence(self, step_size: Rate | None) -> Iterator[None]:
        try:
            yield
        except _core.Diverged as error:
            self.divergence = (
                f"{error}. The likely cause is a step size ({step_size}) too "
                "large for these inputs: lower it, or use the 'adagrad' or 'adam' optimizer"
            )
            raise DivergenceError(self.divergence) from None

    def weight_views(self) -> dict[str, NDArray[np.float32]]:
        if isinstance(self.config.model, Regressor):
            raise ValueError("a regressor keeps its own weights: see agent.estimator")
        views = {name: arrays[0] for name, arrays in self.model.tensors().items()}
        views["layer0.weight"] = views["layer0.weight"][: self.inputs()]
        # Weights mean nothing without the scaling of their inputs.
        return views | {
            name: view for name, view in self.statistics().items() if view.dtype == np.float32
        }

    def set_weights(self, weights: Mapping[str, ArrayLike]) -> None:
        with self.lock:
            views = self.weight_views()
            arrays = {name: np.asarray(array, np.float32) for name, array in weights.items()}
            for name, array in arrays.items():
                if name not in views:
                    raise ValueError(f"cannot set {name!r}; the weights are {list(views)}")
                if array.shape != views[name].shape or not np.isfinite(array).all():
                    raise ValueError(f"{name} must be finite numbers of shape {views[name].shape}")
            for name, array in arrays.items():
                views[name][:] = array

    def inputs(self) -> int:
        """The rows of the first layer that mean something."""
        return self.index.size() if self.index else self._inputs

    def grow(self, doublings: int) -> None:
        """Widens a network that grows, if it is narrower than this."""

    def layout(self) -> dict[str, str]:
        """What the weights rely on in a user's game, with a checksum for anything long."""
        return {}

    def statistics(self) -> dict[str, NDArray[Any]]:
        """Writable views of what it has learnt beside its weights."""
        return {}

    def current_support(self) -> Support | None:
        return self.support

    def needs_support(self) -> bool:
        """Whether the weights alone could choose an action that no log has shown."""
        return False

    def restore_records(self, samples: _core.Samples, records: NDArray[Any]) -> None:
        """Raises ValueError for records that could not have been made."""
        raise NotImplementedError

    def _settle(
        self, config: Config, optimizer: optimizers.Name, output: Output
    ) -> _core.Optimizer:
        """Fills in the defaults that do not depend on the encoder."""
        chosen = as_optimizer(config.learner.optimizer or optimizer)
        model = replace(config.model, output=config.model.output or output)
        self.config = replace(
            config, model=model, learner=replace(config.learner, optimizer=chosen)
        )
        return chosen.native()

    def _build_model(
        self,
        model: Model,
        inputs: int,
        active: int,
        outputs: int,
        summed: int,
        record_bytes: int,
    ) -> None:
        """`summed` is how many samples' gradients one update adds up."""
        learner = self.config.learner
        optimizer = as_optimizer(learner.optimizer or "sgd")
        native = optimizer.native()
        weights = model.weight_count(inputs) if isinstance(model, MLP) else inputs * outputs
        channels = model.channels if isinstance(model, Patterns) else 0
        weights += channels * self.patterns.rows if self.patterns else 0
        require_memory(
            weights * FLOAT_BYTES * (1 + native.slots()) + self.replay_capacity * record_bytes,
            f"a model of {weights:,} weights, with its optimiser and any replay buffer,",
        )
        self._inputs = inputs
        if isinstance(model, MLP):
            activation = _core.Activation[model.activation]
            self.model = _core.Model.mlp(
                inputs,
                active,
                model.hidden,
                outputs,
                activation,
                model.batch_size,
                native,
                self.seed,
                self.patterns,
                channels,
            )
        else:
            self.model = _core.Model.linear(inputs, outputs, native)
        if learner.step_size is None:
            step_size = optimizer.default_step(active, summed)
            self.config = replace(self.config, learner=replace(learner, step_size=step_size))
