"""A regressor as the action values of a task."""

import math
import weakref
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tdplay import _core
from tdplay._backends import self_play
from tdplay._backends.episodes import Choose, Episode, Step, play
from tdplay._backends.fitted_q import iterate
from tdplay._backends.rounds import adopted, in_rounds
from tdplay._backends.successors import Floats, Indices, Successors
from tdplay._backends.task import TaskBackend
from tdplay._backends.training import Episodes, Report, Run, Trainer
from tdplay._util.settings import Count, NonNegativeInt, checked
from tdplay.config import Config
from tdplay.envs import Env, Spec
from tdplay.games import Position
from tdplay.policies import Greedy, Policy

_MOST_LANES = 100
_LONGEST_EPISODE = 10_000
_ITERATIONS_A_ROUND = 5


class RegressorTaskBackend(TaskBackend):
    """Trains by fitted Q iteration on a growing batch of its own episodes."""

    def __init__(self, task: Env | Spec, config: Config, seed: int) -> None:
        super().__init__(task, config, seed)
        self.regressor = adopted(self, config, game=False)
        # The collector cannot see a cycle that passes through the core.
        model = weakref.proxy(self.regressor)
        self._reader = self.reader(lambda state: model.supported_values(state[None])[0])
        # Episodes that the budget has cut short: in this run, and in earlier ones.
        self._cut: list[Episode] = []
        self._waiting: list[Episode] = []

    def player(self, acts: bool) -> _core.TaskPlayer:
        return self._reader.player(acts)

    def evaluate(self, episodes: int, seed: int, env: Any, max_steps: int) -> Episodes:
        rng = np.random.default_rng(checked("seed", seed, NonNegativeInt))
        episodes = checked("episodes", episodes, Count)
        max_steps = checked("max_steps", max_steps, Count)
        chosen = self.env if env is None else self.checked_env(env)
        choose = _chooser(self.regressor.supported_values, Greedy(), lambda rate: 0.0, rng)
        results: list[tuple[float, int]] = []
        with self.lock, chosen.moments_frozen():
            self._require_moments(chosen)
            while left := min(_MOST_LANES, episodes - len(results)):
                played = [Episode(chosen, rng) for _ in range(left)]
                play(played, choose, max_steps)
                results += [(episode.total, episode.length) for episode in played]
        returns, lengths = zip(*results, strict=True)
        return Episodes(np.array(returns), np.array(lengths))

    def trainer(
        self, run: Run, opponent: _core.PlayerSpec | None, starts: list[Position]
    ) -> Trainer:
        trainer = in_rounds(self.regressor, self._round, run, opponent, starts)
        self._returns: list[float] = []
        self._waiting, self._cut = self._cut + self._waiting, []
        self.env.adopt_moments(self.spec)
        spec = self.env.with_moments(self.spec)
        if any(held and held.count < 1 for held in (spec.observation_moments, spec.return_moments)):
            raise ValueError(
                "a regressor refits to old transitions, so a wrapper that normalises must hold its "
                "statistics already: play in the environment first, or leave the wrapper out"
            )
        self.spec = spec

        def completed(report: Report) -> Report:
            return replace(trainer.completed(report), returns=np.array(self._returns, np.float32))

        return trainer._replace(completed=completed)

    def _round(self, run: Run, now: self_play.RateNow, rng: np.random.Generator) -> float:
        model, training = self.regressor, self.training
        count, longest = model.settings.batch or 20, _LONGEST_EPISODE
        if run.unit == "games":
            count = min(count, int(run.remaining(training)))
        if run.unit == "steps":
            left = int(run.remaining(training))
            episodes_left = math.ceil(left * max(1, training.games) / max(1, training.steps))
            count = min(count, episodes_left, left)
            longest = min(longest, left // count)
        # Play is not restricted, so it tries any action that is overrated, and so corrects it.
        explore = _chooser(model.predict, self.config.policy, now, rng)

        def choose(states: NDArray[np.float32], legal: NDArray[np.bool_]) -> Indices:
            self.note_masks(not legal.all())
            return explore(states, legal)

        episodes, self._waiting = self._waiting[:count], self._waiting[count:]
        with self.env.moments_frozen():
            episodes += [Episode(self.env, rng) for _ in range(count - len(episodes))]
            steps = play(episodes, choose, longest)
        self._cut += [
            each for each in episodes if not each.is_over and each.length < _LONGEST_EPISODE
        ]
        batch = Step(*model.remember(*map(np.array, zip(*steps, strict=True))))
        sizes = [model.step_sizes(1)] * _ITERATIONS_A_ROUND
        if model.support:
            model.restrict(model.support_with(batch.state, batch.action))
        _, error = iterate(model, batch, None, now, sizes, rng)
        self._returns += [episode.total for episode in episodes]
        training.games += count
        training.steps += len(steps)
        return error**2


def _chooser(
    values_of: Callable[[Floats], Floats],
    policy: Policy,
    now: self_play.RateNow,
    rng: np.random.Generator,
) -> Choose:
    def choose(states: NDArray[np.float32], legal: NDArray[np.bool_]) -> Indices:
        if not legal.any(axis=1).all():
            raise ValueError("an action mask allows no action, though the episode goes on")
        values = values_of(states)[legal]
        blank = np.zeros(len(values), np.uint8)
        ends = legal.sum(axis=1).cumsum().astype(np.uint64)
        moves = Successors(blank, blank.view(np.int8), blank.view(bool), values, ends)
        actions: Indices = legal.nonzero()[1][self_play.explore(policy, now, moves, rng)]
        return actions

    return choose
