"""Widens a pattern network as its budget grows.

A small network plays more games in the same time, and a large one makes more of them.
"""

from bisect import bisect

from msgspec.structs import replace

from tdplay import _core
from tdplay._backends.training import Run
from tdplay.models import Patterns

_DOUBLINGS_AT = (150, 1500)  # seconds on one core
_USUAL_SECONDS = {"steps": 2e-5, "games": 1e-3}
MOST_DOUBLINGS = len(_DOUBLINGS_AT)


def doublings_for(run: Run, threads: int) -> int:
    """By the goal, which counts the agent's whole life. It never reads a clock, so runs repeat."""
    return bisect(_DOUBLINGS_AT, run.goal * _USUAL_SECONDS.get(run.unit, threads))


def doubled(model: Patterns, times: int) -> Patterns:
    first, *later = model.hidden
    return replace(model, channels=model.channels << times, hidden=(first << times, *later))


def copy_into(wide: _core.Model, narrow: _core.Model) -> None:
    """The new units start with no say in the old ones, so every value stays as it was."""
    old, new = narrow.tensors(), wide.tensors()
    channels, units = (old[name][0].shape[1] for name in ("patterns.weight", "layer0.weight"))
    sides = len(old["pooled.weight"][0]) // channels
    if "layer1.weight" in new:
        new["layer1.weight"][0][:] = 0
    new["output.weight"][0][:] = 0
    new["pooled.weight"][0][:, :units] = 0
    for name, arrays in old.items():
        blocks = sides if name == "pooled.weight" else 1
        for source, target in zip(arrays, new[name], strict=True):
            rows, columns = len(source) // blocks, source.shape[1]
            for block in range(blocks):
                part = target[block * len(target) // blocks :]
                part[:rows, :columns] = source[block * rows : (block + 1) * rows]
    wide.adam_updates = narrow.adam_updates
