"""Sweeps, locally and on a Dask cluster."""

import csv
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

import numpy as np
import psutil
import pytest

import tdplay
from tdplay import runs, sweeps
from tdplay.cli import main
from tdplay.sweeps._folder import _cell
from tdplay.sweeps._grid import plan
from tdplay.sweeps._job import Attachment, execute

GRID = {"learner.lam": [0, 0.9]}
SMALL = dict(seeds=2, games=3000, progress=False)
COMMAND = "sweep tictactoe --grid learner.lam=0,0.9 --seeds 2 --games 3000 --workers 1 --out"


def without_times(rows):
    return [row | {"seconds": None} for row in rows]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)
    return found


def is_training(scratch):
    with suppress(FileNotFoundError):
        return any(scratch.glob("tdplay-*/run/metrics.csv"))


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def status_of(*words):
    with pytest.raises(SystemExit) as stop:
        main([str(word) for word in words])
    return stop.value.code


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    return tdplay.sweep("tictactoe", GRID, out=tmp_path_factory.mktemp("sweep"), **SMALL)


def test_a_run_of_a_sweep_is_an_ordinary_run(local, tmp_path):
    with runs.create(tmp_path, runs.read_layer(local.runs[-1] / "config.toml")) as run:
        run.train(progress=False, curve=False)
    assert (run.settings.seed, run.agent.config.learner.lam) == (1, 0.9)
    again, original = map(runs.read_metrics, (tmp_path, local.runs[-1]))
    assert without_times(again) == without_times(original)


def test_the_table_has_a_row_for_each_measurement(local):
    with (local.path / "results.csv").open() as file:
        rows = list(csv.DictReader(file, quoting=csv.QUOTE_NONNUMERIC))
    assert rows == local.rows
    assert len(rows) == 4 * 11
    assert [_cell(value) for value in ("=1+1", "007", -1, [8, 8])] == ["'=1+1", "007", -1, "[8, 8]"]


def test_a_cluster_that_loses_a_worker_gives_the_local_results(local, tmp_path):
    pytest.importorskip("distributed")
    contact = tmp_path / "scheduler.json"
    with ExitStack() as stack:

        def start(name, program, *arguments):
            (home := tmp_path / name).mkdir()
            process = subprocess.Popen(
                [
                    *(sys.executable, "-m", f"distributed.cli.dask_{program}", *arguments),
                    *("--host", "127.0.0.1", "--scheduler-file", contact),
                    *("--no-dashboard", "--dashboard-address", "127.0.0.1:0"),
                ],
                cwd=home,
                env=os.environ | {"TMPDIR": str(home)},
            )
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        def address():
            with suppress(FileNotFoundError, ValueError):
                return json.loads(contact.read_text())["address"]

        thread = stack.enter_context(ThreadPoolExecutor(1))
        start("scheduler", "scheduler", "--port", "0")
        workers = {name: start(name, "worker", "--no-nanny", "--nthreads", "1") for name in "ab"}
        options = dict(out=tmp_path / "out", cluster=wait_until(address), **SMALL)
        pending = thread.submit(tdplay.sweep, "tictactoe", GRID, **options)
        busy = wait_until(lambda: [name for name in workers if is_training(tmp_path / name)])
        workers[busy[0]].kill()
        result = pending.result(timeout=60)
    assert not result.failures
    assert without_times(result.rows) == without_times(local.rows)


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_a_stopped_sweep_resumes_without_repeating_runs(local, tmp_path, name):
    command = [sys.executable, "-m", "tdplay", *COMMAND.split(), tmp_path]
    with subprocess.Popen(command) as process:
        [first, *_] = wait_until(lambda: list(tmp_path.glob("runs/*/agent.safetensors")))
        children = psutil.Process(process.pid).children()
        process.send_signal(getattr(signal, name))
    assert process.returncode == (130 if name == "SIGINT" else -9)
    wait_until(lambda: all(map(has_ended, children)))
    written = first.stat().st_mtime_ns
    result = tdplay.sweep("tictactoe", GRID, out=tmp_path, **SMALL)
    assert 1 <= result.reused < 4
    assert first.stat().st_mtime_ns == written
    assert without_times(result.rows) == without_times(local.rows)


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_a_run_under_way_is_saved_and_goes_on(tmp_path):
    words = "sweep CartPole-v1 --seeds 1 --steps 1e12 --out"
    stops = []
    for _ in range(2):
        with subprocess.Popen([sys.executable, "-m", "tdplay", *words.split(), tmp_path]) as sweep:
            [metrics] = wait_until(lambda: list(tmp_path.glob(".unfinished/*/run/metrics.csv")))
            sweep.terminate()
        assert sweep.returncode == 130
        stops += [
            runs.read_metrics(metrics.parent)[0]["steps"],
            runs.load_agent(metrics.parent).steps,
        ]
        metrics.unlink()  # so that the next one shows where the run began
    assert 0 == stops[0] < stops[1] == stops[2] < stops[3]


