"""Train a game's default preset from nothing for each budget and seed, and judge each agent.

The presets anneal over their budget, so a point of a curve is a run of its own, not a checkpoint.
"""

import tempfile
from collections.abc import Collection, Generator, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import tdplay
from bench.protocols import PROTOCOLS, SEEDS, Measure, Protocol, Trial, seeds_needed
from bench.store import Run, Store, run_name
from bench.training import THREADS, train_into
from tdplay.runs import load_agent

QUICK_BUDGETS = (1, 3, 10)


@dataclass(frozen=True)
class Settings:
    """How long to train, from which seeds, and how much of each protocol to run."""

    seconds: tuple[float, ...] = ()
    seed_count: int | None = None
    first_seed: int = 0
    full: bool = False
    data: Path | None = None
    games: int | None = None
    measures: Mapping[str, int | None] = field(default_factory=dict)
    """Those chosen by name, each with any number of games of its own."""
    reuse: bool = False
    older_python: Path | None = None
    numba_games: tuple[str, ...] = ()

    def seeds(self, usual: int = SEEDS) -> range:
        return range(self.first_seed, self.first_seed + (self.seed_count or usual))


class Step(NamedTuple):
    """One agent to train, and the games or positions for each of its measures."""

    game: str
    seconds: float
    seed: int
    measures: dict[str, int]


def is_called(measure: str, name: str) -> bool:
    return name in (measure, measure.partition("-")[0], "all")


def plan(game: str, settings: Settings) -> list[Step]:
    """List the runs, or raise ValueError if a measure lacks its data."""
    protocol = PROTOCOLS[game]
    budgets = settings.seconds or (protocol.budgets if settings.full else QUICK_BUDGETS)
    return [
        Step(game, seconds, seed, _measures(protocol, seconds, settings))
        for seconds in dict.fromkeys(budgets)
        for seed in settings.seeds(seeds_needed(seconds))
    ]


def _measures(protocol: Protocol, seconds: float, settings: Settings) -> dict[str, int]:
    measures = protocol.measures
    usable = [name for name, each in measures.items() if settings.data or each.file is None]
    has_target = any(seconds in each.targets for each in measures.values())
    chosen: dict[str, int | None]
    if settings.measures:
        chosen = {
            measure: games
            for name, games in settings.measures.items()
            for measure in (usable if name == "all" else measures)
            if is_called(measure, name)
        }
    elif settings.full and (settings.seconds or has_target):
        chosen = dict.fromkeys(
            name
            for name in usable
            if not measures[name].shorter_by or seconds in measures[name].targets
        )
    else:
        chosen = dict.fromkeys(next(g for g in protocol.curves if set(g) <= set(usable)))

    counts = {}
    for name, games in chosen.items():
        measure = measures[name]
        if measure.file and not ((file := _file(measure, settings)) and file.is_file()):
            raise ValueError(f"{name} needs --data, a folder with {measure.file}")
        usual = measure.games
        if not (settings.full or settings.seconds):
            usual = min(usual, protocol.quick_games)
        counts[name] = games or settings.games or usual
        if measure.file:  # A file has no more positions than the protocol's.
            counts[name] = min(counts[name], measure.games)
    return counts


def _file(measure: Measure, settings: Settings) -> Path | None:
    return settings.data / measure.file if settings.data and measure.file else None


def carry_out(
    step: Step, settings: Settings, store: Store, fresh: Collection[str]
) -> Iterator[tuple[str, str]]:
    """Store the agent and then each figure, and yield a run's name and a line about each.

    The runs named in `fresh` were made by this invocation, and are not trained again.
    """
    row, seconds, seed, measures = step
    game = PROTOCOLS[row].game or row

    def trained(seconds: float) -> Generator[tuple[str, str], None, tdplay.Agent]:
        name = run_name(row, seconds, seed)
        is_stored = name in store.read().runs and store.agent_file(name).is_file()
        if not (is_stored and (settings.reuse or name in fresh)):
            with tempfile.TemporaryDirectory(dir=store.folder, prefix=".training") as folder:
                file = Path(folder, "agent.safetensors")
                cost = train_into(file, game, seed=seed, threads=THREADS, seconds=seconds)
                store.put_run(Run(row, seconds, seed, cost), file)
            yield name, f"trained for {cost.games:,} games, in {cost.peak_memory_mb:.0f} MB"
        return load_agent(store.agent_file(name), game)

    agent = yield from trained(seconds)
    name = run_name(row, seconds, seed)
    for key, games in measures.items():
        measure, figure = PROTOCOLS[row].measures[key], store.read().runs[name].figures.get(key)
        if figure is None or figure.games < games:
            shorter = None
            if measure.shorter_by:
                shorter = yield from trained(seconds / measure.shorter_by)
            figure = measure.judge(Trial(agent, games, _file(measure, settings), shorter))
            store.put_figure(name, key, figure)
        yield name, f"{key} {figure.value:.{measure.decimals}f} {measure.unit}"
