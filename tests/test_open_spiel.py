"""The rules, against an independent implementation."""

import random
import re

import pytest

import tdplay
from boards import CHECKERS, successors
from checkers_boards import pieces_of

pyspiel = pytest.importorskip("pyspiel")

THEIR_NAMES = {"tictactoe": "tic_tac_toe", "connect4": "connect_four"}


@pytest.mark.parametrize("name", THEIR_NAMES)
def test_random_games_agree_move_by_move(name):
    rng, their_game, results = random.Random(0), pyspiel.load_game(THEIR_NAMES[name]), set()
    for _ in range(1500):
        ours, theirs = tdplay.game(name).start(), their_game.new_initial_state()
        while not theirs.is_terminal():
            assert (ours.outcome, ours.mover) == (None, theirs.current_player())
            assert ours.legal_moves() == [str(action + 1) for action in theirs.legal_actions()]
            action = rng.choice(theirs.legal_actions())
            ours = ours.play(str(action + 1))
            theirs.apply_action(action)
        assert (ours.outcome, ours.legal_moves()) == (theirs.returns()[ours.mover], [])
        assert "".join(str(ours).lower().split()).startswith("".join(str(theirs).split()))
        results.add(theirs.returns()[0])
    assert results == {-1, 0, 1}


def cell(row, column):
    return f"{chr(ord('a') + column)}{row + 1}"


def their_turns(name, state, size):
    """The actions of each whole turn, by our name for it."""
    turns = {}
    for action in state.legal_actions():
        text = state.action_to_string(action)
        if name == "breakthrough":  # its first player starts at the top
            turns[re.sub(r"\d", lambda rank: str(size + 1 - int(rank[0])), text[:4])] = [action]
        elif name == "connect4":
            turns[str(action + 1)] = [action]
        elif text.startswith("Choose"):
            rest = their_turns(name, state.child(action), size)
            turns |= {move: [action, *more] for move, more in rest.items()}
        elif name == "ultimate-tictactoe":
            board, row, column = map(int, re.findall(r"\d", text))
            turns[cell(board // 3 * 3 + row, board % 3 * 3 + column)] = [action]
        else:
            turns["pass" if text == "pass" else cell(*divmod(action, size))] = [action]
    return turns


@pytest.mark.parametrize(
    ("name", "theirs", "size", "games"),
    [
        ("othello", "othello", 8, 40),
        ("ultimate-tictactoe", "ultimate_tic_tac_toe", 9, 30),
        *(
            (f"breakthrough(size={n})", f"breakthrough(rows={n},columns={n})", n, 10)
            for n in (6, 8, 9)
        ),
        *((f"gomoku(size={n})", f"gomoku(size={n})", n, 150 // n) for n in (5, 8, 15)),
        *((f"hex(size={n})", f"hex(board_size={n})", n, 600 // n**2) for n in (2, 5, 11, 19)),
        *(
            (
                f"connect4(columns={c},rows={r},connect={k})",
                f"connect_four(columns={c},rows={r},x_in_row={k})",
                c,
                40,
            )
            for c, r, k in [(4, 4, 4), (5, 8, 3), (12, 7, 5)]
        ),
    ],
)
def test_grid_games_agree_turn_by_turn(name, theirs, size, games):
    rng, their_game = random.Random(0), pyspiel.load_game(theirs)
    for _ in range(games):
        ours, state = tdplay.game(name).start(), their_game.new_initial_state()
        while not state.is_terminal():
            turns = their_turns(name.partition("(")[0], state, size)
            assert (ours.outcome, ours.mover) == (None, state.current_player())
            assert sorted(ours.legal_moves()) == sorted(turns), ours.notation
            ours = ours.play(move := rng.choice(list(turns)))
            for action in turns[move]:
                state.apply_action(action)
        assert (ours.outcome, ours.legal_moves()) == (state.returns()[ours.mover], [])


def their_pieces(state):
    """OpenSpiel draws the first player at the bottom, so its board is ours turned round."""
    rows = [row[1:] for row in str(state).splitlines()[:8]]
    dark = "".join(row[1 - number % 2 :: 2] for number, row in enumerate(rows))
    names = {"o": "b", "8": "B", "+": "w", "*": "W"}
    return {32 - place: names[mark] for place, mark in enumerate(dark) if mark != "."}


def whole_turns(state):
    """OpenSpiel makes each jump an action of its own."""
    for action in state.legal_actions():
        child = state.child(action)
        if child.current_player() == state.current_player():
            yield from whole_turns(child)
        else:
            yield child


def test_checkers_turns_have_the_same_results():
    rng, their_game, turns, wins = random.Random(0), pyspiel.load_game("checkers"), 0, 0
    for _ in range(100):
        ours, theirs = CHECKERS.start(), their_game.new_initial_state()
        # The two have different rules for draws, so a game stops at either's.
        while not theirs.is_terminal() and ours.outcome != 0:
            expected = {frozenset(their_pieces(s).items()): s for s in whole_turns(theirs)}
            results = [(frozenset(pieces_of(p).items()), p) for p in successors(ours)]
            assert len(results) == len(expected)
            assert dict(results).keys() == expected.keys(), ours.notation
            pieces, ours = rng.choice(results)
            theirs = expected[pieces]
            turns += 1
        if any(theirs.returns()):
            assert ours.outcome == theirs.returns()[ours.mover]
            wins += 1
    assert turns > 5000
    assert wins > 80
