"""tdplay review"""

import warnings
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tdplay import study
from tdplay._util.system import write_atomically
from tdplay.agents import GameAgent, pretrained
from tdplay.cli._output import OverwriteOption, claimed
from tdplay.cli._shared import DepthOption, GameOption, SearchThreadsOption, SecondsOption
from tdplay.experience import SkippedGamesWarning, read_games
from tdplay.runs import load_agent


def review(
    file: Annotated[
        Path, Argument(help="PDN, a backgammon .mat, .txt or .sgf, or lists of moves.")
    ],
    agent: Annotated[
        Path | None,
        Option(metavar="FILE", help="The judge (default: the shipped agent for the game)."),
    ] = None,
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write NAME.csv or NAME.html, and print a summary."),
    ] = None,
    game: GameOption = None,
    depth: DepthOption = None,
    seconds: SecondsOption = None,
    threads: SearchThreadsOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Show what each move of played games lost, and each player's worst mistakes."""
    if out and out.suffix.lower() not in (".csv", ".html"):
        raise ValueError(f"--out must end in .csv or .html: {out}")
    with claimed(out, overwrite) if out else nullcontext(), warnings.catch_warnings():
        warnings.simplefilter("ignore", SkippedGamesWarning)  # the review lists them
        judge = load_agent(agent, game) if agent else pretrained(read_games(file, game).games.game)
        if not isinstance(judge, GameAgent):
            raise ValueError(f"{agent} learns the task {judge.name}, and plays no game")
        found = study.review(judge, file, depth=depth, seconds=seconds, threads=threads)
        if out and out.suffix.lower() == ".csv":
            found.write_csv(out)
        elif out:
            write_atomically(out, found.html().encode(errors="replace"))
    print(f"{found.text(every_move=False)}\n\nWrote {out}" if out else found)
