"""Training on OpenSpiel's games."""

import pickle
import random

import numpy as np
import pytest

import tdplay
from tdplay.games.user_games._levels import Levels

pyspiel = pytest.importorskip("pyspiel")


@pytest.mark.parametrize("name", ["tic_tac_toe", "mancala", "pig(winscore=10)", "dots_and_boxes"])
def test_a_game_keeps_the_laws_and_trains(name):
    game = tdplay.game(f"open_spiel:{name}")
    assert game is tdplay.game(pyspiel.load_game(name))
    tdplay.check_game(game, 2)
    agent = tdplay.Agent(game)
    agent.train(games=5, progress=False)
    assert pickle.loads(pickle.dumps(agent)).game is game


@pytest.mark.parametrize("name", ["mancala", "oware", "go(board_size=4)"])
def test_different_observations_stay_different(name):
    game, rng, seen = tdplay.game(f"open_spiel:{name}"), random.Random(1), {}
    for _ in range(20):
        position = game.start()
        while position.outcome is None:
            observation = game.state(position).observation_tensor(position.mover)
            assert seen.setdefault(game.cells(game.state(position)), observation) == observation
            position = position.play(rng.choice(position.legal_moves()))


def test_numbers_beyond_the_levels_stay_different():
    levels = Levels(np.array([0.0, 1, 2, 4]), np.array([4, np.nan]), room=100)
    observations = [[count, flag] for count in (*range(30), 0.5, -1) for flag in (0, 1, 2)]
    cells = np.array([levels.cells(observation) for observation in observations])
    assert len(np.unique(cells, axis=0)) == len(observations)
    assert (cells < levels.states).all()


def test_scores_are_scaled_and_for_the_right_side():
    game, rng = tdplay.game("open_spiel:backgammon(scoring_type=full_scoring)"), random.Random(0)
    position = game.start()
    while position.outcome is None:
        rolls = position.chances()
        position = rng.choice(rolls)[0] if rolls else position.play(position.legal_moves()[0])
    assert position.outcome == pytest.approx(game.state(position).returns()[position.mover] / 3)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("kuhn_poker", "hidden information"),
        ("matrix_rps", "take turns"),
        ("pig(players=9)", "9 players"),
        ("tic_tac_to", "tic_tac_toe"),
        ("hex(size=3)", "cannot load"),
    ],
)
def test_other_games_are_refused(name, reason):
    with pytest.raises(ValueError, match=reason):
        tdplay.game(f"open_spiel:{name}")


@pytest.mark.parametrize(
    ("name", "shape", "states", "symmetries"),
    [
        ("othello", (8, 8), 3, 4),
        ("breakthrough", (8, 8), 3, 2),
        ("connect_four", (6, 7), 3, 2),
        ("gomoku(size=7)", (7, 7), 3, 8),
        ("go(board_size=5)", (5, 5), 3, 8),
        ("hex(board_size=5)", (5, 5), 9, 1),
    ],
)
def test_planes_become_a_grid(name, shape, states, symmetries):
    game = tdplay.game(f"open_spiel:{name}")
    view = game.view("board")
    assert (view.shape, view.states[0], len(view.symmetries)) == (shape, states, symmetries)
    assert isinstance(tdplay.Agent(game).config.model, tdplay.models.Patterns)
    state = game.state(game.start())
    for _ in range(6):
        state = state.child(state.legal_actions()[0])
        for viewer in (0, 1):
            plain = game.rules.board.cells(np.float32(state.observation_tensor(viewer)), viewer)
            assert list(game.rules.cells(state, viewer)) == [*plain, 0]


def test_each_side_sees_its_own_pieces_alike():
    rules = tdplay.game("open_spiel:breakthrough").rules
    assert rules.cells(rules.start(), 0) == rules.cells(rules.start(), 1)


def test_planes_that_break_their_pattern_stay_different():
    planes = tdplay.game("open_spiel:tic_tac_toe").rules.board
    tensors = np.random.default_rng(0).choice(np.float32([0, 1, 0.5]), (200, 27))
    tensors[:, 3:] = tensors[0, 3:]
    seen = {tuple(planes.cells(tensor, 0)) for tensor in tensors}
    assert len(seen) == len(np.unique(tensors, axis=0))
