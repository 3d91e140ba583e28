"""Arrays at low precision, in few bytes: NumPy's own archive, compressed by LZMA.

An array of floats is kept as whole multiples of one step, which has the array's name and ".step".
"""

import io
import lzma
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

_SMALL = 4096  # such arrays cost little, and each of their numbers may matter much
_FINEST = 10


def rounded(array: NDArray[Any], bits: float) -> tuple[NDArray[Any], np.float32]:
    """The multiples and the step, which is 2^-bits of the typical size of its nonzero numbers."""
    typical = math.sqrt(np.vdot(array, array) / (np.count_nonzero(array) or 1)) or 1.0
    largest = max(float(array.max(initial=0)), -float(array.min(initial=0)))
    finer = max(bits, _FINEST) if array.size <= _SMALL else bits
    step = np.float32(max(typical / 2**finer, largest / 32_000))
    multiples = np.rint(array / step).astype(np.int16)
    return multiples.astype(np.int8) if largest / step < 127 else multiples, step


def packed(arrays: Mapping[str, NDArray[Any]], bits: float | None) -> bytes:
    """With no `bits`, floats stay exact."""
    kept: dict[str, Any] = dict(arrays)
    for name, array in arrays.items():
        if bits is not None and array.dtype == np.float32:
            kept[name], kept[f"{name}.step"] = rounded(array, bits)
    np.savez(archive := io.BytesIO(), allow_pickle=False, **kept)
    # The higher preset takes ten times as long, so it is for where a few bytes may count.
    is_tight = bits is not None and archive.tell() < 2**23
    return lzma.compress(archive.getbuffer(), preset=6 if is_tight else 1)


def unpacked(data: bytes) -> dict[str, NDArray[Any]]:
    with np.load(io.BytesIO(lzma.decompress(data)), allow_pickle=False) as file:
        arrays = dict(file)
    for name in [name for name in arrays if name.endswith(".step")]:
        arrays[name.removesuffix(".step")] = arrays[name.removesuffix(".step")] * arrays.pop(name)
    return arrays
