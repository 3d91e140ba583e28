"""A game of OpenSpiel, as the methods of a user's game."""

import random
from array import array
from collections.abc import Hashable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tdplay._util.settings import suggestion
from tdplay._util.system import require_package
from tdplay.games.user_games._description import MOST_CELLS
from tdplay.games.user_games._levels import Levels, RoundedLevels
from tdplay.games.user_games._plain import PlainGame

_SAMPLED_GAMES = 20
_SAMPLED_MOVES = 300
_MOST_MOVES = 10_000


class OpenSpielGame(PlainGame):
    def __init__(self, rules: OpenSpielRules) -> None:
        super().__init__(rules, {"rounded": (rules.rounded_cells, [*rules.rounded.states, 2])})

    def identity(self, state: Any) -> Hashable:
        """Transpositions look alike, though their histories differ."""
        return str(state), state.current_player(), array("f", state.observation_tensor(0)).tobytes()

    def layout(self, view: str) -> dict[str, Any]:
        levels = self.rules.levels if view == "board" else self.rules.rounded
        return super().layout(view) | {"levels": levels.values}

    def move_names(self, state: Any) -> list[str]:
        actions = state.legal_actions()
        names = list(map(state.action_to_string, actions))
        words = {"_".join(name.split()) for name in names}
        return names if len(words) == len(names) else list(map(str, actions))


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

    def __init__(self, name: str) -> None:
        self._game = game = _load(name)
        if fault := _fault(game):
            raise ValueError(f"cannot train on OpenSpiel's {name}: {fault}")
        self.name = f"open_spiel:{str(game).removesuffix('()')}"
        self.move_cap = min(game.max_game_length() + 1, _MOST_MOVES)
        self._highest_score = game.max_utility()
        size = game.observation_tensor_size()
        seen, peaks = self._sample()
        self.levels = Levels(seen, peaks, room=MOST_CELLS - 1 - size)
        self.rounded = RoundedLevels(seen, size)
        self.cell_states = [*self.levels.states, 2]
        self._has_dice = game.get_type().chance_mode.name != "DETERMINISTIC"
        self.chances = self._chances if self._has_dice else None

    def start(self) -> Any:
        return self._game.new_initial_state()

    def successors(self, state: Any) -> Iterable[Any]:
        return map(state.child, state.legal_actions())

    def outcome(self, state: Any) -> float | None:
        return state.player_return(0) / self._highest_score if state.is_terminal() else None

    def mover(self, state: Any) -> int:
        """OpenSpiel has no mover at the end, nor before dice, where the first roll decides."""
        while self._has_dice and state.is_chance_node():
            state = state.child(state.chance_outcomes()[0][0])
        return max(0, int(state.current_player()))

    def _chances(self, state: Any) -> _Rolls | None:
        return _Rolls(state) if state.is_chance_node() else None

    def cells(self, state: Any, viewer: int) -> list[int]:
        return self._seen(self.levels, state, viewer)

    def rounded_cells(self, state: Any, viewer: int) -> list[int]:
        return self._seen(self.rounded, state, viewer)

    def _seen(self, levels: Levels | RoundedLevels, state: Any, viewer: int) -> list[int]:
        cells = levels.cells(state.observation_tensor(viewer))
        cells.append(self._has_dice and state.is_chance_node())
        return cells

    def key(self, state: Any) -> tuple[int, ...]:
        """Only the history is sure to tell two states apart."""
        return tuple(state.history())

    def text(self, state: Any) -> str:
        return str(state)

    def _sample(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The values that observations hold, and each number's highest but for 0 and 1.

        The seed is fixed, as saved agents rely on both.
        """
        rng, seen = random.Random(0), {0.0, 1.0}
        peaks = np.full(self._game.observation_tensor_size(), np.nan)
        for _ in range(_SAMPLED_GAMES):
            state = self.start()
            while not state.is_terminal() and state.move_number() < _SAMPLED_MOVES:
                actions = state.legal_actions()
                state.apply_action(actions[int(rng.random() * len(actions))])
                for viewer in (0, 1):
                    seen.update(numbers := state.observation_tensor(viewer))
                    if len(seen) > 2:
                        values = np.frombuffer(array("d", numbers))
                        np.fmax(peaks, values, out=peaks, where=(values != 0) & (values != 1))
        return np.array(sorted(filter(np.isfinite, seen))), peaks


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
    if game.num_players() != 2:
        return f"it is for {game.num_players()} players, not two"
    if kind.dynamics.name != "SEQUENTIAL":
        return "its players do not take turns"
    if kind.information.name != "PERFECT_INFORMATION":
        return "it has hidden information"
    if kind.utility.name != "ZERO_SUM":
        return "it is not zero-sum"
    if kind.chance_mode.name == "SAMPLED_STOCHASTIC":
        return "it does not list its chances"
    if not kind.provides_observation_tensor:
        return "it has no observation tensor"
    if game.observation_tensor_size() >= MOST_CELLS:
        return f"its observation has over {MOST_CELLS - 1:,} numbers"
    return None
