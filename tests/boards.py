"""Positions to test on, and their cells worked out in plain Python from the moves alone."""

import random
from functools import cache

import numpy as np

import tdplay

TICTACTOE = tdplay.game("tictactoe")
CONNECT4 = tdplay.game("connect4")
CHECKERS = tdplay.game("checkers")
BACKGAMMON = tdplay.game("backgammon")
VIEWS = [(TICTACTOE, "board"), (CONNECT4, "board"), (CONNECT4, "playable"), (CONNECT4, "threats")]
GRID_GAMES = [
    "othello",
    "breakthrough(size=5)",
    "gomoku(size=6)",
    "hex(size=5)",
    "ultimate-tictactoe",
    "connect4(columns=10,rows=3,connect=3)",
]
# Every built-in game for two, on a small board where it has a choice.
SMALL_GAMES = [
    "tictactoe",
    "connect4",
    "checkers",
    "backgammon",
    "backgammon-one-point",
    *GRID_GAMES,
]
STATES = {"board": 3, "playable": 4, "threats": 7}


def random_game(game, seed):
    """Every position of one game, the first and the last included, with any dice rolled."""
    rng = random.Random(seed)
    line = [game.start()]
    while line[-1].outcome is None:
        if rolls := line[-1].chances():
            line[-1], _ = rng.choice(rolls)
        line.append(line[-1].play(rng.choice(line[-1].legal_moves())))
    return line


@cache
def unfinished_positions(game, games=4):
    return [position for seed in range(games) for position in random_game(game, seed)[:-1]]


def successors(position):
    return [position.play(move) for move in position.legal_moves()]


def played(position, moves):
    for move in moves:
        position = position.play(move)
    return position


def next_ply(positions):
    return {child for position in positions for child in successors(position)}


@cache
def all_tictactoe():
    positions, ply = [], {TICTACTOE.start()}
    while ply:
        positions += ply
        ply = next_ply(ply)
    return positions


@cache
def minimax(position):
    if position.outcome is not None:
        return position.outcome
    return max(-minimax(child) for child in successors(position))


def _would_make_four(grid, column, row, side):
    def run(across, up):
        x, y, length = column + across, row + up, 0
        while 0 <= x < 7 and 0 <= y < 6 and grid[x, y] == side:
            x, y, length = x + across, y + up, length + 1
        return length

    return any(run(x, y) + run(-x, -y) >= 3 for x, y in [(1, 0), (0, 1), (1, 1), (1, -1)])


def grid(position, view="board"):
    """The cells, shaped as the board. The side to move is 1 and its opponent 2."""
    moves = [int(move) - 1 for move in position.notation]
    sides = [1 + (len(moves) - ply) % 2 for ply in range(len(moves))]
    if position.game is TICTACTOE:
        cells = np.zeros(9, int)
        cells[moves] = sides
        return cells.reshape(3, 3)
    discs = np.zeros((7, 6), int)
    for column, side in zip(moves, sides, strict=True):
        discs[column, np.count_nonzero(discs[column])] = side
    cells = discs.copy()
    for column, row in np.argwhere(discs == 0) if view != "board" else ():
        if row == 0 or discs[column, row - 1]:
            cells[column, row] = 3
        elif view == "threats":
            threats = sum(side for side in (1, 2) if _would_make_four(discs, column, row, side))
            cells[column, row] = 3 + threats if threats else 0
    return cells


def images(cells):
    """The cells under each symmetry of their board, flattened."""
    if cells.shape == (3, 3):
        turned = [np.rot90(side, turns) for side in (cells, cells.T) for turns in range(4)]
    else:
        turned = [cells, cells[::-1]]
    return [tuple(image.ravel().tolist()) for image in turned]
