"""tdplay plot"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tdplay._util.system import require_package
from tdplay.cli._output import OverwriteOption, claimed
from tdplay.sweeps import read_curves


def plot(
    folders: Annotated[list[Path], Argument(help="Run folders and sweeps.")],
    out: Annotated[
        Path, Option(metavar="FILE", dir_okay=False, help="A .png, .svg or .pdf file.")
    ] = Path("curves.png"),
    metric: Annotated[
        str | None, Option(metavar="NAME", help="A column of metrics.csv (default: the scores).")
    ] = None,
    axis: Annotated[
        str | None, Option(metavar="games|steps|seconds", help="What runs along the bottom.")
    ] = None,
    title: Annotated[str, Option(metavar="TEXT", help="A heading.")] = "",
    overwrite: OverwriteOption = False,
) -> None:
    """Compare the learning curves of runs and sweeps."""
    require_package("matplotlib", "plotting", extra="plot")
    from tdplay.plotting import comparison, save_figure

    with claimed(out, overwrite):
        save_figure(comparison(read_curves(*folders, metric=metric, axis=axis), title), out)
    print(f"Saved {out}")
