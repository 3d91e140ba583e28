"""From a grid and its seeds to checked jobs."""

import hashlib
import itertools
import json
import math
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from tdplay import players, runs
from tdplay._util.settings import NonNegativeInt, checked, plain
from tdplay.config._assignments import nested
from tdplay.runs._settings import Layer
from tdplay.sweeps._job import Attachment, Job

_MOST_RUNS = 100_000
# Settings that came after 0.1.0. At these values they must not rename the runs of a saved sweep.
_LATER_DEFAULTS = [
    *(
        (name, False)
        for name in ("exploring_starts", "symmetries", "normalize", "packed", "parallel")
    ),
    ("repeat", 1),
    ("priority", 0.0),
    ("correction", 0.5),
]
_LATER_DEFAULTS_BY_TABLE = {
    "dqn": ("n", 1),
    "search": ("start", 0.0),
}  # other tables had these names


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def label(point: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={as_text(value)}" for name, value in point.items())


def plan(layers: Sequence[Layer], grid: Mapping[str, Any], seeds: int | Iterable[int]) -> list[Job]:
    """Every setting has been tried out by the time this returns."""
    axes = dict(_axes(grid))
    numbers = _seed_numbers(seeds)
    if (count := len(numbers) * math.prod(map(len, axes.values()))) > _MOST_RUNS:
        raise ValueError(f"the grid and seeds make {count:,} runs, and the most is {_MOST_RUNS:,}")
    # A run's own config.toml, which has a version, may serve as the base despite its seed.
    if any("seed" in given and "version" not in given for given in (axes, *layers)):
        raise ValueError("a sweep takes seeds, such as 5 or [3, 4], and not seed")
    if "threads" in axes:
        raise ValueError("threads cannot be in the grid: each run of a sweep uses one")

    jobs: list[Job] = []
    labels: dict[str, str] = {}
    for values in itertools.product(*axes.values()):
        point = dict(zip(axes, values, strict=True))
        settings = _tried_out(layers, point)
        attachments = _attachments(settings)
        fingerprint = _fingerprint(settings, attachments)
        if fingerprint in labels:
            raise ValueError(f"the grid repeats itself: {labels[fingerprint]} and {label(point)}")
        labels[fingerprint] = label(point)
        subject = re.sub(r"[^\w-]", "-", re.split(r"[:/\\]", settings["game"])[-1])[:40]
        jobs += [
            Job(f"{subject}-{fingerprint}-{seed}", point, settings | {"seed": seed}, attachments)
            for seed in numbers
        ]
    return jobs


def _axes(grid: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    """TOML turns a dotted name into nested tables, which this undoes."""
    for name, values in grid.items():
        if isinstance(values, Mapping):
            yield from _axes(values, f"{prefix}{name}.")
        elif isinstance(values, list | tuple | range | np.ndarray) and len(values):
            yield prefix + name, plain(list(values))
        else:
            raise ValueError(f"the grid's {prefix}{name} must be a list of values, not {values!r}")


def _seed_numbers(seeds: int | Iterable[int]) -> list[int]:
    if isinstance(seeds, str) or not isinstance(seeds, Iterable):
        return list(range(checked("seeds", seeds, Annotated[int, Meta(ge=1, le=_MOST_RUNS)])))
    numbers: list[int] = checked(
        "seeds", list(seeds), Annotated[list[NonNegativeInt], Meta(min_length=1)]
    )
    if len(set(numbers)) < len(numbers):
        raise ValueError(f"seeds must differ from each other, but they are {numbers}")
    return numbers


def _tried_out(layers: Sequence[Layer], point: Mapping[str, Any]) -> dict[str, Any]:
    """The point's complete settings, from a run that is set up and thrown away."""
    try:
        changes = nested(point.items())
        with (
            tempfile.TemporaryDirectory(prefix="tdplay-") as scratch,
            runs.create(scratch, *layers, changes, {"threads": 1, "seed": 0}) as run,
        ):
            return run.settings.to_dict()
    except ValueError as error:
        raise ValueError(f"with {label(point)}: {error}" if point else str(error)) from None


def _attachments(settings: Layer) -> dict[str, Attachment]:
    found = {}
    file, _, name = settings["game"].rpartition(":")
    if file.endswith(".py"):
        path = Path(file).resolve()
        found["game"] = Attachment(str(path), path.read_bytes(), f":{name}")
    opponent = settings.get("opponent")
    if opponent and not players.is_name(opponent):
        path = Path(opponent, runs.AGENT) if Path(opponent).is_dir() else Path(opponent)
        found["opponent"] = Attachment(str(path), path.read_bytes())
    return found


def _fingerprint(settings: Layer, attachments: Mapping[str, Attachment]) -> str:
    """Files count by their contents: an edited game is new, and a moved one is not."""
    contents = {name: file.digest + file.suffix for name, file in attachments.items()}
    text = json.dumps(_without_later_defaults({**settings, **contents}), sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _without_later_defaults(table: Any, title: str = "") -> Any:
    if not isinstance(table, dict):
        return table
    later = [*_LATER_DEFAULTS, _LATER_DEFAULTS_BY_TABLE.get(table.get("type", title))]
    kept = (item for item in table.items() if item not in later)
    return {name: _without_later_defaults(value, name) for name, value in kept}
