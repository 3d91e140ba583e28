"""A player, written by `tdplay export`. It needs only NumPy.

`choose(state)` gives the name of its move and the state after it. As a program, it reads the moves
of a game so far on each line of its input, and prints its reply.
"""

from __future__ import annotations

import base64
import functools
import io
import lzma
import sys
from typing import Any

import numpy as np

# The export fills these in.
NOTE = ""
SECONDS = 1.0
RULES = ""  # a module, whose last statement makes `rules`
ACTIVATIONS = ("relu",)
OUTPUT = "tanh"
MAX_SCORE = 1.0
TACTICS = False  # whether the model has never been shown a position that can be won at once
PLAYERS = 2
SCALE = 1.0  # the points in one unit of the model's values
INITIAL = 0.0  # the points that an output of 0 stands for
DISCOUNT = 1.0
ARRAYS = ""


def load_rules() -> Any:
    module = sys.modules["exported_rules"] = type(sys)("exported_rules")
    exec(compile(RULES, "the rules", "exec", dont_inherit=True), vars(module))
    return module.rules


rules = load_rules()


@functools.cache
def arrays() -> dict[str, Any]:
    with np.load(io.BytesIO(lzma.decompress(base64.b85decode(ARRAYS)))) as file:
        found = dict(file)
    for name in [name for name in found if name.endswith(".step")]:
        found[name[:-5]] = found[name[:-5]] * found.pop(name)
    if "known" in found:
        found["known"] = {bytes(row): index for index, row in enumerate(found["known"])}
    return found


def activated(sums: Any, activation: str) -> Any:
    if activation == "gated":
        gates, factors = np.hsplit(sums, 2)
        return np.maximum(gates, 0) * factors
    if activation == "relu":
        return np.maximum(sums, 0)
    return np.tanh(sums) if activation == "tanh" else 0.5 + 0.5 * np.tanh(0.5 * sums)


def estimates(states: list[Any]) -> Any:
    """A row for each state: the value for the side to move, and in a game for more, the others'."""
    model = arrays()
    cells = np.array([rules.cells(state) for state in states], np.intp)
    movers = np.array([rules.mover(state) for state in states], np.intp)
    cells = np.minimum(cells, model["highest"])
    if "known" in model:
        rows = np.column_stack([cells, movers]).astype(np.uint8)
        return SCALE * model["worth"][[model["known"].get(bytes(row), -1) for row in rows]]
    if "offsets" in model:
        rows = model["offsets"][np.arange(cells.shape[1]), cells].sum(axis=1)
    else:
        rows = cells
    sums = model["weight0"].take(rows + model["first"][movers], axis=0).sum(axis=1) + model["bias0"]
    if "embeddings" in model:
        numbers = model["empty"] + (cells[:, model["members"]] * model["digits"]).sum(axis=3)
        sides = movers % len(model["places"])
        embedded = model["embeddings"].take(model["row_of_number"].take(numbers), axis=0)
        channels = np.maximum(embedded.sum(axis=2) + model["places"][sides], 0)
        pooled = (channels * model["gains"][sides]).sum(axis=1)
        sums += np.einsum("nc,ncu->nu", pooled, model["pooled"][sides])
    for index, activation in enumerate(ACTIVATIONS, 1):
        sums = activated(sums, activation) @ model[f"weight{index}"] + model[f"bias{index}"]
    if OUTPUT == "outcomes":
        chances = np.exp(sums - sums.max(axis=1, keepdims=True))
        scores = np.arange(-MAX_SCORE, MAX_SCORE + 1)[:, None]
        return chances @ scores / chances.sum(axis=1, keepdims=True)
    return SCALE * sums + INITIAL if OUTPUT == "identity" else MAX_SCORE * np.tanh(sums)
