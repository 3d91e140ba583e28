"""The built-in games on a grid, again in Python.

A state is the pieces of the side to move, the other side's, that side, and the last move. The
pieces are a bitboard, with a spare bit after each line of cells so that no shift wraps round.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

State = tuple[int, int, int, Any]


def each_bit(bits: int) -> Iterator[int]:
    while bits:
        yield bits & -bits
        bits &= bits - 1


class Grid:
    """Lines are rows, from row 1. Placing a piece anywhere is the usual move."""

    has_dice = False
    can_win: Any = None

    def __init__(self, lines: int, length: int) -> None:
        self.lines, self.length, self.stride = lines, length, length + 1
        self.places = np.arange(lines)[:, None] * self.stride + np.arange(length)
        self.board = self.bits(self.places)
        self.steps = (1, self.stride - 1, self.stride, self.stride + 1)
        self.seen = [self.places.ravel()] * 2  # by side: the bit of each cell

    @staticmethod
    def bits(places: Any) -> int:
        return sum(1 << place for place in np.ravel(places).tolist())

    def adopted(self, state: State) -> State:
        return state

    def start(self) -> State:
        return 0, 0, 0, 0

    def mover(self, state: State) -> int:
        return state[2]

    def chances(self, state: State) -> list[Any]:
        return []

    def playable(self, state: State) -> int:
        return self.board ^ state[0] ^ state[1]

    def successors(self, state: State) -> list[State]:
        own, other, side, _ = state
        return [(other, own | bit, 1 - side, bit) for bit in each_bit(self.playable(state))]

    def digits(self, state: State) -> tuple[int, ...]:
        """The binary digits of every cell's state."""
        return state[:2]

    def cells(self, state: State) -> Any:
        size = self.lines * self.stride // 8 + 1
        data = b"".join(digit.to_bytes(size, "little") for digit in self.digits(state))
        digits = np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little").reshape(
            -1, 8 * size
        )
        return (1 << np.arange(len(digits))) @ digits[:, self.seen[state[2]]]

    def cell_name(self, bit: int) -> str:
        row, column = divmod(bit.bit_length() - 1, self.stride)
        return f"{chr(ord('a') + column)}{row + 1}"

    def move_name(self, state: State, after: State) -> str:
        return self.cell_name(after[3]) if after[3] else "pass"


class InARow(Grid):
    def __init__(self, lines: int, length: int, connect: int) -> None:
        super().__init__(lines, length)
        self.connect = connect

    def completions(self, own: int) -> int:
        """The cells, taken or not, in which one more piece would make a line."""
        found = 0
        for step in self.steps:
            before, after = [-1], [-1]
            for _ in range(1, self.connect):
                before.append((before[-1] & own) << step)
                after.append((after[-1] & own) >> step)
            for count, run in enumerate(before):
                found |= run & after[-1 - count]
        return found & self.board

    def can_win(self, state: State) -> bool:
        return bool(self.completions(state[0]) & self.playable(state))

    def outcome(self, state: State) -> int | None:
        for step in self.steps:
            run = state[1]
            for _ in range(1, self.connect):
                run &= run >> step
            if run:
                return -1
        return 0 if state[0] | state[1] == self.board else None


class TicTacToe(InARow):
    def __init__(self, view: str) -> None:
        super().__init__(3, 3, 3)

    def move_name(self, state: State, after: State) -> str:
        return str(1 + self.seen[0].tolist().index(after[3].bit_length() - 1))


class Gomoku(InARow):
    def __init__(self, view: str, size: int) -> None:
        super().__init__(size, size, 5)


