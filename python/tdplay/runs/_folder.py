"""Creates, reopens and trains a run folder."""

import itertools
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from tdplay import games, players
from tdplay._backends.training import DivergenceError, Report, Unit
from tdplay._engines import is_command
from tdplay._metrics.rows import Row, read_rows
from tdplay._util.guards import sole_use, stop_requests
from tdplay._util.system import PathLike, write_atomically
from tdplay._util.visibility import HidesInternals, internal
from tdplay.agents import Agent, TaskAgent, load
from tdplay.agents._loading import AGENT, load_agent, load_player
from tdplay.agents._training import Hook
from tdplay.envs import Env
from tdplay.models import Table
from tdplay.runs._measuring import Metrics
from tdplay.runs._settings import (
    PARTS,
    Layer,
    RunSettings,
    budget_in,
    engine_named_again,
    first_difference,
    game_in,
    names_code,
    read_layer,
    resolve,
    subject,
)

CONFIG = "config.toml"
METRICS = "metrics.csv"
CURVE = "curve.png"
# The agent is deleted first, so that it is never found beside another run's settings.
_FILES = (AGENT, METRICS, CURVE, CONFIG)
_FINISHED = re.compile(r"finished-\d+-[a-z]+-(\d+)-steps\.safetensors")


class RunFolder(metaclass=HidesInternals):
    """A run that this process has to itself. `create` and `reopen` make one."""

    def __init__(self, path: Path, settings: RunSettings, agent: Agent) -> None:
        self.path = path
        self.settings = settings
        self.agent = agent
        self.train_arguments = _train_arguments(settings)

    def word_for(self, unit: str) -> str:
        """A task's games are called episodes."""
        return "episodes" if unit == "games" and isinstance(self.agent, TaskAgent) else unit

    @property
    def remaining(self) -> float:
        """What is left of the budget, in its own unit."""
        spent: float = getattr(self.agent, self.settings.unit)
        return max(0, self.settings.goal - spent)

    def train(
        self, *, callbacks: Sequence[Hook] = (), progress: bool = True, curve: bool = True
    ) -> None:
        """Spends the rest of the budget. Ctrl-C saves, and then raises KeyboardInterrupt."""
        metrics = Metrics(self.path / METRICS, self.settings, self.agent)
        if self.remaining:
            try:
                self._train_and_save(metrics, callbacks, progress)
            except DivergenceError as error:
                kept = self.path / AGENT
                fate = (
                    f"The last good checkpoint is {kept}" if kept.exists() else "Nothing is saved"
                )
                raise DivergenceError(f"{error}. {fate}") from None
        metrics.catch_up(self.agent)
        if curve and find_spec("matplotlib"):
            from tdplay.plotting import save_curve

            save_curve(read_metrics(self.path), self.path / CURVE, title=self.settings.game)

    def _train_and_save(self, metrics: Metrics, callbacks: Sequence[Hook], progress: bool) -> None:
        with stop_requests() as stop:
            # Metrics come before checkpoints: a spare row can be dropped, a lost one not made up.
            checkpoints = _Checkpoints(self.path / AGENT)
            hooks: list[Hook] = [metrics, checkpoints, *callbacks, lambda *_: stop.made]
            budget: dict[str, Any] = {self.settings.unit: self.remaining}
            try:
                metrics.catch_up(self.agent)
                self.agent.train(
                    **budget, **self.train_arguments, callbacks=hooks, progress=progress
                )
                stop.may_interrupt = False
            except KeyboardInterrupt:
                stop.made = True
            self.agent.save(self.path / AGENT)
        if stop.made:
            raise KeyboardInterrupt

    @internal
    def take_budget(self, unit: Unit, total: float, extend: bool) -> None:
        """A budget counts from the start of the run, so no command adds to it twice."""
        settings, spent = self.settings, getattr(self.agent, unit)
        # Runs of 0.1.0 were extended by an amount, and resumed with that amount.
        if unit == settings.unit and total in (settings.goal, None if extend else settings.added):
            return
        if settings.added and total <= spent and not (extend or self.remaining):
            return  # the command of a budget that was finished earlier
        had = f"{settings.goal:,.15g} {self.word_for(settings.unit)}"
        if self.remaining:
            raise ValueError(
                f"cannot resume {self.path} with a new budget until it has finished its {had}: "
                "leave the budget out"
            )
        if not extend or total <= spent:
            raise ValueError(
                f"{self.path} has finished its {had}. To train it further, give --extend "
                f"(extend=True in Python) and a total above {spent:,.15g} {self.word_for(unit)}"
            )
        counts = f"{self.agent.games}-{self.word_for('games')}-{self.agent.steps}-steps"
        self.agent.save(self.path / f"finished-{counts}.safetensors")
        self.settings = replace(settings, unit=unit, goal=total, added=total - spent)

    @internal
    def write_settings(self) -> None:
        write_atomically(self.path / CONFIG, msgspec.toml.encode(self.settings.to_dict()))


