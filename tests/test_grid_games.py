"""The games on a labelled grid: their boards as text, as starts, and as drawings."""

import pickle
import random
from xml.etree import ElementTree

import pytest

import tdplay
from agents import trained
from boards import GRID_GAMES, random_game
from tdplay.players import Random
from tdplay.web._clicks import entry, trail

every_game = pytest.mark.parametrize("name", GRID_GAMES)


@every_game
def test_play_goes_on_from_a_board(name, tmp_path):
    game = tdplay.game(name)
    start = game.position(str(random_game(game, seed=0)[3]))
    assert start.mover == 1
    after = start.play(start.legal_moves()[-1])
    assert game.position(after.notation) == pickle.loads(pickle.dumps(after)) == after

    agent = trained(tdplay.Agent(game), games=3, starts=[start])
    agent.save(tmp_path / "agent.safetensors")
    loaded = tdplay.load(tmp_path / "agent.safetensors")
    assert loaded.analyze(start) == agent.analyze(start)

    class Watcher:
        def __init__(self):
            self.seen = []

        def move(self, position):
            self.seen.append(position)
            return position.legal_moves()[0]

    assert tdplay.match(loaded, watcher := Watcher(), games=2, start=start).games == 2
    assert start in watcher.seen


@pytest.mark.parametrize(
    "name",
    ["gomoku(size=26)", "hex(size=19)", "breakthrough(size=16)", "connect4(columns=26,rows=26)"],
)
def test_the_largest_boards_read_back(name):
    """Gomoku's labels then include an o and an x."""
    game = tdplay.game(name)
    position = random_game(game, seed=0)[-1]
    assert game.position(str(position)) == game.position(position.notation) == position


@every_game
def test_a_dataset_keeps_its_game_and_moves(name, tmp_path):
    games = tdplay.record(Random(), game=name, games=3)
    games.save(tmp_path / "games.safetensors")
    loaded = tdplay.experience.load(tmp_path / "games.safetensors")
    assert loaded.game is games.game
    assert [each.moves for each in loaded] == [each.moves for each in games]


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("hex(size=2)", "X . .\nO to move", "4 cells"),
        ("hex(size=2)", "X X\n. .\nO to move", "X moves first"),
        ("hex(size=2)", "X O\nX O\nX to move", "already won"),
        ("connect4(columns=3,rows=2,connect=3)", "X . .\n. . .\nO to move", "above an empty"),
        ("breakthrough(size=5)", "X....\n" + ".....\n" * 3 + "O....\nX to move", "already won"),
        ("ultimate-tictactoe", ".........\n" * 9 + "X to move", "open to play"),
        ("othello", "a1", "turn some over"),
        ("othello", "pass", "pass"),
        ("gomoku", "h8 h8", "taken"),
        ("gomoku", "p1", "a1 to o15"),
        ("breakthrough", "a2a4", "legal moves are"),
        ("ultimate-tictactoe", "e5 a1", "not open"),
    ],
)
def test_an_impossible_position_is_refused(name, text, reason):
    with pytest.raises(ValueError, match=reason):
        tdplay.game(name).position(text)


@every_game
def test_every_piece_is_drawn_and_every_move_can_be_clicked(name):
    position = random.Random(0).choice(random_game(tdplay.game(name), seed=0)[:-1])
    drawing = ElementTree.fromstring(position.svg())
    sides = [piece.get("data-side") for piece in drawing.findall(".//*[@class='piece']")]
    board = str(position).rpartition("\n")[0]
    assert [sides.count(side) for side in "01"] == [board.count(mark) for mark in "XO"]
    spots = {int(spot.get("data-spot")) for spot in drawing.findall(".//*[@data-spot]")}
    for move in position.legal_moves():
        clicks = ()
        for spot in trail(position, move, 0):
            assert spot in spots
            clicks = entry(position, clicks).options[spot]
        assert entry(position, clicks).move == move
