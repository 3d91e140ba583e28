"""Games small enough to work by hand, on a table. Values are for the side that made the move."""

import numpy as np
import pytest

from agents import scripted_agent, teach, value_of
from boards import TICTACTOE
from tdplay import features, models, schedules
from tdplay.learners import TD, LambdaReturn, MonteCarlo, Replay

X_WINS = "14253"
O_WINS = "142576"  # X's third move passes up a win, so it is exploratory
DRAW = "152374689"


def values(agent, line):
    return [value_of(agent, line[:moves]) for moves in range(1, len(line) + 1)]


@pytest.mark.parametrize(
    ("learner", "expected"),
    [
        (TD(0, step_size=0.5), [0, 0, 0, -0.5, 1]),
        (TD(0.5, step_size=0.5), [1 / 16, -1 / 8, 1 / 4, -0.5, 1]),
        (TD(1, step_size=1, discount=0.5), [1 / 16, -1 / 8, 1 / 4, -0.5, 1]),
        (LambdaReturn(0.5, step_size=0.5), [1 / 16, -1 / 8, 1 / 4, -0.5, 1]),
        (MonteCarlo(step_size=0.5), [0.5, -0.5, 0.5, -0.5, 1]),
        (MonteCarlo(step_size=1, discount=0.5), [1 / 16, -1 / 8, 1 / 4, -0.5, 1]),
    ],
)
def test_one_won_game(learner, expected):
    assert values(teach(scripted_agent(learner), X_WINS), X_WINS) == expected


def test_td0_goes_back_one_move_a_game():
    agent = scripted_agent(TD(step_size=0.5, exploration="learn"))
    assert values(teach(teach(agent, X_WINS), X_WINS), X_WINS) == [0, 0, 0.25, -0.75, 1]


@pytest.mark.parametrize("kind", [TD, LambdaReturn])
@pytest.mark.parametrize(
    ("exploration", "expected"),
    [
        ("learn", [-1, 1, -1, 1, -1, 1]),
        ("cut", [1, -1, 1, -1, -1, 1]),
        ("skip", [0, 0, 0, 0, -1, 1]),
    ],
)
def test_what_an_exploratory_move_teaches(kind, exploration, expected):
    agent = scripted_agent(kind(1, step_size=1, exploration=exploration))
    assert values(teach(agent, O_WINS), O_WINS) == expected


@pytest.mark.parametrize("kind", [TD, LambdaReturn])
@pytest.mark.parametrize(("exploration", "expected"), [("cut", 0.5), ("correct", -0.3)])
def test_a_corrected_return_adds_the_surprise_to_the_best_value(kind, exploration, expected):
    """The best reply is worth -0.5. The one played seems worth -0.8, and turns out a draw."""
    agent = scripted_agent(kind(1, step_size=1, exploration=exploration))
    teach(teach(agent, "89", start=DRAW[:7]), "98", start=DRAW[:7])
    agent.set_weights({"layer0.weight": [[0.5], [0.8]]})
    assert value_of(teach(agent, "698", start=DRAW[:6]), DRAW[:7]) == pytest.approx(expected)


def test_a_corrected_return_goes_on_past_an_exploratory_move():
    """X could have won, so O's second move is worth -1, plus 1 for the surprise that X lost."""
    agent = scripted_agent(LambdaReturn(1, step_size=1, exploration="correct"))
    assert values(teach(agent, O_WINS), O_WINS) == [0, 0, 0, 0, -1, 1]


def test_a_corrected_return_stays_within_the_scores():
    """X passes up a win, and wins anyway: unbounded, O's second move would be worth -2."""
    agent = scripted_agent(LambdaReturn(1, step_size=1, exploration="correct"))
    assert values(teach(agent, "1429763"), "1429763") == [1, -1, 1, -1, 1, -1, 1]


