"""What this machine has, and writing files to it safely."""

import os
import uuid
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

from tdplay._util import cgroups

PathLike = str | os.PathLike[str]


def usable_cores() -> int:
    """The cores that this process may keep busy."""
    return min([os.process_cpu_count() or 1, *cgroups.core_limits()])


def usable_memory() -> int:
    """The bytes that this process may fill."""
    import psutil  # slow to import, and few calls need it

    return min([psutil.virtual_memory().total, *cgroups.memory_limits()])


def require_memory(size: int, what: str) -> None:
    """Refuses at once what the system would grant now and kill the process for later."""
    if size < 2**28:
        return
    total = usable_memory()
    if size > 0.9 * total:
        raise MemoryError(
            f"{what} would need {size / 2**30:,.1f} GB, "
            f"and this machine or container has {total / 2**30:.1f} GB"
        )


def require_package(module: str, purpose: str, *, extra: str) -> None:
    if find_spec(module) is None:
        raise ValueError(f'{purpose} needs {module}: pip install "tdplay[{extra}]"')


def write_atomically(path: PathLike, data: bytes | Iterable[bytes | memoryview]) -> None:
    """Leaves either the old file or the whole new one, whenever the process dies."""
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        with draft.open("xb") as file:
            file.writelines([data] if isinstance(data, bytes) else data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
