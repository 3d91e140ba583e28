"""Real processes that are interrupted, killed, or started twice."""

import shlex
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

from tdplay import runs

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")

TDPLAY = [sys.executable, "-m", "tdplay"]
TRAIN = [*TDPLAY, *shlex.split("train tictactoe --preset table --games 500000 --seed 4 --out")]


def finish(command):
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


def contents(folder):
    rows = [row | {"seconds": 0} for row in runs.read_metrics(folder)]
    return runs.load_player(folder).weights(), rows


@pytest.fixture(scope="module")
def uninterrupted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    assert finish([*TRAIN, folder]).returncode == 0
    return contents(folder)


@pytest.fixture
def training(tmp_path):
    """A run that has begun to train, and is paused so that it cannot finish too soon."""
    with subprocess.Popen([*TRAIN, tmp_path], stdout=subprocess.PIPE, text=True) as process:
        try:
            wait_for(tmp_path / runs.METRICS, process)
            process.send_signal(signal.SIGSTOP)
            yield process
        finally:
            process.kill()


def wait_for(path, process):
    while not path.exists():
        assert process.poll() is None
        time.sleep(0.005)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_saves_and_the_printed_command_resumes(training, tmp_path, uninterrupted, name):
    training.send_signal(signal.Signals[name])
    training.send_signal(signal.SIGCONT)
    output, _ = training.communicate(timeout=300)
    assert training.returncode == 130
    assert runs.load_player(tmp_path).can_resume
    assert finish(shlex.split(output.splitlines()[-1])).returncode == 0
    np.testing.assert_equal(contents(tmp_path), uninterrupted)


def test_a_run_is_locked_until_it_is_killed_and_then_resumes(training, tmp_path, uninterrupted):
    for flag in ("--resume", "--overwrite"):
        second = finish([*TRAIN, tmp_path, flag])
        assert second.returncode == 1
        assert "in use" in second.stderr

    time.sleep(1)  # the first checkpoint falls due
    training.send_signal(signal.SIGCONT)
    wait_for(tmp_path / runs.AGENT, training)
    training.kill()
    training.wait()
    assert runs.load_player(tmp_path).can_resume
    assert finish([*TRAIN, tmp_path, "--resume"]).returncode == 0
    np.testing.assert_equal(contents(tmp_path), uninterrupted)
