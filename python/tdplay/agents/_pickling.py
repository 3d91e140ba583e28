"""An agent's state as plain data, so that its pickle names none of tdplay's classes."""

from typing import Any

from msgspec.structs import asdict

from tdplay._backends.base import Backend
from tdplay._backends.support import Support
from tdplay._backends.training import Run
from tdplay._util.settings import Settings, plain
from tdplay.agents._agent_file import (
    Counters,
    Header,
    Snapshot,
    copied_arrays,
    header_of,
    restore,
    restore_progress,
)
from tdplay.config import Config
from tdplay.envs import Spec

_LEARNT = ("is_fitted", "memory", "budget")


def state_of(backend: Backend) -> dict[str, Any]:
    state = {
        "attachment": backend.attachment(),
        "moves_made": backend.moves_made,
        "divergence": backend.divergence,
    }
    with backend.lock:
        state["header"] = _as_data(header_of(backend))
        if regressor := getattr(backend, "regressor", None):
            support = regressor.support and (regressor.support.cells, regressor.support.logged)
            learnt = {name: getattr(regressor, name) for name in _LEARNT}
            return state | {"regressor": learnt | {"support": support}}
        return state | {"arrays": copied_arrays(backend)}


def restore_state(backend: Backend, header: Header, state: dict[str, Any]) -> None:
    if regressor := getattr(backend, "regressor", None):
        learnt = state["regressor"]
        for name in _LEARNT:
            setattr(regressor, name, learnt[name])
        regressor.restrict(learnt["support"] and Support(*learnt["support"]))
        restore_progress(backend, header)
    else:
        restore(backend, Snapshot(header, state["arrays"]))
    backend.moves_made, backend.divergence = state["moves_made"], state["divergence"]


def _as_data(value: Any) -> Any:
    """As `plain`, but a function or an estimator stays itself."""
    if isinstance(value, Spec | Counters | Run):
        return plain(value)
    if not isinstance(value, Header | Config | Settings):
        return value
    data = {name: _as_data(part) for name, part in asdict(value).items()}
    return data | {"type": tag} if (tag := value.__struct_config__.tag) else data
