"""2048, against OpenSpiel's rules and the Numba example, and from training to its report."""

import random

import numpy as np
import pytest

import tdplay
from agents import randomize, trained
from own_games import EXAMPLES
from tdplay import features, players
from tdplay.export.templates.dice import Game2048

GAME = tdplay.game("2048")


def board(text):
    return GAME.position(f'@"{text}"')


def tiles(position):
    return [0 if tile == "." else int(tile) for tile in str(position).split()[:16]]


def random_line(game, seed):
    rng, position = random.Random(seed), game.start()
    while position.outcome is None:
        yield position
        rolls = position.chances()
        position = (
            rng.choice(rolls)[0] if rolls else position.play(rng.choice(position.legal_moves()))
        )
    yield position


@pytest.mark.parametrize(
    ("row", "slid", "paid"),
    [
        ("2,2,2,2", [4, 4, 0, 0], 8),
        ("2,2,4,.", [4, 4, 0, 0], 4),
        (".,4,4,4", [8, 4, 0, 0], 8),
        ("2,.,.,2", [4, 0, 0, 0], 4),
        ("32768,32768,65536,65536", [65536, 131072, 0, 0], 196608),
    ],
)
def test_tiles_merge_once_and_pay(row, slid, paid):
    after = board(row + "/0,0,0,0" * 3).play("left")
    assert (tiles(after)[:4], after.scores) == (slid, (paid,))


def test_the_rules_are_open_spiels():
    spiel = pytest.importorskip("pyspiel").load_game("2048")
    rng = random.Random(0)
    for _ in range(10):
        theirs, ours = spiel.new_initial_state(), GAME.start()
        while not theirs.is_terminal():
            assert ours.outcome is None
            if theirs.is_chance_node():
                rolls = {tuple(tiles(each)): (each, chance) for each, chance in ours.chances()}
                expected = {
                    tuple(theirs.child(action).observation_tensor(0)): chance
                    for action, chance in theirs.chance_outcomes()
                }
                assert {key: chance for key, (_, chance) in rolls.items()} == pytest.approx(
                    expected
                )
                theirs.apply_action(rng.choice(theirs.legal_actions()))
                ours, _ = rolls[tuple(theirs.observation_tensor(0))]
            else:
                moves = {theirs.action_to_string(a).lower(): a for a in theirs.legal_actions()}
                # OpenSpiel can overlook a move that only merges a tile which the last move made.
                assert set(ours.legal_moves()) >= set(moves)
                for overlooked in set(ours.legal_moves()) - set(moves):
                    assert ours.play(overlooked).scores > ours.scores
                ours = ours.play(move := rng.choice(list(moves)))
                theirs.apply_action(moves[move])
        assert ours.scores == tuple(theirs.returns())
        assert all(ours.play(move).scores > ours.scores for move in ours.legal_moves())


def test_it_keeps_the_laws():
    tdplay.check_game(2048, games=5)


def test_one_new_tile_in_ten_is_a_four():
    data = tdplay.record(GAME, games=100)
    sums = [np.where(cells, 2.0**cells, 0).sum(axis=1) for cells in (data.state, data.next_state)]
    added = (sums[0][1:] - sums[1][:-1])[~data.terminated[:-1]]
    assert set(added) == {2, 4} and (added == 4).mean() == pytest.approx(0.1, abs=0.012)
    assert data.reward.sum() == data.results.sum()


def test_positions_read_back_and_stay_short():
    for position in random_line(GAME, seed=1):
        assert GAME.position(position.notation) == GAME.position(str(position)) == position
        assert len(position.notation) < 400


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2,2", "16 tiles"),
        ("3" + ",0" * 15, "not a tile"),
        ("262144" + ",0" * 15, "not a tile"),
        ("0" + ",0" * 15, "empty"),
        ("2" + ",2" * 15 + "?", "too many"),
    ],
)
def test_a_bad_board_is_refused(text, message):
    with pytest.raises(ValueError, match=message):
        board(text)


@pytest.mark.parametrize(
    ("view", "real", "shown"),
    [
        ("downgraded", [2048, 512, 2], [2048, 512, 2]),
        ("downgraded", [4096, 512, 2], [2048, 512, 2]),
        ("downgraded", [8192, 2048, 512, 128], [2048, 1024, 512, 128]),
        ("downgraded", [16384, 8192, 8192, 256, 64], [2048, 1024, 1024, 256, 64]),
        ("downgraded", [4096, 2048, 1024, 512, 256, 4], [4096, 2048, 1024, 512, 256, 4]),
        (
            "downgraded",
            [2**n for n in range(17, 7, -1)],
            [2**15] * 2 + [2**n for n in range(15, 7, -1)],
        ),
        ("capped", [65536, 8192, 2], [32768, 8192, 2]),
    ],
)
def test_a_view_shrinks_large_tiles_in_the_core_and_in_programs(view, real, shown):
    real, shown = (np.pad(each, (0, 16 - len(each))) for each in (real, shown))
    cells = [np.log2(np.maximum(each, 1)).astype(int).tolist() for each in (real, shown)]
    each_cell = features.NTuples(tuples=[[cell] for cell in range(16)], symmetric=False, view=view)
    assert (each_cell.encode([board(",".join(map(str, real)))])[0] % 16).tolist() == cells[1]
    assert Game2048(view).cells((cells[0],)) == cells[1]


