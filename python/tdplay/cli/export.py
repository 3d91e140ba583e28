"""tdplay export"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tdplay.cli._output import OverwriteOption, claimed
from tdplay.cli._shared import GameOption
from tdplay.export import to_connectx, to_onnx
from tdplay.export._connectx import DEFAULT_SECONDS
from tdplay.runs import load_agent


def export(
    agent: Annotated[Path, Argument(help="An agent file or a run folder.")],
    out: Annotated[
        Path, Option(metavar="FILE", help="NAME.onnx for ONNX, or NAME.py for Kaggle's ConnectX.")
    ],
    seconds: Annotated[
        float | None,
        Option(metavar="S", help=f"ConnectX's time for a move; {DEFAULT_SECONDS:g} by default."),
    ] = None,
    note: Annotated[str, Option(metavar="TEXT", help="Your own text, kept in the file.")] = "",
    game: GameOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Write an agent as an ONNX model, or as a program for Kaggle's ConnectX."""
    suffix = out.suffix.lower()
    if suffix not in (".onnx", ".py"):
        raise ValueError(f"--out must end in .onnx, or in .py for Kaggle's ConnectX: {out}")
    if suffix == ".onnx" and seconds is not None:
        raise ValueError("--seconds is for a ConnectX program: an ONNX model does not search")
    with claimed(out, overwrite):
        if suffix == ".py":
            seconds = DEFAULT_SECONDS if seconds is None else seconds
            to_connectx(load_agent(agent, game), out, seconds=seconds, note=note)
        else:
            to_onnx(load_agent(agent, game), out, note=note)
    print(f"Wrote {out} ({out.stat().st_size / 1000:,.0f} kB)")
