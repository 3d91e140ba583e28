"""Published counts of positions and games."""

import pytest

import tdplay
from boards import CHECKERS, CONNECT4, SMALL_GAMES, TICTACTOE, all_tictactoe, next_ply, successors
from tdplay.features import StateKeys


def test_tictactoe_positions():
    positions = all_tictactoe()
    assert len(positions) == 5478
    assert sum(position.outcome is None for position in positions) == 4520
    assert len(set(StateKeys(symmetric=False).encode(positions))) == 5478
    assert len(set(StateKeys().encode(positions))) == 765


def test_tictactoe_games_and_their_chances_under_random_play():
    reached = {position: [0, 0.0] for position in all_tictactoe()} | {TICTACTOE.start(): [1, 1.0]}
    games, chances = [0, 0, 0], [0.0, 0.0, 0.0]
    for position, (paths, chance) in reached.items():
        children = successors(position)
        for child in children:
            reached[child][0] += paths
            reached[child][1] += chance / len(children)
        if not children:
            result = 1 - position.mover if position.outcome else 2
            games[result] += paths
            chances[result] += chance
    assert games == [131_184, 77_904, 46_080]
    assert chances == pytest.approx([0.584921, 0.288095, 0.126984], abs=1e-6)


def test_connect4_positions_by_ply():
    """OEIS A212693."""
    ply, counts = {CONNECT4.start()}, []
    for _ in range(8):
        ply = next_ply(ply)
        counts.append(len(ply))
    assert counts == [7, 49, 238, 1120, 4263, 16_422, 54_859, 184_275]


def test_perft():
    tictactoe = [1, 9, 72, 504, 3024, 15_120, 54_720, 148_176, 200_448, 127_872, 0]
    assert [tdplay.perft(TICTACTOE.start(), depth) for depth in range(11)] == tictactoe
    connect4 = [1, 7, 49, 343, 2401, 16_807, 117_649, 823_536, 5_673_234]
    assert [tdplay.perft(CONNECT4.start(), depth) for depth in range(9)] == connect4


def test_checkers_perft():
    """OEIS A133046."""
    counts = [7, 49, 302, 1469, 7361, 36_768, 179_740, 845_931, 3_963_680, 18_391_564, 85_242_128]
    assert [tdplay.perft(CHECKERS.start(), depth) for depth in range(1, 12)] == counts


@pytest.mark.parametrize(
    ("game", "counts"),
    [
        ("othello", [4, 12, 56, 244, 1396, 8200, 55_092, 390_216, 3_005_288]),  # OEIS A124004
        ("breakthrough", [22, 484, 11132, 256036, 6182818]),  # Fairy-Stockfish 11.1's `go perft`
    ],
)
def test_perft_of_other_games(game, counts):
    start = tdplay.game(game).start()
    assert [tdplay.perft(start, depth + 1) for depth in range(len(counts))] == counts


def test_playouts_are_uniform():
    result = tdplay.playouts(TICTACTOE, games=200_000)
    shares = [n / result.games for n in (result.first_wins, result.second_wins, result.draws)]
    assert shares == pytest.approx([0.584921, 0.288095, 0.126984], abs=0.005)
    assert result.steps / result.games == pytest.approx(7.626, abs=0.02)


@pytest.mark.parametrize("game", SMALL_GAMES)
def test_playouts_follow_the_seed(game):
    def totals(seed):
        result = tdplay.playouts(game, 1000, seed)
        return result.steps, result.first_wins

    assert totals(1) == totals(1) != totals(2)
