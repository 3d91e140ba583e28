"""A bad file gets a clear error, and a failed save leaves the last good one."""

import json
import os
import pickle
import re
import zlib

import numpy as np
import pytest
import safetensors.numpy

import tdplay
from agents import small_agent, state_of, trained
from processes import run_python, start_python

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "agent.safetensors"


def saved(path, recipe="ntuples"):
    agent = trained(small_agent(recipe), games=200)
    agent.save(path)
    return agent


def assert_refused(path, reason=""):
    with pytest.raises(ValueError, match=f"cannot load {re.escape(str(path))}: .*{reason}"):
        tdplay.load(path)


def rewrite(path, where, change):
    """Changes one entry, and keeps the checksum right. A change to None removes the entry."""
    with safetensors.safe_open(path, "numpy") as file:
        metadata = file.metadata()
    arrays, header = safetensors.numpy.load(path.read_bytes()), json.loads(metadata.pop("agent"))
    table = {"arrays": arrays, "agent": header, "metadata": metadata}
    *parents, name = where.split("/")
    for parent in parents:
        table = table[parent]
    table[name] = change(table[name]) if callable(change) else change
    if table[name] is None:
        del table[name]
    contents = [json.dumps(header).encode(), *(arrays[name].tobytes() for name in sorted(arrays))]
    checksum = zlib.crc32(b"".join(contents))
    metadata |= {"agent": json.dumps(header), "crc32": f"{checksum:08x}"}
    path.write_bytes(safetensors.numpy.save(arrays, metadata))


def test_a_file_rewritten_by_another_program_opens(path):
    agent = saved(path)
    rewrite(path, "metadata/note", "mine")
    assert state_of(tdplay.load(path)) == state_of(agent)


@pytest.mark.parametrize(
    ("recipe", "where", "change", "reason"),
    [
        ("ntuples", "metadata/version", "999", "version 999"),
        ("ntuples", "agent/game", "chess", "chess"),
        ("ntuples", "agent/counters", None, "counters"),
        ("ntuples", "agent/counters/games", -1, "games"),
        ("ntuples", "agent/run/goal", 0.5, "whole number"),
        ("ntuples", "agent/config/features/count", 1, "inputs"),
        ("ntuples", "agent/config/learner/optimizer", "sgd", "slot0"),
        ("ntuples", "agent/config/learner/optimizer", "adam", "slot1"),
        ("ntuples", "arrays/layer0.weight", None, "layer0.weight"),
        ("ntuples", "arrays/layer0.weight", lambda array: array[:-1], "layer0.weight"),
        ("ntuples", "arrays/layer0.weight", lambda array: array.astype(float), "layer0.weight"),
        ("ntuples", "arrays/layer0.weight", lambda array: array + np.nan, "finite"),
        ("ntuples", "arrays/rows", lambda array: array + 2**31, "inputs"),
        ("mlp-replay", "agent/config/model/hidden", [12, 6], "layer1"),
        ("mlp-replay", "agent/counters/replay_next", 150, "replay"),
        ("mlp-replay", "agent/config/learner/replay/capacity", 10, "replay"),
        ("mlp-replay", "arrays/replay", lambda array: array[:-1], "size"),
        ("mlp-replay", "arrays/replay", lambda array: array | 8, "impossible position"),
        ("table", "arrays/table.keys", np.zeros_like, "twice"),
        ("table", "arrays/table.spared", lambda array: array[:-1], "keys"),
        ("table", "agent/counters/clock_hand", 10**9, "keys"),
        ("table", "agent/config/model/megabytes", 0.01, "keys"),
    ],
)
def test_inconsistent_files(path, recipe, where, change, reason):
    saved(path, recipe)
    rewrite(path, where, change)
    assert_refused(path, reason)


@pytest.mark.parametrize("kept", [0, 4, 8, 100, -1000, -1])
def test_truncated_files(path, kept):
    saved(path)
    path.write_bytes(path.read_bytes()[:kept])
    assert_refused(path, "truncated")


def test_a_flipped_bit_in_the_arrays(path):
    saved(path)
    data = bytearray(path.read_bytes())
    data[-100] ^= 1
    path.write_bytes(data)
    assert_refused(path, "damaged")


def test_a_flipped_bit_in_the_settings(path):
    saved(path)
    # The seed of the tuples: with another, the same weights would be read for other cells.
    damaged, changes = re.subn(rb'(seed\\": ?)3', rb"\g<1>2", path.read_bytes())
    assert changes == 1
    path.write_bytes(damaged)
    assert_refused(path, "damaged")


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"[features]\ntype = 'one-hot'\n", "not a safetensors file"),
        (pickle.dumps({"weights": [1, 2]}), "not a safetensors file"),
        (safetensors.numpy.save({"weight": np.ones(3)}), "not a tdplay agent"),
    ],
    ids=["text", "pickle", "safetensors"],
)
def test_foreign_files(path, data, reason):
    path.write_bytes(data)
    assert_refused(path, reason)


def test_a_missing_file_or_a_folder(path):
    with pytest.raises(FileNotFoundError, match=path.name):
        tdplay.load(path)
    with pytest.raises(OSError, match=path.parent.name):
        tdplay.load(path.parent)


def test_saving_makes_folders_and_leaves_one_file(tmp_path):
    path = tmp_path / "new" / "größe 1.safetensors"
    small_agent().save(str(path))
    agent = saved(path)
    assert list(path.parent.iterdir()) == [path]
    assert state_of(tdplay.load(str(path))) == state_of(agent)


@posix_only
def test_a_full_disk_leaves_the_last_good_file(path):
    agent = saved(path)
    code = """
        import resource, tdplay
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
        try:
            tdplay.load(sys.argv[1]).save(sys.argv[1])
        except OSError:
            print("refused")
    """
    assert run_python(code, path) == "refused"
    assert list(path.parent.iterdir()) == [path]
    assert state_of(tdplay.load(path)) == state_of(agent)


@posix_only
def test_kill_9_during_a_save_leaves_a_good_file(path):
    agent = small_agent("mlp-replay", "connect4", model=tdplay.models.MLP((700, 700)))
    agent.save(path)
    size = path.stat().st_size
    code = """
        import tdplay
        agent = tdplay.load(sys.argv[1])
        while True:
            agent.save(sys.argv[1])
    """
    with start_python(code, path) as saver:
        try:
            while len(list(path.parent.iterdir())) == 1 and path.stat().st_size == size:
                assert saver.poll() is None
        finally:
            saver.kill()
    assert state_of(tdplay.load(path)) == state_of(agent)
