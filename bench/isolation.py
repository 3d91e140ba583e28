"""Run a measurement in a fresh process that is confined to a number of cores."""

import multiprocessing
import os
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor


def isolated[T](job: Callable[[], T], *, cores: int) -> T:
    """Return `job()`, which must pickle, from a new interpreter."""
    # A forked child would inherit this process's memory and its libraries' thread settings.
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, initializer=_confine, initargs=(cores,)) as pool:
        return pool.submit(job).result()


def _confine(cores: int) -> None:
    # Libraries read these on import, which comes later: when the job is unpickled or run.
    for name in ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ[name] = str(cores)
    os.environ["JAX_PLATFORMS"] = "cpu"

    # XLA sizes its thread pools from the affinity mask, and no thread can escape the mask.
    if not hasattr(os, "sched_setaffinity"):
        warnings.warn("this system cannot pin a process: JAX may use several cores", stacklevel=1)
        return
    allowed = sorted(os.sched_getaffinity(0))
    if len(allowed) < cores:
        warnings.warn(f"measuring on {len(allowed)} of the {cores} cores needed", stacklevel=1)
    os.sched_setaffinity(0, allowed[:cores])
