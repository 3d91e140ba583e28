"""tdplay play"""

from typing import Annotated

from typer import Argument, Option

from tdplay.agent import Agent
from tdplay.cli._shared import PLAYER_HELP, GameOption, console, game_for
from tdplay.games import Position
from tdplay.players import Player, native_player
from tdplay.runs import load_player

_HELP = "Type a move, or hint, undo or quit."
_MARKS = {"X": "bold red", "O": "bold yellow"}  # by seat


def play(
    agent: Annotated[str, Argument(help=PLAYER_HELP)],
    seat: Annotated[
        int, Option(min=0, max=1, metavar="0|1", help="You move first (0) or second (1).")
    ] = 0,
    start: Annotated[str | None, Option(metavar="POSITION", help="Start here.")] = None,
    game: GameOption = None,
) -> None:
    """Play against an agent in the terminal."""
    opponent = load_player(agent)
    rules = game_for(game, opponent)
    # Refuses now a player that cannot play this game, and not after the person's first move.
    rules._native.player(native_player(opponent, rules))
    position = rules.start() if start is None else rules.position(start)
    print(f"You are {list(_MARKS)[seat]}. {_HELP}")
    _play_game(position, opponent, seat)


def _play_game(position: Position, opponent: Player, seat: int) -> None:
    earlier_turns: list[Position] = []
    while position.outcome is None:
        if position.mover != seat:
            move = opponent.move(position)
            print(f"\nYour opponent plays {move}.")
            position = position.play(move)
            continue
        _show(position)
        chosen = _take_turn(position, opponent, earlier_turns)
        if chosen is None:
            return
        position = chosen
    _show(position)
    score = position.outcome if position.mover == seat else -position.outcome
    print("You win!" if score > 0 else "You lose." if score < 0 else "A draw.")


def _take_turn(position: Position, adviser: Player, earlier: list[Position]) -> Position | None:
    """The position after the person's move or undo, or None if they leave."""
    while True:
        try:
            text = input("Your move: ").strip()
        except (EOFError, KeyboardInterrupt):
            print()
            return None
        match text.lower():
            case "quit" | "q" | "exit":
                return None
            case "hint" | "h":
                print(_hint(position, adviser))
            case "undo" | "u":
                if earlier:
                    return earlier.pop()
                print("There is no move to undo.")
            case "" | "help" | "?":
                print(f"{_HELP} The moves are {' '.join(position.legal_moves())}.")
            case _:
                try:
                    after = position.play(text)
                except ValueError as error:
                    print(f"{error}. {_HELP}")
                else:
                    earlier.append(position)
                    return after


def _hint(position: Position, adviser: Player) -> str:
    if not isinstance(adviser, Agent):
        return f"Try {adviser.move(position)}."
    ranked = sorted(adviser.analyze(position).items(), key=lambda item: -item[1])
    values = ", ".join(f"{move}: {value:+z.2f}" for move, value in ranked)
    return f"Try {adviser.move(position)}. Values for you: {values}"


def _show(position: Position) -> None:
    screen = console()
    board = screen.render_str(f"\n{position}\n")
    for mark, style in _MARKS.items():
        board.highlight_words([mark], style)
    screen.print(board)
