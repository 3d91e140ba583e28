"""The agent for a two-player game. `tdplay.Agent(game)` makes one."""

from typing import Any, Literal, overload

from tdplay import _core, games, players, search
from tdplay._game_defaults import game_preset
from tdplay._machinery import GameMachinery
from tdplay._system import usable_cores
from tdplay.agent import Agent
from tdplay.config import Config
from tdplay.games import Game, Position, native_position
from tdplay.learners import GameLearner
from tdplay.players import Player
from tdplay.policies import Custom
from tdplay.search import Analysis, Candidate
from tdplay.training import Run, Trainer
from tdplay.user_games import small_game


class GameAgent(Agent):
    """Learns the values of a game's positions, and plays by them."""

    _other_kinds_members = ("env", "spec", "act", "values", "encode", "evaluate")

    def _assemble(self, game: Any, preset: str | Config, parts: dict[str, Any]) -> None:
        self._game = games.game(game)
        self.name = self._game.name
        changed = [name for name, part in parts.items() if part is not None]
        base = preset if isinstance(preset, Config) else game_preset(self._game, preset, changed)
        self._machinery = self._board = GameMachinery(
            self._game, base.with_parts(**parts), self._seed
        )
        self._player = self._game._native.player(self._spec())

    @property
    def game(self) -> Game:
        return self._game

    def move(
        self, position: Position, *, depth: int | None = None, seconds: float | None = None
    ) -> str:
        """The best move: greedy, or by a search of `depth` moves or for `seconds`.

        Each of several equal moves is as likely, by the agent's seed.
        """
        with self._weights_lock:
            self._moves_made += 1
            return self._limited(depth, seconds).move(
                native_position(position), self._seed, self._moves_made
            )

    def search(
        self, position: Position, *, depth: int | None = None, seconds: float | None = None
    ) -> Analysis:
        """Every legal move with its value, its main line and any outcome probabilities."""
        with self._weights_lock:
            moves, reached = self._limited(depth, seconds).analyze(native_position(position))
        zero, scale = self._value_scale()
        candidates = (
            Candidate(move, zero + scale * value, (move, *line), search.named_outcomes(estimate))
            for move, value, estimate, line in moves
        )
        return Analysis(tuple(candidates), reached)

    @overload
    def analyze(
        self, position: Position, *, depth: int | None = None, seconds: float | None = None
    ) -> dict[str, float]: ...
    @overload
    def analyze(
        self,
        position: Position,
        *,
        depth: int | None = None,
        seconds: float | None = None,
        outcomes: Literal[True],
    ) -> dict[str, dict[str, float]]: ...
    def analyze(
        self,
        position: Position,
        *,
        depth: int | None = None,
        seconds: float | None = None,
        outcomes: bool = False,
    ) -> dict[str, Any]:
        """Each legal move's value for the side making it, or its `outcomes` probabilities."""
        if outcomes and self.config.model.output != "outcomes":
            raise ValueError("only a model with output='outcomes' predicts their probabilities")
        found = self.search(position, depth=depth, seconds=seconds).candidates
        results = {each.move: each.outcomes if outcomes else each.value for each in found}
        return {move: results[move] for move in position.legal_moves()}

    def _value_scale(self) -> tuple[float, float]:
        """What a score of 0 is reported as, and what each point adds."""
        if getattr(self.config.learner, "probabilities", False):
            return 0.5, 0.5 / self._game._native.max_score()
        return 0.0, 1.0

    def _limited(self, depth: int | None, seconds: float | None) -> _core.Player:
        self._player.set_limits(*search.limits(depth, seconds))
        return self._player

    def _spec(self, depth: int | None = None, seconds: float | None = None) -> _core.PlayerSpec:
        return _core.PlayerSpec.agent(self._board.function, *search.limits(depth, seconds))

    def _why_not(self, member: str) -> str:
        return (
            f"this agent plays {self.name}, which is not a single-agent task, so it has no "
            f"{member!r}: use move, analyze and tdplay.match"
        )

    def _start(self, start: Position | str) -> Position:
        return self._game.position(start) if isinstance(start, str) else start

    def _usual_starts(self, opponent: Player | None) -> list[Position]:
        if opponent is not None or not getattr(self.config.policy, "exploring_starts", False):
            return []
        if (small := small_game(self._game)) is None:
            raise ValueError(
                f"exploring_starts is for a small game of your own, which {self.name} is not: "
                "use random_start, or pass starts="
            )
        return small.starts

    def _trainer(self, run: Run, opponent: Player | None, starts: list[Position]) -> Trainer:
        if getattr(opponent, "agent", opponent) is self:
            raise ValueError("for self-play give no opponent; for a frozen self, copy.deepcopy it")
        learner, policy = self.config.learner, self.config.policy
        assert isinstance(learner, GameLearner)
        threads = run.threads or (usable_cores() if run.unit == "seconds" else 1)
        in_python = self._game._holds_gil or isinstance(policy, Custom)
        if in_python or not (opponent is None or players.is_native(opponent)):
            threads = 1
        trainer = _core.Trainer(
            self._game._native,
            self._board.function,
            learner._native(),
            self._board.experience,
            policy._native(),
            [position._native for position in starts],
            None if opponent is None else players.native_player(opponent, self._game),
            run.seat,
            run.limits(),
            threads,
        )
        return Trainer(trainer.run, trainer.threads())

    def _subject(self) -> str:
        return self._game.saved_name

    def _attachment(self) -> Game:
        return self._game

    def __repr__(self) -> str:
        return f"<tdplay.Agent for {self.name}, trained for {self.games:,} games>"
