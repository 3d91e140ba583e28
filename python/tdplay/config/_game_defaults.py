"""Fits the general presets to a game, by what the game is and never by its name."""

import math

from msgspec.structs import replace

from tdplay.config._config import Config
from tdplay.config._tuples import tuples_for
from tdplay.features import NTuples, StateKeys, Unary
from tdplay.games import Game
from tdplay.games._sample import sample
from tdplay.games.user_games import SmallGame
from tdplay.learners import Replay, Search
from tdplay.policies import Greedy

_MOST_FOLDED_SYMMETRIES = 16
_LONGEST_WHOLE_LINE = 8
_MOST_KINDS_OF_PIECE = 8  # a cell with more states is taken to hold a count
_MOST_STATES_IN_PATTERNS = 27  # beyond which not even three cells in a line can be learnt
_MANY_MOVES = 50


def holds_counts(game: Game) -> bool:
    view = game.view("board")
    return max(view.states[: len(view.states) - view.measures], default=0) > _MOST_KINDS_OF_PIECE


def has_grid(game: Game) -> bool:
    rows, columns = (view := game.view("board")).shape
    return (
        min(rows, columns) >= 3 and max(view.states[: rows * columns]) <= _MOST_STATES_IN_PATTERNS
    )


def suits_blocks(game: Game) -> bool:
    """Whether it is for one player, on a board whose cells have many states."""
    rows, columns = (view := game.view("board")).shape
    is_board = game.players == 1 and min(rows, columns) >= 3
    return is_board and max(view.states[: rows * columns]) > _MOST_KINDS_OF_PIECE


def for_cells(game: Game, config: Config) -> Config:
    config = config.with_parts(
        features=Unary(per_side=True) if holds_counts(game) else config.features,
        learner=replace(config.learner, tactics=not game.holds_gil),
    )
    return _paced(game, config) if game.is_scoring else config


def for_board(game: Game, config: Config) -> Config:
    """Where a whole line of the board fits in a table, what lies at its far end can be seen.

    Where there are many moves to score, learning from a position costs far less than playing it.
    """
    is_narrow = max(game.view("board").shape) <= _LONGEST_WHOLE_LINE
    replay = Replay(4096, 3, most_steps=600_000) if sample(game).branching > _MANY_MOVES else None
    config = _paced(game, config)
    return config.with_parts(
        model=replace(config.model, length=9 if is_narrow else 7),
        learner=replace(config.learner, tactics=not game.holds_gil and "best", replay=replay),
    )


def for_blocks(game: Game, config: Config) -> Config:
    """Dice explore by themselves, and a random move may throw a long game away."""
    features = NTuples(tuples=tuples_for(game))
    active = len(features.cells(game)) * len(game.symmetries())
    paced = _paced(game, config)
    return config.with_parts(
        features=features,
        learner=replace(
            config.learner, step_size=_rounded(1 / active), discount=paced.learner.discount
        ),
        policy=Greedy() if game.native.has_chance() else paced.policy,
    )


def _paced(game: Game, config: Config) -> Config:
    """The more moves there are, the closer their values. The longer a game, the further its result
    must be carried back, and the fewer of its moves may be thrown away.
    """
    branching, length, is_endless, *_ = sample(game)
    return config.with_parts(
        learner=replace(
            config.learner,
            lam=_rounded(max(0.7, 1 - 14 / length)),
            exploration="correct",
            # A lone player who can put the end off for ever must gain by not doing so.
            discount=0.99 if is_endless and game.players == 1 else 1.0,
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


def _rounded(number: float) -> float:
    return float(f"{number:.2g}")
