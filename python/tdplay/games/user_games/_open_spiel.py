"""A game of OpenSpiel, as the methods of a user's game."""

import random
from array import array
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tdplay._util.settings import suggestion
from tdplay._util.system import require_package
from tdplay.games._game import Position
from tdplay.games.user_games._description import MOST_CELLS
from tdplay.games.user_games._levels import Levels, RoundedLevels, values_in
from tdplay.games.user_games._plain import PlainGame
from tdplay.games.user_games._planes import Planes, symmetries

_SAMPLED_GAMES = 20
_SAMPLED_MOVES = 300
_MOST_MOVES = 10_000


class OpenSpielGame(PlainGame):
    def __init__(self, rules: OpenSpielRules) -> None:
        super().__init__(rules, {"rounded": (rules.rounded_cells, [*rules.rounded.states, 2])})

    def identity(self, state: Any) -> Hashable:
        """Transpositions look alike, though their histories differ."""
        return str(state), state.current_player(), array("f", state.observation_tensor(0)).tobytes()

    def position_of(self, state: Any) -> Position:
        """The position of one of OpenSpiel's states, which moves from the start must lead to."""
        if not hasattr(state, "get_game") or not self.rules.is_game_of(state):
            raise TypeError(f"expected a state of {self.name}, not {state!r:.200}")
        replayed = self._replayed(state.history())
        if str(replayed) != str(state):
            raise ValueError("this state's history does not lead to it from the game's start")
        return self.position_at(replayed)

    def write_state(self, state: Any) -> str:
        return ",".join(map(str, state.history()))

    def read_state(self, text: str) -> Any:
        return self._replayed(list(map(int, text.split(","))) if text else [])

    def _replayed(self, actions: list[int]) -> Any:
        state = self.rules.start()
        for action in actions:
            if action not in state.legal_actions():
                raise ValueError(f"the action {action} is not legal after {state.history()}")
            state.apply_action(action)
        return state

    def layout(self, view: str) -> dict[str, Any]:
        levels = self.rules.board if view == "board" else self.rules.rounded
        return super().layout(view) | {"levels": levels.values}

    def move_names(self, state: Any) -> list[str]:
        actions = state.legal_actions()
        names = list(map(state.action_to_string, actions))
        words = {"_".join(name.split()) for name in names}
        return names if len(words) == len(names) else list(map(str, actions))


class _Children:
    """Makes the states only when they are read: a random game needs just one."""

    __slots__ = ("_actions", "_child")

    def __init__(self, state: Any) -> None:
        self._child, self._actions = state.child, state.legal_actions()

    def __len__(self) -> int:
        return len(self._actions)

    def __getitem__(self, index: int) -> Any:
        return self._child(self._actions[index])

    def __iter__(self) -> Iterator[Any]:
        return map(self._child, self._actions)


class _Rolls:
    """Makes the states only when they are read: five dice fall in 7,776 ways."""

    def __init__(self, state: Any) -> None:
        self._state = state

    def __len__(self) -> int:
        return len(self._state.legal_actions())

    def __getitem__(self, index: int) -> tuple[float, Any]:
        return list(self)[index]

    def __iter__(self) -> Iterator[tuple[float, Any]]:
        rolls, child = self._state.chance_outcomes(), self._state.child
        return ((chance, child(action)) for action, chance in rolls if chance > 0)


