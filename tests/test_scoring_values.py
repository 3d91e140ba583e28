"""The values of games for one, two and three, against dynamic programming and by hand."""

import copy

import numpy as np
import pytest

import tdplay
from agents import trained
from own_games import EXAMPLES
from piles import STONES, PaidPile, Pile, compiled_pile, decisions, exact, exact_moves, worth
from tdplay import features, learners, models, players, policies

PILES = [
    kind(count, dice) for kind in (Pile, PaidPile) for count in (1, 2, 3) for dice in (False, True)
] + [PaidPile(8)]
every_pile = pytest.mark.parametrize("rules", PILES, ids=repr)


def assert_exact(agent, rules, tolerance, discount=1, **search):
    for state in decisions(rules):
        gains = exact_moves(rules, state, discount)
        expected = {move: each[rules.mover(state)] for move, each in gains.items()}
        position = agent.game.position_of(state)
        assert agent.analyze(position, **search) == pytest.approx(expected, abs=tolerance)
        best = expected[agent.move(position, **search)]
        assert best >= max(expected.values()) - 2 * tolerance


@every_pile
@pytest.mark.parametrize("discount", [1, 0.5])
def test_a_search_to_the_end_is_exact(rules, discount):
    agent = tdplay.Agent(
        rules, model=models.MLP(), learner=learners.LambdaReturn(discount=discount)
    )
    assert_exact(agent, rules, 1e-3, discount, depth=STONES + 1)


@every_pile
def test_the_default_is_exact(rules):
    tdplay.check_game(rules, games=10)
    assert_exact(trained(tdplay.Agent(rules), games=3000), rules, 1e-3)


@pytest.mark.parametrize("count", [1, 2, 3])
def test_compiled_rules_give_the_same(count):
    pytest.importorskip("numba")
    tdplay.check_game(game := compiled_pile(count), games=10)
    assert_exact(trained(tdplay.Agent(game), games=3000), PaidPile(count, dice=True), 1e-3)


@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize(
    "learner",
    [
        learners.TD(step_size=0.5, discount=0.9),
        learners.TD(step_size=0.5, discount=0.9, search=learners.Search()),
        learners.LambdaReturn(lam=0.5, step_size=0.5, discount=0.9),
        learners.LambdaReturn(lam=0.5, step_size=0.2, discount=0.9, exploration="correct"),
        learners.MonteCarlo(step_size=0.5, discount=0.9, exploration="cut", initial=50),
    ],
    ids=["td", "search", "cut", "correct", "optimistic"],
)
def test_each_learner_finds_the_discounted_values(count, learner):
    rules = PaidPile(count)
    agent = tdplay.Agent(rules, model=models.Table(), learner=learner, policy=policies.Uniform())
    assert_exact(trained(agent, games=10_000), rules, 0.01, discount=0.9)


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_search_in_training_averages_the_dice(count):
    rules = PaidPile(count, dice=True)
    learner = learners.TD(step_size=1, discount=0.5, search=learners.Search())
    agent = tdplay.Agent(rules, model=models.Table(), learner=learner, policy=policies.Uniform())
    assert_exact(trained(agent, games=3000), rules, 1e-3, discount=0.5)


def test_a_trace_carries_rewards_back():
    """One game of three moves, by TD(1) with a step of 1, leaves each position its return."""
    last_move = policies.Custom(lambda values: np.eye(len(values))[-1])
    learner = learners.TD(lam=1, step_size=1, exploration="learn")
    agent = tdplay.Agent(PaidPile(1), model=models.Table(), learner=learner, policy=last_move)
    total = sum(worth(stones, 3, 0) for stones in (9, 6, 3)) + worth(0, 0, 0)
    assert trained(agent, games=1).analyze(agent.game.start())["3"] == pytest.approx(total)


class TakesOne:
    def move(self, position):
        return "1"


@pytest.mark.parametrize("count", [2, 3])
def test_an_opponents_rewards_count(count):
    rules = PaidPile(count)

    def best(state):
        if rules.outcome(state) is not None:
            return exact(rules, state)[1]
        options = rules.successors(state)
        sign = 1 if state[1] == 1 else -(count == 2)
        afters = options.values() if state[1] == 1 else [options["1"]]
        return max(sign * rules.reward(state, after) + best(after) for after in afters)

    agent = tdplay.Agent(
        rules, model=models.Table(), learner=learners.TD(step_size=1), policy=policies.Uniform()
    )
    trained(agent, games=500, opponent=TakesOne(), seat=1)
    values = agent.analyze(agent.game.start().play("1"))
    assert max(values.values()) == pytest.approx(best((STONES - 1, 1, False)), abs=1e-3)


