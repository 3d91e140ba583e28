"""Makes agents again from files, and players from the text that names them."""

from pathlib import Path
from typing import Any

from msgspec.structs import replace

from tdplay import games, players
from tdplay._engines import is_command
from tdplay._util.settings import suggestion
from tdplay._util.system import PathLike
from tdplay.agents import _agent_file
from tdplay.agents._agent import Agent, untrained
from tdplay.agents._shipped import pretrained
from tdplay.envs import Spec
from tdplay.features import Features
from tdplay.learners import Learner
from tdplay.players import Player
from tdplay.policies import Policy, PolicyFunction, as_policy

AGENT = "agent.safetensors"  # in a run folder


def load(
    path: PathLike,
    *,
    game: Any = None,
    env: Any = None,
    features: Features | None = None,
    learner: Learner | None = None,
    policy: Policy | PolicyFunction | None = None,
) -> Agent:
    """Reads a saved agent. No code is run, so a game or an environment of your own, and any part
    that holds a function, is passed again.
    """
    given = {"features": features, "learner": learner, "policy": policy and as_policy(policy)}
    if env is not None and games.is_game(env):
        raise ValueError("a game is passed as game=, not as env=")
    try:
        snapshot = _agent_file.read(path)
        subject = snapshot.header.game
        if isinstance(subject, Spec) and game is not None:
            raise ValueError(f"it is for the task {subject.name}, not for a game")
        if isinstance(subject, str) and env is not None:
            raise ValueError("it is for a game, not for an environment")
        parts = {name: part for name, part in given.items() if part}
        snapshot.header.config = replace(snapshot.header.config, **parts)
        agent = untrained(snapshot.header, env if game is None else game)
        _agent_file.restore(agent.backend, snapshot)
        return agent
    except ValueError as error:
        raise ValueError(f"cannot load {path}: {error}") from None


def load_player(source: PathLike, game: Any = None) -> Player:
    """A reference player such as "mcts:1000", or the agent in a file or a run folder.

    "gtp:COMMAND" and "uci:COMMAND" run that program, so pass only text that you trust.
    """
    if is_command(source):
        return players.Engine.from_text(str(source))
    if isinstance(source, str) and players.is_name(source):
        return players.by_name(source)
    if not (Path(source).exists() or games.is_built_in(str(source))):
        raise ValueError(
            f"{str(source)!r} is not an agent file, a run folder, a built-in game, or one of "
            "random, perfect, mcts:N, material:N, gtp:COMMAND and uci:COMMAND"
            f"{suggestion(str(source), players.NAMES)}"
        )
    return load_agent(source, game)


def load_agent(source: PathLike, game: Any = None) -> Agent:
    """The agent in a file or a run folder. `game` is used only if it is not built in.

    A built-in game's name stands for its shipped agent, unless an agent has been saved under it.
    """
    path = Path(source)
    if games.is_built_in(str(source)) and not (path.is_file() or (path / AGENT).is_file()):
        return pretrained(str(source))
    return load(path / AGENT if path.is_dir() else path, game=game if games.is_code(game) else None)
