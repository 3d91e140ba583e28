"""The doubling cube, against Janowski's formulae and endings that can be worked out by hand."""

import pickle

import pytest

import tdplay
from boards import BACKGAMMON
from tdplay._backends.cube import janowski
from tdplay.learners import TD

OPENING = "-b----E-C---eE---c-e----B-"


@pytest.fixture(scope="module")
def agent():
    return tdplay.pretrained("backgammon")


def xgid(board, cube="0:0", turn=1, dice="00", rules="0:0"):
    return f"XGID={board}:{cube}:{turn}:{dice}:0:0:{rules}:10"


@pytest.mark.parametrize(("wins", "losses"), [(1, 1), (1.3, 1), (1.1, 1.4)])
def test_the_take_point_is_janowskis(wins, losses):
    """For the side that is doubled: (L - 1/2) / (W + L + x/2), for mean wins W and losses L."""
    p = (losses - 0.5) / (wins + losses + 0.68 / 2)
    chances = [0, (1 - p) * (losses - 1), (1 - p) * (2 - losses), 0, p * (2 - wins), p * (wins - 1)]
    assert 2 * janowski([*chances, 0], False).player == pytest.approx(-1)
    assert 2 * janowski([0, *chances[::-1]], False).opponent == pytest.approx(1)


@pytest.mark.parametrize(
    ("board", "winning_rolls", "double", "take"),
    [
        ("--A--A------------------a-", 19, True, True),
        ("---AA-------------------a-", 17, False, True),
        ("-----A------------------a-", 31, True, False),
    ],
)
def test_a_last_roll(agent, board, winning_rolls, double, take):
    found, lead = agent.cube(BACKGAMMON.position(xgid(board))), (2 * winning_rolls - 36) / 36
    assert (found.no_double, found.double_take) == pytest.approx((lead, 2 * lead))
    assert (found.double, found.take) == (double, take)
    assert not agent.cube(BACKGAMMON.position(xgid(board)), "opponent").double


def test_owning_the_cube_is_worth_something_and_nobody_doubles_at_the_start(agent):
    position = BACKGAMMON.position(xgid(OPENING))
    owned, centered, lost = (agent.cube(position, o) for o in ("player", "centered", "opponent"))
    assert owned.no_double > centered.no_double > lost.no_double
    assert not centered.double and centered.take
    assert lost.no_double == pytest.approx(centered.double_take / 2)


def test_the_jacoby_rule_makes_a_sure_gammon_a_double(agent):
    position = BACKGAMMON.position(xgid("-A----------o-------------"))
    assert agent.cube(position).no_double == pytest.approx(2) and not agent.cube(position).double
    assert agent.cube(position, jacoby=True).no_double == pytest.approx(1)


@pytest.mark.parametrize(
    ("text", "cube"),
    [
        (xgid(OPENING, "1:1"), (2, "player", False, 0)),
        (xgid(OPENING, "2:1", turn=-1), (4, "opponent", False, 0)),
        (xgid(OPENING, rules="1:0"), (1, "centered", True, 0)),
        # The example of GNU Backgammon's manual: a match to 9, and the other side has the cube.
        ("4HPwATDgc/ABMA:QYkqASAAIAAA", (2, "opponent", False, 9)),
    ],
)
def test_the_cube_is_read_and_kept(text, cube):
    position = BACKGAMMON.position(text)
    assert position.cube == cube
    assert BACKGAMMON.position(position.exact_notation).cube == cube
    assert pickle.loads(pickle.dumps(position)).cube == cube


def test_a_match_score_is_refused_unless_money_play_is_asked_for(agent, cli):
    text = xgid(OPENING, dice="31", rules="0:7")
    for call in (agent.analyze, agent.value, lambda p: tdplay.rollout(agent, p)):
        with pytest.raises(ValueError, match="match to 7"):
            call(BACKGAMMON.position(text))
    assert agent.move(BACKGAMMON.position(text, money=True)) == "8/5 6/5"
    assert "--money" in cli(f"analyze backgammon {text}", status=1)
    assert "Best: 8/5 6/5" in cli(f"analyze backgammon {text} --money --cube")
    assert "No double, take." in cli(f"analyze backgammon {xgid(OPENING)} --cube")


def test_the_default_gives_up_outcomes_for_a_learner_that_cannot_learn_them():
    assert tdplay.Agent("backgammon").config.model.output == "outcomes"
    assert tdplay.Agent("backgammon", learner=TD()).config.model.output == "identity"


def test_the_cube_needs_outcomes_and_a_position_before_the_roll(agent):
    position = BACKGAMMON.position(xgid(OPENING))
    with pytest.raises(ValueError, match="output='outcomes'"):
        tdplay.Agent("backgammon", preset="td-gammon").cube(position)
    with pytest.raises(ValueError, match="before the roll"):
        agent.cube(position.roll(3, 1))
    with pytest.raises(ValueError, match="owner"):
        agent.cube(position, "me")