class Connect(InARow):
    """Here the lines are the columns, each from the bottom."""

    def __init__(self, view: str, columns: int, rows: int, connect: int) -> None:
        super().__init__(columns, rows, connect)
        self.view, self.columns, self.rows = view, columns, rows
        self.bottom = self.bits(self.places[:, 0])
        if (columns, rows, connect) != (7, 6, 4):
            self.seen = [self.places.T.ravel()] * 2

    def playable(self, state: State) -> int:
        return (state[0] + state[1] + self.bottom) & self.board

    def digits(self, state: State) -> tuple[int, ...]:
        """3 is playable. A higher cell that would make a line is 4 for the side to move, 5 for the
        other and 6 for both.
        """
        own, other, *_ = state
        lowest = 0 if self.view == "board" else self.playable(state)
        if self.view != "threats":
            return own | lowest, other | lowest
        higher = self.board ^ own ^ other ^ lowest
        ours, theirs = self.completions(own) & higher, self.completions(other) & higher
        return own | lowest | theirs & ~ours, other | lowest | theirs & ours, ours | theirs

    def move_name(self, state: State, after: State) -> str:
        return str(1 + (after[3].bit_length() - 1) // self.stride)

    def state_of(self, board: list[int], mark: int) -> State:
        """Kaggle lists the cells row by row, from the top left."""
        places, marks = self.places.T[::-1].ravel(), np.array(board)
        return self.bits(places[marks == mark]), self.bits(places[marks == 3 - mark]), mark - 1, 0


class Hex(Grid):
    def __init__(self, view: str, size: int) -> None:
        super().__init__(size, size)
        turned = self.places, self.places.T
        self.seen = [each.ravel() for each in turned]
        self.edges = [(self.bits(each[0]), self.bits(each[-1])) for each in turned]

    def outcome(self, state: State) -> int | None:
        (first, last), stones = self.edges[1 - state[2]], state[1]
        reached, joined = 0, stones & first if stones & last else 0
        while joined != reached:
            reached = joined
            for step in self.steps[:3]:
                joined |= (joined << step | joined >> step) & stones
        return -1 if reached & last else None


class Breakthrough(Grid):
    def __init__(self, view: str, size: int) -> None:
        super().__init__(size, size)
        self.seen = [self.places.ravel(), self.places[::-1].ravel()]
        self.homes = self.bits(self.places[0]), self.bits(self.places[-1])

    def start(self) -> State:
        return self.bits(self.places[:2]), self.bits(self.places[-2:]), 0, 0

    def successors(self, state: State) -> list[State]:
        own, other, side, _ = state
        return [
            (other & ~to, own ^ pawn ^ to, 1 - side, (pawn, to))
            for pawn in each_bit(own)
            for step in self.steps[1:]
            if (to := (pawn >> step if side else pawn << step) & self.board & ~own)
            and (step != self.stride or not to & other)
        ]

    def outcome(self, state: State) -> int | None:
        return -1 if state[1] & self.homes[state[2]] or not state[0] else None

    def move_name(self, state: State, after: State) -> str:
        return "".join(map(self.cell_name, after[3]))


class Othello(Grid):
    def __init__(self, view: str) -> None:
        super().__init__(8, 8)

    def start(self) -> State:
        return self.bits(self.places[[3, 4], [4, 3]]), self.bits(self.places[[3, 4], [3, 4]]), 0, 0

    def runs(self, first: int, other: int) -> Iterator[tuple[int, int]]:
        """In each direction: the other side's discs that follow, and the cells just past them."""
        for step in self.steps:
            for shift in (int.__lshift__, int.__rshift__):
                run, front = 0, first
                while front := shift(front, step) & other:
                    run |= front
                yield run, shift(run, step) & ~other

    def playable(self, state: State) -> int:
        ends = 0
        for _, beyond in self.runs(state[0], state[1]):
            ends |= beyond
        return ends & super().playable(state)

    def successors(self, state: State) -> list[State]:
        own, other, side, _ = state
        found: list[State] = []
        for bit in each_bit(self.playable(state)):
            turned = sum(run for run, beyond in self.runs(bit, other) if beyond & own)
            found.append((other ^ turned, own | turned | bit, 1 - side, bit))
        return found or [(other, own, 1 - side, 0)]

    def outcome(self, state: State) -> int | None:
        own, other, *_ = state
        if self.playable(state) or self.playable((other, own, 0, 0)):
            return None
        lead = bin(own).count("1") - bin(other).count("1")
        return (lead > 0) - (lead < 0)


class Checkers(Grid):
    """A state's last part is the kings and the squares that the last move stood on. The search does
    not know of the draws by repetition and by 40 quiet moves.
    """

    def __init__(self, view: str) -> None:
        super().__init__(4, 8)  # two rows of four squares to a line
        self.seen = [self.places.ravel(), self.places.ravel()[::-1]]
        self.crowning = self.bits(self.seen[1][:4]), self.bits(self.seen[0][:4])

    def start(self) -> State:
        return self.bits(self.seen[0][:12]), self.bits(self.seen[1][:12]), 0, (0, ())

    def neighbours(self, bit: int, side: int, is_king: bool) -> Iterator[tuple[int, int]]:
        """The next square and the one beyond it, in each direction that a piece can go."""
        for step in (4, 5):
            if is_king or side == 0:
                yield bit << step & self.board, bit << 2 * step & self.board
            if is_king or side == 1:
                yield bit >> step & self.board, bit >> 2 * step & self.board

    def jumps(self, state: State, path: tuple[int, ...], taken: int) -> Iterator[Any]:
        own, other, side, (kings, _) = state
        onward = [
            whole
            for over, to in self.neighbours(path[-1], side, bool(kings & path[0]))
            if over & other & ~taken and to & ~(own ^ path[0] | other)
            for whole in self.jumps(state, (*path, to), taken | over)
        ]
        return iter(onward or [(path, taken)] * bool(taken))

    def successors(self, state: State) -> list[State]:
        own, other, side, (kings, _) = state
        moves = [each for bit in each_bit(own) for each in self.jumps(state, (bit,), 0)] or [
            ((bit, to), 0)
            for bit in each_bit(own)
            for to, _ in self.neighbours(bit, side, bool(kings & bit))
            if to & ~(own | other)
        ]
        found: list[State] = []
        for path, taken in moves:
            crown = path[-1] if kings & path[0] else path[-1] & self.crowning[side]
            last = kings & ~(path[0] | taken) | crown, path
            found.append((other ^ taken, own ^ path[0] ^ path[-1], 1 - side, last))
        return found

    def digits(self, state: State) -> tuple[int, ...]:
        own, other, _, (kings, _) = state
        return (own | other) & ~kings, own & kings | other & ~kings, other & kings

    def outcome(self, state: State) -> int | None:
        own, other, side, (kings, _) = state
        can_move = any(
            to & ~(own | other) or (to & other and beyond & ~(own | other))
            for bit in each_bit(own)
            for to, beyond in self.neighbours(bit, side, bool(kings & bit))
        )
        return None if can_move else -1

    def move_name(self, state: State, after: State) -> str:
        places = [bit.bit_length() - 1 for bit in after[3][1]]
        joint = "-" if after[0] == state[1] else "x"
        return joint.join(str(place - place // self.stride + 1) for place in places)


class Ultimate(Grid):
    """A won board is filled with its winner's marks."""

    def __init__(self, view: str) -> None:
        super().__init__(9, 9)
        boards = self.places.reshape(3, 3, 3, 3).swapaxes(1, 2).reshape(9, 9)
        lines = [
            [0, 1, 2],
            [3, 4, 5],
            [6, 7, 8],
            [0, 3, 6],
            [1, 4, 7],
            [2, 5, 8],
            [0, 4, 8],
            [2, 4, 6],
        ]
        self.wins = [self.bits(boards[line]) for line in lines]
        self.small = {  # by cell: its board, that board's lines, and the board it sends play to
            1 << place: (
                self.bits(board),
                [self.bits(board[line]) for line in lines],
                self.bits(sent),
            )
            for board in boards
            for place, sent in zip(board.tolist(), boards)
        }

    def playable(self, state: State) -> int:
        empty = super().playable(state)
        return empty & self.small[state[3]][2] or empty if state[3] else empty

    def successors(self, state: State) -> list[State]:
        found: list[State] = []
        for other, own, side, bit in super().successors(state):
            board, lines, _ = self.small[bit]
            won = board if any(own & line == line for line in lines) else 0
            found.append((other & ~won, own | won, side, bit))
        return found

    def digits(self, state: State) -> tuple[int, ...]:
        return state[0] | self.playable(state), state[1] | self.playable(state)

    def outcome(self, state: State) -> int | None:
        if any(state[1] & line == line for line in self.wins):
            return -1
        return 0 if state[0] | state[1] == self.board else None
