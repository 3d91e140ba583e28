"""How long an engine thinks."""

from typing import Annotated

from msgspec import Meta

from tdplay._util.settings import Count, Settings

Seconds = Annotated[float, Meta(gt=0, le=10**6)]


class Limits(Settings, frozen=True):
    nodes: Count | None = None
    depth: Count | None = None
    seconds: Seconds | None = None
