"""The speed rows. A row takes the settings and yields its results."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import tdplay
from bench import experience, older, open_spiel_share, search, sweeps, user_games
from bench.isolation import isolated
from bench.results import Comparison, Result, Score, Target
from bench.timing import Unit, Workload, rate_of_one_batch, rates
from bench.training import train_default
from bench.workloads import bgsage, gymnasium, numpy_bandit, open_spiel, ours, pgx, stable_baselines


@dataclass(frozen=True)
class Settings:
    """How long one repeat lasts, how many there are, how long a DQN run is, and where data is."""

    seconds: float = 1.5
    repeats: int = 3
    dqn_steps: int = 50_000
    data: Path | None = None
    older_commit: str | None = None


@dataclass(frozen=True)
class Race:
    """A row that times our workload and then a peer's, each alone on one core."""

    label: str
    unit: Unit
    our_workload: Workload
    peer: str
    peer_workload: Workload
    target: float

    def __call__(self, settings: Settings) -> Iterator[Result]:
        our_rates, peer_rates = (
            isolated(partial(rates, work, self.unit, settings.seconds, settings.repeats), cores=1)
            for work in (self.our_workload, self.peer_workload)
        )
        yield Comparison(
            self.label, self.unit, our_rates, self.peer, peer_rates, Target(self.target)
        )


def two_threads(settings: Settings) -> Iterator[Result]:
    """Train on the same number of games with one thread and two, and match the two agents."""
    # Sized so that the faster run of each pair lasts about one repeat.
    games = train_default("connect4", seed=0, threads=2, seconds=settings.seconds)[1].games
    one_rates, two_rates, scores = [], [], []
    for seed in range(settings.repeats):
        one, one_cost = train_default("connect4", seed=seed, threads=1, games=games)
        two, two_cost = train_default("connect4", seed=seed, threads=2, games=games)
        one_rates.append(one_cost.games / one_cost.seconds)
        two_rates.append(two_cost.games / two_cost.seconds)
        match = tdplay.match(two, one, games=2000, seed=seed)
        played = match.wins + match.draws + match.losses
        scores.append(100 * (match.wins + match.draws / 2) / played)

    label = "Connect-4 default, two threads"
    yield Comparison(label, "games", two_rates, "one thread", one_rates, Target(1.7))
    # Equal strength is 50%; the margin is for the luck of the training seeds and of the match.
    yield Score(f"Two threads against one, after {games:,} games each", "%", scores, Target(45))


def dqn(settings: Settings) -> Iterator[Result]:
    """One run of each, on RL Zoo's settings."""
    run = ("CartPole-v1", "dqn-zoo", settings.dqn_steps)
    our_rate, peer_rate = (
        isolated(partial(rate_of_one_batch, partial(work, *run), "steps"), cores=1)
        for work in (ours.whole_run, stable_baselines.dqn)
    )
    label = f"DQN 256-256, CartPole, {settings.dqn_steps:,} steps"
    yield Comparison(label, "steps", [our_rate], "Stable-Baselines3", [peer_rate], Target(4))


def gymnasium_overhead(settings: Settings) -> Iterator[Result]:
    """What a default learner adds to the step time of environments that run in Python."""
    for model, names in (
        ("Table", ("FrozenLake-v1", "Taxi-v4")),
        ("Linear model", ("CartPole-v1", "MountainCar-v0")),
    ):
        for name in names:
            job = partial(gymnasium.overheads, name, settings.seconds, settings.repeats)
            added = [100 * share for share in isolated(job, cores=1)]
            label = f"{model} on Gymnasium's {name}"
            yield Score(label, "% added", added, Target(30, ceiling=True))


def python_game(settings: Settings) -> Iterator[Result]:
    """How much of the default agent's training time a Python game's own methods take."""
    for name, file in user_games.PYTHON_GAMES.items():
        job = partial(user_games.shares_in_rules, file, name, settings.seconds, settings.repeats)
        yield Score(f"{name} in Python, in its methods", "%", isolated(job, cores=1), Target(80))


def second_start(settings: Settings) -> Iterator[Result]:
    """What the cache on disk leaves of the time to compile a game."""
    for name, game in user_games.NUMBA_GAMES.items():
        times = [user_games.start_seconds(game) for _ in range(settings.repeats)]
        label = f"{name.title()} for Numba"
        yield Score(f"{label}, first start", "s", [first for first, _ in times], decimals=2)
        shares = [100 * second / first for first, second in times]
        yield Score(f"{label}, second start", "% of the first", shares, Target(20, ceiling=True))


