"""`tdplay.Agent` makes the kind of agent that suits its subject, with that kind's methods alone."""

import copy

import pytest

import tdplay
from tdplay import players


class Zero:
    def fit(self, inputs, targets):
        pass

    def predict(self, inputs):
        return [0.0] * len(inputs)


@pytest.mark.parametrize("model", [None, Zero()], ids=["built-in", "regressor"])
@pytest.mark.parametrize(
    ("subject", "kind", "lacking", "cause"),
    [
        ("tictactoe", tdplay.GameAgent, "act values encode env", "not a single-agent"),
        ("cliff-walking", tdplay.TaskAgent, "move search analyze game", "not a game"),
    ],
)
def test_an_agent_says_why_it_lacks_the_other_kinds_methods(subject, kind, lacking, cause, model):
    agent = copy.deepcopy(tdplay.Agent(subject, model=model))
    assert isinstance(agent, kind) and isinstance(agent, tdplay.Agent)
    for name in lacking.split():
        assert not hasattr(agent, name)
        with pytest.raises(ValueError, match=f"{subject}, which is {cause}.*{name}"):
            getattr(agent, name)
    with pytest.raises(AttributeError, match="no attribute 'trian'"):
        agent.trian()


@pytest.mark.parametrize(
    "call",
    [
        lambda agent: tdplay.match(agent, players.Random()),
        lambda agent: tdplay.match(players.Random(), agent, game="tictactoe"),
        lambda agent: tdplay.tournament({"a": agent, "b": players.Random()}),
        lambda agent: tdplay.Agent("tictactoe").train(games=1, opponent=agent),
        lambda agent: agent.train(steps=1, starts=[tdplay.game("tictactoe").start()]),
        players.Searching,
    ],
)
def test_a_tasks_agent_is_no_player(call):
    with pytest.raises(ValueError, match="not a game"):
        call(tdplay.Agent("cliff-walking"))


def test_a_subclass_names_its_kind():
    class Leftmost(tdplay.GameAgent):
        def move(self, position):
            return position.legal_moves()[0]

    class Vague(tdplay.Agent):
        pass

    [game] = tdplay.record(Leftmost("tictactoe"), games=1, opening_moves=0)
    assert game.moves == list("1234567")
    with pytest.raises(TypeError, match="GameAgent or"):
        Vague("tictactoe")


def test_a_regressor_reports_only_the_episodes_of_this_call():
    agent = tdplay.Agent("FrozenLake-v1", model=Zero())
    assert len(agent.train(episodes=3, progress=False).returns) == 3
    assert len(agent.resume(progress=False).returns) == 0


@pytest.mark.parametrize(
    ("subject", "given", "message"),
    [
        ("cliff-walking", {"game": "tictactoe"}, "task cliff-walking, not for a game"),
        ("tictactoe", {"env": "cliff-walking"}, "game, not for an environment"),
    ],
)
def test_a_file_is_not_loaded_as_the_other_kind(subject, given, message, tmp_path):
    tdplay.Agent(subject).save(tmp_path / "agent.safetensors")
    with pytest.raises(ValueError, match=message):
        tdplay.load(tmp_path / "agent.safetensors", **given)
