"""The saved form of a dataset: safetensors, with JSON in the metadata. See docs/files.md."""

import json
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import safetensors
from numpy.typing import NDArray

from tdplay._util.system import PathLike, usable_memory
from tdplay._util.tensor_files import DTYPES, Arrays, Format

FORMAT = Format("tdplay-experience", 1, "dataset")


def read(path: PathLike) -> tuple[Any, Arrays]:
    """The header and the read-only arrays. Raises ValueError with what is wrong, or OSError."""
    with Path(path).open("rb") as file:
        try:
            with safetensors.safe_open(path, framework="numpy") as checked_file:
                FORMAT.require(checked_file.metadata() or {})
        except safetensors.SafetensorError as error:
            raise ValueError(
                f"it is empty or truncated, or is not a safetensors file ({error})"
            ) from None
        contents = _private_copy(file)
    body_start = 8 + int.from_bytes(contents[:8].tobytes(), "little")
    layout, body = json.loads(contents[8:body_start].tobytes()), contents[body_start:]
    metadata = layout.pop("__metadata__", {})
    arrays = {
        name: body[slice(*entry["data_offsets"])]
        .view(DTYPES[entry["dtype"]])
        .reshape(entry["shape"])
        for name, entry in layout.items()
        if entry["dtype"] in DTYPES and entry["shape"]
    }
    return FORMAT.header(metadata, arrays), arrays


def _private_copy(file: BinaryIO) -> NDArray[np.uint8]:
    """A map of the file itself would change with it, and kill the process if it were cut short.

    A dataset can outgrow memory, so a large one is mapped from a temporary file with no name.
    """
    if os.fstat(file.fileno()).st_size <= usable_memory() // 4:
        return np.frombuffer(file.read(), np.uint8)
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(file, copy)
        copy.flush()
        return np.asarray(np.memmap(copy, np.uint8, "r"))


def take(arrays: Arrays, name: str, dtype: type, *shape: int) -> NDArray[Any]:
    """The array of that name, type and shape; by default, of any length."""
    array = arrays.get(name)
    if array is None or array.dtype != dtype or array.shape != (shape or (array.size,)):
        raise ValueError(f"its array {name!r} is missing or does not fit the others")
    return array
