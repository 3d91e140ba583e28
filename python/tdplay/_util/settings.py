"""The base of every frozen, validated group of settings."""

import difflib
import re
import sys
from collections.abc import Iterable
from functools import cache
from typing import Annotated, Any, get_args

import msgspec
from msgspec import Meta

from tdplay._util.visibility import HidesInternals

# The core computes in single precision.
_LARGEST = 1e30

Probability = Annotated[float, Meta(ge=0, le=1)]
Decay = Annotated[float, Meta(ge=0, lt=1)]
Positive = Annotated[float, Meta(gt=0, le=_LARGEST)]
NonNegative = Annotated[float, Meta(ge=0, le=_LARGEST)]
Count = Annotated[int, Meta(ge=1, le=10**18)]
NonNegativeInt = Annotated[int, Meta(ge=0, le=sys.maxsize)]
Threads = Annotated[int, Meta(ge=1, le=1024)]


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A "did you mean" to end an error message with, or nothing."""
    close = difflib.get_close_matches(word.lower(), list(choices), n=1)
    return f" (did you mean {close[0]!r}?)" if close else ""


def _to_plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    if callable(value) or hasattr(value, "predict"):
        return getattr(value, "__qualname__", type(value).__name__)
    raise TypeError(f"{value!r} is not a number, text or settings")


def plain(value: Any) -> Any:
    """Settings and NumPy values as built-in types. A function becomes its name."""
    return msgspec.to_builtins(value, enc_hook=_to_plain)


def checked(name: str, value: Any, kind: Any) -> Any:
    """The value as `kind`, or a ValueError that names it."""
    try:
        return msgspec.convert(plain(value), kind)
    except (msgspec.ValidationError, TypeError) as error:
        raise ValueError(f"{name}: {_explained(error)}, but it is {value!r}") from None


def require_function(function: Any, part: str) -> None:
    if not callable(function):
        raise ValueError(
            f"the {part} {function!r} is Python code, which files do not hold: "
            f"pass it again, as in tdplay.load(path, {part}=...)"
        )


def parsed[T](data: Any, kind: type[T]) -> T:
    """Settings from the contents of a file."""
    try:
        return msgspec.convert(data, kind)
    except msgspec.ValidationError as error:
        raise ValueError(_explained(error)) from None


def _explained(error: Exception) -> str:
    message = str(error).replace("`$.", "`")
    if misspelt := re.search(r"(?:unknown field `|Invalid (?:enum )?value ')([^`']*)", message):
        message += suggestion(misspelt[1], _vocabulary(Settings) - {misspelt[1]})
    return message


def _vocabulary(kind: type[msgspec.Struct]) -> set[str]:
    words = {*kind.__struct_fields__, str(kind.__struct_config__.tag)}
    return words.union(*map(_vocabulary, kind.__subclasses__()))


_fields = cache(msgspec.structs.fields)


def _is_one_of(value: Any, kind: Any) -> bool:
    return isinstance(value, Settings) and type(value) in get_args(kind)


class _SettingsMeta(msgspec.StructMeta, HidesInternals):
    pass


class Settings(msgspec.Struct, metaclass=_SettingsMeta, frozen=True, forbid_unknown_fields=True):
    """Checks its fields against their annotations however it is made."""

    def __post_init__(self) -> None:
        for field in _fields(type(self)):
            value = getattr(self, field.name)
            # Settings have checked themselves, and a copy of them would lose any function.
            if field.type is not Any and not _is_one_of(value, field.type):
                name = f"{type(self).__name__}.{field.name}"
                msgspec.structs.force_setattr(self, field.name, checked(name, value, field.type))
        self._validate()

    def _validate(self) -> None:
        """Checks what annotations cannot express."""