class _Checkpoints:
    """Saves often while a run is young, and never for more than a twentieth of the time."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._due = time.monotonic() + 1

    def __call__(self, agent: Agent, report: Report) -> None:
        started = time.monotonic()
        if started >= self._due and agent.can_resume:
            agent.save(self._path)
            now = time.monotonic()
            self._due = now + max(1, 20 * (now - started), min(report.seconds / 4, 300))


@contextmanager
def create(path: PathLike | None, *layers: Layer, overwrite: bool = False) -> Iterator[RunFolder]:
    """Starts a run in `path`, or else in a new numbered folder under `runs`.

    Each layer holds settings as config.toml does, and beats those before it.
    """
    settings, agent = _with_new_agent(resolve(*layers))
    run = RunFolder(Path(path or "runs"), settings, agent)
    _rehearse(run)
    if run.path.exists() and not run.path.is_dir():
        raise NotADirectoryError(f"{run.path} is a file, and a run needs a folder")
    run.path.mkdir(parents=True, exist_ok=True)
    if not path:
        run.path = _new_numbered_folder(
            run.path, agent.name if games.is_code(settings.game) else settings.game
        )
    with sole_use(run.path):
        files = [*(run.path / name for name in _FILES), *finished_agents(run.path).values()]
        if not overwrite and any(file.exists() for file in files):
            raise FileExistsError(
                f"{run.path} already holds a run: continue it with --resume, "
                "replace it with --overwrite, or choose another folder"
            )
        for file in files:
            file.unlink(missing_ok=True)
        _remove_drafts(run.path)
        run.write_settings()
        yield run


@contextmanager
def reopen(path: PathLike, *layers: Layer, extend: bool = False) -> Iterator[RunFolder]:
    """Opens a run at its last checkpoint. The layers must agree with its settings.

    Only `threads` may change. With `extend`, their budget is a finished run's new total, and the
    finished agent is kept among `finished_agents`.
    """
    folder = Path(path)
    if not (folder / CONFIG).is_file():
        raise FileNotFoundError(f"there is no run to resume in {folder}: it has no {CONFIG}")
    with sole_use(folder):
        settings = _saved_settings(folder, layers)
        if layers:
            settings = _agreed(folder, settings, layers)
        run = RunFolder(folder, *_with_saved_agent(folder, settings))
        if budget := budget_in(*layers):
            run.take_budget(*budget, extend)
        elif extend:
            raise ValueError(f"to extend {folder}, give its new total of seconds, games or steps")
        _remove_drafts(folder)
        if run.remaining:
            run.write_settings()
        yield run


def finished_agents(folder: PathLike) -> dict[int, Path]:
    """The agents that a run had each time it was extended, by their steps, earliest first."""
    names = (_FINISHED.fullmatch(file.name) for file in Path(folder).glob("finished-*"))
    return dict(sorted((int(name[1]), Path(folder, name[0])) for name in names if name))


def read_metrics(folder: PathLike) -> list[Row]:
    """The rows of a run's metrics.csv."""
    return read_rows(Path(folder) / METRICS)


