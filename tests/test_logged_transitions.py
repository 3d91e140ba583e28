"""Transitions from arrays, CSV and Minari."""

import json

import gymnasium
import numpy as np
import pytest

import tdplay
from tdplay.experience import Transitions

LOG = """state_0,state_1,action,reward,next_state_0,next_state_1,terminated
0.5,-1,1,0.25,1.5,2,False
1.5,2,0,1,2.5,3,True
"""


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "log.csv").write_bytes(text.encode())
        return Transitions.from_csv(tmp_path / "log.csv", **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        LOG,
        "\ufeff" + LOG.replace("\n", "\r\n").replace("True", "TRUE"),
        LOG.replace("-1", "\u22121"),
        "sep=;\n" + LOG.replace(",", ";").replace(".", ","),
        "My log,,\n\n" + LOG.replace(",", "\t").replace("next_state_", "Next State ") + "\t\t\n",
        "t,obs_x,obs_v,action,reward,next_obs_v,next_obs_x,done\n7,.5,-1,1,.25,2,1.5,0\n8,1.5,2,0,1,3,2.5,1",
    ],
)
def test_spellings_of_one_log(read, text):
    data = read(text)
    assert (data.state.tolist(), data.next_state.tolist()) == (
        [[0.5, -1], [1.5, 2]],
        [[1.5, 2], [2.5, 3]],
    )
    assert (data.action.tolist(), data.reward.tolist(), data.terminated.tolist()) == (
        [1, 0],
        [0.25, 1],
        [0, 1],
    )


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        ("-0,5", -0.5),
        ("\u22120,125", -0.125),
        ("+1,5", 1.5),
        (",5", 0.5),
        ("1,250E+02", 125),
        ("1234,125", 1234.125),
        ("-1.234,5", -1234.5),
        ("1\u00a0234,5", 1234.5),
        ("1,234.5", 1234.5),
    ],
)
def test_one_fraction_shows_the_decimal_mark(read, cell, number):
    assert read(f"state;action;reward;next_state;done\n0;1;{cell};1;0\n").reward[0] == number


@pytest.mark.parametrize("delimiter", ",;\t|")
def test_other_delimiters_in_titles_and_headings(read, delimiter):
    other = ";" if delimiter == "," else ","
    text = LOG.replace(",", delimiter).replace("terminated", f"done{delimiter}a{other} b")
    assert read("Run 1, day 2; seed | 3\n" + text).reward.tolist() == [0.25, 1]


def test_a_wide_log_pairs_its_columns_by_name(read):
    parts = range(3000)
    header = [f"obs_x{n}" for n in parts] + [f"next_obs_x{n}" for n in reversed(parts)]
    row = [*map(str, parts), *map(str, reversed(parts))]
    data = read(",".join(header) + ",action,reward,done\n" + ",".join(row) + ",0,0,0\n")
    assert data.state.tolist() == data.next_state.tolist() == [list(parts)]


def test_headings_of_ones_own(read):
    assert read(LOG.replace("reward", "pay"), columns={"reward": "pay"}).reward[0] == 0.25


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        (LOG.splitlines()[0], "no transitions"),
        (LOG.replace("reward", "pay"), "no column 'reward'"),
        (LOG.replace("0.5", "#DIV/0!"), "line 2, column 'state_0'"),
        (LOG[:-10], "line 3 has 5 cells"),
        (LOG.replace("0.25", "n/a"), "line 2, column 'reward'"),
        (LOG.replace("2.5", "nan"), "line 3, column 'next_state_0'.*finite"),
        (LOG.replace("2,0,", "2,0.5,"), "line 3, column 'action'.*whole"),
        (LOG.replace(",", ";").replace("0.25", "1,234"), "line 2.*decimal"),
    ],
)
def test_errors_name_the_place(read, text, cause):
    with pytest.raises(ValueError, match=cause):
        read(text)


def test_arrays_are_checked_against_their_environment():
    good = dict(state=[0, 1], action=[2, 1], reward=[0, 0], next_state=[1, 5], terminated=[0, 1])
    assert Transitions.from_arrays(**good, env="FrozenLake-v1").spec.states == 16
    for change, cause in [
        (dict(action=[2, 4]), "row 1 of action"),
        (dict(next_state=[1, 16]), "row 1 of next_state"),
        (dict(reward=[0]), "reward has 1 rows"),
    ]:
        with pytest.raises(ValueError, match=cause):
            Transitions.from_arrays(**good | change, env="FrozenLake-v1")


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_minari(tmp_path, monkeypatch):
    pytest.importorskip("h5py")
    minari = pytest.importorskip("minari")
    from minari.data_collector import EpisodeBuffer

    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    states = np.arange(12, dtype=np.float32).reshape(3, 4) / 100
    episode = EpisodeBuffer(
        observations=states,
        actions=np.array([1, 0]),
        rewards=[1.0, 2.0],
        terminations=[False, True],
        truncations=[False, False],
        infos={},
    )
    minari.create_dataset_from_buffers("pole-v0", [episode] * 2, env=gymnasium.make("CartPole-v1"))
    data = Transitions.from_minari("pole-v0")
    assert np.array_equal(data.state, states[[0, 1, 0, 1]])
    assert np.array_equal(data.next_state, states[[1, 2, 1, 2]])
    assert (data.terminated.tolist(), data.spec.name) == ([0, 1, 0, 1], "CartPole-v1")

    file = tmp_path / "pole-v0/data/metadata.json"
    metadata = json.loads(file.read_text())
    del metadata["action_space"]
    file.write_text(json.dumps(metadata))
    with pytest.raises(ValueError, match="runs code"):
        Transitions.from_minari("pole-v0")


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("options", [{}, {"is_slippery": False}, {"max_episode_steps": 7}])
def test_a_minari_dataset_is_never_tested_in_another_task(options, tmp_path, monkeypatch):
    pytest.importorskip("h5py")
    minari = pytest.importorskip("minari")
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    episode = minari.data_collector.EpisodeBuffer(
        observations=np.array([0, 4, 8, 9, 13, 14, 15]),
        actions=np.array([1, 1, 2, 1, 2, 2]),
        rewards=[0.0] * 5 + [1.0],
        terminations=[False] * 5 + [True],
        truncations=[False] * 6,
        infos={},
    )
    lake = gymnasium.make("FrozenLake-v1", **options)
    log = Transitions.from_minari(minari.create_dataset_from_buffers("ice-v0", [episode], env=lake))
    agent = tdplay.Agent(log.spec)
    agent.fit(log)
    if options:
        with pytest.raises(ValueError, match="env="):
            agent.evaluate()
    scored = agent.evaluate(env=lake if options else None)
    assert (scored.mean == 1) == ("is_slippery" in options)
