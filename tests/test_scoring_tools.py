"""Everything that takes a game works with one for one or for three, or says why it cannot."""

import math
import pickle

import numpy as np
import pytest

import tdplay
from agents import trained
from piles import PaidPile, Pile, exact, paid_to, worth
from tdplay import callbacks, learners, models, players

KINDS = [PaidPile(count, dice=True) for count in (1, 2, 3)]
every_kind = pytest.mark.parametrize("rules", KINDS, ids=repr)


class Takes:
    """Notes the seats that it has had."""

    def __init__(self, most):
        self.most, self.seats = most, []

    def move(self, position):
        self.seats.append(position.mover)
        return position.legal_moves()[: self.most][-1]


def totals(rules, game, recorded):
    gained = exact(rules, game.state(recorded.positions[-1]))
    for position, move in zip(recorded.positions, recorded.moves, strict=False):
        state = game.state(position)
        gained = gained + paid_to(rules, state[1], worth(state[0], int(move), state[1]))
    return gained


def test_a_position_has_scores_by_seat():
    position = tdplay.game(PaidPile(3)).start().play("3").play("3")
    paid = [worth(9, 3, 0), worth(6, 3, 1), worth(3, 3, 2)]
    assert (position.game.players, position.mover, position.outcome) == (3, 2, None)
    assert position.scores == pytest.approx((*paid[:2], 0))
    end, final = position.play("3"), [worth(0, 0, seat) for seat in range(3)]
    assert end.outcome == pytest.approx(final)
    assert end.scores == pytest.approx(np.add(paid, final))
    assert pickle.loads(pickle.dumps(end)).scores == end.scores


def test_two_sides_may_win_by_any_amount():
    assert tdplay.game(Pile(2)).is_scoring
    assert not tdplay.game(Pile(2, times=0.1)).is_scoring
    declared = type("Declared", (Pile,), {"max_score": 50})
    assert tdplay.game(declared(2, times=0.1)).is_scoring


def test_a_match_goes_round_the_seats():
    first, second, third = Takes(3), Takes(3), Takes(3)
    result = tdplay.match(first, [second, third], games=3, game=PaidPile(3))
    assert (first.seats, second.seats, third.seats) == ([0, 1, 2], [1, 2, 0], [2, 0, 1])
    scores = [worth(9 - 3 * seat, 3, seat) + worth(0, 0, seat) for seat in range(3)]
    assert (result.wins, result.draws, result.losses) == (1, 0, 2)
    assert result.points == pytest.approx(np.mean(scores))
    assert result.elo == pytest.approx(0) and "33.3% is even" in str(result)


def test_a_shared_first_place_is_a_draw():
    level = Pile(3, times=0, plus=5)
    result = tdplay.match(players.Random(), players.Random(), games=6, game=level)
    assert (result.draws, result.points) == (6, 5)


@every_kind
def test_a_record_holds_the_rewards(rules, tmp_path):
    game = tdplay.game(rules)
    tdplay.record(game, games=30).save(tmp_path / "games")
    data = tdplay.experience.load(tmp_path / "games", game=rules)
    expected = np.array([totals(rules, game, recorded) for recorded in data])
    results = np.array([recorded.result for recorded in data])
    np.testing.assert_allclose(
        results, expected if rules.players > 2 else expected[:, 0], atol=1e-4
    )
    assert data.terminated.sum() == 30 and data.steps == sum(len(each.moves) for each in data)
    assert data.reward[0] == pytest.approx(worth(9, int(data[0].moves[0]), 0))
    if rules.players == 1:
        assert data.reward.sum() == pytest.approx(expected.sum(), abs=1e-3)
    data.append(data[:3])
    assert data[-1].result == data[2].result


@every_kind
def test_playouts_count_by_seat(rules):
    counted, data = tdplay.playouts(rules, 2000), tdplay.record(rules, games=2000)
    assert counted.mean_scores[0] == pytest.approx(
        data.results.reshape(2000, -1)[:, 0].mean(), abs=2
    )
    assert len(counted.wins) == rules.players and sum(counted.wins) == 2000


