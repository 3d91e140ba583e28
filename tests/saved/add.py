"""Adds agents in the current file format. From tests/: python -m saved.add"""

import copy
import json
from pathlib import Path

from agents import small_agent, trained
from tasks import cart_agent
from tdplay import TaskAgent, features, learners, models, optimizers, policies
from tdplay.agents._agent_file import FORMAT
from tdplay.callbacks import Every


def values_at(agent, case):
    """A case is a position's notation, or an observation in JSON."""
    if isinstance(agent, TaskAgent):
        return agent.values(json.loads(case)).tolist()
    return agent.analyze(agent.game.position(case))


def add(name, agent, cases=("", "5", "41", "3745", "12653")):
    path = Path(__file__).with_name(f"v{FORMAT.version}-{name}.safetensors")
    if path.exists():
        return
    agent.save(path)
    expected = {
        "games": agent.games,
        "steps": agent.steps,
        "games_left": copy.deepcopy(agent).resume(progress=False).games,
        "values": {case: values_at(agent, case) for case in cases},
    }
    path.with_suffix(".json").write_text(json.dumps(expected, indent=1) + "\n")


if __name__ == "__main__":
    add("table", trained(small_agent("table"), games=5000))
    add("ntuples", trained(small_agent("ntuples", "connect4"), games=2000))
    stop = [Every(lambda agent, report: True, games=200)]
    add("mlp-unfinished", trained(small_agent("mlp-replay", "connect4"), games=300, callbacks=stop))

    checkers = small_agent(
        game="checkers",
        features=features.OneHot(view="threats"),
        model=models.Linear(),
        learner=learners.LambdaReturn(
            step_size=0.02, tactics=True, patience=20, search=learners.Search(2, learn="leaf")
        ),
        policy=policies.Softmax(0.1, epsilon=0.05, random_start=4),
    )
    fens = ["B:W21-32:B1-12", "W:W26:B22,23,14,15", "W:WK3,18,27:B5,10,K30"]
    add("checkers", trained(checkers, games=300), fens)

    backgammon = small_agent(
        game="backgammon",
        features=features.Tesauro(),
        model=models.MLP((4,), "sigmoid", "outcomes"),
        learner=learners.LambdaReturn(step_size=0.005, optimizer="sgd"),
        policy=policies.Greedy(),
    )
    rolled = ["4HPwATDgc/ABMA:65", "4P8PAAAmAAAAAA:21"]
    add("backgammon", trained(backgammon, games=300), rolled)

    gated = small_agent(
        game="backgammon",
        features=features.Unary(view="measured"),
        model=models.MLP((3, 4), "gated", "identity"),
        learner=learners.LambdaReturn(optimizer=optimizers.Adam(shrinkage=4)),
        policy=policies.Greedy(),
    )
    add("gated", trained(gated, games=300), rolled)

    observations = ["[0, 0, 0, 0]", "[0.3, -0.5, 0.05, 1.0]", "[-0.1, 0.4, -0.1, -0.8]"]
    add("tiles", trained(cart_agent("traces"), games=200), observations)
    add("dqn-unfinished", trained(cart_agent("dqn"), games=210, callbacks=stop), observations)