@pytest.mark.parametrize("kind", [TD, LambdaReturn])
@pytest.mark.parametrize(("symmetries", "images"), [(False, 1), (True, 8)])
def test_symmetries_teach_every_image(kind, symmetries, images):
    learner = kind(0, step_size=1, symmetries=symmetries)
    agent = scripted_agent(learner, features=features.StateKeys(symmetric=False))
    for _ in range(60):
        teach(agent, "53", start="142")
    assert agent.weights()["layer0.weight"].tolist() == [[1]] * images


@pytest.mark.parametrize(("symmetries", "images"), [(False, 1), (True, 8)])
def test_each_replay_is_a_fresh_image(symmetries, images):
    replay = Replay(ratio=100)
    learner = LambdaReturn(0, step_size=1, symmetries=symmetries, replay=replay)
    agent = scripted_agent(learner, features=features.StateKeys(symmetric=False))
    teach(agent, "53", start="142")
    assert agent.weights()["layer0.weight"].tolist() == [[1]] * images


def test_best_tactics_look_into_moves_until_one_is_safe():
    """X threatens cell 3. The model prefers 9, 8 and 7 to that block, and the block to the rest."""
    learner = TD(tactics="best")
    agent = scripted_agent(learner, features=features.OneHot(), model=models.Linear("identity"))
    weights = np.zeros((9, 2))
    weights[:, 1] = [0, 0, 0.3, 0, 0.5, 0.4, 0.2, 0.1, 0.05]
    agent.set_weights({"layer0.weight": weights.reshape(18, 1)})
    expected = {"9": -1, "8": -1, "7": -1, "3": -0.3, "6": -0.4, "5": -0.5}
    assert agent.analyze(TICTACTOE.position("142")) == pytest.approx(expected)


@pytest.mark.parametrize("kind", [TD, LambdaReturn, MonteCarlo])
def test_the_last_moves_of_connect4_are_worth_plus_and_minus_one(kind):
    agent = teach(scripted_agent(kind(step_size=1), game="connect4"), "1212121")
    assert values(agent, "1212121")[-2:] == [-1, 1]


@pytest.mark.parametrize("kind", [TD, LambdaReturn])
def test_the_target_is_the_best_legal_move_even_when_all_are_bad(kind):
    agent = scripted_agent(kind(0, step_size=1))
    teach(teach(agent, "89", start=DRAW[:7]), "98", start=DRAW[:7])
    agent.set_weights({"layer0.weight": [[0.5], [0.8]]})
    assert agent.analyze(TICTACTOE.position(DRAW[:7])) == pytest.approx({"8": -0.5, "9": -0.8})
    assert value_of(teach(agent, "698", start=DRAW[:6]), DRAW[:7]) == 0.5


@pytest.mark.parametrize("kind", [TD, LambdaReturn])
@pytest.mark.parametrize(
    ("lam", "moves", "expected"), [(0, "689", 0.575), (1, "698", 0.575), (1, "689", 0.075)]
)
def test_a_slip_mixes_in_the_mean_of_the_replies(kind, lam, moves, expected):
    """The replies are worth -0.5 and -0.8. The better one turns out to be worth 0.5 more."""
    agent = scripted_agent(kind(lam, step_size=1, slip=0.5))
    teach(teach(agent, "89", start=DRAW[:7]), "98", start=DRAW[:7])
    agent.set_weights({"layer0.weight": [[0.5], [0.8]]})
    assert value_of(teach(agent, moves, start=DRAW[:6]), DRAW[:7]) == pytest.approx(expected)


@pytest.mark.parametrize(("start", "moves", "tactics"), [("14", "23", True), ("142", "53", False)])
def test_no_slip_loses_at_once_or_passes_up_a_win(start, moves, tactics):
    plain, slipping = (
        teach(
            scripted_agent(TD(step_size=1, tactics=tactics, slip=slip)), moves, start=start, steps=2
        )
        for slip in (0, 0.5)
    )
    assert values(slipping, start + moves) == values(plain, start + moves)


