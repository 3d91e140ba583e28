"""The exact values of an MDP, from a guess at them.

Values that a sweep hardly changes can still be far from the truth: near a discount of 1 they move
slowly, and at 1 a loop that pays nothing keeps whatever value it is given.
"""

import numpy as np
from numpy.typing import NDArray

from tdplay.envs import MDP

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]

_FEW_STATES = 200  # elimination is then quicker than sweeps
_MOST_DENSE_STATES = 2000
_ACCURACY = 1e-11  # of sweeps, as a share of the largest value
_ROUNDING = 8 * np.finfo(float).eps


def unsettled(change: float, sweeps: int) -> ValueError:
    return ValueError(
        f"the values still change by {change:.3g} after {sweeps:,} sweeps: "
        "raise max_sweeps or, if some episodes never end, lower the discount"
    )


def _endless(state: int) -> ValueError:
    return ValueError(
        f"from state {state} the rewards can go on for ever, so they have no sum: "
        "lower the discount"
    )


class Planner:
    """Rewards are multiplied by `sign`. A pair is state * actions + action."""

    def __init__(self, mdp: MDP, discount: float, sign: int, max_sweeps: int) -> None:
        self.legal, self.discount, self.max_sweeps = mdp.legal, discount, max_sweeps
        self.states, self.actions = mdp.legal.shape
        self.sources, actions, self.nexts = mdp.rows[:, :3].T.astype(np.intp)
        self.pairs = self.sources * self.actions + actions
        chances, rewards, carries = mdp.rows[:, 3:].T
        chances = chances / np.bincount(self.pairs, chances)[self.pairs]
        self.goes_on = carries != 0
        self.weights = chances * discount * carries
        self.leaks = self._by_pair(chances * (1 - discount * carries))
        self.rewards = self._by_pair(sign * chances * rewards)
        self.rewards[abs(self.rewards) <= _ROUNDING * self._by_pair(chances * abs(rewards))] = 0

    def evaluate(self, policy: Floats, guess: Floats) -> Floats:
        """The values of a row of probabilities for each state."""
        if self.discount == 1:
            taken = policy > 0
            pays = (taken & (self.rewards != 0)).any(axis=1)
            earns = self._leading_to(pays, taken, ends=False)[0]
            if not (safe := self._leading_to(~earns, taken)[0]).all():
                raise _endless(int(safe.argmin()))
            policy = policy * earns[:, None]
        return self._solve(policy, guess)[0]

    def optimise(self, guess: Floats, actions: Indices) -> tuple[Floats, Indices]:
        """Policy iteration among the policies that end, or that come to rest where nothing pays.

        Resting is the action -1. An action gives way only to a better one, so each policy is of
        that kind unless some loop pays without end.
        """
        states, choices = np.arange(self.states), np.arange(self.actions)
        idle = self.idle_actions() if self.discount == 1 else np.zeros_like(self.legal)
        can_rest = idle.any(axis=1)
        policy, values, tried = self._first_policy(guess, actions, can_rest), guess, set()
        while (key := hash(policy.tobytes())) not in tried:
            tried.add(key)
            values, noise = self._solve(1.0 * (policy[:, None] == choices), values)
            worths, sizes = self._back_up(values)
            worths = np.column_stack([worths, np.where(can_rest, 0, -np.inf)])
            sizes = np.column_stack([sizes, np.zeros(self.states)])
            best = (worths - _ROUNDING * sizes).argmax(axis=1)
            gains = worths[states, best] - worths[states, policy]
            size = sizes[states, best] + sizes[states, policy]
            best[best == self.actions] = -1
            solved, policy = policy, np.where(gains > _ROUNDING * size + noise, best, policy)
            while self.discount == 1 and (trapped := ~self._ending(policy)).any():
                if (real := trapped & (gains > 1e-9 * size + noise)).any():
                    raise _endless(int(real.argmax()))
                policy[trapped] = solved[trapped]  # rounding broke a tie
        if (solved < 0).any():
            rests = can_rest & (values <= _ROUNDING * sizes[states, solved] + noise)
            solved = np.where(rests | (solved < 0), idle.argmax(axis=1), solved)
        return values, solved

    def _by_pair(self, numbers: Floats) -> Floats:
        sums = np.bincount(self.pairs, numbers, self.legal.size)
        return np.asarray(sums, float).reshape(self.legal.shape)

    def _back_up(self, values: Floats) -> tuple[Floats, Floats]:
        """Action values, and the size of their terms, to which rounding is in proportion."""
        later = self.weights * values[self.nexts]
        worths = np.where(self.legal, self.rewards + self._by_pair(later), -np.inf)
        return worths, abs(self.rewards) + self._by_pair(abs(later))

    def _first_policy(self, guess: Floats, actions: Indices, can_rest: Flags) -> Indices:
        """The actions, changed where they would never end to the best that do, or else to rest."""
        policy = actions.copy()
        if self.discount < 1:
            return policy
        done = self._ending(policy)
        worths, sizes = self._back_up(guess)
        good = worths >= worths.max(axis=1, keepdims=True) - 1e-6 * sizes
        for allowed, may_rest in ((good, False), (self.legal, False), (self.legal, True)):
            if may_rest:
                policy[can_rest & ~done], done = -1, done | can_rest
            if not done.all():
                reached, ways = self._leading_to(done, allowed)
                policy, done = np.where(done, policy, ways.argmax(axis=1)), reached
        if not done.all():
            raise _endless(int(done.argmin()))
        return policy

    def _ending(self, policy: Indices) -> Flags:
        return self._leading_to(policy < 0, policy[:, None] == np.arange(self.actions))[0]

    def idle_actions(self, endless: bool = False) -> Flags:
        """Those that pay nothing, after which nothing need be paid. If `endless`, nor end."""
        free = self.legal & (self.rewards == 0)
        _, spoilt = self._leading_to(~free.any(axis=1), free, ends=endless, every=True)
        idle: Flags = free & ~spoilt
        return idle

    def _leading_to(
        self, goals: Flags, allowed: Flags, ends: bool = True, every: bool = False
    ) -> tuple[Flags, Flags]:
        """The states where one allowed action, or `every` one, may lead in time to `goals` or, with
        `ends`, to an end. Also the actions that do: of each state, the one with the fewest steps.
        """
        kept = allowed.ravel()[self.pairs] & ~goals[self.sources] & (self.goes_on | ends)
        nexts = np.where(self.goes_on, self.nexts, self.states)[kept]
        order = np.argsort(nexts, kind="stable")
        pairs = self.pairs[kept][order].tolist()
        firsts = np.searchsorted(nexts[order], np.arange(self.states + 2)).tolist()
        needed = (~goals * (allowed.sum(axis=1) if every else 1)).tolist()
        ways, queue = bytearray(allowed.size), [self.states, *np.flatnonzero(goals).tolist()]
        for target in queue:
            for pair in pairs[firsts[target] : firsts[target + 1]]:
                if needed[state := pair // self.actions] and not ways[pair]:
                    ways[pair] = True
                    needed[state] -= 1
                    if not needed[state]:
                        queue.append(state)
        return np.equal(needed, 0), np.frombuffer(ways, bool).reshape(allowed.shape)

    def _solve(self, policy: Floats, guess: Floats) -> tuple[Floats, float]:
        """The values of a policy that ends or rests (a row of zeros), and their likely error."""
        weights = self.weights * policy.ravel()[self.pairs]
        sources, nexts, weights = (c[weights != 0] for c in (self.sources, self.nexts, weights))
        rewards = (policy * self.rewards).sum(axis=1)
        is_small = self.states <= _MOST_DENSE_STATES
        sweeps = self.states * (self.states > _FEW_STATES) if is_small else self.max_sweeps

        def later(values: Floats, weights: Floats = weights) -> Floats:
            return np.asarray(np.bincount(sources, weights * values[nexts], self.states), float)

        # What is left of the correction is bounded by the chance of going on for so many steps.
        change, survival = rewards + later(guess) - guess, np.ones(self.states)
        correction = np.zeros(self.states)
        for _ in range(sweeps):
            correction += change
            change, survival = later(change), later(survival, abs(weights))
            values, most = guess + correction, survival.max()
            noise = _ACCURACY * abs(values).max()
            if most < 1 and most * abs(correction).max() <= noise * (1 - most) / 10:
                return _finite(values), noise
        if not is_small:
            raise unsettled(abs(change).max(), sweeps)
        moves = np.zeros((self.states, self.states))
        np.add.at(moves, (sources, nexts), weights)
        leaks = (policy * self.leaks).sum(axis=1) + ~policy.any(axis=1)
        return _finite(_eliminated(moves, leaks, rewards)), 0.0


def _eliminated(moves: Floats, leaks: Floats, rewards: Floats) -> Floats:
    """Solves v = rewards + moves v, where `leaks` is what each row of `moves` lacks of 1.

    The chance of leaving a state is a sum, and never 1 less the chance of staying, so no digits
    are lost near a discount of 1 (the method of Grassmann, Taksar and Heyman).
    """
    system = np.column_stack([rewards, leaks, moves])
    for state in reversed(range(len(moves))):
        row = system[state, : state + 2]
        row /= row[1:].sum()
        entering = np.flatnonzero(system[:state, state + 2])
        system[entering, : state + 2] += np.outer(system[entering, state + 2], row)
    values = np.zeros(len(moves))
    for state, row in enumerate(system):
        values[state] = row[0] + row[2 : state + 2] @ values[:state]
    return values


def _finite(values: Floats) -> Floats:
    if not np.isfinite(values).all():
        raise ValueError("the values are too large for 64-bit floats: scale the rewards down")
    return values
