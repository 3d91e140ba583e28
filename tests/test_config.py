"""Presets, and changing them by parts or by single settings."""

import pickle

import numpy as np
import pytest

import tdplay
from agents import RECIPES, small_agent, state_of, trained
from boards import SMALL_GAMES
from tdplay import config, features, learners, models, optimizers, schedules

# The preset "small" is for a game that a table can hold.
PRESETS = [(game, name) for game in SMALL_GAMES for name in config.presets(game) if name != "small"]
BASE = config.Config(**RECIPES["ntuples"])


def test_the_promised_presets_exist():
    assert {name.partition("(")[0] for name in SMALL_GAMES} | {"2048"} == set(tdplay.games.names())
    assert {(game, "default") for game in SMALL_GAMES} <= set(PRESETS)
    assert "table" in config.presets("tictactoe")
    assert {"table", "ntuple-70x8", "mlp-64-64"} <= set(config.presets("connect4"))


@pytest.mark.parametrize(("game", "name"), PRESETS)
def test_every_preset_trains_and_plays(game, name):
    agent = trained(tdplay.Agent(game, preset=name), games=20)
    assert tdplay.match(agent, tdplay.players.Random(), games=10).games == 10


@pytest.mark.parametrize("game", SMALL_GAMES)
@pytest.mark.parametrize(
    "part",
    [
        dict(features=features.OneHot()),
        dict(features=features.StateKeys()),
        dict(model=models.Table(1)),
        dict(model=models.Linear()),
        dict(model=models.MLP((4,))),
        dict(model=models.Patterns((4,), channels=16, length=1)),
        dict(learner=learners.TD(0.5)),
    ],
    ids=lambda part: type(*part.values()).__name__,
)
def test_any_one_part_fits_the_default_preset(game, part):
    agent = trained(tdplay.Agent(game, **part), games=20)
    [(name, given)] = part.items()
    assert (type(getattr(agent.config, name)), agent.games) == (type(given), 20)


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_resolved_configuration_makes_the_same_agent(recipe):
    agent = small_agent(recipe)
    assert BASE.updated(agent.config.to_dict()) == agent.config
    assert pickle.loads(pickle.dumps(agent.config)) == agent.config
    twin = tdplay.Agent(agent.game, preset=agent.config)
    assert state_of(trained(twin, games=50)) == state_of(trained(agent, games=50))


def test_a_file_changes_single_settings_and_a_new_type_starts_afresh(tmp_path):
    path = tmp_path / "run.toml"
    path.write_text(
        'features.count = 9\npolicy.type = "greedy"\n'
        '[learner]\nlam = {type = "linear", start = 1, end = 0.5}\n',
        encoding="utf-8-sig",
    )
    changed = BASE.updated(config.read_toml(path))
    assert changed.features == features.NTuples(count=9, length=4, seed=3)
    assert changed.policy == tdplay.policies.Greedy()
    assert (changed.learner.lam, changed.learner.step_size) == (schedules.Linear(1, 0.5), 0.05)


def test_an_optimizer_may_be_named():
    learner = small_agent(learner=learners.TD(optimizer="adam")).config.learner
    assert learner.optimizer == optimizers.Adam()
    assert learner.step_size > 0


def test_settings_are_frozen_and_take_numpy_values():
    model = models.MLP(hidden=np.array([8, 4]), batch_size=np.int64(2))
    assert {model} == {models.MLP((8, 4), batch_size=2)}
    with pytest.raises(AttributeError):
        model.batch_size = 3
