"""The supervised baseline: a softmax over the legal moves, fitted to recorded ones."""

import time
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from tdplay import _core, schedules
from tdplay._backends.batches import BATCH_GAMES, of_position
from tdplay._backends.recorded import require_games
from tdplay._backends.successors import Floats, Indices, Successors
from tdplay._backends.training import FitReport
from tdplay._backends.value_models import NativeModel, value_model
from tdplay._util.settings import Count, checked
from tdplay._util.system import PathLike
from tdplay._util.visibility import HidesInternals, internal
from tdplay.agents import Agent, GameAgent, load
from tdplay.experience import Games
from tdplay.features import OneHot
from tdplay.features._boards import BoardFeatures
from tdplay.games import Game, Position
from tdplay.games import game as as_game
from tdplay.learners import LambdaReturn
from tdplay.models import MLP, Linear
from tdplay.players import Random
from tdplay.policies import Softmax


class MovePredictor(metaclass=HidesInternals):
    """Learns to predict recorded moves: call `fit`, and then `probabilities` or `move`.

    A move's logit is the model's output for the position that it leads to. Only legal moves have
    a logit, so any other has probability exactly 0.
    """

    def __init__(
        self,
        game: Game | str,
        *,
        features: BoardFeatures | None = None,
        model: Linear | MLP | None = None,
        seed: int = 0,
    ) -> None:
        model = model or MLP(hidden=(128,), batch_size=32)
        if not isinstance(model, Linear | MLP):
            raise TypeError(f"a move predictor's model is Linear or an MLP, not {model!r}")
        as_game(game).require_contest("a move predictor")
        self._agent = GameAgent(
            game,
            features=features or OneHot(),
            model=replace(model, output="identity"),
            learner=LambdaReturn(optimizer="adam", step_size=schedules.Linear(0.005, 0.0002)),
            policy=Softmax(temperature=1.0),
            seed=seed,
        )

    @property
    def game(self) -> Game:
        """The game whose moves it predicts."""
        return self._agent.game

    def fit(
        self, data: Games, *, epochs: int = 10, step_size: schedules.Rate | None = None
    ) -> FitReport:
        """Lowers the cross-entropy of the recorded moves, going on from any earlier fit."""
        started, model = time.perf_counter(), NativeModel(self._agent.backend)
        epochs = checked("epochs", epochs, Count)
        sizes = model.step_sizes(epochs, checked("step_size", step_size, schedules.Rate | None))
        chunks = list(require_games(data, self.game).chunks(BATCH_GAMES))
        rng = np.random.default_rng(self._agent.seed)
        with self._agent.backend.sole_trainer():
            for step in sizes:
                loss = 0.0
                # Successors take far more memory than games, so each pass makes them again.
                for index in rng.permutation(len(chunks)):
                    batch, chosen = _replayed(chunks[index])
                    moves = Successors.of(batch, None, self._agent.backend, valued=False)
                    rows, seed = model.rows(moves.observations), int(rng.integers(2**63))
                    with model.learning(step):
                        mean = rows.fit_choices(moves.ends, moves.signs, chosen, step, seed)
                    loss += mean * len(chosen)
        return FitReport(data.steps, epochs, time.perf_counter() - started, loss / data.steps)

    def probabilities(self, position: Position) -> dict[str, float]:
        """The probability of each legal move."""
        batch = of_position(self.game, position)
        moves, logits = self.logits_of(batch, np.zeros(1, np.int64))
        return dict(zip(position.legal_moves(), moves.softmax(logits).tolist(), strict=True))

    def probability(self, position: Position, move: str) -> float:
        """The probability of one move, as `legal_moves` writes it: 0 if it is illegal."""
        return self.probabilities(position).get(move, 0.0)

    def move(self, position: Position) -> str:
        """The likeliest move."""
        chances = self.probabilities(position)
        return max(chances, key=chances.__getitem__)

    def accuracy(self, data: Games) -> float:
        """The share of the recorded moves that it would make too, leaving out forced ones."""
        return accuracy(self, data)

    def save(self, path: PathLike) -> None:
        """Writes an agent file whose values are the logits. `MovePredictor.load` reads it."""
        self._agent.save(path)

    @classmethod
    def load(cls, path: PathLike, *, game: Any = None) -> Self:
        """Reads a saved predictor. A game of your own is passed again, as to `tdplay.load`."""
        agent = load(path, game=game)
        is_softmax = agent.config.policy == Softmax(temperature=1.0)
        if not (isinstance(agent, GameAgent) and is_softmax) or agent.steps:
            raise ValueError(f"{path} holds an agent, not a move predictor: use tdplay.load")
        predictor = cls(agent.game)
        predictor._agent = agent
        return predictor

    @internal
    def logits_of(self, batch: _core.GameBatch, which: Indices | None) -> tuple[Successors, Floats]:
        moves = Successors.of(batch, which, self._agent.backend, valued=False)
        return moves, moves.signs * NativeModel(self._agent.backend).predict(moves.observations)[
            :, 0
        ]

    @internal
    def choose(self, batch: _core.GameBatch, which: Indices, rng: np.random.Generator) -> Indices:
        moves, logits = self.logits_of(batch, which)
        return moves.best_rows(logits, rng) - moves.firsts


def accuracy(player: MovePredictor | Agent | Random, data: Games) -> float:
    """The share of the recorded moves that the player would make too, leaving out forced ones.

    A tie among n moves counts as 1/n, so `players.Random()` gives the uniform guess.
    """
    if not isinstance(player, MovePredictor | Agent | Random):
        raise TypeError(f"expected a move predictor, an agent or players.Random(), not {player!r}")
    game = getattr(data, "game", None) if isinstance(player, Random) else player.game
    if game is None:
        raise TypeError(f"expected recorded games, not {data!r}")
    chances = np.concatenate([*_chances_of_agreeing(player, require_games(data, game))])
    if not len(chances):
        raise ValueError("every recorded move was forced, so there is nothing to predict")
    return float(chances.mean())


def _chances_of_agreeing(player: MovePredictor | Agent | Random, data: Games) -> Iterator[Floats]:
    for chunk in data.chunks(BATCH_GAMES):
        batch, chosen = _replayed(chunk)
        if isinstance(player, Random):
            counts = batch.columns(0)[3]
            yield 1 / counts[counts > 1]
            continue
        if isinstance(player, MovePredictor):
            moves, scores = player.logits_of(batch, None)
        else:
            with player.backend.lock:
                moves = value_model(player.backend).successors(batch, None)
            scores = moves.ranks()
        best = moves.are_best(scores).astype(float)
        chances = best[moves.firsts + chosen] / np.add.reduceat(best, moves.firsts)
        yield chances[moves.counts > 1]


def _replayed(chunk: Games) -> tuple[_core.GameBatch, NDArray[np.uint32]]:
    """With the index of each recorded move among the legal ones."""
    batch = chunk.game_batch()
    return batch, batch.columns(0)[2].astype(np.uint32)
