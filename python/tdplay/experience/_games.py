"""Whole games, kept as the branch taken at each step and replayed for their columns."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, overload

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

from tdplay import _core
from tdplay._util.settings import Count, NonNegativeInt, Probability, checked, parsed
from tdplay._util.system import PathLike, write_atomically
from tdplay._util.tensor_files import Arrays, whole
from tdplay._util.visibility import internal
from tdplay.experience import _file, _pdn
from tdplay.experience._batch import Batch, Dataset
from tdplay.games import Game, Position
from tdplay.games.user_games import Replays, UserGame

_GAMES_IN_A_PART = 1024
_BRANCHES_IN_A_PART = 2**18
_GAMES_CHECKED = 500


class GamesHeader(msgspec.Struct, tag="games", forbid_unknown_fields=True):
    game: str
    starts: list[str]
    replays: Replays | None = None  # of a user's game


@dataclass(frozen=True)
class RecordedGame:
    """One game. `result` is the score for side 0, or None if it is unknown.

    With three or more players it is a tuple of each seat's score.
    """

    start: Position
    moves: list[str]
    result: Any
    tags: dict[str, str]
    positions: list[Position]  # before each move, with its dice; and then the last


class Games(Dataset):
    """Games of one kind. `len` counts games, and `steps` their moves."""

    def __init__(
        self,
        game: Game,
        branches: NDArray[np.uint16],
        ends: NDArray[np.uint64],
        results: NDArray[np.float32],
        starts: Sequence[Position] | None = None,
        start_of: NDArray[np.uint32] | None = None,
        tags: dict[int, dict[str, str]] | None = None,
    ) -> None:
        """`start_of` indexes `starts` for each game. Only the games with tags are in `tags`."""
        super().__init__()
        self.game, self.results = game, results
        self._branches, self._ends = branches, ends
        self._starts = list(starts or [game.start()])
        self._start_of = np.zeros(len(ends), np.uint32) if start_of is None else start_of
        self.tags_by_game = tags or {}
        self._steps: int | None = None

    def __len__(self) -> int:
        return len(self._ends)

    @property
    def steps(self) -> int:
        """The number of moves. Rolls of the dice are not counted."""
        if self._steps is None:
            if not self.game.is_built_in or self.game.is_scoring:
                self._steps = sum(map(len, self.parts()))
            else:  # such a game rolls before every move, or never
                self._steps = len(self._branches) // (2 if self.game.start().chances() else 1)
        return self._steps

    @overload
    def __getitem__(self, which: int) -> RecordedGame: ...
    @overload
    def __getitem__(self, which: slice | Sequence[int] | NDArray[Any]) -> Games: ...
    def __getitem__(self, which: Any) -> RecordedGame | Games:
        """One game; or those of a slice, a list of numbers or a mask."""
        if isinstance(which, int | np.integer):
            if not -len(self) <= which < len(self):
                raise IndexError(f"there is no game {which} among {len(self):,}")
            return self._replayed(int(which) % len(self))
        if isinstance(which, slice):
            return self._chosen(np.arange(*which.indices(len(self))))
        return self._chosen(np.arange(len(self))[which])

    def __iter__(self) -> Iterator[RecordedGame]:
        return map(self._replayed, range(len(self)))

    def chunks(self, games: int) -> Iterator[Games]:
        """The games in order, so many at a time."""
        games = checked("games", games, Count)
        return (self[first : first + games] for first in range(0, len(self), games))

    def split(self, share: float, seed: int = 0) -> tuple[Games, Games]:
        """A random `share` of the games, and the rest. Both keep their order."""
        order = np.random.default_rng(checked("seed", seed, NonNegativeInt)).permutation(len(self))
        chosen = order < round(checked("share", share, Probability) * len(self))
        return self[chosen], self[~chosen]

    def append(self, other: Games) -> None:
        """Adds the games of `other` after these."""
        if not isinstance(other, Games) or other.game is not self.game:
            raise ValueError(f"cannot add {other!r} to games of {self.game.name}")
        starts = dict.fromkeys((*self._starts, *other._starts))
        numbers = {start: number for number, start in enumerate(starts)}
        self._start_of = np.concatenate(
            [
                np.array([numbers[start] for start in own], np.uint32)[start_of]
                for own, start_of in (
                    (self._starts, self._start_of),
                    (other._starts, other._start_of),
                )
            ]
        )
        self._starts = list(starts)
        self.tags_by_game = self.tags_by_game | {
            len(self) + n: tags for n, tags in other.tags_by_game.items()
        }
        self._ends = np.concatenate([self._ends, other._ends + np.uint64(len(self._branches))])
        self._branches = np.concatenate([self._branches, other._branches])
        self.results = np.concatenate([self.results, other.results])
        self._steps, self.gathered = None, {}

    def save(self, path: PathLike) -> None:
        """Writes a file for `tdplay.experience.load`."""
        starts = [start.exact_notation for start in self._starts]
        header = GamesHeader(self.game.saved_name, starts, self._replays())
        arrays: Arrays = {
            "branches": self._branches,
            "ends": self._ends,
            "results": self.results.ravel(),
            "start_of": self._start_of,
            "tags": np.frombuffer(json.dumps(self.tags_by_game).encode(), np.uint8),
        }
        _file.FORMAT.write(path, header, whole(arrays))

    def write_pdn(self, path: PathLike) -> None:
        """Writes checkers games as PDN, in UTF-8."""
        _pdn.require_checkers(self.game)
        texts = (_pdn.written(game.start, game.moves, game.result, game.tags) for game in self)
        write_atomically(path, (text.encode(errors="replace") for text in texts))

    @classmethod
    @internal
    def restored(cls, header: GamesHeader, arrays: Arrays, game: Game) -> Games:
        branches = _file.take(arrays, "branches", np.uint16)
        ends = _file.take(arrays, "ends", np.uint64)
        shape = (len(ends), game.players) if game.players > 2 else (len(ends),)
        results = _file.take(arrays, "results", np.float32, math.prod(shape)).reshape(shape)
        start_of = _file.take(arrays, "start_of", np.uint32, len(ends))
        tags = json.loads(_file.take(arrays, "tags", np.uint8).tobytes())
        if (
            (ends[1:] < ends[:-1]).any()
            or ends.max(initial=0) != len(branches)
            or start_of.max(initial=0) >= len(header.starts)
        ):
            raise ValueError("its games do not fit their moves and starts")
        starts = [game.position(start) for start in header.starts]
        by_number = {int(n): t for n, t in parsed(tags, dict[str, dict[str, str]]).items()}
        games = cls(game, branches, ends, results, starts, start_of, by_number)
        if isinstance(game, UserGame) and (replays := games._replays()):
            if header.replays is None and game.order_varies():
                raise ValueError(
                    "its moves are places in a set, whose order was not saved: record it again"
                )
            if header.replays and not header.replays.matches(replays):
                raise ValueError(
                    f"{game.name} does not replay its games as they were played: use the rules "
                    "that recorded them, with successors in the same order in every process"
                )
        return games

    def _replays(self) -> Replays | None:
        if not isinstance(self.game, UserGame):
            return None
        numbers = range(0, len(self), len(self) // _GAMES_CHECKED + 1)
        scripts = ((self._starts[self._start_of[n]], self.script(n).tolist()) for n in numbers)
        return Replays.of(self.game, scripts)

    def _bounds(self, numbers: ArrayLike) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Where these games' branches begin and end."""
        numbers, ends = np.asarray(numbers), self._ends.view(np.int64)
        return np.where(numbers > 0, ends[numbers - 1], 0), ends[numbers]

    def _chosen(self, numbers: NDArray[np.int64]) -> Games:
        firsts, lasts = self._bounds(numbers)
        ends = np.cumsum(lasts - firsts)
        if len(numbers) and (firsts[1:] == lasts[:-1]).all():
            branches = self._branches[firsts[0] : lasts[-1]]
        else:
            places = np.repeat(lasts - ends, lasts - firsts)
            places += np.arange(len(places))
            branches = self._branches[places]
        used, start_of = np.unique(self._start_of[numbers], return_inverse=True)
        tagged = enumerate(numbers.tolist() if self.tags_by_game else ())
        return Games(
            self.game,
            branches,
            ends.astype(np.uint64),
            self.results[numbers],
            [self._starts[number] for number in used],
            start_of.astype(np.uint32),
            {new: self.tags_by_game[old] for new, old in tagged if old in self.tags_by_game},
        )

    @internal
    def script(self, number: int) -> NDArray[np.uint16]:
        first, last = self._bounds(number)
        return self._branches[first:last]

    def _replayed(self, number: int) -> RecordedGame:
        position = start = self._starts[self._start_of[number]]
        moves, positions = [], []
        for branch in self.script(number).tolist():
            if position.outcome is not None:  # the record plays on, so forget what led to a draw
                position = self.game.position(position.notation)
            if rolls := position.chances():
                position = rolls[branch][0]
                continue
            positions.append(position)
            moves.append(position.legal_moves()[branch])
            position = position.play(moves[-1])
        score = self.results[number].tolist()
        result = tuple(score) if self.game.players > 2 else None if math.isnan(score) else score
        tags = dict(self.tags_by_game.get(number, {}))
        return RecordedGame(start, moves, result, tags, [*positions, position])

    @internal
    def game_batch(self) -> _core.GameBatch:
        """The games, replayed to their ends."""
        starts = [start.native for start in self._starts]
        if len(starts) > 1:
            starts = [starts[number] for number in self._start_of]
        return _core.GameBatch.of_scripts(self.game.native, starts, self._branches, self._ends)

    def parts(self) -> Iterator[Batch]:
        fitting = _BRANCHES_IN_A_PART * len(self) // max(1, len(self._branches))
        count = min(_GAMES_IN_A_PART, max(1, fitting))
        return map(Games._batch, self.chunks(count) if len(self) else [self])

    def _batch(self) -> Batch:
        view = self.game.view(self.game.views[0])
        cells = len(view.states)
        before, after, action, legal, reward, ended, ends = self.game_batch().columns(0)
        before, after = (rows.reshape(-1, view.observation_size) for rows in (before, after))
        mover = before[:, cells]
        terminated, truncated = ended.view(np.bool_), np.zeros(len(action), np.bool_)
        if not self.game.is_scoring:
            # The record says how a game ended: players resign, agree draws, and play on past them.
            has_moves = np.diff(ends.view(np.int64), prepend=0) > 0
            last, results = ends.view(np.int64)[has_moves] - 1, self.results[has_moves]
            terminated[last], truncated[last] = ~np.isnan(results), np.isnan(results)
            reward[last] = np.nan_to_num(np.where(mover[last] == 0, results, -results)) + 0.0
        return Batch(
            before[:, :cells], action, reward, after[:, :cells], terminated, truncated, legal, mover
        )

    def __repr__(self) -> str:
        return f"<{len(self):,} games of {self.game.name}>"
