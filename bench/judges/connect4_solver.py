"""bitbully's perfect Connect-4 play, with its answers kept on disk. Columns count from 0."""

import json
import random
import sqlite3
from pathlib import Path

from bitbully import BitBully, Board

CACHE_FILE = Path(__file__).parents[1] / ".cache" / "connect4.sqlite"


class Solver:
    """An opponent that wins as soon, and loses as late, as it can."""

    def __init__(self, cache_file: Path = CACHE_FILE) -> None:
        self._engine = BitBully(opening_book="12-ply-dist")
        cache_file.parent.mkdir(parents=True, exist_ok=True)
        # Each answer commits alone, so evaluations can share the file or be interrupted.
        self._cache = sqlite3.connect(cache_file, isolation_level=None, timeout=60)
        self._cache.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
            "CREATE TABLE IF NOT EXISTS best (position INTEGER PRIMARY KEY, columns TEXT)"
        )

    def move(self, board: Board, rng: random.Random, noise: float = 0.0) -> int:
        """Play a best move or, with probability `noise`, any that does not lose at once."""
        if rng.random() < noise:
            return rng.choice(_safe_columns(board) or board.legal_moves())
        return rng.choice(self.best_columns(board))

    def best_columns(self, board: Board) -> list[int]:
        """Return the columns that share the highest score."""
        key = board.uid()
        row = self._cache.execute("SELECT columns FROM best WHERE position = ?", (key,)).fetchone()
        if row is not None:
            cached: list[int] = json.loads(row[0])
            return cached
        scores = self._engine.score_all_moves(board)
        top = max(scores.values())
        best = sorted(column for column, score in scores.items() if score == top)
        self._cache.execute("INSERT OR IGNORE INTO best VALUES (?, ?)", (key, json.dumps(best)))
        return best


def _safe_columns(board: Board) -> list[int]:
    successors = {column: board.play_on_copy(column) for column in board.legal_moves()}
    return [
        column
        for column, after in successors.items()
        if after.is_game_over() or not after.can_win_next()
    ]
