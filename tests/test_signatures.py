"""Any change of behaviour shows here. See signatures.py to accept one."""

import json
import sysconfig
from importlib.util import find_spec

import pytest

import signatures


@pytest.mark.skipif(
    sysconfig.get_platform() != "linux-x86_64" or not find_spec("tdplay._core_baseline"),
    reason="the signatures are of the baseline build on Linux x86-64",
)
def test_seeded_runs_give_the_committed_weights():
    assert signatures.on_the_baseline_build() == json.loads(signatures.FILE.read_text())
