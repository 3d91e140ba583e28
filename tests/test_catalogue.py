"""A built-in game needs only its catalogue entry."""

import pickle
from typing import Annotated

import pytest
from msgspec import Meta

import tdplay
from tdplay._util.settings import Settings
from tdplay.games import catalogue


class Sizes(Settings, frozen=True):
    size: Annotated[int, Meta(ge=2, le=19)] = 11
    line: int = 5


@pytest.fixture
def asked(monkeypatch):
    """Adds the game "plain", which the core plays as Connect-4. Lists the calls to the core."""
    calls, native = [], tdplay.game("connect4").native
    entry = catalogue.GameEntry("plain", "Plain", parameters=Sizes)
    monkeypatch.setitem(catalogue.ENTRIES, "plain", entry)
    monkeypatch.setattr("tdplay.games._native_game", lambda *call: calls.append(call) or native)
    return calls


def test_parameters_give_one_game_with_one_name(asked):
    game = tdplay.game("plain", size=7)
    assert game.name == "plain(size=7)" and asked == [("plain", [7, 5])]
    assert game is tdplay.game("plain( line=5, size = 7 )") is pickle.loads(pickle.dumps(game))
    assert tdplay.game("plain(size=11)").name == "plain"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("plain(size=99)", "size"),
        ("plain(sise=9)", "its parameters are size, line"),
        ("plain(9)", "written as in size=9"),
        ("plain(size=9,size=8)", "twice"),
        ("checkers(size=10)", "takes none"),
    ],
)
def test_bad_parameters_are_refused(asked, name, message):
    with pytest.raises(ValueError, match=message):
        tdplay.Agent(name)
    assert not asked


def test_an_entry_alone_trains_saves_and_draws(asked, cli):
    cli("train plain(size=9) --games 20 --out run")
    agent = tdplay.load("run/agent.safetensors")
    assert agent.game is tdplay.game("plain", size=9) and agent.games == 20
    assert agent.game.start().svg().startswith("<svg")
    assert "ntuples" in cli("presets plain(size=9)")
