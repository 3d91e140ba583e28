"""Builds the C++ objects that a configuration describes."""

import zlib
from typing import Any

import msgspec
from msgspec.structs import replace
from numpy.typing import NDArray

from tdplay import _core, optimizers
from tdplay._support import Support
from tdplay._system import require_memory
from tdplay.config import Config
from tdplay.features import BoardFeatures, StateKeys
from tdplay.games import Game
from tdplay.learners import GameLearner
from tdplay.models import MLP, Output, Table
from tdplay.user_games import UserGame

FLOAT_BYTES = 4


class Machinery:
    """An agent's model and experience. `config` has its defaults filled in."""

    config: Config
    model: _core.Model
    experience: _core.Experience
    index: _core.StateIndex | None = None
    target: _core.Model | None = None  # DQN's
    support: Support | None = None  # of the logs that it was fitted to
    replay_capacity = 0

    def inputs(self) -> int:
        """The rows of the first layer that mean something."""
        return self.index.size() if self.index else self._inputs

    def layout(self) -> dict[str, str]:
        """What the weights rely on in a user's game, with a checksum for anything long."""
        return {}

    def current_support(self) -> Support | None:
        """Training lifts it."""
        return None if self.experience.steps else self.support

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
        chosen = config.learner._optimizer(optimizer)
        model = replace(config.model, output=config.model.output or output)
        self.config = replace(
            config, model=model, learner=replace(config.learner, optimizer=chosen)
        )
        return chosen._native()

    def _build_model(
        self, inputs: int, active: int, outputs: int, summed: int, record_bytes: int, seed: int
    ) -> None:
        """`summed` is how many samples' gradients one update adds up."""
        model, learner = self.config.model, self.config.learner
        optimizer = learner._optimizer("sgd")
        native = optimizer._native()
        weights = model._weights(inputs) if isinstance(model, MLP) else inputs * outputs
        require_memory(
            weights * FLOAT_BYTES * (1 + native.slots()) + self.replay_capacity * record_bytes,
            f"a model of {weights:,} weights, with its optimiser and any replay buffer,",
        )
        self._inputs = inputs
        if isinstance(model, MLP):
            activation = _core.Activation[model.activation]
            self.model = _core.Model.mlp(
                inputs, active, model.hidden, outputs, activation, model.batch_size, native, seed
            )
        else:
            self.model = _core.Model.linear(inputs, outputs, native)
        if learner.step_size is None:
            step_size = optimizer._step / (active * summed**0.5 if optimizer._shared else 1)
            self.config = replace(self.config, learner=replace(learner, step_size=step_size))


class GameMachinery(Machinery):
    def __init__(self, game: Game, config: Config, seed: int) -> None:
        features, model, learner = config.features, config.model, config.learner
        learner._require_fit_for(game=True)
        assert isinstance(learner, GameLearner)
        if not isinstance(features, BoardFeatures):
            raise ValueError(f"{type(features).__name__} is not an encoder for games")
        if isinstance(features, StateKeys) != isinstance(model, Table):
            raise ValueError("the 'table' model and the 'state-keys' features go only together")
        if model.output == "outcomes" and (learner._online or learner.draw):
            raise ValueError(
                "the 'outcomes' output needs an end-of-game learner, such as "
                "LambdaReturn, and a draw worth 0"
            )
        optimizer = self._settle(config, "sgd" if isinstance(model, Table) else "adagrad", "tanh")
        head = _core.Head(_core.Output[str(self.config.model.output)], game._native.max_score())

        self._game = game
        self.view_index = game._view_index(features.view)
        self.view = game._view(features.view)
        if isinstance(features, StateKeys) and isinstance(model, Table):
            size = int(model.megabytes * 2**20)
            require_memory(size, "this table")
            value_bytes = FLOAT_BYTES * (1 + optimizer.slots()) * head.width()
            self.index = _core.StateIndex(size // (_core.StateIndex.bytes_per_state + value_bytes))
            self.encoder = features._indexed(game, self.index)
        else:
            self.encoder = features._native(game)

        replay = learner._replay()
        self.replay_capacity = replay.capacity if replay else 0
        summed = model.batch_size if isinstance(model, MLP) and not learner._online else 1
        record_bytes = self.view.observation_size + FLOAT_BYTES * head.width()
        self._build_model(
            self.encoder.inputs(), self.encoder.active(), head.width(), summed, record_bytes, seed
        )
        self.function = _core.ValueFunction(
            game._native,
            self.view_index,
            self.encoder,
            self.model,
            head,
            learner.discount,
            learner.draw,
            learner.tactics,
        )
        self.experience = _core.Experience(self.view.observation_size, head.width(), seed)

    def layout(self) -> dict[str, str]:
        features = self.config.features
        assert isinstance(features, BoardFeatures)
        if not isinstance(self._game, UserGame):
            return {}
        layout, ignored = self._game.layout(features.view), features.ignored_layout()
        return {name: _brief(value) for name, value in layout.items() if name not in ignored}

    def restore_records(self, samples: _core.Samples, records: NDArray[Any]) -> None:
        samples.restore(self.view, records)


def _brief(value: Any) -> str:
    text = msgspec.json.encode(value)
    if len(text) <= 60:
        return text.decode()
    return f"{text[:40].decode()}... (checksum {zlib.crc32(text):08x})"