def test_on_policy_learning_refuses_a_slip():
    with pytest.raises(ValueError, match="needs slip=0"):
        MonteCarlo(slip=0.1)


@pytest.mark.parametrize("kind", [TD, LambdaReturn])
def test_a_game_cut_by_the_budget_bootstraps_and_leaves_no_trace(kind):
    agent = scripted_agent(kind(1, step_size=1, discount=0.5, exploration="learn"))
    teach(agent, "53", start="142")
    teach(agent, "25", start="14", steps=2)
    assert values(agent, X_WINS) == [0, 0, 0.25, -0.5, 1]
    teach(agent, "76", start="1425")
    assert values(agent, X_WINS) == [0, 0, 0.25, -0.5, 1]


@pytest.mark.parametrize("kind", [TD, LambdaReturn])
@pytest.mark.parametrize(("seat", "expected"), [(0, [0.5, 0, 1, 0, 1]), (1, [0, -0.5, 0, -1, 1])])
def test_against_an_opponent_only_the_agents_own_moves_are_learnt(kind, seat, expected):
    agent = teach(scripted_agent(kind(0.5, step_size=1)), X_WINS, seat=seat)
    assert values(agent, X_WINS) == expected
    assert agent.steps == 3 - seat


def test_a_step_size_of_one_over_t_takes_the_mean():
    agent = scripted_agent(MonteCarlo(step_size=schedules.InverseTime(1, games=1)))
    for line in (X_WINS, O_WINS, X_WINS, DRAW, X_WINS):
        teach(agent, line)
    assert value_of(agent, "1") == pytest.approx((1 - 1 + 1 + 0 + 1) / 5)


def test_replay_learns_each_sample_again():
    agent = scripted_agent(MonteCarlo(step_size=0.5, replay=Replay(10, ratio=2)))
    assert value_of(teach(agent, "53", start="142"), "1425") == -(1 - 0.5**3)


@pytest.mark.parametrize(("most_steps", "updates"), [(9, 3), (5, 1)])
def test_a_long_budget_leaves_replay_out(most_steps, updates):
    """The budget is one game, and a random one has seven or eight moves."""
    agent = scripted_agent(MonteCarlo(step_size=0.5, replay=Replay(10, 2, most_steps)))
    assert value_of(teach(agent, "53", start="142"), "1425") == -(1 - 0.5**updates)


@pytest.mark.parametrize(("capacity", "remembered"), [(1, False), (2, True)])
def test_replay_forgets_what_is_past_its_capacity(capacity, remembered):
    agent = scripted_agent(MonteCarlo(step_size=0.01, replay=Replay(capacity, ratio=50)))
    first = value_of(teach(agent, "53", start="142"), "1425")
    assert (value_of(teach(agent, "76", start="1425"), "1425") < first) == remembered


class TestClassicSetup:
    """Sutton and Barto, section 1.5: chances of winning, from 0.5, with a draw as a loss."""

    @pytest.fixture
    def agent(self):
        return scripted_agent(TD(step_size=0.5, draw=-1, probabilities=True, exploration="skip"))

    def test_values_start_at_a_half(self, agent):
        assert values(agent, X_WINS) == [0.5, 0.5, 0.5, 0.5, 1]
        assert value_of(agent, DRAW) == 0

    def test_wins_go_back_through_the_agents_own_moves(self, agent):
        assert values(teach(agent, X_WINS, seat=0), X_WINS)[::2] == [0.5, 0.75, 1]
        assert values(teach(agent, X_WINS, seat=0), X_WINS)[::2] == [0.625, 0.875, 1]

    def test_a_loss_stops_at_an_exploratory_move(self, agent):
        teach(teach(agent, O_WINS, seat=0), O_WINS, seat=0)
        assert values(agent, O_WINS)[::2] == [0.5, 0.5, 0.125]

    def test_a_draw_is_a_loss_for_both_sides(self, agent):
        assert values(teach(agent, DRAW), DRAW)[-4:] == [0.5, 0.25, 0.25, 0]
