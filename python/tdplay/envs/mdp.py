"""Finite Markov decision processes, to plan in or to learn in."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tdplay import _core
from tdplay._util.settings import Count, checked
from tdplay._util.visibility import internal
from tdplay.envs._arrays import entries_of, is_sparse_list, rewards_of, terminal_mask
from tdplay.envs._base import MOST_STATES, BuiltIn, Step

_TOLERANCE = 1e-6
# Gymnasium's wrappers that leave transitions and rewards as they are, and those that map rewards.
WATCHING_WRAPPERS = {
    "HumanRendering",
    "OrderEnforcing",
    "PassiveEnvChecker",
    "RecordEpisodeStatistics",
    "RecordVideo",
    "RenderCollection",
    "TimeLimit",
}
_REWARD_WRAPPERS = {"ClipReward", "TransformReward"}


class MDP(BuiltIn):
    """A finite Markov decision process, to plan in with `tdplay.dp` or to learn in.

    `transitions[s, a, t]` is the chance that action a leads from state s to state t. It may also be
    a SciPy sparse matrix with the row s * actions + a, or a list of one for each action.

    `rewards` is indexed by [s], [s, a] or [s, a, t]. `terminal` lists the states that end an
    episode, or is a mask of them. `start` is a state or a distribution; by default any state that
    is not terminal. `legal[s, a]` may rule actions out.
    """

    def __init__(
        self,
        transitions: Any,
        rewards: ArrayLike,
        *,
        terminal: ArrayLike = (),
        start: ArrayLike | None = None,
        legal: ArrayLike | None = None,
        time_limit: int | None = None,
    ) -> None:
        shape, (states, actions, nexts), chances = entries_of(transitions)
        ends = terminal_mask(terminal, shape[0])
        allowed = np.ones(shape[:2], bool) if legal is None else np.asarray(legal)
        if allowed.shape != shape[:2] or not np.isin(allowed, (0, 1)).all():
            raise ValueError(f"legal must be a mask of shape {shape[:2]}, true or false for each")
        allowed = allowed.astype(bool)
        entries = (states, actions, nexts)
        gains = rewards_of(rewards, shape, entries, ends, is_sparse_list(transitions))
        rows = np.column_stack([states, actions, nexts, chances, gains, ~ends[nexts]])
        rows = rows[allowed[states, actions] & ~ends[states]]
        self._build("mdp", rows, shape[:2], allowed & ~ends[:, None], start, time_limit)
        if stuck := np.flatnonzero(~allowed.any(axis=1) & ~ends).tolist():
            raise ValueError(f"state {stuck[0]} has no legal action, and is not terminal")

    @classmethod
    def from_rows(
        cls,
        rows: ArrayLike,
        *,
        states: int | None = None,
        start: ArrayLike | None = None,
        time_limit: int | None = None,
        name: str = "mdp",
    ) -> Self:
        """From rows of (state, action, next state, probability, reward, goes on).

        "Goes on" is 0 where the episode ends, else 1. An action with no rows is illegal, and a
        state with none is terminal.
        """
        table = np.asarray(rows, float)
        if table.ndim != 2 or table.shape[1] != 6 or not len(table):
            raise ValueError("expected rows of (state, action, next, probability, reward, goes on)")
        indices = table[:, :3]
        if not ((indices >= 0) & (indices < MOST_STATES) & (indices == np.floor(indices))).all():
            raise ValueError(f"states and actions are whole numbers from 0 to {MOST_STATES - 1:,}")
        if not np.isin(table[:, 5], (-1, 0, 1)).all():
            raise ValueError("the last column is 1 where the episode goes on, and 0 where it ends")
        needed = int(indices[:, [0, 2]].max()) + 1
        if (size := checked("states", states, Count | None) or needed) < needed:
            raise ValueError(f"the rows name state {needed - 1}, so states cannot be {size}")
        mdp: Self = cls.__new__(cls)
        mdp._build(name, table, (size, int(indices[:, 1].max()) + 1), None, start, time_limit)
        return mdp

    @classmethod
    def from_gymnasium(cls, env: Any) -> Self:
        """From the table `P` that Gymnasium's toy-text environments carry."""
        inner = env.unwrapped
        if not hasattr(inner, "P"):
            raise ValueError(f"{env} has no table of transitions to plan with")
        transforms = _reward_transforms(env)
        rows = []
        for state, by_action in inner.P.items():
            outcomes = [(action, *each) for action, listed in by_action.items() for each in listed]
            # The table gives a terminal state steps that are never taken, and so never paid for.
            is_terminal = all(to == state and ends and not r for _, _, to, r, ends in outcomes)
            for action, chance, following, reward, ends in outcomes:
                for transform in () if is_terminal else transforms:
                    reward = transform(reward)
                rows.append((state, action, following, chance, reward, not ends))
        limit = env.spec.max_episode_steps if env.spec else None
        return cls.from_rows(
            rows, start=getattr(inner, "initial_state_distrib", None), time_limit=limit
        )

    def _build(
        self,
        name: str,
        rows: NDArray[np.float64],
        shape: tuple[int, ...],
        needed: NDArray[np.bool_] | None,
        start: ArrayLike | None,
        time_limit: int | None,
    ) -> None:
        self.states, self.actions = shape
        if self.states > MOST_STATES or self.states * self.actions > 2**28:
            raise ValueError(
                f"an MDP has at most {MOST_STATES:,} states and 2^28 state-action pairs"
            )
        if not np.isfinite(rows).all() or (rows[:, 3] < 0).any():
            raise ValueError(
                "probabilities and rewards must be finite, and probabilities not negative"
            )
        pairs = (rows[:, 0] * self.actions + rows[:, 1]).astype(np.int64)
        sums = np.bincount(pairs, rows[:, 3], self.states * self.actions).reshape(shape)
        if needed is None:
            needed = np.bincount(pairs, minlength=sums.size).reshape(shape) > 0
        for state, action in np.argwhere(needed & (abs(sums - 1) > _TOLERANCE))[:1]:
            raise ValueError(
                f"the probabilities of action {action} in state {state} sum to "
                f"{sums[state, action]:.8g}, not 1"
            )

        # A terminal state keeps every action, each of which ends at once with nothing.
        self.terminal: NDArray[np.bool_] = np.asarray(~needed.any(axis=1))
        state, action = np.nonzero(np.broadcast_to(self.terminal[:, None], shape))
        resting = np.column_stack([state, action, state, np.tile([1, 0, 0], (len(state), 1))])
        rows = np.concatenate([rows[rows[:, 3] > 0], resting])
        rows[self.terminal[rows[:, 2].astype(int)], 5] = 0
        self.rows = rows[np.argsort(rows[:, 0] * self.actions + rows[:, 1], kind="stable")]
        self.legal: NDArray[np.bool_] = needed | self.terminal[:, None]
        self.start = self._distribution(start)
        self.time_limit: int | None = checked("time_limit", time_limit, Count | None)
        super().__init__(name)

    def _distribution(self, start: ArrayLike | None) -> NDArray[np.float64]:
        chances: NDArray[np.float64]
        if start is None:
            chances = ~self.terminal / max(1, int((~self.terminal).sum()))
        else:
            chances = np.asarray(
                np.arange(self.states) == start if np.ndim(start) == 0 else start, float
            )
        if chances.shape != (self.states,) or not (
            chances.min() >= 0 and abs(chances.sum() - 1) <= _TOLERANCE
        ):
            raise ValueError(
                f"start must be one of the {self.states} states, or probabilities for "
                "each that sum to 1"
            )
        return chances

    @property
    def has_two_sides(self) -> bool:
        """Whether some step hands the turn to an opponent."""
        return bool((self.rows[:, 5] < 0).any())

    @cached_property
    def _model(self) -> _core.Mdp:
        states, actions, nexts, chances, rewards, carries = self.rows.T
        counts = np.bincount(
            (states * self.actions + actions).astype(np.int64), minlength=self.states * self.actions
        )
        ends = np.concatenate([[0], np.cumsum(counts)])
        return _core.Mdp(self.actions, ends, chances, rewards, nexts, carries, self.start)

    @internal
    def back_up(self, values: NDArray[np.float64], discount: float) -> NDArray[np.float64]:
        return self._model.back_up(values, discount)

    def native(self) -> _core.BuiltInEnv:
        return _core.BuiltInEnv.mdp(self._model, self.time_limit or 0)

    def for_training(self, seed: int) -> Step:
        if self.has_two_sides:
            raise ValueError("this MDP has two sides, so it is for planning: train on the game")
        return super().for_training(seed)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_model"}


def _reward_transforms(env: Any) -> list[Callable[[float], float]]:
    """Those of the wrappers, innermost first. Refuses whatever else the table `P` leaves out."""

    def refusal(cause: str) -> ValueError:
        return ValueError(
            f"the table of transitions does not show what {cause} does: plan in an environment "
            "without it, or write the task out with MDP.from_rows"
        )

    def is_gymnasiums(code: Any) -> bool:
        return bool(code.__module__.startswith("gymnasium."))

    transforms: list[Callable[[float], float]] = []
    while env is not env.unwrapped:
        kind = type(env)
        if not is_gymnasiums(kind) or kind.__name__ not in WATCHING_WRAPPERS | _REWARD_WRAPPERS:
            raise refusal(f"the wrapper {kind.__name__}")
        if kind.__name__ in _REWARD_WRAPPERS:
            transforms.insert(0, env.reward)
        env = env.env
    is_toy_text = any(".toy_text." in kind.__module__ for kind in type(env).__mro__)
    if is_toy_text and not is_gymnasiums(env.step):
        raise refusal(f"{type(env).__name__}.step")
    if getattr(env, "fickle_passenger", False):
        raise refusal("fickle_passenger")
    return transforms
