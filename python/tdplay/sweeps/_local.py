"""Runs jobs in processes on this machine. Loky's need no `__main__` guard."""

import os
import signal
import threading
import time
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from importlib import import_module
from pathlib import Path
from typing import Any

from tdplay.sweeps._job import Job, Outcome, execute

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_SECONDS_TO_SAVE = 10


def outcomes(jobs: Sequence[Job], workers: int, scratch: Path) -> Generator[tuple[Job, Outcome]]:
    """Each worker is a pool of its own, because a crash fails every job in its pool."""
    scratch.mkdir(exist_ok=True)
    (stop := scratch / "stop").unlink(missing_ok=True)
    waiting = list(reversed(jobs))
    pools = [_new_pool() for _ in range(min(workers, len(jobs)))]
    running: dict[Future[Outcome], tuple[int, Job]] = {}

    def start_next(worker: int) -> None:
        if waiting:
            job = waiting.pop()
            running[pools[worker].submit(execute, job, scratch / job.name, stop)] = worker, job

    try:
        for worker in range(len(pools)):
            start_next(worker)
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                worker, job = running.pop(future)
                try:
                    outcome = future.result()
                except BrokenExecutor:
                    outcome = "its process crashed or was killed, perhaps for lack of memory"
                    pools[worker].shutdown(kill_workers=True)
                    pools[worker] = _new_pool()
                start_next(worker)
                yield job, outcome
    finally:
        try:
            stop.touch()
            wait(running, timeout=_SECONDS_TO_SAVE)
        finally:
            for pool in pools:
                pool.shutdown(kill_workers=bool(running))
            stop.unlink(missing_ok=True)


def _new_pool() -> Any:
    return import_module("loky").ProcessPoolExecutor(
        1, initializer=_serve, initargs=(os.getpid(),), env=_ONE_THREAD
    )


def _serve(sweep_process: int) -> None:
    """Leaves Ctrl-C to the sweep, and does not outlive a sweep that is killed."""

    import psutil

    def exit_with_sweep() -> None:
        while any(parent.pid == sweep_process for parent in psutil.Process().parents()):
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_sweep, daemon=True).start()
