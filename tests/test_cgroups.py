"""A container's limits, from files laid out as the kernel's documentation describes."""

import os

import pytest

from tdplay._util import cgroups, system

GB = 2**30
LAYOUTS = {
    "version 2, set above the process's own group": (
        "0::/job/step",
        {
            "job/memory.max": GB,
            "job/cpu.max": "250000 100000",
            "job/step/memory.max": "max",
            "job/step/cpu.max": "max 100000",
        },
    ),
    "version 1, in a container that sees only its own group": (
        "4:memory:/docker/abc\n3:cpu,cpuacct:/docker/abc\n0::/",
        {
            "memory/memory.limit_in_bytes": GB,
            "cpu/cpu.cfs_quota_us": 300000,
            "cpu/cpu.cfs_period_us": 100000,
            "cpu/docker/cpu.cfs_quota_us": -1,
            "cpu/docker/cpu.cfs_period_us": 100000,
        },
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_limits_are_seen(tmp_path, monkeypatch, layout):
    memberships, files = LAYOUTS[layout]
    monkeypatch.setattr(cgroups, "_MEMBERSHIPS", tmp_path / "cgroup")
    monkeypatch.setattr(cgroups, "_HIERARCHIES", tmp_path)
    monkeypatch.setattr(os, "process_cpu_count", lambda: 64)
    assert system.usable_cores() == 64
    for name, contents in {"cgroup": memberships, **files}.items():
        system.write_atomically(tmp_path / name, f"{contents}\n".encode())
    assert system.usable_cores() == 3
    with pytest.raises(MemoryError, match=r"has 1\.0 GB"):
        system.require_memory(GB, "this")
