"""The progress bar of long calls."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(name: str, total: float, shown: bool) -> Iterator[Callable[[float, str], None]]:
    """Gives a function that takes how much is done, and the text to show beside it."""
    if not shown:
        yield lambda done, counts: None
        return
    from rich import progress  # slow to import
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(bar_width=20),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
        progress.TextColumn("{task.fields[counts]}"),
    )
    with progress.Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as bar:
        task = bar.add_task(name, total=total, counts="")
        yield lambda done, counts: bar.update(task, completed=done, counts=counts)