def test_a_saved_sweep_is_reused_and_ignores_the_extension_of_a_run(tmp_path):
    shutil.copytree(Path(__file__).parent / "saved/v1-sweep", tmp_path, dirs_exist_ok=True)
    common = runs.read_layer(next(tmp_path.glob("runs/*/config.toml")))
    with runs.reopen(next(tmp_path.glob("runs/*")), {"steps": 400}, extend=True) as run:
        run.train(progress=False, curve=False)
    assert [curve.x[-1] for curve in sweeps.read_curves(tmp_path)] == [100, 200]
    again = tdplay.sweep(grid={"steps": [100, 200]}, seeds=1, settings=common, out=tmp_path)
    assert again.reused == 2


def test_a_changed_grid_reuses_only_identical_runs(tmp_path):
    options = dict(out=tmp_path, seeds=1, workers=1, progress=False)
    tdplay.sweep("CartPole-v1", {"steps": [100, 200]}, **options)
    table = (tmp_path / "results.csv").read_text()
    changed = partial(tdplay.sweep, "CartPole-v1", {"steps": np.array([200, 300])}, **options)
    with pytest.raises(FileExistsError, match=r"1 of its runs.*--overwrite"):
        changed()
    assert (tmp_path / "results.csv").read_text() == table
    result = changed(overwrite=True)
    assert result.reused == 1
    assert {row["budget.steps"] for row in result.rows} == {200, 300}
    assert [curve.label for curve in result.curves()] == ["steps=200", "steps=300"]


def test_failed_and_crashed_runs_leave_the_others_alone(tmp_path):
    (tmp_path / "fragile.py").write_text(
        "import os, gymnasium\n"
        "from gymnasium.envs.classic_control import CartPoleEnv\n"
        "def make(fault):\n"
        f"    if os.getpid() != {os.getpid()} and 'SWEEPING' not in vars(os):\n"
        "        fault()\n"
        "    return CartPoleEnv()\n"
        "for name, fault in ('Crash', lambda: os._exit(1)), ('Raise', lambda: 1 / 0):\n"
        "    gymnasium.register(f'{name}-v0', lambda f=fault: make(f), max_episode_steps=9)\n"
    )
    # A script with no __main__ guard.
    (tmp_path / "script.py").write_text(
        "import os, tdplay\n"
        "os.SWEEPING = True\n"
        "tasks = ['fragile:Crash-v0', 'fragile:Raise-v0', 'CartPole-v1']\n"
        "result = tdplay.sweep(grid={'game': tasks}, seeds=1, steps=50, workers=1, out='out')\n"
        "print(len(result.runs), *result.failures.values(), sep='\\n')\n"
    )
    printed = subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, text=True)
    finished, crashed, raised = printed.splitlines()
    assert finished == "1"
    assert "crashed" in crashed
    assert "ZeroDivisionError" in raised
    assert "ZeroDivisionError" in (tmp_path / "out/sweep.json").read_text()


def test_an_opponent_travels_with_its_run(tmp_path):
    tdplay.Agent("tictactoe").save(file := tmp_path / "rival.safetensors")
    layers = [{"game": "tictactoe", "games": 10, "opponent": str(file)}]
    [job] = plan(layers, {}, 1)
    tdplay.Agent("tictactoe", seed=1).save(file)
    assert plan(layers, {}, 1)[0].name != job.name
    file.unlink()
    assert execute(job).keys() == {"agent.safetensors", "metrics.csv"}


