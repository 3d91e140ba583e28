"""The strengths at which a player is offered."""

import random

from tdplay.games import Position
from tdplay.models import Regressor
from tdplay.players import MCTS, Player, Random, Searching

_SECONDS = (0.1, 1.0)
_SIMULATIONS = (100, 1000, 10_000)


class _Careless:
    def __init__(self, player: Player) -> None:
        self._player = player

    def move(self, position: Position) -> str:
        if random.random() < 1 / 3:
            return random.choice(position.legal_moves())
        return self._player.move(position)


def strengths(player: Player) -> dict[str, Player]:
    """By name, weakest first. `player` itself is among them."""
    ladder: list[Player] = [player]
    if isinstance(player, Searching) and not isinstance(player.agent.config.model, Regressor):
        agent = player.agent
        ladder = [Searching(agent), Searching(agent, 2)]
        ladder += [Searching(agent, None, seconds, player.threads) for seconds in _SECONDS]
    elif isinstance(player, MCTS):
        ladder = [MCTS(simulations, player.exploration) for simulations in _SIMULATIONS]
    named = {_name(rung): rung for rung in (*ladder, player)}
    if isinstance(player, Random):
        return named
    return {"Careless": _Careless(ladder[0]), **named}


def _name(player: Player) -> str:
    if isinstance(player, MCTS):
        return f"{player.simulations:,} simulations"
    if not isinstance(player, Searching):
        return "Random" if isinstance(player, Random) else "Full strength"
    limits = []
    if player.depth and player.depth > 1:
        limits.append(f"{player.depth} moves ahead")
    if player.seconds and player.depth != 1:
        limits.append(f"{player.seconds:g} s a move")
    return ", ".join(limits) or "No search"
