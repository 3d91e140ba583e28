"""Dynamic programming on a finite MDP, or on a small game. Sweeps are synchronous, in doubles."""

import math
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tdplay import envs, games
from tdplay._util.settings import Count, Positive, Probability, checked
from tdplay._util.system import require_memory
from tdplay.dp._planning import Floats, Planner, unsettled
from tdplay.envs import MDP
from tdplay.games import Game, Position
from tdplay.policies import policy_table

MOST_POSITIONS = 200_000
_LONGEST_EVALUATION = 1000
_TIE = 1e-13  # a smaller share of a value may be rounding
_PATIENCE = 3000  # sweeps, beyond one for each state, before the equations are solved instead
_MATERIAL = 0.01  # of the start's value


class TimeLimitWarning(UserWarning):
    """The values are for unlimited time, and the task's time limit would change them."""


@dataclass(frozen=True)
class Solution:
    """The result of planning: `values` by state, `action_values` by state and action, and a greedy
    `policy`.

    `errors` is the largest change of a value in each sweep. An illegal action's value is NaN.
    With a `horizon`, the values are the first step's, and `policy` has a row for each step.
    """

    values: Floats
    action_values: Floats  # NaN where an action is illegal
    policy: NDArray[np.intp]  # a best action for each state, by these values
    errors: Floats


class GameMDP(MDP):
    """A game in which both sides choose. Values are for the side to move, and action i is
    `positions[state].legal_moves()[i]`.
    """

    positions: list[Position]
    index: dict[Position, int]


def game_mdp(game: Game | str) -> GameMDP:
    """Lists every position of a game without chance, such as tic-tac-toe."""
    (rules := games.game(game)).require_contest("game_mdp")
    positions = [rules.start()]
    index, rows = {positions[0]: 0}, []
    for state, position in enumerate(positions):
        if len(positions) > MOST_POSITIONS or position.chances():
            raise ValueError(
                f"only a game without dice, of up to {MOST_POSITIONS:,} positions, can be listed"
            )
        for action, move in enumerate(position.legal_moves()):
            after = position.play(move)
            if index.setdefault(after, len(positions)) == len(positions):
                positions.append(after)
            sign = 1 if after.mover == position.mover else -1
            rows.append((state, action, index[after], 1, sign * (after.outcome or 0), sign))
    mdp = GameMDP.from_rows(rows, start=0, name="game")
    mdp.positions, mdp.index = positions, index
    return mdp


def as_mdp(task: Any) -> MDP:
    """From an MDP, a small game, a Gymnasium environment with a table `P`, or the name of one."""
    if games.is_game(task):
        return game_mdp(task)
    env = envs.env(task)
    return env if isinstance(env, MDP) else MDP.from_gymnasium(env.as_gymnasium())


