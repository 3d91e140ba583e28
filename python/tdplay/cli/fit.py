"""tdplay fit"""

import itertools
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from tdplay import experience, fitting, models, players
from tdplay._util.guards import keeping
from tdplay.agents import Agent
from tdplay.cli._output import OverwriteOption, claimed, whole_or_partial
from tdplay.cli._shared import GameOption
from tdplay.config import read_toml
from tdplay.features import OneHot
from tdplay.runs import load_agent

_HELD_OUT = 0.1


def fit(
    data: Annotated[Path, Argument(help="A dataset from tdplay record, or a file of games.")],
    out: Annotated[Path, Option(metavar="FILE", help="Where to write the agent.")],
    game: GameOption = None,
    counted_from: Annotated[
        int | None, Option(metavar="0|1", help="A list of moves' number for the first column.")
    ] = None,
    preset: Annotated[str, Option(metavar="NAME", help="The agent's parts.")] = "default",
    config: Annotated[
        Path | None, Option(metavar="FILE", help="TOML tables that change those parts.")
    ] = None,
    hidden: Annotated[
        list[int] | None, Option(metavar="N", help="An MLP with a layer of N units. Repeatable.")
    ] = None,
    teacher: Annotated[
        Path | None, Option(metavar="AGENT", help="Distil this agent on the data's positions.")
    ] = None,
    moves: Annotated[
        bool, Option("--moves", help="Fit a move predictor, and test it on a tenth of the games.")
    ] = False,
    iterations: Annotated[
        int | None, Option(metavar="N", help="Of fitted Q iteration, for a task.")
    ] = None,
    epochs: Annotated[int | None, Option(metavar="N", help="Passes over the data.")] = None,
    seed: Annotated[int, Option(metavar="N", help="Fixes the weights and the order.")] = 0,
    overwrite: OverwriteOption = False,
) -> None:
    """Learn from recorded games or transitions, without playing."""
    if iterations is not None and (moves or teacher):
        raise ValueError("--iterations is for fitted Q iteration, not for --moves or --teacher")
    model = models.MLP(hidden=tuple(hidden)) if hidden else None

    def fitted() -> Agent | fitting.MovePredictor:
        dataset = _read(data, game, counted_from)
        if moves:
            if (
                teacher
                or config
                or preset != "default"
                or not isinstance(dataset, experience.Games)
            ):
                raise ValueError(
                    "--moves needs games, and takes no --teacher, --preset or --config"
                )
            return _fit_moves(dataset, model, epochs, seed)
        subject = dataset.game if isinstance(dataset, experience.Games) else dataset.spec
        # A default preset's n-tuples would give an MLP millions of inputs.
        plain = model and preset == "default" and isinstance(dataset, experience.Games)
        cells = OneHot() if plain else None
        agent = Agent(subject, preset=preset, features=cells, model=model, seed=seed)
        if config:
            agent = Agent(subject, preset=agent.config.updated(read_toml(config)), seed=seed)
        if teacher:
            student = model if model and not config and preset == "default" else agent
            return fitting.distill(
                load_agent(teacher, game), student, dataset, epochs=epochs, seed=seed
            )
        with keeping(agent):
            report = agent.fit(dataset, iterations=iterations, epochs=epochs)
        print(
            f"Fitted {report.samples:,} samples of {agent.name} in {report.seconds:.1f} s; "
            f"root mean square error {report.error:.3g}"
        )
        return agent

    with claimed(out, overwrite), whole_or_partial(fitted) as (result, stopped):
        path = _unused_name(out) if stopped else out
        result.save(path)
        print(f"Saved {path}")


def _unused_name(out: Path) -> Path:
    """A half-fitted agent never replaces a whole one."""
    others = (out.with_stem(f"{out.stem}-stopped-{number}") for number in itertools.count(1))
    return next(path for path in itertools.chain([out], others) if not path.exists())


def _read(
    path: Path, game: str | None, counted_from: Any
) -> experience.Games | experience.Transitions:
    if path.suffix.lower() not in (".pdn", ".txt", ".csv", ".tsv"):
        return experience.load(path, game=game)
    return experience.read_games(path, game, counted_from=counted_from).games


def _fit_moves(
    games: experience.Games, model: models.MLP | None, epochs: int | None, seed: int
) -> fitting.MovePredictor:
    training, held_out = games.split(1 - _HELD_OUT, seed)
    predictor = fitting.MovePredictor(games.game, model=model, seed=seed)
    options: dict[str, Any] = {} if epochs is None else {"epochs": epochs}
    with keeping(predictor):
        predictor.fit(training, **options)
        accuracy = predictor.accuracy(held_out)
    print(
        f"Predicts {accuracy:.1%} of the moves in {len(held_out):,} held-out "
        f"games; a uniform guess, {fitting.accuracy(players.Random(), held_out):.1%}"
    )
    return predictor
