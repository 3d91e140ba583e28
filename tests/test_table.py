"""What a table holds, and what it drops when it is full."""

import pytest

import tdplay
from agents import scripted_agent, small_agent, state_of, teach, trained
from boards import CONNECT4, random_game, unfinished_positions
from tdplay.features import StateKeys
from tdplay.learners import TD
from tdplay.models import Table


def contents(agent):
    weights = agent.weights()
    return dict(zip(weights["keys"].tolist(), weights["layer0.weight"][:, 0], strict=True))


def test_only_visited_states_are_held():
    agent = scripted_agent(TD(), game=CONNECT4)
    assert contents(agent) == {}
    line = random_game(CONNECT4, seed=0)
    assert set(contents(teach(agent, line[-1].notation))) == set(StateKeys().encode(line[1:-1]))


@pytest.mark.parametrize("recipe", ["table", "full-table"])
def test_looking_up_inserts_nothing_and_spares_nothing(recipe):
    used, untouched = (trained(small_agent(recipe, CONNECT4), games=50) for _ in range(2))
    for position in unfinished_positions(CONNECT4):
        used.analyze(position)
        used.move(position)
    tdplay.match(used, tdplay.players.Random(), games=20)
    assert state_of(used) == state_of(untouched)
    assert state_of(trained(used, games=50)) == state_of(trained(untouched, games=50))


@pytest.mark.parametrize("threads", [1, 2])
def test_the_cap_holds(threads):
    agent = small_agent("table", CONNECT4, model=Table(0.25), learner=tdplay.learners.MonteCarlo())
    size = len(contents(trained(agent, games=1500, threads=threads)))
    weights = trained(agent, games=500, threads=threads).weights()
    assert len(set(weights["keys"])) == len(weights["keys"]) == size
    assert 2**18 / 8 < sum(array.nbytes for array in weights.values()) < 2**18


def test_a_full_table_follows_the_clock_rule_and_new_states_start_at_zero():
    parts = dict(game=CONNECT4, model=Table(0.01), learner=TD(step_size=0.5, exploration="learn"))
    capacity = len(contents(trained(small_agent("table", **parts), games=200)))
    agent = scripted_agent(**parts)
    values, spared = {}, set()  # the hand is at the first key of `values`

    def admit(key):
        if key in values:
            return spared.add(key)
        while len(values) == capacity:
            oldest = next(iter(values))
            value = values.pop(oldest)
            if oldest in spared:
                spared.remove(oldest)
                values[oldest] = value
        values[key] = 0

    for number in range(90):
        line = random_game(CONNECT4, seed=number if number % 3 else 0)[1:]
        keys = StateKeys().encode(line).tolist()
        for key, next_key, after in zip(keys, keys[1:], line[1:], strict=False):
            target = -(after.outcome or values.get(next_key, 0))
            admit(key)
            values[key] += 0.5 * (target - values[key])
        assert contents(teach(agent, line[-1].notation)) == pytest.approx(values, abs=1e-6)
    assert len(values) == capacity
