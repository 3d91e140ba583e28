"""The pattern network, against NumPy and finite differences, and wherever a model is used."""

import numpy as np
import pytest

import tdplay
from agents import randomize, scripted_agent, small_agent, teach, trained
from boards import TICTACTOE, played, random_game, successors, unfinished_positions
from own_games import KALAH, PIG
from pattern_reference import PatternNetwork
from tdplay import learners, players, policies
from tdplay.features import NTuples, OneHot, Unary
from tdplay.fitting import MovePredictor
from tdplay.models import MLP, Linear, Patterns

SMALL = Patterns((9, 5), "tanh", channels=16, length=3)
SIDED = OneHot(per_side=True)


def patterned(game, features=SIDED, model=SMALL, **parts):
    agent = small_agent("patterns", game, features=features, model=model, **parts)
    randomize(agent, scale=0.1)
    return agent


@pytest.mark.parametrize(
    ("game", "features", "model"),
    [
        ("tictactoe", OneHot(), SMALL),
        ("othello", SIDED, Patterns((9,), channels=48)),
        ("breakthrough(size=5)", SIDED, Patterns((7, 3), "gated", channels=16, length=5)),
        ("hex(size=2)", SIDED, SMALL),
        ("gomoku(size=9)", OneHot(), Patterns((5,), channels=16, length=9)),
        ("ultimate-tictactoe", Unary(per_side=True), Patterns((5,), output="outcomes")),
        ("connect4(columns=9,rows=1,connect=3)", SIDED, Patterns((5,), length=1)),
        ("connect4(columns=3,rows=5,connect=3)", Unary(), Patterns((5,))),
        ("connect4", OneHot(view="threats"), Patterns((5,), channels=16)),
        ("checkers", OneHot(view="threats", per_side=True), SMALL),
        ("backgammon", Unary(view="measured"), SMALL),
        (KALAH, Unary(per_side=True), SMALL),
        (PIG, OneHot(), SMALL),
    ],
    ids=lambda part: part[-20:] if isinstance(part, str) else "",
)
def test_moves_score_as_whole_positions_do_in_numpy(game, features, model):
    agent = patterned(game, features, model)
    network = PatternNetwork(agent)
    positions = [p for p in random_game(agent.game, seed=0) if p.legal_moves()]
    if model.output == "outcomes":
        positions = positions[:20]  # before the rules can exclude an outcome
    for position in positions[:: len(positions) // 8 + 1]:
        expected = [
            network.value(child) * (1 if child.mover == position.mover else -1)
            for child in successors(position)
        ]
        assert list(agent.analyze(position).values()) == pytest.approx(expected, abs=1e-4)


def slopes(network, function):
    """Of `function()` along one random direction for each array, by central differences."""
    rng = np.random.default_rng(1)
    for name, array in network.weights.items():
        direction = rng.normal(size=array.shape)
        array += 1e-7 * direction
        above = function()
        array -= 2e-7 * direction
        slope = (above - function()) / 2e-7
        array += 1e-7 * direction
        yield name, direction, slope


@pytest.mark.parametrize(
    ("learner", "activation", "output"),
    [
        (learners.MonteCarlo, "tanh", "identity"),
        (learners.MonteCarlo, "gated", "logistic"),
        (learners.MonteCarlo, "relu", "outcomes"),
        (learners.TD, "tanh", "tanh"),
    ],
)
def test_a_step_follows_the_gradient(learner, activation, output):
    model = Patterns((17,), activation, output, batch_size=1, channels=48)
    settings = learner(step_size=1, optimizer="sgd", discount=0.8)
    agent = scripted_agent(settings, features=SIDED, model=model)
    before, network = randomize(agent), PatternNetwork(agent)
    inputs = network.inputs(TICTACTOE.position("14257"))
    after = teach(agent, "76", start="1425").weights()
    for name, direction, slope in slopes(network, lambda: network.loss(inputs, 0.8)):
        assert abs(slope) > 1e-4
        assert np.vdot(before[name] - after[name], direction) == pytest.approx(slope, abs=1e-3)


def test_traces_carry_the_gradients_of_earlier_positions():
    """With small steps, online TD(1) adds up to the Monte Carlo update."""

    def change(kind, *lam):
        learner = kind(*lam, step_size=1e-3, optimizer="sgd", exploration="learn")
        model = Patterns((9,), "tanh", batch_size=1, channels=16)
        agent = scripted_agent(learner, features=SIDED, model=model)
        before = randomize(agent, scale=0.1)
        return {k: w - before[k] for k, w in teach(agent, "142576").weights().items()}

    online = change(learners.TD, 1)
    for name, expected in change(learners.MonteCarlo).items():
        np.testing.assert_allclose(online[name], expected, atol=0.05 * abs(expected).max())


@pytest.mark.parametrize("threads", [1, 2, 4])
def test_threads_sum_the_same_gradient(threads):
    games, step_size = 4000, 1e-5
    agent = patterned(
        TICTACTOE,
        model=Patterns((17,), "tanh", "identity", batch_size=96, channels=16),
        learner=learners.MonteCarlo(step_size=step_size, optimizer="sgd"),
        policy=policies.Greedy(),
    )
    network, start = PatternNetwork(agent), TICTACTOE.position("1523746")
    inputs = network.inputs(start.play(agent.move(start)))
    after = trained(agent, games=games, starts=[start], threads=threads).weights()
    moved = {name: (network.weights[name] - after[name]) / step_size for name in after}
    samples = moved["output.bias"].item() / network.output(inputs)
    assert 0.7 * games < samples < 1.01 * games  # the last few wait for a whole round
    for name, direction, slope in slopes(network, lambda: network.loss(inputs, 0)):
        mean = moved[name] / samples
        assert np.vdot(mean, direction) == pytest.approx(slope, abs=0.1 * np.linalg.norm(mean))


def by_patterns_alone(game):
    agent = patterned(game, OneHot(), Patterns((9,), "tanh", channels=16, length=5))
    weights = agent.weights()
    agent.set_weights({name: 0 * weights[name] for name in ("places.weight", "layer0.weight")})
    agent.set_weights({"gains.weight": np.ones_like(weights["gains.weight"])})
    return agent


@pytest.mark.parametrize(
    ("game", "line", "image", "is_symmetry"),
    [
        ("gomoku(size=6)", "a1 b3 c2 c3", "a1 c2 b3 c3", True),
        ("gomoku(size=6)", "a1 b3 c2 c3", "f1 d2 e3 d3", True),
        ("hex(size=5)", "a1 b3 c2 c3", "e5 d3 c4 c3", True),
        ("hex(size=5)", "a1 b3 c2 c3", "e1 d3 c2 c3", False),
        ("connect4(rows=5)", "1 2 2 4", "7 6 6 4", True),
        ("gomoku", "g7 h8 g8", "h8 i9 h9", True),  # a shift, far from the edges
    ],
)
def test_images_of_a_pattern_share_its_row(game, line, image, is_symmetry):
    agent = by_patterns_alone(game)
    one, other = (
        agent.analyze(played(agent.game.start(), moves[:-1]))[moves[-1]]
        for moves in (line.split(), image.split())
    )
    assert (one == pytest.approx(other, abs=1e-5)) == is_symmetry


def test_no_other_rows_are_tied():
    """By Burnside's lemma, 3^9 blocks have 2,862 classes under the square's symmetries."""
    network = PatternNetwork(patterned(TICTACTOE))
    first = network.first[4, 4]
    assert len(set(network.row_of_number[first : first + 3**9])) == 2862


@pytest.mark.parametrize("game", ["othello", "breakthrough(size=5)", "hex(size=4)"])
def test_search_is_minimax_over_the_network(game):
    agent = patterned(game, learner=learners.LambdaReturn())
    network, position = PatternNetwork(agent), unfinished_positions(agent.game)[3]
    expected = max(
        min(network.value(reply) for reply in successors(child)) for child in successors(position)
    )
    assert agent.search(position, depth=2).best.value == pytest.approx(expected, abs=1e-3)


def test_it_fits_recorded_games_and_moves():
    games = tdplay.record(players.MCTS(30), game="hex(size=4)", games=150, threads=1)
    agent = tdplay.Agent(games.game, model=SMALL)
    agent.fit(games, epochs=10)
    assert agent.weights()["patterns.weight"].any()
    assert tdplay.match(agent, players.Random(), games=100).score > 0.7
    predictor = MovePredictor(games.game, model=SMALL)
    predictor.fit(games, epochs=5)
    assert predictor.accuracy(games) > 1.3 * tdplay.fitting.accuracy(players.Random(), games)


@pytest.mark.parametrize(("taught", "learnt"), [(SMALL, MLP((32,))), (Linear(), SMALL)])
def test_it_teaches_and_is_taught(taught, learnt):
    teacher = small_agent(features=OneHot(), model=taught)
    randomize(teacher, scale=0.15)
    student = tdplay.distill(teacher, learnt, games=300, epochs=30)
    ours, theirs = (
        [value for p in unfinished_positions(TICTACTOE) for value in agent.analyze(p).values()]
        for agent in (teacher, student)
    )
    assert type(student.config.model) is type(learnt)
    assert np.corrcoef(ours, theirs)[0, 1] > 0.9


def test_it_needs_inputs_by_cell():
    with pytest.raises(ValueError, match="'one-hot' or 'unary'"):
        tdplay.Agent("othello", features=NTuples(), model=SMALL)
    with pytest.raises(ValueError, match="'planes' features"):
        tdplay.Agent("CartPole-v1", model=SMALL)
    with pytest.raises(ValueError, match="channels"):
        Patterns(channels=20)
