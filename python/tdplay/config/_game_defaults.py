"""Fits the general presets to a game, by what the game is and never by its name."""

import math
from functools import cache

from msgspec.structs import replace

from tdplay import _core
from tdplay.config._config import Config
from tdplay.features import StateKeys, Unary
from tdplay.games import Game
from tdplay.games.user_games import SmallGame
from tdplay.learners import Search

_MOST_FOLDED_SYMMETRIES = 16
_LONGEST_WHOLE_LINE = 8
_MOST_KINDS_OF_PIECE = 8  # a cell with more states is taken to hold a count
_MOST_STATES_IN_PATTERNS = 27  # beyond which not even three cells in a line can be learnt


def _board_states(game: Game) -> int:
    view = game.view("board")
    return max(view.states[: len(view.states) - view.measures], default=0)


def has_grid(game: Game) -> bool:
    rows, columns = (view := game.view("board")).shape
    return (
        min(rows, columns) >= 3 and max(view.states[: rows * columns]) <= _MOST_STATES_IN_PATTERNS
    )


def for_cells(game: Game, config: Config) -> Config:
    holds_counts = _board_states(game) > _MOST_KINDS_OF_PIECE
    return config.with_parts(
        features=Unary(per_side=True) if holds_counts else config.features,
        learner=replace(config.learner, tactics=not game.holds_gil),
    )


def for_board(game: Game, config: Config) -> Config:
    """The more moves there are, the closer their values. The longer a game, the further its result
    must be carried back, and the fewer of its moves may be thrown away. Where a whole
    line of the board fits in a table, what lies at its far end can be seen.
    """
    branching, length = _random_play(game)
    is_narrow = max(game.view("board").shape) <= _LONGEST_WHOLE_LINE
    return config.with_parts(
        model=replace(config.model, length=9 if is_narrow else 7),
        learner=replace(
            config.learner,
            tactics=not game.holds_gil and "best",
            lam=_rounded(max(0.7, 1 - 14 / length)),
        ),
        policy=replace(
            config.policy,
            temperature=_rounded(0.08 / math.sqrt(branching)),
            epsilon=_rounded(min(0.1, 1.5 / length)),
        ),
    )


def for_small_game(game: Game, small: SmallGame, config: Config) -> Config:
    learner = replace(
        config.learner,
        # Looking ahead teaches every successor, and averages dice exactly. But it discounts two
        # moves as one, which would blur how near a win is.
        search=None if small.has_cycles and not small.has_dice else Search(depth=2, learn="tree"),
        # Where play can go round in a circle, a win must be worth more the sooner it comes.
        discount=0.999 if small.has_cycles else 1.0,
    )
    features = StateKeys(symmetric=len(game.symmetries()) <= _MOST_FOLDED_SYMMETRIES)
    return config.with_parts(features=features, learner=learner)


@cache
def _random_play(game: Game) -> tuple[float, float]:
    """The mean number of moves in a position, and in a game. The seed is fixed."""
    native, random, games = game.native, _core.PlayerSpec.random(), 4 if game.holds_gil else 32
    branches, ends, _ = _core.record_match(
        native, random, random, native.start(), games, 0, 0, 1, 0
    )
    moves = _core.GameBatch.of_scripts(native, [native.start()], branches, ends).columns(0)[3]
    return (float(moves.mean()), len(moves) / games) if len(moves) else (1.0, 1.0)


def _rounded(number: float) -> float:
    return float(f"{number:.2g}")
