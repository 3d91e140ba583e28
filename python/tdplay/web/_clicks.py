"""How clicks on a board add up to a move."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import combinations, pairwise

from tdplay.games import Position
from tdplay.games.drawing import backgammon, checkers, squares, tiles
from tdplay.games.drawing.backgammon import BAR
from tdplay.games.user_games._boards import board_of, path_of
from tdplay.web._steps import Steps

Clicks = tuple[int, ...]
_FROM_LIST = "Choose a move from the list."
_PLACE = "Click where you want to play."


@dataclass(frozen=True)
class Entry:
    """A move that is being entered, or `move` once it is whole."""

    svg: str
    prompt: str = ""
    options: dict[int, Clicks] = field(default_factory=dict)  # the clicks after each spot's
    targets: Clicks = ()  # the spots that take the move further
    held: int | None = None
    move: str | None = None
    direct: dict[int, str] = field(default_factory=dict)  # the spots that are whole moves


def entry(position: Position, clicks: Clicks, last: Position | None = None) -> Entry:
    """Where `clicks` leave the side to move. `last` is the position before the last move."""
    match position.game.entry.clicks:
        case "squares":
            paths = {squares.spots(move): move for move in position.legal_moves()}
            return _cell_by_cell(position, paths, clicks)
        case "changes":
            return _cell_by_cell(position, _paths_by_changes(position), clicks)
        case "arrows":
            paths = {(tiles.DIRECTIONS.index(move),): move for move in position.legal_moves()}
            return replace(
                _cell_by_cell(position, paths, clicks), prompt="Use the arrow keys.", direct={}
            )
        case "path":
            return _square_by_square(position, clicks)
        case "dice":
            return _checker_by_checker(position, clicks, last)
        case None:
            _require(not clicks)
            return Entry(position.svg(), _FROM_LIST)
    options: dict[int, Clicks] = {int(move): (int(move),) for move in position.legal_moves()}
    _require(not clicks or clicks in options.values())
    move = str(clicks[0]) if clicks else None
    direct = {spot: str(spot) for spot in options}
    return Entry(position.svg(), _PLACE, options, tuple(options), move=move, direct=direct)


def trail(before: Position, move: str, seat: int) -> Clicks:
    """The spots that a move touched, on the board as `seat` sees it."""
    if (kind := before.game.entry.clicks) in (None, "arrows"):
        return ()
    if kind == "changes":
        return path_of(board_of(before), board_of(before.play(move)))
    spots = squares.spots(move) if kind == "squares" else _numbers(move)
    turned = kind == "dice" and before.mover != seat
    return tuple(BAR - point for point in spots) if turned else spots


def _numbers(move: str) -> Clicks:
    return tuple(map(int, re.findall(r"\d+", re.sub(r"\(\d\)", "", move))))


def _require(legal: bool) -> None:
    if not legal:
        raise ValueError("those clicks begin no legal move")


def _onward(moves: dict[Clicks, str], clicks: Clicks) -> tuple[dict[int, Clicks], Clicks]:
    """An entry's options and targets, where a move is a path of spots."""
    onward = [path[len(clicks) :] for path in moves if path[: len(clicks)] == clicks]
    _require(bool(onward))
    targets = tuple({rest[0] for rest in onward if rest})
    options: dict[int, Clicks] = {}
    if len(clicks) == 1:
        options = {path[0]: path[:1] for path in moves} | {clicks[0]: ()}
    return options | {spot: (*clicks, spot) for spot in targets}, targets


def _paths_by_changes(position: Position) -> dict[Clicks, str]:
    """A move that the cells do not tell from the others is left to the list."""
    before = board_of(position)
    paths = {
        move: path_of(before, board_of(position.play(move))) for move in position.legal_moves()
    }
    beginnings = Counter(path[:end] for path in paths.values() for end in range(1, len(path) + 1))
    return {path: move for move, path in paths.items() if beginnings[path] == 1}


def _cell_by_cell(position: Position, moves: dict[Clicks, str], clicks: Clicks) -> Entry:
    if not moves:
        _require(not clicks)
        return Entry(position.svg(), _FROM_LIST)
    options, targets = _onward(moves, clicks)
    if max(map(len, moves)) == 1:
        direct = {spot: move for (spot,), move in moves.items()}
        return Entry(position.svg(), _PLACE, options, targets, None, moves.get(clicks), direct)
    prompt, held = ("Pick where it goes.", clicks[0]) if clicks else ("Pick a piece.", None)
    return Entry(position.svg(), prompt, options, targets, held, moves.get(clicks))


def _ways_round(position: Position, move: str) -> set[Clicks]:
    """A king that jumps in a circle takes the same pieces either way, so that is listed once."""
    path = _numbers(move)
    ways = {path}
    for first, last in combinations(range(len(path)), 2):
        if path[first] == path[last]:
            way = (*path[:first], *path[first : last + 1][::-1], *path[last + 1 :])
            with suppress(ValueError):
                if position.play("x".join(map(str, way))) == position.play(move):
                    ways.add(way)
    return ways


def _square_by_square(position: Position, clicks: Clicks) -> Entry:
    moves = {path: move for move in position.legal_moves() for path in _ways_round(position, move)}
    options, targets = _onward(moves, clicks)
    board = checkers.read(position)
    for start, end in pairwise(clicks):
        board[end] = board.pop(start)
        (x0, y0), (x1, y1) = checkers.place(start), checkers.place(end)
        jumped = ((x0 + x1) / 2, (y0 + y1) / 2)
        board = {at: piece for at, piece in board.items() if checkers.place(at) != jumped}
    first = "You must capture." if "x" in position.legal_moves()[0] else "Pick a piece."
    prompt = (first, "Pick where it goes.", "Keep jumping.")[min(len(clicks), 2)]
    svg = checkers.draw(board, turned=position.mover == 0)
    return Entry(svg, prompt, options, targets, clicks[-1] if clicks else None, moves.get(clicks))


def _checker_by_checker(position: Position, clicks: Clicks, last: Position | None) -> Entry:
    steps = Steps(position)
    stage = steps.start
    for step in zip(clicks[::2], clicks[1::2], strict=False):
        _require(step in steps.legal(stage))
        stage = steps.legal(stage)[step]
    legal = steps.legal(stage)
    held = clicks[-1] if len(clicks) % 2 else None
    done = clicks if held is None else clicks[:-1]
    options = {start: (*done, start) for start, _ in legal}
    targets = tuple(options)
    if held is not None:
        _require(held in options)
        targets = tuple(end for start, end in legal if start == held)
        options |= {held: done} | {end: (*clicks, end) for end in targets}
    svg = backgammon.draw(
        stage.board, position.mover, position.mover, stage.dice, None if done else last
    )
    prompt = "Pick a checker." if held is None else "Pick where it goes."
    return Entry(svg, prompt, options, targets, held, None if legal else steps.move(stage))
