"""The layer of local patterns of a pattern network, as plain arrays."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdplay import _core

_KINDS = 5  # of pattern at each cell


class PatternLayer(NamedTuple):
    """A pattern's number is that `on_empty_board`, plus its `inputs` times their `amounts`."""

    on_empty_board: NDArray[np.int64]  # by cell and kind
    inputs: NDArray[np.int64]  # by cell, kind and term
    amounts: NDArray[np.int64]
    row_of_number: NDArray[np.int32]
    embeddings: NDArray[np.float32]  # by row and channel
    places: NDArray[np.float32]  # by side, cell and channel
    gains: NDArray[np.float32]  # likewise
    pooled: NDArray[np.float32]  # by side, channel and unit, times the scale of the pooling


def pattern_layer(board: _core.LocalPatterns, weights: Mapping[str, NDArray[Any]]) -> PatternLayer:
    empty, additions, row_of_number = board.tables()
    cells, channels = len(empty) // _KINDS, weights["places.weight"].shape[1]
    additions = additions.reshape(-1, 3)
    additions = additions[additions[:, 2] != 0]
    source, pattern, amount = additions[np.argsort(additions[:, 1])].T
    term = np.arange(len(pattern)) - np.searchsorted(pattern, pattern)
    inputs, amounts = np.zeros((2, cells, _KINDS, term.max(initial=0) + 1), np.int64)
    at = *np.divmod(pattern, _KINDS), term
    inputs[at], amounts[at] = source, amount
    places = weights["places.weight"].reshape(-1, cells, channels)
    return PatternLayer(
        empty.reshape(cells, _KINDS),
        inputs,
        amounts,
        row_of_number.astype(np.int32),
        weights["patterns.weight"],
        places,
        weights["gains.weight"].reshape(places.shape),
        weights["pooled.weight"].reshape(len(places), channels, -1) * (2 / cells**0.5),
    )
