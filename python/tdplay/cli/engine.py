"""tdplay engine"""

import sys
from typing import Annotated

from typer import Argument

from tdplay.cli._shared import (
    DepthOption,
    GameOption,
    SearchThreadsOption,
    SecondsOption,
    searching_player,
)
from tdplay.engines import serve
from tdplay.players import Searching


def engine(
    agent: Annotated[str, Argument(help="An agent file, a run folder or a built-in game's name.")],
    game: GameOption = None,
    depth: DepthOption = None,
    seconds: SecondsOption = None,
    threads: SearchThreadsOption = None,
) -> None:
    """Speak GTP, UCI or UGI on standard input and output. The first command says which.

    --depth and --seconds hold where the other program sets no limit. The default is one second.
    """
    player = searching_player(agent, depth, seconds, game, threads=threads)
    if not isinstance(player, Searching):
        raise ValueError(f"{agent} is not an agent")
    serve(player, sys.stdin, sys.stdout)