@pytest.fixture(scope="module")
def agent():
    rows_and_squares = features.NTuples(tuples=[[0, 1, 2, 3], [4, 5, 6, 7], [0, 1, 4, 5]])
    return trained(tdplay.Agent(GAME, features=rows_and_squares), games=1500)


def test_the_default_learns_on_shared_weights():
    agent = tdplay.Agent("2048")
    report = agent.train(games=2000, threads=2, progress=False)
    assert (report.threads, report.games) == (2, 2000)
    assert agent.evaluate(50).mean > 5 * tdplay.evaluate(players.Random(), 50, game=GAME).mean


def test_threads_play_by_the_weights_that_they_learn():
    """The model is small enough to copy. A player that never improved would last 120 moves."""
    rows = features.NTuples(tuples=[[0, 1, 2, 3], [4, 5, 6, 7], [0, 1, 4, 5]])
    report = tdplay.Agent(GAME, features=rows).train(games=1000, threads=2, progress=False)
    assert report.steps / report.games > 300


def test_a_report_counts_the_tiles(agent):
    played, data = agent.evaluate(20, seed=3), tdplay.record(agent, games=20, seed=3)
    highest = np.array([max(tiles(recorded.positions[-1])) for recorded in data])
    assert played.returns.tolist() == data.results.tolist()
    assert played.lengths.sum() == data.steps
    assert played.reached == {
        2**n: (highest >= 2**n).mean() for n in range(1, 18) if highest.max() >= 2**n
    }
    assert f"{highest.max()}: " in str(played) and "mean score" in str(played)
    assert agent.evaluate(20, seed=3, threads=1).returns.tolist() == played.returns.tolist()


def test_search_scores_more(agent):
    assert agent.evaluate(30, depth=2).mean > 1.2 * agent.evaluate(200).mean


def plain_expectimax(agent, position, depth):
    if depth == 1:
        return agent.analyze(position)

    def value(after):
        return (after.scores[0] - position.scores[0]) + sum(
            chance * max(plain_expectimax(agent, rolled, depth - 1).values())
            for rolled, chance in after.chances()
            if rolled.outcome is None
        )

    return {move: value(position.play(move)) for move in position.legal_moves()}


def test_a_search_that_meets_positions_again_gives_the_plain_means_of_todays_weights():
    agent = tdplay.Agent(GAME, features=features.NTuples(tuples=[[0, 1, 2], [4, 5, 9]]))
    position = board("2,4,8,16/4,8,16,32/2,2,.,64/.,.,4,128")
    for scale in (0.01, 0.03):
        randomize(agent, scale)
        expected = plain_expectimax(agent, position, 3)
        assert agent.analyze(position, depth=3) == pytest.approx(expected, abs=0.01)


def test_the_general_default_reads_each_end_of_each_block():
    """Up to symmetry, 2 by 3 blocks have two places, and so do 2 by 4 ones. One of those has ends
    that are alike.
    """
    pytest.importorskip("numba")
    tuples = tdplay.Agent(f"{EXAMPLES}/twenty48.py:game").config.features.tuples
    assert list(map(len, tuples)) == [5] * 7
    assert {(0, 1, 2, 4, 5), (1, 2, 4, 5, 6), (0, 1, 2, 3, 4)} < set(tuples)


def test_the_numba_example_has_the_same_rules_and_learns():
    pytest.importorskip("numba")
    game = tdplay.game(f"{EXAMPLES}/twenty48.py:game")
    tdplay.check_game(game, games=2)
    for ours, theirs in zip(random_line(GAME, 0), random_line(game, 0), strict=True):
        assert tiles(ours) == [tile and 2**tile for tile in game.state(theirs)[:16].tolist()]
        assert (ours.scores, ours.legal_moves()) == (theirs.scores, theirs.legal_moves())
    played = trained(tdplay.Agent(game), games=2000).evaluate(50)
    assert played.mean > 6000 and played.capped == 0


def test_a_network_gets_the_cells_and_not_the_presets_tuples():
    agent = trained(tdplay.Agent(GAME, model=tdplay.models.MLP()), games=1500)
    assert agent.evaluate(50).mean > 1.5 * tdplay.playouts(GAME, 200).mean_scores[0]
