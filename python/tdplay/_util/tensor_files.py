"""What agent files and dataset files share: safetensors, with a format, a version, a JSON header
and a checksum in the metadata. See docs/files.md.

The safetensors library checks a file, but writes only whole copies of arrays. Those are slow to
make, and a dataset can outgrow memory, so the bytes are streamed out here.
"""

import json
import math
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tdplay._util.settings import plain
from tdplay._util.system import PathLike, write_atomically

Arrays = dict[str, NDArray[Any]]

DTYPES = {
    "U64": "<u8",
    "U32": "<u4",
    "F64": "<f8",
    "F32": "<f4",
    "U16": "<u2",
    "U8": "u1",
    "BOOL": "?",
}
_CODES = {np.dtype(dtype): code for code, dtype in DTYPES.items()}
_BLOCK_BYTES = 2**24


class Rows:
    """Chosen rows of an array. Only a slice of them is a copy."""

    def __init__(self, array: NDArray[Any], chosen: NDArray[Any]) -> None:
        self._array, self._chosen = array, chosen
        self.dtype, self.itemsize = array.dtype, array.itemsize
        self.shape = (len(chosen), *array.shape[1:])
        self.nbytes = math.prod(self.shape) * self.itemsize

    def __len__(self) -> int:
        return len(self._chosen)

    def __getitem__(self, part: slice) -> NDArray[Any]:
        return np.asarray(self._array[self._chosen[part]])


Piece = NDArray[Any] | Rows
Columns = Mapping[str, Sequence[Piece]]  # each as pieces, which are joined in the file


def in_blocks(pieces: Iterable[Piece]) -> Iterator[NDArray[Any]]:
    for piece in pieces:
        array = piece if isinstance(piece, Rows) else np.atleast_1d(piece)
        rows = max(1, _BLOCK_BYTES // max(1, array[:1].nbytes))
        for first in range(0, len(array), rows):
            yield array[first : first + rows]


def _blocks(pieces: Iterable[Piece]) -> Iterator[memoryview]:
    for block in in_blocks(pieces):
        yield np.ascontiguousarray(block).reshape(-1).view(np.uint8).data


def _checksum(header: str, columns: Columns) -> str:
    total = zlib.crc32(header.encode())
    for block in _blocks(piece for name in sorted(columns) for piece in columns[name]):
        total = zlib.crc32(block, total)
    return f"{total:08x}"


def whole(arrays: Mapping[str, Piece]) -> Columns:
    return {name: [array] for name, array in arrays.items()}


@dataclass(frozen=True)
class Format:
    name: str
    version: int
    kind: str  # what such a file is called, and the key of its header

    def write(self, path: PathLike, header: object, columns: Columns) -> None:
        text = json.dumps(plain(header))
        metadata = {"format": self.name, "version": str(self.version), self.kind: text}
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

    def require(self, metadata: Mapping[str, str]) -> None:
        if metadata.get("format") != self.name:
            raise ValueError(f"it is a safetensors file, but not a tdplay {self.kind}")
        if metadata.get("version") != str(self.version):
            raise ValueError(
                f"its format is version {metadata.get('version')}, and this tdplay reads "
                f"version {self.version}: upgrade tdplay"
            )

    def header(self, metadata: Mapping[str, str], arrays: Arrays) -> Any:
        """Once it and the arrays are found to be undamaged."""
        text = metadata.get(self.kind, "null")
        if metadata.get("crc32") != _checksum(text, whole(arrays)):
            raise ValueError("it is damaged: its contents do not match their checksum")
        return json.loads(text)
