"""tdplay analyze"""

from typing import Annotated

from typer import Argument, Option

from tdplay.agents import GameAgent
from tdplay.cli._board import show
from tdplay.cli._shared import (
    DepthOption,
    GameOption,
    MoneyOption,
    SearchThreadsOption,
    SecondsOption,
    print_table,
    searching_player,
)
from tdplay.games import Position
from tdplay.players import Searching
from tdplay.search import Analysis


def analyze(
    agent: Annotated[str, Argument(help="An agent file, a run folder or material:N.")],
    position: Annotated[str | None, Argument(help="By default, the opening position.")] = None,
    game: GameOption = None,
    depth: DepthOption = None,
    seconds: SecondsOption = None,
    threads: SearchThreadsOption = None,
    dice: Annotated[str | None, Option(metavar="31", help="The roll, in backgammon.")] = None,
    cube: Annotated[
        bool,
        Option(
            "--cube", help="Allow for backgammon's cube. Before the roll, say whether to double."
        ),
    ] = False,
    money: MoneyOption = False,
) -> None:
    """Show the value of every move in a position, and the main line."""
    player = searching_player(agent, depth, seconds, game, threads=threads)
    if not isinstance(player, Searching):
        raise ValueError(f"{agent} does not value moves: give an agent or material:N")
    root = player.game.start() if position is None else player.game.position(position, money=money)
    if dice is not None:
        root = _rolled(root, dice)
    if root.outcome is not None:
        raise ValueError("the game is over in this position, so there is no move to analyze")
    if cube:
        return _with_cube(player, root)
    if root.chances():
        how = "them, as in --dice 31" if root.game.entry.is_backgammon else "a position after them"
        raise ValueError(f"the dice are still to be rolled: give {how}")
    analysis = player.search(root)
    show(root)
    print(f"Values for the side to move, at depth {analysis.depth}:")
    print_table(_rows(analysis))
    print("Main line:", ", ".join(analysis.best.line))


def _with_cube(player: Searching, root: Position) -> None:
    if not isinstance(agent := player.agent, GameAgent):
        raise ValueError("the cube needs a backgammon agent")
    if root.chances():
        found = agent.cube(root, depth=player.depth or 2)
        equities = {
            "no double": found.no_double,
            "double, take": found.double_take,
            "double, pass": found.double_pass,
        }
        verdict = (
            f"{'Double' if found.double else 'No double'}, {'take' if found.take else 'pass'}."
        )
    else:
        equities = agent.backend.cubeful_values(root, player.depth, player.seconds, player.threads)
        verdict = f"Best: {next(iter(equities))}"
    show(root)
    print(f"Equities for each unit of the cube, which is at {root.cube.value} ({root.cube.owner}):")
    print_table([[choice, f"{equity:+z.3f}"] for choice, equity in equities.items()])
    print(verdict)


def _rolled(position: Position, dice: str) -> Position:
    faces = [face for face in dice if face not in "-, "]
    if not all(map(str.isdecimal, faces)):
        raise ValueError(f"--dice takes a digit for each die, as in 31, not {dice!r}")
    return position.roll(*map(int, faces))


def _rows(analysis: Analysis) -> list[list[str]]:
    names = (name.replace("_", "-").upper() for name in analysis.best.outcomes or ())
    rows = [["MOVE", "VALUE", *names]]
    for candidate in analysis.candidates:
        chances = (f"{chance:z6.1%}" for chance in (candidate.outcomes or {}).values())
        rows.append([candidate.move, f"{candidate.value:+z.3f}", *chances])
    return rows
