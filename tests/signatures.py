"""A hash of the weights after a short seeded run down each main path.

`python -m signatures`, in this folder, rewrites signatures.json.
"""

import hashlib
import json
from functools import partial
from pathlib import Path

import tdplay
from agents import RECIPES, small_agent, trained
from own_games import EXAMPLES, KALAH, PIG
from piles import PaidPile
from processes import run_python
from tasks import CART_RECIPES, cart_agent
from tdplay import learners, models, players

FILE = Path(__file__).with_name("signatures.json")


def self_play(game, games=40, **parts):
    return trained(tdplay.Agent(game, **parts), games=games)


def from_recipe(recipe, game="connect4", **parts):
    return self_play(game, **RECIPES[recipe] | parts)


def against(opponent):
    return trained(small_agent("ntuples", "connect4"), games=20, opponent=opponent)


def fitted_to_games():
    agent = small_agent("mlp-replay", "connect4")
    agent.fit(tdplay.record(players.Random(), game="connect4", games=40), epochs=2)
    return agent


def fitted_q():
    agent = cart_agent("dqn")
    agent.fit(tdplay.record(cart_agent(), steps=300, epsilon=1.0), iterations=3)
    return agent


PATHS = {
    **{f"recipe {name}": partial(from_recipe, name) for name in RECIPES},
    **{
        f"preset {game} {name}": partial(self_play, game, 20, preset=name)
        for game in ("tictactoe", "connect4", "checkers", "backgammon")
        for name in tdplay.config.presets(game)
    },
    "default for a board": partial(self_play, "othello", 20),
    "preset 2048": partial(self_play, "2048", 5),
    "game for three": partial(self_play, PaidPile(3, dice=True), model=models.MLP()),
    "search targets": partial(
        from_recipe, "ntuples", learner=learners.LambdaReturn(search=learners.Search(2))
    ),
    "against MCTS": partial(against, players.MCTS(20)),
    "against alpha-beta": lambda: against(players.Searching(from_recipe("ntuples"), depth=4)),
    "Python game": partial(self_play, KALAH),
    "Python game with dice": partial(self_play, PIG),
    "Numba game": partial(self_play, f"{EXAMPLES}/connect4.py:game"),
    "fitted to games": fitted_to_games,
    "distilled": lambda: tdplay.distill(
        from_recipe("table", "tictactoe"), models.MLP((8,)), games=40, epochs=2
    ),
    **{
        f"task recipe {name}": lambda name=name: trained(cart_agent(name), steps=1000)
        for name in CART_RECIPES
    },
    **{
        f"task {name}": lambda name=name: trained(tdplay.Agent(tdplay.env(name)), steps=2000)
        for name in ("CartPole-v1", "MountainCar-v0", "Acrobot-v1", "FrozenLake-v1")
    },
    "default for a task": lambda: trained(tdplay.Agent("CartPole-v1", preset="dqn"), steps=2000),
    "Dyna-Q": lambda: trained(tdplay.Agent("dyna-maze", learner=learners.DynaQ()), steps=2000),
    "fitted Q": fitted_q,
}


def signature(agent):
    digest = hashlib.sha256()
    for _, array in sorted(agent.weights().items()):
        digest.update(array.tobytes())
    return digest.hexdigest()[:16]


def on_the_baseline_build():
    code = """
        import json
        from signatures import PATHS, signature
        print(json.dumps({name: signature(run()) for name, run in PATHS.items()}))
    """
    return json.loads(run_python(code, TDPLAY_BUILD="baseline"))


if __name__ == "__main__":
    FILE.write_text(json.dumps(on_the_baseline_build(), indent=2) + "\n")
