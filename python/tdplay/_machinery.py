"""Builds the C++ objects that a configuration describes."""

from msgspec.structs import replace

from tdplay import _core
from tdplay._system import require_memory
from tdplay.config import Config
from tdplay.features import StateKeys
from tdplay.games import Game
from tdplay.models import MLP, Table

_FLOAT_BYTES = 4


class Machinery:
    """An agent's encoder, model and experience. `config` has its defaults filled in."""

    def __init__(self, game: Game, config: Config, seed: int) -> None:
        features, model, learner = config.features, config.model, config.learner
        optimizer = learner._optimizer(default="sgd" if isinstance(model, Table) else "adagrad")
        native_optimizer = optimizer._native()
        head = _core.Head(_core.Output[model.output], game._native.max_score())
        weight_bytes = _FLOAT_BYTES * (1 + native_optimizer.slots())

        self.view = game._view(features.view)
        self.index: _core.StateIndex | None = None
        if isinstance(features, StateKeys) and isinstance(model, Table):
            size = int(model.megabytes * 2**20)
            require_memory(size, "this table")
            state_bytes = _core.StateIndex.bytes_per_state + weight_bytes * head.width()
            self.index = _core.StateIndex(size // state_bytes)
            encoder = features._indexed(game, self.index)
        else:
            encoder = features._native(game)

        replay = learner._replay()
        record_bytes = self.view.observation_size + _FLOAT_BYTES * head.width()
        inputs = encoder.inputs()
        weights = model._weights(inputs) if isinstance(model, MLP) else inputs * head.width()
        require_memory(
            weights * weight_bytes + (replay.capacity * record_bytes if replay else 0),
            f"a model of {weights:,} weights, with its optimiser and any replay buffer,",
        )
        if isinstance(model, MLP):
            activation = _core.Activation[model.activation]
            self.model = _core.Model.mlp(
                encoder,
                model.hidden,
                head.width(),
                activation,
                model.batch_size,
                native_optimizer,
                seed,
            )
        else:
            self.model = _core.Model.linear(inputs, head.width(), native_optimizer)

        step_size = learner.step_size
        if step_size is None:
            step_size = optimizer._step
            if optimizer._shared:
                batched = isinstance(model, MLP) and not learner._online
                step_size /= encoder.active() * (
                    getattr(model, "batch_size", 1) ** 0.5 if batched else 1
                )
        self.config = replace(
            config, learner=replace(learner, optimizer=optimizer, step_size=step_size)
        )

        self.function = _core.ValueFunction(
            game._native,
            game._view_index(features.view),
            encoder,
            self.model,
            head,
            learner.discount,
            learner.draw,
            learner.tactics,
        )
        self.experience = _core.Experience(self.function, seed)
        self._encoder = encoder

    def inputs(self) -> int:
        """The rows of the first layer that mean something."""
        return self.index.size() if self.index else self._encoder.inputs()
