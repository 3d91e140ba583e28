"""The limits that Linux's control groups set on this process, as in a container or a job."""

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

_MEMBERSHIPS = Path("/proc/self/cgroup")
_HIERARCHIES = Path("/sys/fs/cgroup")


def _settings(controller: str, *files: str) -> Iterator[list[int]]:
    """The numbers in these files, for the process's group and each above it that sets a limit.

    Version 2 has one hierarchy, whose controller is "". A container sees only the end of the
    path, mounted as the root. No library reads more than that root, which misses a job's limits.
    """
    for line in _MEMBERSHIPS.read_text().splitlines() if _MEMBERSHIPS.exists() else ():
        _, controllers, path = line.split(":", 2)
        if controller in controllers.split(","):
            group = PurePosixPath(path.lstrip("/"))
            for level in (group, *group.parents):
                folder = _HIERARCHIES / controller / level
                with suppress(OSError, ValueError):  # no such file, or "max"
                    words = [word for name in files for word in (folder / name).read_text().split()]
                    if min(numbers := list(map(int, words))) > 0:
                        yield numbers


def core_limits() -> list[int]:
    shares = *_settings("", "cpu.max"), *_settings("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")
    return [math.ceil(quota / period) for quota, period in shares]


def memory_limits() -> list[int]:
    """In bytes."""
    limits = *_settings("", "memory.max"), *_settings("memory", "memory.limit_in_bytes")
    return [limit for [limit] in limits]
