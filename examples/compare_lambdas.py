"""Which λ learns Connect-4 fastest? Trains a small n-tuple network with each, and compares them."""

import tdplay
from tdplay.callbacks import Evaluate

opponent = tdplay.players.MCTS(simulations=50)

print("Score against", opponent, "after each 2,000 games")
for lam in (0.0, 0.6, 1.0):
    agent = tdplay.Agent(
        "connect4",
        features=tdplay.features.NTuples(count=30, length=5, view="playable"),
        model=tdplay.models.Linear(),
        learner=tdplay.learners.LambdaReturn(lam=lam),
        policy=tdplay.policies.EpsilonGreedy(0.1),
        seed=0,
    )
    evaluate = Evaluate(opponent, match_games=100, games=2_000)
    agent.train(games=10_000, callbacks=[evaluate], progress=False)
    print(f"λ = {lam}:", *(f"{point.result.score:4.0%}" for point in evaluate.history))
