"""The opponents that a run is measured against: ones that suit its game, and are quick."""

from functools import cache

from tdplay import features, learners, models, players, policies
from tdplay.agent import Agent
from tdplay.games import Game
from tdplay.players import Player


def opponents(game: Game, *, final: bool) -> dict[str, Player]:
    """By name. Those of the `final` matches may be slower than those of a learning curve."""
    if not game.is_built_in:
        # A user's rules may be a thousand times slower than ours.
        names = ["random", *([f"mcts:{10 if game._holds_gil else 100}"] if final else [])]
        return {name: players.by_name(name) for name in names}
    if game.start().chances():
        # Rollouts through dice are slow, and play hardly better than chance.
        return {"random": players.Random(), "novice": _novice(game)}
    if game.name == "checkers":
        names = ["random", "material:2", *(["material:4"] if final else [])]
    else:
        names = ["random", f"mcts:{1000 if final else 200}"]
        names += ["perfect"] if _is_solved(game) else []
    return {name: players.by_name(name) for name in names}


def _is_solved(game: Game) -> bool:
    try:
        players.Perfect().move(game.start())
    except ValueError:
        return False
    return True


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
