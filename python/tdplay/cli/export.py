"""tdplay export"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tdplay.cli._output import OverwriteOption, claimed
from tdplay.cli._shared import GameOption
from tdplay.export import to_onnx, to_program
from tdplay.export._program import DEFAULT_SECONDS
from tdplay.runs import load_agent


def export(
    agent: Annotated[Path, Argument(help="An agent file, a run folder or a built-in game's name.")],
    out: Annotated[
        Path, Option(metavar="FILE", help="NAME.py for a program that plays, or NAME.onnx.")
    ],
    seconds: Annotated[
        float | None,
        Option(metavar="S", help=f"A program's time for a move; {DEFAULT_SECONDS:g} by default."),
    ] = None,
    max_bytes: Annotated[
        int | None, Option(metavar="N", help="Shrink a program's model until the file fits.")
    ] = None,
    note: Annotated[str, Option(metavar="TEXT", help="Your own text, kept in the file.")] = "",
    game: GameOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Write an agent as one Python file that needs only NumPy, or as an ONNX model."""
    suffix, program = out.suffix.lower(), None
    if suffix not in (".onnx", ".py"):
        raise ValueError(f"--out must end in .onnx, or in .py for a program: {out}")
    if suffix == ".onnx" and (seconds, max_bytes) != (None, None):
        raise ValueError(
            "--seconds and --max-bytes are for a program: an ONNX model does not search"
        )
    with claimed(out, overwrite):
        loaded = load_agent(agent, game)
        if suffix == ".py":
            seconds = DEFAULT_SECONDS if seconds is None else seconds
            program = to_program(loaded, out, seconds=seconds, max_bytes=max_bytes, note=note)
        else:
            to_onnx(loaded, out, note=note)
    print(f"Wrote {out} ({out.stat().st_size / 1000:,.0f} kB)")
    if program and program.result:
        print(f"It has {program.model}. With no search it scores:\n{program.result}")
