"""Makes the agents that tdplay ships from the longest runs in a folder, and judges them."""

from collections.abc import Iterator
from pathlib import Path

import tdplay
from bench.protocols import PROTOCOLS, Trial
from bench.results import Result, Score
from bench.store import Store
from bench.training import THREADS, train_default
from bench.trials import Settings
from tdplay.agents._shipped import SUFFIX, shipped_form

FOLDER = Path(__file__).parents[1] / "python/tdplay/shipped"
# The games that have no row of their own, and their seconds of training.
_TRAINED_HERE = {"tictactoe": 2, "backgammon-one-point": 60}
_USUAL_BITS, _BITS = 5, {"backgammon": 6, "checkers": 6, "tictactoe": 8, "connect4": 3}
_MOST_ROWS = {"2048": 4_000_000, "connect4": 3_000_000}
_MEASURES = {
    "connect4": ("critical", "first"),
    "checkers": ("timed",),
    "backgammon": ("gnubg",),
    "othello": ("greedy", "timed"),
    "breakthrough": ("greedy", "timed"),
    **dict.fromkeys(("gomoku", "hex", "ultimate-tictactoe", "2048"), ("greedy",)),
}


def scores(settings: Settings) -> Iterator[Result]:
    for name, keys in _MEASURES.items():
        agent, protocol = tdplay.pretrained(name), PROTOCOLS[name]
        for measure in map(protocol.measures.__getitem__, keys):
            file = settings.data / measure.file if settings.data and measure.file else None
            if file or not measure.file:
                figure = measure.judge(Trial(agent, settings.games or measure.games, file))
                label = f"Shipped {protocol.title}: {measure.title}"
                shown = dict(error=figure.error, decimals=measure.decimals)
                yield Score(label, measure.unit, [figure.value], **shown)  # type: ignore[arg-type]


def ship(store: Store, names: list[str]) -> Iterator[str]:
    """The lowest seed breaks ties, so no result has a say in the choice."""
    runs = store.read().runs
    for name in names or tdplay.games.names():
        own = [key for key in runs if runs[key].game == name and store.agent_file(key).is_file()]
        if name in _TRAINED_HERE:
            agent, _ = train_default(name, seed=0, threads=THREADS, seconds=_TRAINED_HERE[name])
        elif own:
            longest = max(own, key=lambda key: (runs[key].seconds, -runs[key].seed))
            agent = tdplay.load(store.agent_file(longest))
        else:
            yield f"{name}: there is no run of it in {store.folder}"
            continue
        data = shipped_form(agent, _BITS.get(name, _USUAL_BITS), _MOST_ROWS.get(name))
        (FOLDER / f"{name}{SUFFIX}").write_bytes(data)
        yield f"{name}: {len(data) / 1e6:.2f} MB, {_cost(agent, tdplay.pretrained(name))}"


def _cost(full: tdplay.GameAgent, shipped: tdplay.GameAgent) -> str:
    if full.game.players == 1:
        return f"mean score {shipped.evaluate(1000).mean:,.0f}"
    return f"scores {tdplay.match(shipped, full, 2000).score:.1%} against the full agent"
