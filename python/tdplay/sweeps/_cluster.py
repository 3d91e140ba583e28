"""Runs jobs on a Dask cluster, which moves those of a lost worker to another."""

from collections.abc import Generator, Sequence
from concurrent.futures import CancelledError
from importlib import import_module

from tdplay.sweeps._job import Job, Outcome, execute


def outcomes(jobs: Sequence[Job], address: str) -> Generator[tuple[Job, Outcome]]:
    dask = import_module("distributed")
    # Closing the client cancels whatever has not finished.
    with dask.Client(address, set_as_default=False) as client:
        running = {client.submit(execute, job, pure=False): job for job in jobs}
        for future in dask.as_completed(list(running), loop=client.loop):
            try:
                outcome = future.result()
            except CancelledError:
                raise ConnectionError(
                    f"lost the cluster at {address}: run the sweep again to go on"
                ) from None
            except dask.KilledWorker:
                outcome = "every worker that tried it crashed or was killed"
            except Exception as error:
                outcome = f"{type(error).__name__}: {error}"
            yield running.pop(future), outcome
            future.release()