def _train_arguments(settings: RunSettings) -> dict[str, Any]:
    """The arguments of `Agent.train`, but for the budget."""
    return {
        "threads": settings.threads,
        "opponent": None
        if settings.opponent is None
        else load_player(settings.opponent, settings.game),
        "seat": settings.seat,
        "starts": settings.starts,
    }


def _rehearse(run: RunFolder) -> None:
    """One step of a stand-in finds the faults that only training would, before any is written."""
    agent = run.agent
    if isinstance(agent, TaskAgent):
        stand_in = Agent(agent.env, preset=agent.config)
    else:
        stand_in = Agent(agent.game, model=Table(megabytes=0.01), policy=agent.config.policy)
    stand_in.train(steps=1, **run.train_arguments, progress=False)


def _saved_settings(folder: Path, layers: Sequence[Layer]) -> RunSettings:
    """A game or an opponent that is code comes from the caller's layers, never from the folder."""
    saved = read_layer(folder / CONFIG)
    given = game_in(*layers)
    game = {"game": given} if "game" not in saved and names_code(given) else {}
    return resolve(saved, game, engine_named_again(saved, *layers))


def _with_new_agent(settings: RunSettings) -> tuple[RunSettings, Agent]:
    """The settings with every default filled in, and an untrained agent."""
    agent = Agent(settings.game, preset=settings.config, seed=settings.seed)
    opponent = settings.opponent
    if opponent is not None and not is_command(opponent):
        opponent = players.name_of(load_player(opponent, settings.game)) or str(
            Path(opponent).resolve()
        )
    return replace(settings, config=agent.config, opponent=opponent), agent


def _with_saved_agent(folder: Path, settings: RunSettings) -> tuple[RunSettings, Agent]:
    if not (folder / AGENT).exists():
        return _with_new_agent(settings)
    wanted = subject(settings.game)
    agent = (
        load(folder / AGENT, env=wanted) if isinstance(wanted, Env) else load_agent(folder, wanted)
    )
    # Gymnasium has several spellings of one name, such as "Taxi" and "Taxi-v4".
    name = settings.game if agent.name == wanted.name else agent.name
    saved = replace(settings, game=name, seed=agent.seed, config=agent.config)
    if difference := first_difference(saved.to_dict(), settings.to_dict()):
        raise ValueError(f"{folder / AGENT} does not match {CONFIG} beside it: {difference}")
    return settings, agent


def _agreed(folder: Path, saved: RunSettings, layers: Sequence[Layer]) -> RunSettings:
    """The saved settings, with the threads that the layers ask for."""
    base = saved.to_dict()
    for layer in layers:
        if (game := layer.get("game", saved.game)) != saved.game:
            raise ValueError(f"cannot resume {folder}: its game is {saved.game!r}, not {game!r}")
        if "preset" in layer:
            base = {name: value for name, value in base.items() if name not in PARTS}
    asked, _ = _with_new_agent(resolve(base, *layers))
    saved = replace(saved, threads=asked.threads)
    asked = replace(asked, unit=saved.unit, goal=saved.goal, added=saved.added)
    if difference := first_difference(saved.to_dict(), asked.to_dict()):
        raise ValueError(f"cannot resume {folder}: {difference}")
    return saved


def _new_numbered_folder(parent: Path, name: str) -> Path:
    game = re.sub(r"[^\w.-]", "-", name)  # as in ALE/Pong-v5
    numbers = (folder.name.removeprefix(f"{game}-") for folder in parent.glob(f"{game}-*"))
    last = max((int(number) for number in numbers if number.isdecimal()), default=0)
    candidates = (parent / f"{game}-{number}" for number in itertools.count(last + 1))
    while True:
        with suppress(FileExistsError):  # another process was quicker
            (folder := next(candidates)).mkdir()
            return folder


def _remove_drafts(folder: Path) -> None:
    """Removes what a process that was killed while writing left behind."""
    for name in (*_FILES, "finished-*"):
        for draft in folder.glob(f".{name}.*.tmp"):
            draft.unlink()