def test_a_users_game_travels_with_its_run(tmp_path):
    file = tmp_path / "rules.py"
    file.write_bytes((Path(__file__).parents[1] / "examples/games/pig.py").read_bytes())
    [job] = plan([{"game": f"{file}:Pig", "games": 10}], {}, 1)
    rules = job.attachments["game"]
    assert rules.unpacked(tmp_path / "worker") == job.settings["game"]
    file.write_bytes(edited := rules.contents + b"# edited\n")
    assert Attachment(rules.path, edited).unpacked(tmp_path / "worker") != rules.path
    file.unlink()
    copy = rules.unpacked(tmp_path / "worker")
    assert tdplay.game(copy).name == tdplay.game(job.settings["game"]).name


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (dict(grid={"learner.lam": [0.5, 7]}), "with learner.lam=7"),
        (dict(grid={"learner.lamb": [0.5]}), "did you mean 'lam'"),
        (dict(grid={"learner.lam": 0.5}), "must be a list"),
        (dict(grid={"learner.lam": [1, 1.0]}), "repeats itself"),
        (dict(grid={"threads": [1, 2]}), "uses one"),
        (dict(seed=3), "takes seeds"),
        (dict(seeds=[1, 1]), "must differ"),
        (dict(seeds=0), "seeds"),
        (dict(starts=["nonsense"]), "position"),
    ],
)
def test_bad_settings_fail_before_anything_is_written(tmp_path, options, message):
    with pytest.raises(ValueError, match=message):
        tdplay.sweep("tictactoe", out=tmp_path / "out", games=10, **options)
    assert not (tmp_path / "out").exists()


def test_plot_compares_a_sweep_with_a_run(local, tmp_path, capsys):
    curves = sweeps.read_curves(local.path, local.runs[0], metric="score_vs_random")
    assert [curve.seeds for curve in curves] == [2, 2, 1]
    starts = [runs.read_metrics(run)[0]["score_vs_random"] for run in local.runs[:2]]
    assert curves[0].mean[0] == pytest.approx(np.mean(starts))
    assert status_of("plot", local.path, local.runs[0], "--out", tmp_path / "a.svg") == 0
    assert "learner.lam=0.9 (2 seeds)" in (tmp_path / "a.svg").read_text("utf-8")
    assert status_of("plot", tmp_path) == 1
    assert "not a run folder or a sweep" in capsys.readouterr().err


def scalars(folder, tag):
    events = pytest.importorskip("tensorboardX.proto.event_pb2")
    [file] = folder.glob("events.out.tfevents.*")
    data, found = file.read_bytes(), {}
    while data:
        end = 12 + int.from_bytes(data[:8], "little")
        event, data = events.Event.FromString(data[12:end]), data[end + 4 :]
        for value in event.summary.value:
            if value.tag == tag:
                found[event.step] = value.simple_value
    return found


def test_tensorboard_gets_the_metrics_of_a_sweep(local):
    assert status_of(*COMMAND.split(), local.path, "--tensorboard") == 0
    expected = {row["steps"]: row["games"] for row in runs.read_metrics(local.runs[0])}
    assert scalars(local.runs[0] / "tensorboard", "games") == expected


def test_tensorboard_gets_the_metrics_of_a_run(tmp_path):
    assert (
        status_of("train", "CartPole-v1", "--steps", 500, "--out", tmp_path, "--tensorboard") == 0
    )
    expected = {row["steps"]: row["mean_return"] for row in runs.read_metrics(tmp_path)}
    assert scalars(tmp_path / "tensorboard", "mean_return") == pytest.approx(expected)


def test_the_tensorboard_callback_writes_evaluations(tmp_path):
    check = tdplay.callbacks.Evaluate(tdplay.players.Random(), games=100)
    board = tdplay.callbacks.TensorBoard(tmp_path, {"score": check}, games=150)
    tdplay.Agent("tictactoe").train(games=300, callbacks=[check, board], progress=False)
    expected = {evaluation.steps: evaluation.score for evaluation in check.history}
    assert scalars(tmp_path, "score") == pytest.approx(expected)