class _Sweeper:
    def __init__(
        self, task: Any, discount: float, tolerance: float, max_sweeps: int, costs: bool = False
    ) -> None:
        self.mdp = as_mdp(task)
        self.discount: float = checked("discount", discount, Probability)
        scale = min(1.0, abs(self.mdp.rows[:, 4]).max())
        self.tolerance: float = checked("tolerance", tolerance, Positive) * scale
        self.max_sweeps: int = checked("max_sweeps", max_sweeps, Count)
        self.costs: bool = checked("costs", costs, bool)
        self.patience = _PATIENCE + min(self.mdp.states, self.max_sweeps // 2)
        self.values = np.zeros(self.mdp.states)
        self.errors: list[float] = []
        self.actions = self.mdp.legal.argmax(axis=1)

    def action_values(self, illegal: float) -> Floats:
        values = self.mdp.back_up(self.values, self.discount)
        values[~self.mdp.legal] = illegal
        return values

    def best(self) -> tuple[NDArray[np.intp], Floats]:
        """An action gives way only to a better one: undiscounted, a loop may tie with progress."""
        values = self.action_values(np.inf if self.costs else -np.inf)
        actions = values.argmin(axis=1) if self.costs else values.argmax(axis=1)
        states = np.arange(len(values))
        best = values[states, actions]
        ties = abs(values[states, self.actions] - best) <= _TIE * abs(best)
        self.actions = np.where(ties, self.actions, actions)
        return self.actions, best

    def move_to(self, values: Floats) -> bool:
        """Returns whether to stop: the values have settled, or are too slow to."""
        if len(self.errors) == self.max_sweeps:
            raise unsettled(self.errors[-1], self.max_sweeps)
        self.errors.append(float(np.abs(values - self.values).max()))
        self.values = values
        return self.errors[-1] <= self.tolerance or len(self.errors) >= self.patience

    def expected(self, policy: Floats) -> Floats:
        return np.asarray(np.einsum("sa,sa->s", policy, self.action_values(0)))

    def evaluate(self, policy: Floats, sweeps: int | None) -> None:
        for _ in range(self.max_sweeps + 1 if sweeps is None else sweeps):
            if self.move_to(self.expected(policy)):
                return

    def backwards(self, chances: Floats | None) -> None:
        """One step of backward induction, by the policy or else by the best actions."""
        values = self.best()[1] if chances is None else self.expected(chances)
        self.errors.append(float(np.abs(values - self.values).max()))
        self.values = values

    def within(self, horizon: float, chances: Floats | None) -> Solution:
        steps = checked("horizon", horizon, Count)
        if steps > self.max_sweeps:
            raise ValueError(f"a horizon of {steps:,} takes as many sweeps: raise max_sweeps")
        require_memory(8 * steps * self.mdp.states, "a policy for each step")
        policy = np.empty((steps, self.mdp.states), np.intp)
        for step in reversed(range(steps)):
            action_values, policy[step] = self.action_values(np.nan), self.best()[0]
            self.backwards(chances)
        return Solution(self.values, action_values, policy, np.array(self.errors))

    def warn_of_time_limit(self, solution: Solution, chances: Floats | None) -> None:
        if (limit := self.mdp.time_limit) is None:
            return
        self.values = np.zeros(self.mdp.states)
        for _ in range(min(limit, self.max_sweeps)):
            self.backwards(chances)
            if self.errors[-1] <= self.tolerance:
                break
        else:
            if limit > self.max_sweeps:
                return
        endless, limited = self.mdp.start @ solution.values, self.mdp.start @ self.values
        if not math.isclose(endless, limited, rel_tol=_MATERIAL, abs_tol=1e4 * self.tolerance):
            warnings.warn(
                f"the start is worth {endless:.4g} with unlimited time, as reported, but "
                f"{limited:.4g} within the task's limit of {limit} steps: pass horizon={limit} to "
                "plan for the limit, or horizon=math.inf to ignore it",
                TimeLimitWarning,
                skip_file_prefixes=(str(Path(__file__).parent),),
            )

    def planner(self) -> Planner:
        return Planner(self.mdp, self.discount, -1 if self.costs else 1, self.max_sweeps)

    def solution(self, policy: NDArray[np.intp]) -> Solution:
        return Solution(self.values, self.action_values(np.nan), policy, np.array(self.errors))


def _chances(mdp: MDP, policy: ArrayLike | None) -> Floats:
    if policy is None:
        return np.asarray(mdp.legal / mdp.legal.sum(axis=1, keepdims=True))
    table = policy_table(policy, mdp.states, mdp.actions)
    for state, action in np.argwhere((table > 0) & ~mdp.legal)[:1]:
        raise ValueError(f"the policy takes action {action} in state {state}, where it is illegal")
    return table


def evaluate_policy(
    task: Any,
    policy: ArrayLike | None = None,
    discount: float = 1.0,
    *,
    horizon: float | None = None,
    tolerance: float = 1e-10,
    max_sweeps: int = 100_000,
) -> Solution:
    """The values of a policy: each state's action or row of probabilities, or else uniform.

    `horizon` is the number of steps whose rewards count, by default all.
    """
    sweeper = _Sweeper(task, discount, tolerance, max_sweeps)
    chances = _chances(sweeper.mdp, policy)
    if horizon is not None and horizon != math.inf:
        return sweeper.within(horizon, chances)
    sweeper.evaluate(chances, None)
    sweeper.values = sweeper.planner().evaluate(chances, sweeper.values)
    solution = sweeper.solution(sweeper.best()[0])
    if horizon is None:
        sweeper.warn_of_time_limit(solution, chances)
    return solution


def policy_iteration(
    task: Any,
    discount: float = 1.0,
    *,
    sweeps: int | None = None,
    costs: bool = False,
    horizon: float | None = None,
    tolerance: float = 1e-10,
    max_sweeps: int = 100_000,
) -> Solution:
    """Starts from the uniform policy, and evaluates each until it settles (at most 1,000 sweeps).

    With `sweeps`, each greedy policy gets only that many: the generalised form. A finite
    `horizon` is planned by backward induction.
    """
    sweeps = checked("sweeps", sweeps, Count | None)
    sweeper = _Sweeper(task, discount, tolerance, max_sweeps, costs)
    if horizon is not None and horizon != math.inf:
        return sweeper.within(horizon, None)
    if sweeper.mdp.has_two_sides:
        # Only from values of 0 is endless play worth a draw, and each win found by a shortest way.
        sweeper.tolerance, sweeper.patience = 0.0, sweeper.max_sweeps + 1
        while not sweeper.move_to(sweeper.best()[1]):
            pass
        return sweeper.solution(sweeper.actions)
    if sweeps is None:
        # A policy that never ends an episode has no values to converge to, so there is a cap.
        sweeps = _LONGEST_EVALUATION
        sweeper.evaluate(_chances(sweeper.mdp, None), sweeps)
    while True:
        actions, values = sweeper.best()
        if sweeper.move_to(values):
            break
        if sweeps != 1:
            sweeper.evaluate(_chances(sweeper.mdp, actions), sweeps - 1)
    sign = -1 if costs else 1
    values, actions = sweeper.planner().optimise(sign * sweeper.values, sweeper.actions)
    sweeper.values = sign * values + 0.0
    solution = sweeper.solution(actions)
    if horizon is None:
        sweeper.warn_of_time_limit(solution, None)
    return solution


def value_iteration(
    task: Any,
    discount: float = 1.0,
    *,
    costs: bool = False,
    horizon: float | None = None,
    tolerance: float = 1e-10,
    max_sweeps: int = 100_000,
) -> Solution:
    """v(s) = max Σ p (r + γ v(s')), or the least if rewards are `costs`, until nothing changes.

    `horizon` is the number of steps whose rewards count, by default all.
    """
    return policy_iteration(
        task,
        discount,
        sweeps=1,
        costs=costs,
        horizon=horizon,
        tolerance=tolerance,
        max_sweeps=max_sweeps,
    )


def linear_sweeps(
    task: Any,
    features: ArrayLike,
    weights: ArrayLike,
    policy: ArrayLike | None = None,
    *,
    discount: float,
    step_size: float,
    sweeps: int,
    residual: bool = False,
) -> Floats:
    """Expected updates of linear values, with states weighted equally. Returns all the weights.

    The semi-gradient is the mean of δ(s) x(s); the `residual` one has x(s) - γ E x(s') for x(s).
    """
    sweeper = _Sweeper(task, discount, 1.0, sweeps)
    chances, inputs = _chances(sweeper.mdp, policy), np.asarray(features, float)
    history, step_size = [np.asarray(weights, float)], checked("step_size", step_size, Positive)
    if inputs.shape != (sweeper.mdp.states, *history[0].shape) or inputs.ndim != 2:
        raise ValueError("features needs a row for each state and a column for each weight")

    def backed_up(values: Floats) -> Floats:
        sweeper.values = values
        return sweeper.expected(chances)

    rewards = backed_up(np.zeros(len(inputs)))
    later = np.column_stack([backed_up(column) - rewards for column in inputs.T])
    direction = inputs - later if residual else inputs
    for _ in range(sweeps):
        errors = rewards + (later - inputs) @ history[-1]
        history.append(history[-1] + step_size * errors @ direction / len(inputs))
    return np.array(history)
