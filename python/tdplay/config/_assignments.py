"""Settings by dotted name, as in `learner.lam=0.5`."""

import copy
import re
import tomllib
from collections.abc import Iterable
from typing import Any


def split(assignment: str, usage: str) -> tuple[str, str]:
    """The two sides of NAME=VALUE."""
    name, equals, text = (part.strip() for part in assignment.partition("="))
    if not (name and equals):
        raise ValueError(f"{usage}, not {assignment!r}")
    return name, text


def value_of(text: str) -> Any:
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        # A word needs no quotes, nor a fraction its 0.
        return float(text) if re.fullmatch(r"[+-]?\.\d+", text) else text


def nested(settings: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Turns ("a.b", 1) into {"a": {"b": 1}}."""
    layer: dict[str, Any] = {}
    for name, value in settings:
        *parents, last = name.split(".")
        table = layer
        for parent in parents:
            if not isinstance(table := table.setdefault(parent, {}), dict):
                raise ValueError(f"cannot set {name}: an earlier setting gave {parent} a value")
        table[last] = copy.deepcopy(value)
    return layer


def assigned(assignments: Iterable[str]) -> dict[str, Any]:
    """The settings that the uses of --set give."""
    usage = "--set takes NAME=VALUE, such as learner.lam=0.5"
    sides = (split(assignment, usage) for assignment in assignments)
    return nested((name, value_of(text)) for name, text in sides)
