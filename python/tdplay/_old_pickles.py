"""Opens the pickles of version 0.1.0, which name modules that have since moved."""

import sys
from types import ModuleType
from typing import Any

from msgspec.structs import replace

from tdplay import features
from tdplay._backends.regressor_settings import unused_settings
from tdplay._backends.training import Run
from tdplay._backends.value_models import value_model
from tdplay.agents import Agent
from tdplay.agents._agent import untrained
from tdplay.agents._agent_file import (
    Counters,
    Header,
    Snapshot,
    restore,
    restore_progress,
    without_layout,
)
from tdplay.config import Config
from tdplay.games import compiled
from tdplay.learners import QLearning


def _native_agent(snapshot: Snapshot, attachment: Any, parts: object) -> Agent:
    agent = untrained(snapshot.header, attachment)
    restore(agent.backend, snapshot)
    return _awaiting_attributes(agent)


def _regressor_agent(
    recipe: tuple[Any, ...], counts: dict[str, Any], learnt: dict[str, Any]
) -> Agent:
    subject, attachment, config, seed = recipe
    config = _as_trained(without_layout(subject, config), game=isinstance(subject, str))
    counters = Counters(**counts, replay_next=0, adam_updates=0, clock_hand=0)
    header = Header(subject, seed, config, counters, None, {})
    agent = untrained(header, attachment)
    restore_progress(agent.backend, header)
    vars(value_model(agent.backend)).update(learnt)
    return _awaiting_attributes(agent)


def _awaiting_attributes(agent: Agent) -> Agent:
    """The pickle goes on to set attributes of the agent, which the back end now holds."""

    def set_state(state: dict[str, Any]) -> None:
        del vars(agent)["__setstate__"]
        for name, value in state.items():
            owner = value_model(agent.backend) if name == "_budget" else agent.backend
            setattr(owner, name.removeprefix("_"), value)

    vars(agent)["__setstate__"] = set_state
    return agent


def _as_trained(config: Config, game: bool) -> Config:
    """What the settings in a pickle of version 1 came to: it took any learner of a task for
    Q-learning, and passed over what it had no use for.
    """
    if not game:
        learner: Any = config.learner
        config = replace(config, learner=QLearning(discount=learner.discount, costs=learner.costs))
    for part, name, default in list(unused_settings(config, game)):
        config = replace(config, **{part: replace(getattr(config, part), **{name: default})})
    return config


def register() -> None:
    """Makes the old module names importable, with only what pickles look for in them."""
    moved: dict[str, dict[str, Any]] = {
        "_agent_file": dict(Counters=Counters, Header=Header, Snapshot=Snapshot),
        "_loading": dict(restored=_native_agent),
        "_task_features": {name: getattr(features, name) for name in features.__all__},
        "fitting.regressor_agent": dict(_unpickled=_regressor_agent),
        "training": dict(Run=Run),
        "user_games": dict(compiled=compiled),
    }
    for name, members in moved.items():
        module = sys.modules[f"tdplay.{name}"] = ModuleType(f"tdplay.{name}")
        vars(module).update(members)