class OpenSpielRules:
    """`name` may carry parameters, as in "hex(board_size=5)"."""

    successors = _Children

    def __init__(self, name: str) -> None:
        self._game = game = _load(name)
        if fault := _fault(game):
            raise ValueError(f"cannot train on OpenSpiel's {name}: {fault}")
        self.name = f"open_spiel:{str(game).removesuffix('()')}"
        self.move_cap = min(game.max_game_length() + 1, _MOST_MOVES)
        self.players = players = game.num_players()
        self._highest_score = game.max_utility()
        self.max_score = 1
        size = game.observation_tensor_size()
        self._has_dice = game.get_type().chance_mode.name != "DETERMINISTIC"
        self.chances = self._chances if self._has_dice else None
        games, samples = self._sample()
        self.rounded = RoundedLevels(values_in(samples[1:]), size)
        if players != 2 and self._pays_movers(games):
            self.reward = self._reward
        planes = Planes.found(game.observation_tensor_shape(), samples) if players == 2 else None
        self.board = planes or Levels.of(samples.reshape(-1, size), room=MOST_CELLS - 1 - size)
        self.cell_states = [*self.board.states, 2]
        self.shape = planes.shape if planes else (1, len(self.cell_states))
        self.cells = self._grid_cells(planes) if planes else partial(self._seen, self.board)
        if planes and not self._has_dice:
            self.symmetries = symmetries(planes.shape, self.start(), games, self.cells)

    def start(self) -> Any:
        return self._game.new_initial_state()

    def is_game_of(self, state: Any) -> bool:
        game = state.get_game()
        return bool(
            game.get_type().short_name == self._game.get_type().short_name
            and game.get_parameters() == self._game.get_parameters()
        )

    def outcome(self, state: Any) -> Any:
        if not state.is_terminal():
            return None
        if self.players == 2:
            return state.player_return(0) / self._highest_score
        return [0.0] * self.players if hasattr(self, "reward") else state.returns()

    def _reward(self, state: Any, after: Any) -> float:
        mover = state.current_player()
        return float(after.player_return(mover) - state.player_return(mover))

    def _pays_movers(self, games: list[list[int]]) -> bool:
        """Whether returns grow along the way, and only by a side's own moves."""
        if self._game.get_type().reward_model.name != "REWARDS":
            return False
        for actions in games:
            state = self.start()
            for action in actions:
                before, mover = state.returns(), state.current_player()
                state.apply_action(action)
                changed = np.flatnonzero(np.subtract(state.returns(), before))
                if (changed != mover).any():
                    return False
        return True

    def mover(self, state: Any) -> int:
        """OpenSpiel has no mover at the end, nor before dice, where the first roll decides."""
        while self._has_dice and state.is_chance_node():
            state = state.child(state.chance_outcomes()[0][0])
        return max(0, int(state.current_player()))

    def _chances(self, state: Any) -> _Rolls | None:
        return _Rolls(state) if state.is_chance_node() else None

    def _grid_cells(self, planes: Planes) -> Callable[[Any, int], Any]:
        def cells(state: Any, viewer: int) -> list[int]:
            tensor = np.frombuffer(array("f", state.observation_tensor(viewer)), np.float32)
            return [*planes.cells(tensor, viewer), self._has_dice and state.is_chance_node()]

        if self._has_dice or (observer := _observer(self._game)) is None:
            return cells
        return planes.faster(cells, *observer, len(self.cell_states))

    def rounded_cells(self, state: Any, viewer: int) -> list[int]:
        return self._seen(self.rounded, state, viewer)

    def _seen(self, levels: Any, state: Any, viewer: int) -> list[int]:
        cells: list[int] = levels.cells(state.observation_tensor(viewer))
        cells.append(self._has_dice and state.is_chance_node())
        return cells

    def key(self, state: Any) -> tuple[int, ...]:
        """Only the history is sure to tell two states apart."""
        return tuple(state.history())

    def text(self, state: Any) -> str:
        return str(state)

    def _sample(self) -> tuple[list[list[int]], NDArray[np.float32]]:
        """The actions of random games; and every side's observations, first of the opening.

        The seed is fixed, as saved agents rely on them.
        """
        rng, games, numbers = random.Random(0), [], array("f")

        def observe(state: Any) -> None:
            for viewer in range(self.players):
                numbers.fromlist(state.observation_tensor(viewer))

        observe(self.start())
        for _ in range(_SAMPLED_GAMES):
            state = self.start()
            while not state.is_terminal() and state.move_number() < _SAMPLED_MOVES:
                actions = state.legal_actions()
                state.apply_action(actions[int(rng.random() * len(actions))])
                observe(state)
            games.append(state.history())
        size = self._game.observation_tensor_size()
        return games, np.frombuffer(numbers, np.float32).reshape(-1, self.players, size)


def _observer(game: Any) -> tuple[Callable[[Any, int], None], NDArray[np.float32]] | None:
    """A function that writes an observation in place, which is far quicker than making a list."""
    import pyspiel

    # OpenSpiel's own wrapper of this class would add a Python call to each observation.
    observation = pyspiel._Observation(game, game.make_observer({}))  # noqa: SLF001
    tensor = np.frombuffer(observation, np.float32)
    observation.set_from(start := game.new_initial_state(), 0)
    is_same = tensor.tolist() == start.observation_tensor(0)
    return (observation.set_from, tensor) if is_same else None


def _load(name: str) -> Any:
    require_package("pyspiel", "a game of OpenSpiel", extra="open-spiel")
    import pyspiel

    family, known = name.partition("(")[0], pyspiel.registered_names()
    if family not in known:
        raise ValueError(f"OpenSpiel has no game {family!r}{suggestion(family, known)}")
    try:
        return pyspiel.load_game(name)
    except (pyspiel.SpielError, IndexError) as error:
        raise ValueError(f"OpenSpiel cannot load {name!r}: {error}") from None


def _fault(game: Any) -> str | None:
    kind = game.get_type()
    if game.num_players() > 8:
        return f"it is for {game.num_players()} players, and the most is 8"
    if kind.dynamics.name != "SEQUENTIAL":
        return "its players do not take turns"
    if kind.information.name != "PERFECT_INFORMATION":
        return "it has hidden information"
    if game.num_players() == 2 and kind.utility.name != "ZERO_SUM":
        return "it is for two, and is not zero-sum"
    if kind.chance_mode.name == "SAMPLED_STOCHASTIC":
        return "it does not list its chances"
    if not kind.provides_observation_tensor:
        return "it has no observation tensor"
    if game.observation_tensor_size() >= MOST_CELLS:
        return f"its observation has over {MOST_CELLS - 1:,} numbers"
    return None
