"""A game whose positions can be listed is played perfectly by default."""

from functools import cache

import pytest

import tdplay
from own_games import KALAH, PIG, Nim
from tdplay import models, policies


class LongNim(Nim):
    cell_states = 101

    def start(self):
        return 100, 0

    def cells(self, state):
        return [state[0]]


class Race(Nim):
    """Take one stone for sure, or roll for one to three."""

    cell_states = 13

    def start(self):
        return 12, 0, False

    def successors(self, state):
        stones, mover, _ = state
        return {"step": (stones - 1, 1 - mover, False), "roll": (stones, mover, True)}

    def chances(self, state):
        stones, mover, rolling = state
        odds = {1: 0.2, 2: 0.5, 3: 0.3} if rolling else {}
        return [(p, (max(0, stones - take), 1 - mover, False)) for take, p in odds.items()]

    def cells(self, state):
        return [state[0], state[2]]


class Ring(Nim):
    """One side walks round a ring for as long as it likes, and wins on reaching the far point."""

    cell_states = 12

    def start(self):
        return 6, 0

    def successors(self, state):
        return [((state[0] + step) % 12, 0) for step in (1, -1)]

    def outcome(self, state):
        return None if state[0] else 1

    def cells(self, state):
        return [state[0]]


def assert_perfect(agent):
    rules = agent.game.rules

    @cache
    def value(state):
        """For side 0."""
        sign = 1 - 2 * rules.mover(state)
        if (outcome := rules.outcome(state)) is not None:
            return sign * outcome
        if rolls := getattr(rules, "chances", lambda _: None)(state):
            return sum(chance * value(after) for chance, after in rolls)
        return sign * max(sign * value(after) for after in rules.successors(state).values())

    waiting, seen = [agent.game.start()], set()
    while waiting:
        if (position := waiting.pop()) in seen:
            continue
        seen.add(position)
        waiting += [rolled for rolled, _ in position.chances()]
        if moves := position.legal_moves():
            waiting += map(position.play, moves)
            after = position.play(agent.move(position))
            assert value(agent.game.state(after)) == pytest.approx(
                value(agent.game.state(position))
            )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("game", [Nim, LongNim, Race])
def test_every_position_is_played_perfectly(game, seed):
    agent = tdplay.Agent(game, seed=seed)
    agent.train(games=1500, progress=False)
    assert_perfect(agent)


def test_a_win_is_not_put_off_for_ever():
    agent = tdplay.Agent(Ring)
    agent.train(games=500, progress=False)
    position = agent.game.start()
    for _ in range(6):
        position = position.play(agent.move(position))
    assert position.outcome == 1


@pytest.mark.parametrize("game", [KALAH, PIG], ids=["kalah", "pig"])
def test_a_larger_game_gets_a_network(game):
    assert isinstance(tdplay.Agent(game).config.model, models.MLP)
    agent = tdplay.Agent(game, policy=policies.EpsilonGreedy(exploring_starts=True))
    with pytest.raises(ValueError, match="small game"):
        agent.train(games=1, progress=False)


def test_a_tiny_built_in_board_gets_a_table():
    agent = tdplay.Agent("hex(size=3)", seed=0)
    assert isinstance(agent.config.model, models.Table)
    agent.train(games=20_000, progress=False)
    values = agent.analyze(agent.game.start())
    # The short diagonal and the middle row win (Hayward and Toft, Hex: The Full Story).
    assert {move for move in values if values[move] > 0} == {"c1", "a2", "b2", "c2", "a3"}
    assert isinstance(
        tdplay.Agent("connect4(columns=4,rows=3,connect=3)").config.model, models.Table
    )
    assert isinstance(tdplay.Agent("hex(size=4)").config.model, models.Patterns)


class Climb(Nim):
    """Random play seldom gets far up."""

    cell_states = None

    def start(self):
        return 0, 0

    def successors(self, state):
        return {"up": (state[0] + 1, 0)} | {f"stop{way}": (0, way) for way in range(1, 50)}

    def outcome(self, state):
        return 1 if state[0] == 20 else -1 if state[1] else None

    def mover(self, state):
        return 0

    def cells(self, state):
        return [state[0]]


def test_play_may_exceed_the_estimated_states():
    agent = tdplay.Agent(Climb)
    with pytest.warns(UserWarning, match="set cell_states"):
        agent.train(games=500, progress=False)
    assert agent.move(agent.game.position("up " * 19)) == "up"
