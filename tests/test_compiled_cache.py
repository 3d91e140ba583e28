"""Numba's code is reused exactly when nothing that went into it has changed."""

import types

import numpy as np
import pytest

import tdplay

numba = pytest.importorskip("numba")

from tdplay.games.user_games import _compiled, _machine_code  # noqa: E402

RULES = """
import numpy as np
TABLE = np.array([1, 2])
class Sizes:
    most = 3
def helper(x, step=1):
    return x + TABLE[0] + Sizes.most + other.RATE + 10
def closed(offset):
    return lambda x: helper(x) + offset
rule = closed(4)
"""


def digest(source, rate=1):
    names = {"__name__": "rules", "other": types.ModuleType("other")}
    names["other"].RATE = rate
    exec(source, names)
    return _machine_code._digest([names["rule"]])


def test_every_change_gives_another_digest():
    changes = {"[1, 2]": "[1, 3]", "= 3": "= 4", "step=1": "step=2", "10": "10.0", "(4)": "(5)"}
    digests = [digest(RULES.replace(*change)) for change in (*changes.items(), ("x +", "x -"))]
    assert len({*digests, digest(RULES), digest(RULES, rate=2)}) == len(digests) + 2
    assert digest(RULES) == digest("# a comment\n" + RULES)


def test_a_damaged_or_unsafe_cache_only_costs_time(tmp_path, monkeypatch):
    monkeypatch.setenv("TDPLAY_CACHE_DIR", str(tmp_path))
    function, builds = numba.cfunc("int32(int32)")(lambda x: x + 1), []

    def compilations(inputs=1):
        [entry] = _machine_code.cached(inputs, lambda: builds.append(1) or [function])
        assert type(function.ctypes)(entry.address)(4) == 5
        return len(builds)

    assert [compilations(), compilations()] == [1, 1]
    [file] = (tmp_path / "compiled").iterdir()
    file.write_bytes(file.read_bytes()[:-9])
    assert [compilations(), compilations()] == [2, 2]
    monkeypatch.setattr(_machine_code, "_MOST_BYTES", 1.5 * file.stat().st_size)
    assert compilations(inputs=2) == 3
    assert len(list(file.parent.iterdir())) == 1
    file.parent.chmod(0o777)
    assert compilations(inputs=2) == 4
    monkeypatch.setenv("TDPLAY_CACHE_DIR", str(next(file.parent.iterdir())))
    assert compilations() == 5


class Wide:
    """Stones on 19 by 19 squares, and no settings. The first to take the centre wins."""

    def start():
        return np.zeros(362, np.int8)

    def successors(state, out):
        empty = np.flatnonzero(state[:361] == 0)
        for row, square in enumerate(empty):
            for cell in range(361):
                out[row, cell] = state[cell]
            out[row, square], out[row, 361] = 1 + state[361], 1 - state[361]
        return len(empty)

    def outcome(state):
        return -1.0 if state[180] else None

    def mover(state):
        return state[361]

    def cells(state, viewer, out):
        for cell in range(362):
            out[cell] = state[cell]


def test_a_large_board_works_from_the_cache(monkeypatch):
    tdplay.compiled(Wide)
    monkeypatch.delattr(_compiled, "_compile")
    game = _compiled.CompiledGame(Wide)
    assert tdplay.perft(game.start(), 2) == 360 * 360
    assert len({game.position("1 1 1"), game.position("3 2 1"), game.position("2 1 1")}) == 2
    agent = tdplay.Agent(game)
    assert isinstance(agent.config.model, tdplay.models.Patterns)
    agent.train(games=5, progress=False)
    assert agent.move(game.start()) == "181"
