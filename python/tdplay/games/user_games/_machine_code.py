"""Keeps what Numba compiles on disk, under a digest of everything that went into it.

Numba's own cache looks only at the date of one source file, so it misses a changed helper.
"""

import contextlib
import enum
import hashlib
import os
import sys
import types
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import llvmlite
import msgspec
import numba
import numpy as np
from llvmlite import binding as llvm
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.misc.appdirs import user_cache_dir

from tdplay._util.system import write_atomically
from tdplay.games.user_games._jit import is_library, is_users_function, names_in

_MOST_BYTES = 64 * 2**20
_DIGEST_BYTES = 32
_SUFFIX = ".tdplay-code"


class Entry(msgspec.Struct):
    """A C function, and what keeps its code alive."""

    address: int
    owner: Any


class _ObjectFile(msgspec.Struct):
    symbol: str
    needs: list[str]
    code: bytes


class _UncacheableError(Exception):
    pass


def cached(inputs: Any, build: Callable[[], Sequence[Any]]) -> list[Entry]:
    """The `numba.cfunc`s that `build` makes from `inputs`, which are functions and constants."""
    path = None
    with contextlib.suppress(OSError, ValueError, RecursionError, _UncacheableError):
        path = _folder() / f"{_digest(inputs)}{_SUFFIX}"
        return _read(path)
    functions = build()
    if path:
        with contextlib.suppress(OSError, _UncacheableError):
            _write(path, functions)
    return [Entry(function.address, function) for function in functions]


def _folder() -> Path:
    """Its files are run, so nobody else may be able to write there."""
    folder = Path(os.environ.get("TDPLAY_CACHE_DIR") or user_cache_dir("tdplay", False), "compiled")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    status = folder.stat()
    if sys.platform != "win32" and (status.st_uid != os.getuid() or status.st_mode & 0o022):
        raise _UncacheableError
    return folder


def _checksum(path: Path, data: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + data).digest()


def _read(path: Path) -> list[Entry]:
    contents = path.read_bytes()
    data = contents[_DIGEST_BYTES:]
    if contents[:_DIGEST_BYTES] != _checksum(path, data):
        raise _UncacheableError
    with contextlib.suppress(OSError):
        os.utime(path)
    rtsys.initialize(cpu_target.target_context)  # registers the functions that compiled code calls
    return list(map(_loaded, msgspec.msgpack.decode(data, type=list[_ObjectFile])))


def _loaded(file: _ObjectFile) -> Entry:
    """Numba's symbols are unique only within a process, so each file gets an engine of its own."""
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(jit=True)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    if not all(map(llvm.address_of_symbol, file.needs)):  # LLVM would end the process
        raise _UncacheableError
    engine.add_object_file(llvm.ObjectFileRef.from_data(file.code))
    engine.finalize_object()
    return Entry(engine.get_function_address(file.symbol), engine)


def _write(path: Path, functions: Sequence[Any]) -> None:
    data = msgspec.msgpack.encode(list(map(_object_file, functions)))
    write_atomically(path, _checksum(path, data) + data)
    files = [(file.stat(), file) for file in path.parent.glob(f"*{_SUFFIX}")]
    total = 0
    for status, file in sorted(files, key=lambda pair: -pair[0].st_mtime):
        total += status.st_size
        if total > _MOST_BYTES:
            file.unlink(missing_ok=True)


def _object_file(function: Any) -> _ObjectFile:
    library = function._library  # noqa: SLF001 (Numba has no public way to the object code)
    _, _, (code, bitcode) = library.serialize_using_object_code()
    module = llvm.parse_bitcode(bitcode)
    symbols = [*module.functions, *module.global_variables]
    # Both hold addresses in this process; the second is for mutual recursion.
    if library.has_dynamic_globals or any("numba.unresolved" in each.name for each in symbols):
        raise _UncacheableError
    needs = [each.name for each in symbols if each.is_declaration]
    return _ObjectFile(function.native_name, [n for n in needs if not n.startswith("llvm.")], code)


def _digest(inputs: Any) -> str:
    tools = (
        (sys.version, numba.__version__, llvmlite.__version__, np.__version__),
        (llvm.get_process_triple(), llvm.get_host_cpu_name()),
        llvm.get_host_cpu_features().flatten(),
        sorted(pair for pair in os.environ.items() if pair[0].startswith("NUMBA_")),
        [file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py"))],
    )
    digest = hashlib.sha256()
    for part in _parts((tools, inputs), frozenset(), {}):
        digest.update(repr(part).encode() + b"\0")
    return digest.hexdigest()


def _parts(value: Any, used: frozenset[str], seen: dict[Any, int]) -> Iterator[Any]:
    """All that Numba can learn from a value, in a function that uses these names."""
    yield type(value).__qualname__
    inner: Sequence[Any] = ()
    if isinstance(value, enum.Enum):
        inner = value.name, value.value
    elif isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
        yield value.dtype, value.shape, value.strides, hashlib.sha256(value.tobytes()).digest()
    elif isinstance(value, int | float | complex | str | bytes | types.EllipsisType | slice | None):
        yield value
    elif isinstance(value, np.dtype | numba.types.Type):
        yield str(value)
    elif isinstance(value, tuple | list):
        yield getattr(value, "_fields", None)
        inner = value
    elif isinstance(value, frozenset):
        inner = sorted(value, key=repr)
    elif isinstance(value, types.CodeType):
        yield value.co_code, value.co_exceptiontable, value.co_names, value.co_freevars
        yield value.co_varnames, value.co_argcount, value.co_kwonlyargcount, value.co_flags
        inner = value.co_consts
    elif _is_in_library(value):
        yield value.__module__, value.__name__
    elif (visit := (id(value), used)) in seen:
        yield seen[visit]
    else:
        seen[visit] = len(seen)
        inner, used = _contents(value, used)
    yield len(inner)
    for each in inner:
        yield from _parts(each, used, seen)


def _is_in_library(value: Any) -> bool:
    home, name = getattr(value, "__module__", None), getattr(value, "__name__", "")
    return bool(home and is_library(home) and getattr(sys.modules.get(home), name, None) is value)


def _contents(value: Any, used: frozenset[str]) -> tuple[list[Any], frozenset[str]]:
    """Of a user's function, a module or a class; and the names that are used with them."""
    if is_users_function(value):
        function = getattr(value, "py_func", value)
        names = frozenset(names_in(function.__code__))
        if names & {"print", "objmode"}:  # they need Python objects of the compiling process
            raise _UncacheableError
        return [
            function.__code__,
            function.__defaults__,
            sorted((function.__kwdefaults__ or {}).items()),
            [cell.cell_contents for cell in function.__closure__ or ()],
            [(name, function.__globals__.get(name)) for name in sorted(names)],
        ], used | names
    if isinstance(value, types.ModuleType) and is_library(value.__name__):
        members = {name: vars(value).get(name) for name in sorted(used)}
        return [value.__name__, [m for m in members.items() if isinstance(m[1], int | float)]], used
    if isinstance(value, enum.EnumType):
        return list(value.__members__.items()), used
    if isinstance(value, type) and issubclass(value, tuple):
        return [getattr(value, "_fields", None), value.__new__.__defaults__], used
    if isinstance(value, types.ModuleType) or type(value) is type:
        return [(name, getattr(value, name, None)) for name in sorted(used)], used
    raise _UncacheableError
