"""Budgets, opponents, starts and divergence; and that training makes a better player."""

import copy

import pytest

import tdplay
from agents import RECIPES, scripted_agent, small_agent, state_of, teach, trained
from boards import all_tictactoe, minimax
from tdplay import callbacks, learners, models, players, policies
from tdplay.features import OneHot, StateKeys


def test_a_table_learns_an_optimal_move_in_every_position():
    learner = learners.LambdaReturn(0, step_size=1)
    agent = trained(small_agent("table", learner=learner, policy=policies.Uniform()), games=30_000)
    for position in all_tictactoe():
        if position.outcome is None:
            assert -minimax(position.play(agent.move(position))) == minimax(position)


@pytest.mark.parametrize("recipe", [name for name in RECIPES if name != "full-table"])
@pytest.mark.parametrize("threads", [1, 2])
def test_training_makes_a_stronger_player(recipe, threads):
    untrained = small_agent(recipe)
    agent = trained(copy.deepcopy(untrained), games=3000, threads=threads)
    before, after = (tdplay.match(a, players.Random(), 2000).score for a in (untrained, agent))
    assert after > before + 0.05


@pytest.mark.parametrize("recipe", RECIPES)
@pytest.mark.parametrize("threads", [1, 3])
def test_budgets_are_met_exactly_and_reports_count_one_call(recipe, threads):
    agent = small_agent(recipe, "connect4")
    first = agent.train(games=101, threads=threads, progress=False)
    second = agent.train(steps=2003, threads=threads, progress=False)
    assert (first.games, second.steps) == (101, 2003)
    assert (agent.games, agent.steps) == (first.games + second.games, first.steps + second.steps)
    assert not agent.can_resume


def test_a_budget_of_seconds_is_spent():
    agent = small_agent()
    report = agent.train(seconds=0.06, progress=False)
    assert report.seconds == agent.seconds >= 0.06
    assert not agent.can_resume


def test_the_report_gives_the_root_mean_square_error():
    reports = []
    agent = scripted_agent(learners.TD(step_size=0.5))
    teach(agent, "14253", games=1, callbacks=[lambda agent, report: reports.append(report)])
    assert reports[-1].error == pytest.approx((1 / 4) ** 0.5)


def test_games_begin_at_each_of_the_starts():
    agent = small_agent("table", policy=policies.Uniform())
    starts = [agent.game.position("1523746"), "1529874"]
    trained(agent, games=100, starts=starts)
    starts[1] = agent.game.position(starts[1])
    ahead = [p.play(m) for p in starts for m in p.legal_moves() if p.play(m).outcome is None]
    assert set(agent.weights()["keys"]) == set(StateKeys().encode(ahead))


@pytest.mark.parametrize(("seat", "their_sides"), [(0, {1}), (1, {0}), (None, {0, 1})])
def test_the_opponent_takes_the_other_seat(seat, their_sides):
    sides = set()

    class Opponent:
        def move(self, position):
            sides.add(position.mover)
            return position.legal_moves()[0]

    trained(small_agent(), games=4, opponent=Opponent(), seat=seat)
    assert sides == their_sides


def test_an_opposing_agent_stays_as_it_was():
    opponent = trained(small_agent(), games=100)
    before = state_of(opponent)
    assert trained(small_agent(), games=100, opponent=opponent, threads=2).games == 100
    assert state_of(opponent) == before


def test_the_bar_goes_to_stderr_and_can_be_silenced(capfd):
    small_agent().train(games=1234, progress=False)
    assert capfd.readouterr() == ("", "")
    small_agent().train(games=1234)
    out, err = capfd.readouterr()
    assert out == ""
    assert "1,234 games" in err


@pytest.mark.parametrize("kind", [learners.TD, learners.MonteCarlo])
@pytest.mark.parametrize("model", [models.Linear("identity"), models.MLP((8,), output="identity")])
@pytest.mark.parametrize("threads", [1, 2])
def test_divergence_names_the_step_and_cause_and_spares_the_file(tmp_path, kind, model, threads):
    path, learner = tmp_path / "agent.safetensors", kind(step_size=100, optimizer="sgd")
    agent = small_agent(features=OneHot(), model=model, learner=learner)
    agent.save(path)
    good = path.read_bytes()
    checkpoint = callbacks.Checkpoint(path, games=10**5)
    with pytest.raises(tdplay.DivergenceError, match=r"step \d+.*step size"):
        trained(agent, games=10**5, threads=threads, callbacks=[checkpoint])
    for refused in (lambda: agent.save(path), lambda: trained(agent, games=1)):
        with pytest.raises(tdplay.DivergenceError):
            refused()
    assert path.read_bytes() == good
