"""An agent as an engine, for GUIs and tournament managers. See docs/engines.md."""

from collections.abc import Iterable
from itertools import chain
from typing import TextIO

from tdplay.engines._gtp import GTPServer
from tdplay.engines._uci import UCIServer
from tdplay.players import Searching

__all__ = ["serve"]

_USUAL_SECONDS = 1.0


def serve(player: Searching, lines: Iterable[str], out: TextIO) -> None:
    """Answers commands until `quit`: in UCI or UGI if that is the first, and otherwise in GTP."""
    player.game.require_two_players("an engine protocol")
    if player.game.native.has_chance():
        raise ValueError(f"GTP and UCI have no dice, so they cannot play {player.game.name}")
    if player.depth is None and player.seconds is None:
        player = Searching(player.agent, None, _USUAL_SECONDS, player.threads)

    def say(text: str) -> None:
        out.write(text + "\n")
        out.flush()

    commands = filter(str.strip, lines)
    first = next(commands, "")
    server = UCIServer if first.strip() in ("uci", "ugi") else GTPServer
    server(player, say).run(chain([first], commands))
