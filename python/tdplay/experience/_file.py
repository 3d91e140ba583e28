"""The saved form of a dataset: safetensors, with JSON in the metadata. See docs/files.md.

The safetensors library checks a file, but reads and writes only whole copies of arrays. Datasets
can outgrow memory, so their bytes are streamed out and mapped in here.
"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
from numpy.typing import NDArray

from tdplay._file_checks import checksum, require_checksum, require_format
from tdplay._settings import plain
from tdplay._system import PathLike, write_atomically

FORMAT = "tdplay-experience"
VERSION = 1

Arrays = dict[str, NDArray[Any]]
_DTYPES = {"U64": "<u8", "U32": "<u4", "F32": "<f4", "U16": "<u2", "U8": "u1", "BOOL": "?"}
_CODES = {np.dtype(dtype): code for code, dtype in _DTYPES.items()}
_BLOCK_BYTES = 2**24


def _blocks(arrays: Iterable[NDArray[Any]]) -> Iterator[memoryview]:
    for array in arrays:
        rows = max(1, _BLOCK_BYTES // max(1, array[:1].nbytes))
        for first in range(0, len(array), rows):
            yield np.ascontiguousarray(array[first : first + rows]).reshape(-1).view(np.uint8).data


def _checksum(header: str, columns: Mapping[str, Sequence[NDArray[Any]]]) -> str:
    return checksum(header, _blocks(piece for name in sorted(columns) for piece in columns[name]))


def write(path: PathLike, header: object, columns: Mapping[str, Sequence[NDArray[Any]]]) -> None:
    """Each column comes as pieces, which are joined in the file."""
    text = json.dumps(plain(header))
    metadata = {"format": FORMAT, "version": str(VERSION), "dataset": text}
    layout: dict[str, Any] = {"__metadata__": metadata | {"crc32": _checksum(text, columns)}}
    # The widest types come first, which keeps every array aligned.
    names = sorted(columns, key=lambda name: -columns[name][0].itemsize)
    end = 0
    for name in names:
        pieces = columns[name]
        start, end = end, end + sum(piece.nbytes for piece in pieces)
        layout[name] = {
            "dtype": _CODES[pieces[0].dtype],
            "shape": [sum(map(len, pieces)), *pieces[0].shape[1:]],
            "data_offsets": [start, end],
        }
    table = json.dumps(layout).encode()
    table += b" " * (-len(table) % 8)
    body = _blocks(piece for name in names for piece in columns[name])
    write_atomically(path, chain([len(table).to_bytes(8, "little"), table], body))


def read(path: PathLike) -> tuple[Any, Arrays]:
    """The header and the mapped arrays. Raises ValueError with what is wrong, or OSError."""
    with Path(path).open("rb") as file:
        try:
            with safetensors.safe_open(path, framework="numpy") as checked_file:
                metadata = checked_file.metadata() or {}
        except safetensors.SafetensorError as error:
            raise ValueError(
                f"it is empty or truncated, or is not a safetensors file ({error})"
            ) from None
        require_format(metadata, FORMAT, VERSION, "dataset")
        layout = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        body_start = file.tell()
        body = np.asarray(np.memmap(file, np.uint8, "r"))[body_start:]
    del layout["__metadata__"]
    arrays = {
        name: body[slice(*entry["data_offsets"])]
        .view(_DTYPES[entry["dtype"]])
        .reshape(entry["shape"])
        for name, entry in layout.items()
        if entry["dtype"] in _DTYPES and entry["shape"]
    }
    header = metadata.get("dataset", "null")
    require_checksum(metadata, _checksum(header, {name: [a] for name, a in arrays.items()}))
    return json.loads(header), arrays


def take(arrays: Arrays, name: str, dtype: type, *shape: int) -> NDArray[Any]:
    """The array of that name, type and shape; by default, of any length."""
    array = arrays.get(name)
    if array is None or array.dtype != dtype or array.shape != (shape or (array.size,)):
        raise ValueError(f"its array {name!r} is missing or does not fit the others")
    return array