ROWS: dict[str, Callable[[Settings], Iterator[Result]]] = {
    "sweep": lambda _: sweeps.busy_cores(),
    "tictactoe-random": Race(
        "Random tic-tac-toe",
        "games",
        partial(ours.random_play, "tictactoe"),
        "pgx",
        partial(pgx.random_play, "tic_tac_toe", longest_game=9),
        target=10,
    ),
    "connect4-random": Race(
        "Random Connect-4",
        "games",
        partial(ours.random_play, "connect4"),
        "OpenSpiel",
        partial(open_spiel.random_play, "connect_four"),
        target=80,
    ),
    "checkers-random": Race(
        "Random checkers",
        "moves",
        partial(ours.random_play, "checkers", games=20_000),
        "OpenSpiel",
        partial(open_spiel.random_play_from_python, "checkers"),
        target=50,
    ),
    "backgammon-random": Race(
        "Random backgammon",
        "games",
        partial(ours.random_play, "backgammon", games=2000),
        "OpenSpiel",
        partial(open_spiel.random_play, "backgammon", games=50),
        target=30,
    ),
    "tictactoe-table": Race(
        "Tic-tac-toe table, self-play",
        "games",
        partial(ours.self_play, "tictactoe", preset="table"),
        "OpenSpiel Q-learner",
        partial(open_spiel.q_learning, "tic_tac_toe"),
        target=500,
    ),
    "connect4-mlp": Race(
        "Connect-4 MLP 64-64, self-play",
        "moves",
        partial(ours.self_play, "connect4", preset="mlp-64-64"),
        "OpenSpiel DQN",
        partial(open_spiel.dqn, "connect_four", hidden=(64, 64)),
        target=100,
    ),
    "connect4-ntuple": Race(
        "Connect-4 70 8-tuples, self-play",
        "moves",
        partial(ours.self_play, "connect4", preset="ntuple-70x8"),
        "OpenSpiel random play",
        partial(open_spiel.random_play, "connect_four"),
        target=0.5,
    ),
    "backgammon-td0": Race(
        "Backgammon 198-80, TD(0) as the peer",
        "games",
        partial(ours.self_play, "backgammon", preset="td-gammon", lam=0),
        "bgsage TD(0)",
        partial(bgsage.td_zero, hidden=80),
        target=10,
    ),
    "backgammon-td-gammon": Race(
        "Backgammon 198-80, TD(λ) with online traces",
        "games",
        partial(ours.self_play, "backgammon", preset="td-gammon"),
        "bgsage TD(0)",
        partial(bgsage.td_zero, hidden=80),
        target=10,
    ),
    "bandit": Race(
        "ε-greedy, 2,000 runs of the 10-armed testbed",
        "steps",
        partial(ours.epsilon_greedy, 0.1, runs=2000, steps=1000),
        "NumPy, vectorised",
        partial(numpy_bandit.epsilon_greedy, 0.1, runs=2000, steps=1000),
        target=3,
    ),
    "sarsa": Race(
        "SARSA(λ), 10 tilings, MountainCar",
        "steps",
        partial(ours.whole_run, "MountainCar-v0", "sarsa-tiles", steps=200_000),
        "Gymnasium's bare environment",
        partial(gymnasium.bare_steps, "MountainCar-v0"),
        target=20,
    ),
    "numba-game": Race(
        "Connect-4 for Numba, MLP 64-64",
        "moves",
        partial(user_games.connect4_self_play, compiled=True),
        "the built-in game",
        partial(user_games.connect4_self_play, compiled=False),
        target=1 / 3,
    ),
    **{
        f"numba-{name}": Race(
            f"{name.title()} for Numba, the default agent",
            "moves",
            partial(user_games.default_self_play, game),
            "the built-in game",
            partial(user_games.default_self_play, name),
            target=0.6,
        )
        for name, game in user_games.NUMBA_GAMES.items()
    },
    "numba-start": second_start,
    "python-game": python_game,
    "open-spiel": lambda settings: open_spiel_share.scores(settings.seconds, settings.repeats),
    "install": lambda settings: older.install_times(settings.older_commit),
    "pettingzoo": Race(
        "Connect-4 through PettingZoo's interface",
        "steps",
        partial(user_games.pettingzoo_steps, ours=True),
        "PettingZoo's own",
        partial(user_games.pettingzoo_steps, ours=False),
        target=5,
    ),
    "dqn": dqn,
    "gymnasium": gymnasium_overhead,
    "threads": two_threads,
    "search": lambda settings: search.nodes_a_second(settings.seconds, settings.repeats),
    "recording": lambda settings: experience.recording(settings.repeats),
    "reading": lambda settings: experience.reading(settings.data, settings.repeats),
}
