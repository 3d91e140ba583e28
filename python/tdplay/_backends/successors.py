"""The moves of many decisions at once, as flat arrays with one row for each move."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tdplay import _core
from tdplay._backends.game import GameBackend

Indices = NDArray[np.int64]
Floats = NDArray[np.floating[Any]]

_CERTAIN = 1e6  # a result that the rules have settled ranks beyond any estimate


def lengths_of(ends: NDArray[np.uint64]) -> Indices:
    return np.diff(ends.astype(np.int64), prepend=0).astype(np.int64)


@dataclass
class Successors:
    observations: NDArray[np.uint8]  # as each successor's mover sees it
    signs: NDArray[np.int8]  # 1 if that is the side deciding, else -1
    settled: NDArray[np.bool_]  # whether the rules give the value, and not the model
    values: Floats  # for the side deciding
    ends: NDArray[np.uint64]  # of each decision's rows

    @classmethod
    def of(
        cls, games: _core.GameBatch, which: Indices | None, board: GameBackend, valued: bool = True
    ) -> Self:
        """The next decision of some games, or with None every decision made in all of them."""
        cells, signs, outcomes, values, ends = games.expand(
            which, board.view_index, board.function if valued else None
        )
        cells = cells.reshape(-1, board.view.observation_size)
        return cls(cells, signs, ~np.isnan(outcomes), values, ends)

    @cached_property
    def counts(self) -> Indices:
        return lengths_of(self.ends)

    @cached_property
    def firsts(self) -> Indices:
        return self.ends.astype(np.int64) - self.counts

    def ranks(self) -> Floats:
        """Values, but a sure win comes before any hope of one, and a sure loss last."""
        decisive = self.settled & (np.abs(self.values) > 0.5)
        return np.where(decisive, _CERTAIN, 1.0) * self.values

    def spread(self, each: NDArray[Any]) -> NDArray[Any]:
        """From one number for each decision to one for each of its moves."""
        return np.repeat(each, self.counts)

    def are_best(self, scores: Floats) -> NDArray[np.bool_]:
        best: NDArray[np.bool_] = scores == self.spread(np.maximum.reduceat(scores, self.firsts))
        return best

    def best_rows(self, scores: Floats, rng: np.random.Generator) -> Indices:
        """The row of each decision's best move. Each of several is as likely."""
        lots = np.where(self.are_best(scores), rng.random(len(scores)), -1.0)
        rows = np.flatnonzero(self.are_best(lots))
        return rows[np.searchsorted(rows, self.firsts)]

    def softmax(self, logits: Floats) -> Floats:
        logits = logits.astype(np.float64)
        weights = np.exp(logits - self.spread(np.maximum.reduceat(logits, self.firsts)))
        chances: Floats = weights / self.spread(np.add.reduceat(weights, self.firsts))
        return chances