@every_kind
def test_pettingzoo_pays_each_seat(rules):
    api_test = pytest.importorskip("pettingzoo.test").api_test
    import tdplay.pettingzoo

    env = tdplay.pettingzoo.env(rules)
    api_test(env, num_cycles=20)
    env.reset(seed=0)
    gained = dict.fromkeys(env.agents, 0)
    for name in env.agent_iter():
        _, reward, terminated, _, _ = env.last()
        gained[name] += reward
        env.step(None if terminated else 0)
    assert list(gained.values()) == pytest.approx(env.position.scores, abs=1e-4)


def test_evaluation_is_a_callback():
    evaluate = callbacks.Evaluate(games=500, match_games=5)
    trained(tdplay.Agent(rules := PaidPile(1)), games=1000, callbacks=[evaluate])
    assert evaluate.history[-1].score == pytest.approx(exact(rules, rules.start())[0])


@pytest.mark.parametrize("name", ["2048", "pig(players=3,winscore=10)", "cliff_walking"])
def test_open_spiels_returns_are_the_scores(name):
    pytest.importorskip("pyspiel")
    game = tdplay.game(f"open_spiel:{name}")
    for recorded in tdplay.record(game, games=3):
        returns = game.state(recorded.positions[-1]).returns()
        assert np.ravel(recorded.result).tolist() == returns and any(returns)
    assert trained(tdplay.Agent(game), games=2).games == 2


def broken(**members):
    return type("Broken", (PaidPile,), members)(3)


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        (Pile(0), "players"),
        (Pile(9), "players"),
        (broken(outcome=lambda _, state: None if state[0] else 1), "each of the 3 players"),
        (broken(outcome=lambda _, state: None if state[0] else [1, 2]), "each of the 3 players"),
        (broken(outcome=lambda _, state: None if state[0] else "won"), "each of the 3 players"),
        (broken(outcome=lambda _, state: None if state[0] else [0, 0, math.nan]), "finite"),
        (broken(reward=lambda *_: math.inf), "finite"),
        (broken(reward=lambda *_: None), "a reward is a number"),
        (broken(reward=lambda *_: np.random.default_rng().random()), "always pays the same"),
        (broken(mover=lambda _, state: state[1] + 1), "the mover is from 0 to 2"),
    ],
)
def test_broken_rules_are_named(rules, message):
    with pytest.raises(ValueError, match=message):
        tdplay.check_game(rules)


ALONE, THREE, RANDOM = PaidPile(1), PaidPile(3), players.Random()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tdplay.match(RANDOM, RANDOM, game=ALONE), "for one player"),
        (lambda: tdplay.match(RANDOM, [RANDOM] * 3, game=THREE), "one for each, not 3"),
        (lambda: tdplay.Agent(THREE).evaluate(), "use tdplay.match"),
        (lambda: tdplay.Agent(ALONE).evaluate(depth=0), "depth"),
        (lambda: trained(tdplay.Agent(ALONE), games=1, opponent=RANDOM), "no opponent"),
        (lambda: trained(tdplay.Agent(THREE), games=1, opponent=RANDOM, seat=3), "seat"),
        (lambda: tdplay.tournament({"a": RANDOM, "b": RANDOM}, game=THREE), "game for two"),
        (lambda: tdplay.Agent(ALONE, model=models.MLP(output="tanh")), "'identity'"),
        (lambda: tdplay.Agent(THREE, learner=learners.TD(lam=0.5)), "LambdaReturn"),
        (lambda: tdplay.Agent(ALONE, learner=learners.TD(draw=0.5)), "no draw"),
        (lambda: tdplay.Agent("hex", learner=learners.TD(scale=2)), "won or lost"),
        (lambda: tdplay.Agent(ALONE).fit(tdplay.record(ALONE, games=1)), "game for two"),
        (lambda: tdplay.distill(tdplay.Agent(PaidPile(2)), models.MLP()), "played for points"),
        (lambda: tdplay.fitting.MovePredictor(THREE), "game for two"),
        (lambda: tdplay.dp.game_mdp(PaidPile(2)), "played for points"),
    ],
)
def test_what_cannot_work_says_why(call, message):
    with pytest.raises(ValueError, match=message):
        call()
