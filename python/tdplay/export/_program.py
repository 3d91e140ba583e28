"""Writes a game's agent as one Python file, with its rules and a timed search."""

import base64
import copy
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Annotated, NamedTuple, cast

import numpy as np
from msgspec import Meta

from tdplay._util import quantized
from tdplay._util.settings import Count, checked
from tdplay._util.system import PathLike, write_atomically
from tdplay.agents import Agent, GameAgent
from tdplay.config._game_defaults import has_grid, holds_counts
from tdplay.export._arrays import arrays_of
from tdplay.export._rules import rules_text, template_text
from tdplay.features import OneHot, Unary
from tdplay.fitting import distill
from tdplay.games._sample import sample
from tdplay.games.user_games import small_game
from tdplay.learners import LambdaReturn
from tdplay.matches import MatchResult, match
from tdplay.models import MLP, Patterns, Regressor, Table
from tdplay.schedules import Linear
from tdplay.solo import Scores

DEFAULT_SECONDS = 1.0
_Seconds = Annotated[float, Meta(gt=0, le=3600)]
_BITS = [quarters / 4 for quarters in range(27, -5, -1)]  # at 0 and below, most weights become 0
_GOOD_ENOUGH = 0.4  # a score against the agent that distilling seldom beats
_STUDENT_BITS = 2
_LARGEST = 2**40
_OWN_IMPORTS = re.compile(r"^from (tdplay|__future__)\b.*\n", re.MULTILINE)
_POSITIONS_TAUGHT, _MATCH_GAMES = 12_000_000, 1000


class Program(NamedTuple):
    """What was written. `result` is its model's match against the agent, both with no search, or
    in a game for one its evaluation.
    """

    size: int  # in bytes
    model: str
    result: MatchResult | Scores | None  # None if its weights are the agent's own


def to_program(
    agent: Agent,
    path: PathLike,
    *,
    seconds: float = DEFAULT_SECONDS,
    max_bytes: int | None = None,
    note: str = "",
) -> Program:
    """Writes a program that needs only NumPy and searches for `seconds` a move, atomically.

    To fit in `max_bytes`, it rounds the weights, or else distils them into a smaller model. `note`
    is kept in it as the string `NOTE`.
    """
    seconds, note = checked("seconds", seconds, _Seconds), checked("note", note, str)
    max_bytes = checked("max_bytes", max_bytes, Count | None)
    if not isinstance(agent, GameAgent):
        raise ValueError(f"a program plays a game, so export {agent!r} as ONNX")

    def written(source: GameAgent, bits: float | None) -> bytes:
        return _text(source, bits, {"NOTE": note, "SECONDS": seconds}).encode("ascii")

    if max_bytes is None and not agent.backend.view.measures:
        text, model, result = written(agent, None), "the agent's own weights", None
    else:
        text, model, result = _fitted(agent, written, max_bytes or _LARGEST)
    write_atomically(path, text)
    return Program(len(text), model, result)


def to_connectx(
    agent: Agent,
    path: PathLike,
    *,
    seconds: float = DEFAULT_SECONDS,
    max_bytes: int | None = None,
    note: str = "",
) -> Program:
    """As `to_program`, for Connect-4 of any size, whose program is a submission for Kaggle."""
    if not (isinstance(agent, GameAgent) and _is_connectx(agent)):
        raise ValueError(f"ConnectX needs an agent for connect4, not {agent!r}: use to_program")
    return to_program(agent, path, seconds=seconds, max_bytes=max_bytes, note=note)


def _is_connectx(agent: GameAgent) -> bool:
    return agent.game.entry.in_python == "Connect"


def _text(agent: GameAgent, bits: float | None, constants: dict[str, object]) -> str:
    game, learner = agent.game, cast(LambdaReturn, agent.config.learner)
    rules = rules_text(game, agent.backend.view.name)
    arrays, network = arrays_of(agent)
    constants |= {
        "RULES": rules,
        "ACTIVATIONS": tuple(network.activations),
        "OUTPUT": network.output,
        "MAX_SCORE": 0 if game.is_scoring else game.native.max_score(),
        "PLAYERS": game.players,
        "SCALE": agent.backend.scale,
        "INITIAL": learner.initial or 0,
        "DISCOUNT": learner.discount,
        "TACTICS": bool(learner.tactics),
        "ARRAYS": base64.b85encode(quantized.packed(arrays, bits)).decode(),
    }
    search = "points" if game.is_scoring else "contest"
    # Kaggle runs the file under the name __main__ too.
    parts = search, "player", "kaggle" if _is_connectx(agent) else "main"
    player = "\n\n".join(
        [template_text("model"), *(_OWN_IMPORTS.sub("", template_text(each)) for each in parts)]
    )
    # One pass, and only literals, so that no text can become code.
    return re.sub(
        rf"^({'|'.join(constants)}) = .*",
        lambda line: f"{line[1]} = {constants[line[1]]!a}",
        player,
        flags=re.MULTILINE,
    )


