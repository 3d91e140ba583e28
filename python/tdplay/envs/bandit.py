"""The k-armed bandit."""

from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import Meta

from tdplay import _core
from tdplay._util.settings import NonNegative, NonNegativeInt, Probability, checked
from tdplay._util.visibility import internal
from tdplay.envs._base import BuiltIn

Arms = Annotated[int, Meta(ge=1, le=2**20)]
Mean = Annotated[float, Meta(ge=-1e30, le=1e30)]


class Bandit(BuiltIn):
    """A k-armed bandit. `arms` is their number, or their means. Each pull is an episode.

    Means that are not given are drawn, by `seed`, from N(0, 1), or for Bernoulli arms from U(0, 1).
    Gaussian rewards vary by `noise`. After each pull every mean takes a step of size `drift`.
    """

    def __init__(
        self,
        arms: int | Sequence[float] = 10,
        *,
        kind: Literal["gaussian", "bernoulli"] = "gaussian",
        noise: float = 1.0,
        drift: float = 0.0,
        seed: int = 0,
    ) -> None:
        self.kind = checked("kind", kind, Literal["gaussian", "bernoulli"])
        means = list[Probability] if kind == "bernoulli" else list[Mean]
        given = checked("arms", arms, Arms | Annotated[means, Meta(min_length=1, max_length=2**20)])
        self.means: list[float] = given if isinstance(given, list) else []
        self.arms: int = len(self.means) or given
        self.noise: float = checked("noise", noise, NonNegative)
        self.drift: float = checked("drift", drift, NonNegative)
        self.seed: int = checked("seed", seed, NonNegativeInt)
        super().__init__("bandit")

    @internal
    def native_spec(self) -> _core.BanditSpec:
        return _core.BanditSpec(
            self.arms, self.means, self.kind == "bernoulli", self.noise, self.drift
        )

    def native(self) -> _core.BuiltInEnv:
        return _core.BuiltInEnv.bandit(self.native_spec(), self.seed)
