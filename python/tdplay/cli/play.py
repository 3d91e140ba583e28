"""tdplay play"""

import random
from contextlib import suppress
from typing import Annotated

from typer import Argument, Option

from tdplay.cli._board import show
from tdplay.cli._shared import (
    PLAYER_HELP,
    DepthOption,
    GameOption,
    MoneyOption,
    SearchThreadsOption,
    SecondsOption,
    game_for,
    searching_player,
)
from tdplay.games import Position
from tdplay.games._turns import Turn, verdict
from tdplay.players import Player, Searching, native_player

_HELP = "Type a move, or hint, undo or quit."
_HINTED_MOVES = 9


def play(
    agent: Annotated[str, Argument(help=PLAYER_HELP)],
    seat: Annotated[int, Option(metavar="N", help="Your seat: 0 moves first.")] = 0,
    start: Annotated[str | None, Option(metavar="POSITION", help="Start here.")] = None,
    game: GameOption = None,
    depth: DepthOption = None,
    seconds: SecondsOption = None,
    threads: SearchThreadsOption = None,
    seed: Annotated[
        int | None, Option(metavar="N", help="Fixes the dice (default: new ones).")
    ] = None,
    web: Annotated[bool, Option("--web", help="Play in a browser.")] = False,
    port: Annotated[
        int | None,
        Option(min=0, max=65535, metavar="N", help="The page's port (default: any free one)."),
    ] = None,
    cube: Annotated[
        bool, Option("--cube", help="On the page, play backgammon with the doubling cube.")
    ] = False,
    money: MoneyOption = False,
) -> None:
    """Play against an agent, in the terminal or in a browser."""
    if (port is not None or cube) and not web:
        raise ValueError(f"{'--cube' if cube else '--port'} needs --web")
    opponent = searching_player(agent, depth, seconds, game, threads=threads)
    rules = game_for(game, opponent)
    rules.checked_seat(seat)
    # Refuses now a player that cannot play this game, and not after the person's first move.
    rules.native.player(native_player(opponent, rules))
    position = rules.start() if start is None else rules.position(start, money=money)
    if web:
        _serve(opponent, position, seat, seed, cube, port or 0)
        return
    seed = random.randrange(10**6) if seed is None else seed
    print(f"You are {rules.entry.marks[seat]}. {_HELP}")
    if rules.start().chances():
        points = "Each side counts points from its own home. " if rules.entry.is_backgammon else ""
        print(f"{points}For these dice again: --seed {seed}")
    _play_game(Turn(position), opponent, seat, seed)


def _serve(
    opponent: Player, start: Position, seat: int, seed: int | None, cube: bool, port: int
) -> None:
    from tdplay.web import Server, Table

    try:
        server = Server(Table(opponent, start, seat, seed, cube), port)
    except OSError as error:
        raise ValueError(f"cannot use port {port}: {error.strerror}") from None
    with server, suppress(KeyboardInterrupt):
        print(f"Open {server.url} to play. Ctrl-C stops.", flush=True)
        server.serve_forever()


def _play_game(turn: Turn, opponent: Player, seat: int, seed: int) -> None:
    earlier: list[Turn] = []
    while (turn := turn.rolled(seed)).position.outcome is None:
        position = turn.position
        dice = "-".join(map(str, position.dice))
        if position.mover != seat:
            move = opponent.move(position)
            action = "cannot move" if move == "pass" else f"plays {move}"
            who = "Your opponent" if position.game.players == 2 else f"Seat {position.mover}"
            print(f"\n{who} {f'rolls {dice} and ' if dice else ''}{action}.")
            turn = turn.play(move)
        elif position.legal_moves() == ["pass"]:
            print(f"\nYou {f'roll {dice} and ' if dice else ''}cannot move.")
            turn = turn.play("pass")
        else:
            show(position)
            if position.game.native.has_rewards():
                print(f"Your score: {position.scores[seat]:,.10g}")
            if (chosen := _take_turn(turn, opponent, earlier)) is None:
                return
            turn = chosen
    show(turn.position)
    print(verdict(turn.position, seat))


def _take_turn(turn: Turn, adviser: Player, earlier: list[Turn]) -> Turn | None:
    """The turn after the person's move or undo, or None if they leave."""
    while True:
        try:
            text = input("Your move: ").strip()
        except EOFError, KeyboardInterrupt:
            print()
            return None
        match text.lower():
            case "quit" | "q" | "exit":
                return None
            case "hint" | "h":
                print(_hint(turn.position, adviser))
            case "undo" | "u":
                if earlier:
                    return earlier.pop()
                print("There is no move to undo.")
            case "" | "help" | "?":
                print(f"{_HELP} The moves are {', '.join(turn.position.legal_moves())}.")
            case _:
                try:
                    after = turn.play(text)
                except ValueError as error:
                    print(f"{error}. {_HELP}")
                else:
                    earlier.append(turn)
                    return after


def _hint(position: Position, adviser: Player) -> str:
    if not isinstance(adviser, Searching):
        return f"Try {adviser.move(position)}."
    analysis = adviser.search(position)
    best = analysis.candidates[:_HINTED_MOVES]
    values = ", ".join(f"{each.move}: {each.value:+z.2f}" for each in best)
    return f"Try {analysis.best.move}. Values for you: {values}"