@pytest.mark.parametrize("rules", [PaidPile(1, True), PaidPile(2), Pile(3, plus=1e4)], ids=repr)
def test_a_network_needs_no_scale(rules):
    start = tdplay.game(rules).start()
    agent = trained(tdplay.Agent(rules, model=models.MLP()), games=8000)
    best = max(agent.analyze(start).values())
    assert best == pytest.approx(exact(rules, rules.start())[0], abs=1.5)

    larger = copy.replace(rules, times=2**20, plus=2**20 * rules.plus)
    other = trained(tdplay.Agent(larger, model=models.MLP()), games=8000)
    assert max(other.analyze(other.game.start()).values()) == pytest.approx(2**20 * best)


@pytest.mark.parametrize(
    "parts",
    [
        dict(features=features.OneHot(per_side=True), model=models.MLP()),
        dict(features=features.NTuples(tuples=[[0, 1]]), model=models.Linear()),
        dict(model=models.Table()),
    ],
    ids=["mlp", "tuples", "table"],
)
def test_a_saved_agent_goes_on_as_if_it_had_not_stopped(parts, tmp_path):
    rules = PaidPile(3, dice=True, times=1000)
    agent = trained(tdplay.Agent(rules, **parts), games=200)
    agent.save(tmp_path / "agent")
    loaded = tdplay.load(tmp_path / "agent", game=rules)
    one, other = (trained(each, games=200).analyze(agent.game.start()) for each in (agent, loaded))
    assert one == other
    with pytest.raises(ValueError, match="players = 3"):
        tdplay.load(tmp_path / "agent", game=PaidPile(4, dice=True))


@pytest.mark.parametrize("rules", [PaidPile(1), PaidPile(2), PaidPile(3, times=1e6)], ids=repr)
def test_tree_search_finds_the_best_move(rules):
    state = (4, 0, False)
    gains = exact_moves(rules, state)
    position = tdplay.game(rules).position_of(state)
    assert players.MCTS(3000).move(position) == max(gains, key=lambda move: gains[move][0])


def test_shut_the_box_is_played_well():
    game = tdplay.game(f"{EXAMPLES}/shut_the_box.py:ShutTheBox")
    agent = trained(tdplay.Agent(game), games=5000)
    for state in decisions(game.rules)[:300]:
        gains = {move: each[0] for move, each in exact_moves(game.rules, state).items()}
        assert gains[agent.move(game.position_of(state))] > max(gains.values()) - 0.05
    played = agent.evaluate(500)
    error = played.returns.std() / 500**0.5
    assert played.mean == pytest.approx(exact(game.rules, game.rules.start())[0], abs=4 * error)


def test_a_board_for_three_learns_by_patterns():
    agent = tdplay.Agent(f"{EXAMPLES}/three_in_a_row.py:ThreeInARow")
    assert isinstance(agent.config.model, models.Patterns)
    untrained = tdplay.match(agent, players.Random(), games=150).score
    result = tdplay.match(trained(agent, games=1500), players.Random(), games=150)
    assert untrained < 0.88 < result.score


class Corridor:
    """The only prize is at one end, and nothing but the cap on moves ends a walk to and fro."""

    players = 1

    def start(self):
        return 0

    def successors(self, place):
        return {"back": max(0, place - 1), "on": place + 1}

    def outcome(self, place):
        return 100 if place == 12 else None

    def mover(self, place):
        return 0

    def cells(self, place):
        return [place]


def test_a_puzzle_is_solved_by_the_shortest_way():
    assert tdplay.evaluate(TakesBack(), 2, game=Corridor).capped == 2
    for depth in (1, 4):
        agent = trained(tdplay.Agent(Corridor), games=300)
        played = agent.evaluate(3, depth=depth)
        assert (played.mean, played.lengths.tolist(), played.capped) == (100, [12] * 3, 0)


class TakesBack:
    def move(self, position):
        return "back"
