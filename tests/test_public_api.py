"""The names that users import, and what `help()` says of them."""

import inspect
import pkgutil
import pydoc
from importlib.util import find_spec

import pytest

import tdplay

DOCUMENTED = """
    Agent GameAgent TaskAgent DivergenceError build game env load match tournament record read_games
    distill sweep compiled check_game perft playouts bandits.simulate callbacks.Checkpoint
    config.preset dp.value_iteration envs.names envs.textbook.BAIRD_FEATURES experience.load
    experience.Transitions export.to_onnx export.to_connectx features.Raw features.OneHot
    fitting.MovePredictor fitting.TorchRegressor learners.Search models.MLP optimizers.Adam
    pettingzoo.env players.Searching plotting.learning_curve policies.Softmax runs.create
    runs.read_metrics schedules.Linear sweeps.read_curves
"""
NEEDS = {"pettingzoo": "pettingzoo", "plotting": "matplotlib"}
MODULES = [name for name in tdplay.__all__ if inspect.ismodule(getattr(tdplay, name))]
MODULES += ["runs", "search", *(name for name, needed in NEEDS.items() if find_spec(needed))]


def is_ours(thing):
    is_code = inspect.isclass(thing) or inspect.isroutine(thing)
    return is_code and (getattr(thing, "__module__", None) or "").startswith("tdplay")


def public_things():
    for module in [tdplay, *(pkgutil.resolve_name(f"tdplay.{name}") for name in MODULES)]:
        own = [n for n, v in vars(module).items() if is_ours(v) and v.__module__ == module.__name__]
        for name in getattr(module, "__all__", own):
            if not name.startswith("_") and is_ours(thing := getattr(module, name)):
                yield f"{module.__name__}.{name}", thing
                for key in dir(thing) if inspect.isclass(thing) else ():
                    member = getattr(thing, key, None)
                    if not key.startswith("_") and is_ours(getattr(member, "fget", member)):
                        yield f"{module.__name__}.{name}.{key}", member


@pytest.mark.parametrize("path", DOCUMENTED.split())
def test_a_documented_path_imports(path):
    if needed := NEEDS.get(path.partition(".")[0]):
        pytest.importorskip(needed)
    assert pkgutil.resolve_name(f"tdplay.{path}") is not None


def test_everything_public_has_a_docstring_and_a_signature():
    undocumented = []
    for path, thing in public_things():
        text = (thing.__doc__ if inspect.isclass(thing) else inspect.getdoc(thing)) or ""
        if not text or text.startswith(f"{path.rpartition('.')[2]}("):  # a dataclass's own
            undocumented.append(path)
        if callable(thing) and not (inspect.isclass(thing) and issubclass(thing, Exception)):
            inspect.signature(thing)
    assert not undocumented, " ".join(undocumented)


def test_help_shows_the_arguments_and_no_internals():
    assert {"preset", "learner", "seed"} <= inspect.signature(tdplay.Agent).parameters.keys()
    text = "".join(map(pydoc.plaintext.document, (tdplay.learners.Sarsa, tdplay.envs.MDP)))
    assert "from_rows" in text
    assert "task_rule" not in text and "for_training" not in text
