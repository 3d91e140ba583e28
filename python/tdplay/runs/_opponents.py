"""The opponents that a run is measured against: ones that suit its game, and are quick."""

from functools import cache

from tdplay import features, learners, models, players, policies
from tdplay.agents import Agent
from tdplay.games import Game
from tdplay.players import Player


def opponents(game: Game, *, final: bool) -> dict[str, Player]:
    """By name. Those of the `final` matches may be slower than those of a learning curve."""
    names = game.entry.final_opponents if final else game.entry.opponents
    return {name: _novice(game) if name == "novice" else players.by_name(name) for name in names}


@cache
def _novice(game: Game) -> Agent:
    """A small network after a moment's training. It uses no preset, so it is the same each time."""
    agent = Agent(
        game,
        features=features.Unary(),
        model=models.MLP(hidden=(32,), output="identity"),
        learner=learners.LambdaReturn(lam=0.7, optimizer="adam", step_size=0.002),
        policy=policies.Greedy(),
    )
    agent.train(games=3000, progress=False)
    return agent
