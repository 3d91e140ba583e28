"""The back end that learns and plays a game with one of the core's models."""

import zlib
from typing import Annotated, Any

import msgspec
from msgspec import Meta
from numpy.typing import NDArray

from tdplay import _core
from tdplay._backends import cube, growth
from tdplay._backends.base import FLOAT_BYTES, Backend
from tdplay._backends.replay import for_budget
from tdplay._backends.scoring import fitted_to_scores
from tdplay._backends.training import Run, Trainer
from tdplay._util.settings import checked
from tdplay._util.system import require_memory, usable_cores
from tdplay.config import Config
from tdplay.features import OneHot, StateKeys, Unary
from tdplay.features._boards import BoardFeatures
from tdplay.games import Game, Position
from tdplay.games._cube import Owner
from tdplay.games._game import for_money, native_position
from tdplay.games.user_games import UserGame, small_game
from tdplay.learners import GameLearner
from tdplay.models import MLP, Model, Patterns, Table
from tdplay.policies import Custom
from tdplay.search import Analysis, Candidate, limits, named_outcomes


class GameBackend(Backend):
    def __init__(self, game: Game, config: Config, seed: int) -> None:
        super().__init__(game.name, seed)
        features, model, learner = config.features, config.model, config.learner
        learner.require_fit_for(game=True)
        assert isinstance(learner, GameLearner)
        if getattr(config.policy, "repeat", 1) > 1:
            raise ValueError("the policy's setting 'repeat' is not for games")
        if not isinstance(features, BoardFeatures):
            raise ValueError(f"{type(features).__name__} is not an encoder for games")
        if isinstance(features, StateKeys) != isinstance(model, Table):
            raise ValueError("the 'table' model and the 'state-keys' features go only together")
        if model.output == "outcomes" and not learner.learns_outcomes():
            raise ValueError(
                "the 'outcomes' output needs an end-of-game learner, such as "
                "LambdaReturn, and a draw worth 0"
            )
        optimizer = self._settle(
            fitted_to_scores(game, config),
            "sgd" if isinstance(model, Table) else "adagrad",
            "identity" if game.is_scoring else "tanh",
        )
        self.scale = getattr(self.config.learner, "scale", None) or 1.0
        head = _core.Head(
            _core.Output[str(self.config.model.output)],
            game.native.max_score(),
            game.players,
            self.scale,
            self.config.learner.initial or 0.0,
        )

        self.game = game
        self.view_index = game.view_index(features.view)
        self.view = game.view(features.view)
        if isinstance(features, StateKeys) and isinstance(model, Table):
            size = int(model.megabytes * 2**20)
            require_memory(size, "this table")
            value_bytes = FLOAT_BYTES * (1 + optimizer.slots()) * head.width()
            self.index = _core.StateIndex(size // (_core.StateIndex.bytes_per_state + value_bytes))
            self.encoder = features.indexed(game, self.index)
        else:
            self.encoder = features.native(game)

        if isinstance(model, Patterns):
            if not isinstance(features, OneHot | Unary):
                raise ValueError("the 'patterns' model takes 'one-hot' or 'unary' features")
            table, inputs = features.input_table(game)
            self.patterns = _core.LocalPatterns(
                self.view, table, inputs, features.per_side, model.length
            )

        replay = getattr(learner, "replay", None)
        self.replay_capacity = replay.capacity if replay else 0
        self._head = head
        self.training = _core.TrainingState(self.view.observation_size, head.width(), seed)
        self._build_function(self.config.model)

    def _build_function(self, model: Model) -> None:
        learner, width = self.config.learner, self._head.width()
        assert isinstance(learner, GameLearner)
        summed = model.batch_size if isinstance(model, MLP) and not learner.is_online() else 1
        record_bytes = self.view.observation_size + FLOAT_BYTES * width
        self._build_model(
            model, self.encoder.inputs(), self.encoder.active(), width, summed, record_bytes
        )
        self.function = _core.ValueFunction(
            self.game.native,
            self.view_index,
            self.encoder,
            self.model,
            self._head,
            learner.discount,
            learner.draw,
            [False, True, "best"].index(learner.tactics),
        )
        self._player = self.game.native.player(self.native_spec())

    def grow(self, doublings: int) -> None:
        model, narrow = self.config.model, self.model
        if isinstance(model, Patterns) and model.grows and doublings > self.doublings:
            with self.lock:
                self._build_function(growth.doubled(model, doublings))
                growth.copy_into(self.model, narrow)
                self.doublings = doublings

    def layout(self) -> dict[str, str]:
        features = self.config.features
        assert isinstance(features, BoardFeatures)
        if not isinstance(self.game, UserGame):
            return {}
        layout, ignored = self.game.layout(features.view), features.ignored_layout()
        return {name: _brief(value) for name, value in layout.items() if name not in ignored}

    def restore_records(self, samples: _core.Samples, records: NDArray[Any]) -> None:
        samples.restore(self.view, records)

    def move(
        self,
        position: Position,
        depth: int | None = None,
        seconds: float | None = None,
        threads: int | None = None,
    ) -> str:
        with self.lock:
            self.moves_made += 1
            self._player.set_limits(*self._limits(depth, seconds, threads))
            return self._player.move(native_position(position), self.seed, self.moves_made)

    def search(
        self,
        position: Position,
        depth: int | None = None,
        seconds: float | None = None,
        threads: int | None = None,
    ) -> Analysis:
        with self.lock:
            self._player.set_limits(*self._limits(depth, seconds, threads))
            moves, reached, nodes = self._player.analyze(for_money(position))
        zero, scale = self._value_scale()
        outcomes_of = (lambda _: None) if self.game.is_scoring else named_outcomes
        candidates = (
            Candidate(move, zero + scale * value, (move, *line), outcomes_of(estimate))
            for move, value, estimate, line in moves
        )
        return Analysis(tuple(candidates), reached, nodes)

    def analyze(
        self,
        position: Position,
        depth: int | None = None,
        seconds: float | None = None,
        threads: int | None = None,
        outcomes: bool = False,
        cubeful: bool = False,
    ) -> dict[str, Any]:
        if cubeful:
            if outcomes:
                raise ValueError("ask for outcomes or for equities with the cube, and not both")
            equities = self.cubeful_values(position, depth, seconds, threads)
            return {move: equities[move] for move in position.legal_moves()}
        if outcomes and self.config.model.output != "outcomes":
            raise ValueError("only a model with output='outcomes' predicts their probabilities")
        found = self.search(position, depth, seconds, threads).candidates
        results = {each.move: each.outcomes if outcomes else each.value for each in found}
        return {move: results[move] for move in position.legal_moves()}

    def value(
        self, position: Position, depth: int | None, seconds: float | None, threads: int | None
    ) -> float:
        limits(depth, seconds, threads)
        seat = for_money(position).mover()

        def mean(position: Position, seconds: float | None) -> float:
            if scores := position.native.final_scores():
                return scores[seat] / self.scale
            if rolls := position.chances():
                share = seconds and seconds / len(rolls)
                return sum(chance * mean(rolled, share) for rolled, chance in rolls)
            return self._best_value(position, seat, depth, seconds, threads)

        if position.game is not self.game:
            raise ValueError(f"an agent that plays {self.name} cannot value {position.game.name}")
        zero, scale = self._value_scale()
        return zero + scale * mean(position, seconds)

    def _best_value(
        self,
        position: Position,
        seat: int,
        depth: int | None,
        seconds: float | None,
        threads: int | None,
    ) -> float:
        with self.lock:
            self._player.set_limits(*self._limits(depth, seconds, threads))
            return self._player.best(position.native, seat)[1]

    def cube_decision(
        self, position: Position, owner: Owner | None, jacoby: bool | None, depth: int
    ) -> cube.CubeDecision:
        native = self._with_cube(position)
        if not position.chances():
            raise ValueError("the cube is turned before the roll, in a game that is not over")
        owner = checked("owner", owner, Owner | None) or position.cube.owner
        jacoby = position.cube.jacoby if jacoby is None else checked("jacoby", jacoby, bool)

        def best(rolled: _core.Position) -> tuple[_core.Position, list[float]]:
            after, _, chances = self._player.best(rolled, rolled.mover())
            return after, chances

        with self.lock:
            self._player.set_limits(*limits(None, None, None))
            rolls = checked("depth", depth, Annotated[int, Meta(ge=1, le=4)])
            return cube.before_roll(native, rolls, bool(jacoby), best).decision(owner)

    def cubeful_values(
        self, position: Position, depth: int | None, seconds: float | None, threads: int | None
    ) -> dict[str, float]:
        """Each move's equity with the position's cube, best first."""
        with self.lock:
            self._player.set_limits(*self._limits(depth, seconds, threads))
            moves, *_ = self._player.analyze(self._with_cube(position))
        _, owner, jacoby, _ = position.cube
        values = {move: getattr(cube.after_move(each, jacoby), owner) for move, _, each, _ in moves}
        return dict(sorted(values.items(), key=lambda item: -item[1]))

    def knows_cube(self) -> bool:
        return self.game.entry.is_backgammon and self.config.model.output == "outcomes"

    def _with_cube(self, position: Position) -> _core.Position:
        if not self.knows_cube():
            raise ValueError("the cube needs a backgammon agent whose model has output='outcomes'")
        return for_money(position)

    def stop(self) -> None:
        self._player.stop()

    def _limits(
        self, depth: int | None, seconds: float | None, threads: int | None
    ) -> tuple[int, float, int]:
        return limits(depth, seconds, 1 if threads and self.game.holds_gil else threads)

    def _value_scale(self) -> tuple[float, float]:
        """What a score of 0 is reported as, and what each point adds."""
        if getattr(self.config.learner, "probabilities", False):
            return 0.5, 0.5 / self.game.native.max_score()
        return 0.0, self.scale

    def native_spec(
        self, depth: int | None = None, seconds: float | None = None, threads: int | None = None
    ) -> _core.PlayerSpec:
        return _core.PlayerSpec.agent(self.function, *self._limits(depth, seconds, threads))

    def _usual_starts(self, opponent: _core.PlayerSpec | None) -> list[Position]:
        if opponent is not None or not getattr(self.config.policy, "exploring_starts", False):
            return []
        if (small := small_game(self.game)) is None:
            raise ValueError(
                f"exploring_starts is for a small game, which {self.name} is not: "
                "use random_start, or pass starts="
            )
        return small.starts

    def trainer(
        self, run: Run, opponent: _core.PlayerSpec | None, starts: list[Position]
    ) -> Trainer:
        self.game.checked_seat(run.seat)
        if opponent is not None and self.game.players == 1:
            raise ValueError(f"{self.name} is for one player, so it has no opponent")
        starts = starts or self._usual_starts(opponent)
        learner, policy = self.config.learner, self.config.policy
        assert isinstance(learner, GameLearner)
        threads = run.threads or (usable_cores() if run.unit == "seconds" else 1)
        if self.game.holds_gil or isinstance(policy, Custom):
            threads = 1
        self.grow(growth.doublings_for(run, threads))
        trainer = _core.Trainer(
            self.game.native,
            self.function,
            for_budget(learner, self.game, run, threads).game_method(),
            self.training,
            policy.native(),
            [position.native for position in starts],
            opponent,
            run.seat,
            run.limits(),
            threads,
        )
        return Trainer(trainer.run, trainer.threads())

    def subject(self) -> str:
        return self.game.saved_name

    def attachment(self) -> Game | None:
        return None if self.game.is_built_in else self.game


def _brief(value: Any) -> str:
    text = msgspec.json.encode(value)
    if len(text) <= 60:
        return text.decode()
    return f"{text[:40].decode()}... (checksum {zlib.crc32(text):08x})"
