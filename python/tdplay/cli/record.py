"""tdplay record"""

import random
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from tdplay import _recording, experience, runs
from tdplay import games as games_module
from tdplay._recording import name_players
from tdplay._util.guards import sole_writer
from tdplay.agents import TaskAgent
from tdplay.cli._output import OverwriteOption, claimed, whole_or_partial
from tdplay.cli._shared import GameOption, ThreadsOption, game_for, searching_player
from tdplay.experience._pdn import require_checkers
from tdplay.players import is_name


def record(
    source: Annotated[
        str, Argument(help="A player, a task's agent, or a game or task to play at random.")
    ],
    out: Annotated[
        Path, Option(metavar="FILE", dir_okay=False, help="The dataset, or FILE.pdn for PDN.")
    ],
    opponent: Annotated[str | None, Argument(help="A player; by default, self-play.")] = None,
    games: Annotated[int | None, Option(metavar="N", help="For a game (default: 1,000).")] = None,
    steps: Annotated[int | None, Option(metavar="N", help="For a task (default: 100,000).")] = None,
    epsilon: Annotated[float, Option(metavar="P", help="The share of moves made at random.")] = 0.0,
    seed: Annotated[
        int | None, Option(metavar="N", help="Fixes the play (default: 0, or a new one to append).")
    ] = None,
    game: GameOption = None,
    opening_moves: Annotated[
        int | None, Option(metavar="N", help="Random moves at the start of each game.")
    ] = None,
    threads: ThreadsOption = None,
    append: Annotated[bool, Option("--append", help="Add to the dataset in --out.")] = False,
    overwrite: OverwriteOption = False,
) -> None:
    """Record games, or a task's transitions, into a dataset."""
    as_pdn = out.suffix.lower() == ".pdn"
    if append and (overwrite or as_pdn):
        raise ValueError("--append adds to a dataset: it goes with neither --overwrite nor PDN")
    if seed is None:
        seed = random.randrange(1, 2**48) if append else 0  # the same seed would add the same play
    if games_module.is_game(source):
        source, game = "random", source
    player: Any = source
    if Path(source).exists() or is_name(source) or Path(source).suffix == ".safetensors":
        player = runs.load_player(source, game)
    options: dict[str, Any] = dict(
        epsilon=epsilon, seed=seed, opening_moves=opening_moves, threads=threads
    )
    other = None if opponent is None else searching_player(opponent, None, None, game)
    subject: dict[str, Any]
    if isinstance(player, str | TaskAgent):
        if as_pdn:
            raise ValueError(f"PDN is for checkers, not for {source}")
        options |= dict(steps=100_000 if steps is None else steps, games=games, game=game)
        subject = dict(env=player if isinstance(player, str) else player.spec)
    else:
        rules = game_for(game, *filter(None, (player, other)))
        options |= dict(games=1000 if games is None else games, steps=steps, game=rules)
        subject = dict(game=rules)
        if as_pdn:
            require_checkers(rules)
    if append:
        if out.exists():
            experience.load(out, **subject)  # refuses another game's now, and not after the work
        print(f"Recording with --seed {seed}", flush=True)
    with (
        nullcontext() if append else claimed(out, overwrite, "--append or --overwrite"),
        whole_or_partial(lambda: _recording.record(player, other, **options)) as (dataset, _),
    ):
        if append:
            dataset = _appended(dataset, out, subject)
        elif as_pdn:
            name_players(dataset, (source, opponent or source))
            dataset.write_pdn(out)
        else:
            dataset.save(out)
        print(f"{out} holds {repr(dataset).strip('<>')}")


def _appended(new: Any, path: Path, subject: dict[str, Any]) -> Any:
    """Reads the file only once it is locked, since other commands may have added to it."""
    with sole_writer(path, wait=True):
        whole: Any = new
        if path.exists():
            whole = experience.load(path, **subject)
            whole.append(new)
        whole.save(path)
    return whole