type Writer = Callable[[GameAgent, float | None], bytes]


class _Version(NamedTuple):
    text: bytes
    model: str
    result: MatchResult | Scores | None


def _fitted(agent: GameAgent, written: Writer, most: int) -> _Version:
    model, rounded = agent.config.model, None
    is_small = isinstance(model, Table) and small_game(agent.game)
    # The program has no hand-crafted features, so a model that needs them is distilled.
    if (is_small or not isinstance(model, Table | Regressor)) and not agent.backend.view.measures:
        if len(text := written(agent, None)) <= most:
            return _Version(text, "the agent's own weights", None)
        rounded = _finest(agent, agent, "rounded weights", written, most)
    if rounded and (agent.game.is_scoring or _share(rounded) >= _GOOD_ENOUGH):
        return rounded
    agent.game.require_contest(f"rounding cannot fit this model in {most:,} bytes, and distilling")
    student = _distilled(agent, written, most)
    taught = _finest(student, agent, "a distilled network", written, most) if student else None
    if not (versions := [each for each in (rounded, taught) if each]):
        raise ValueError(f"no model fits in {most:,} bytes beside the rules and the search")
    return max(versions, key=_share)


def _share(version: _Version) -> float:
    return cast(MatchResult, version.result).score


def _finest(
    source: GameAgent, agent: GameAgent, how: str, written: Writer, most: int
) -> _Version | None:
    text = cache(partial(written, source))
    if (index := bisect_left(_BITS, True, key=lambda bits: len(text(bits)) <= most)) == len(_BITS):
        return None
    kept = _rounded(source, _BITS[index])
    result = kept.evaluate(100) if agent.game.players == 1 else match(kept, agent, _MATCH_GAMES)
    return _Version(text(_BITS[index]), how, result)


def _rounded(agent: GameAgent, bits: float) -> GameAgent:
    twin = copy.deepcopy(agent)
    weights = {name: each for name, each in agent.weights().items() if each.dtype == np.float32}
    twin.set_weights(
        {name: np.multiply(*quantized.rounded(each, bits)) for name, each in weights.items()}
    )
    return twin


def _students(agent: GameAgent) -> Iterator[MLP]:
    """From the largest."""
    if has_grid(agent.game) and not holds_counts(agent.game):
        yield from (Patterns(hidden=(128, 32), channels=16, length=length) for length in (7, 5))
    yield from (MLP((units, 32)) for units in (512, 384, 256, 192, 128, 96, 64, 48, 32))
    yield MLP((16,))


def _distilled(agent: GameAgent, written: Writer, most: int) -> GameAgent | None:
    taught = agent.config.learner
    learner = LambdaReturn(
        tactics=getattr(taught, "tactics", False),
        discount=taught.discount,
        optimizer="adam",
        step_size=Linear(0.002, 0.00002),
    )
    rng, game = np.random.default_rng(0), agent.game
    view = [name for name in game.views if not game.view(name).measures][-1]  # the richest
    for model in _students(agent):
        cells = (Unary if holds_counts(game) else OneHot)(
            view=view, per_side=isinstance(model, Patterns)
        )
        parts = dict(features=cells, learner=learner)
        student, trial = (GameAgent(agent.game, model=model, **parts) for _ in range(2))  # type: ignore[arg-type]
        # Random weights take as much room as any that it could learn.
        trial.set_weights({n: rng.normal(size=each.shape) for n, each in trial.weights().items()})
        if len(written(trial, _STUDENT_BITS)) <= most:
            branching, length, *_ = sample(agent.game)
            count = max(100, min(_POSITIONS_TAUGHT / (branching * length), 80_000))
            count /= 20 if agent.game.holds_gil else 1
            distill(agent, student, games=round(count), epsilon=0.3, epochs=1)
            return student
    return None
