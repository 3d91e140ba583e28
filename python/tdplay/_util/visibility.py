"""Keeps the methods that only other modules of tdplay call out of a public class's `help()`."""

from collections.abc import Callable
from typing import Any


def internal[F: Callable[..., Any]](method: F) -> F:
    """Marks a method, and every override of it, as no part of the public API."""
    vars(method)["is_internal"] = True
    return method


class HidesInternals(type):
    def __dir__(cls) -> list[str]:
        hidden = {
            name
            for base in cls.__mro__
            for name, member in vars(base).items()
            if hasattr(getattr(member, "__func__", member), "is_internal")
        }
        return [name for name in super().__dir__() if name not in hidden]
