"""A regressor as the action values of a task. `tdplay.Agent(env, model=regressor)` makes one."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tdplay import config
from tdplay._settings import Count, Tally, checked
from tdplay.features import Raw
from tdplay.fitting import self_play
from tdplay.fitting.episodes import Choose, Step, play_episodes
from tdplay.fitting.fitted_q import iterate
from tdplay.fitting.regressor_agent import RegressorAgent
from tdplay.fitting.successors import Indices, Successors
from tdplay.games import Position
from tdplay.learners import QLearning
from tdplay.players import Player
from tdplay.policies import EpsilonGreedy, Greedy, Policy
from tdplay.task_agent import Episodes, TaskAgent, _unpacked
from tdplay.training import Report, Run, Trainer

_MOST_LANES = 100
_LONGEST_EPISODE = 10_000
_ITERATIONS_A_ROUND = 5


class RegressorTaskAgent(RegressorAgent, TaskAgent):
    """Trains by fitted Q iteration on a growing batch of its own episodes."""

    def _assemble(self, task: Any, preset: str | config.Config, parts: dict[str, Any]) -> None:
        if preset == "default":
            preset = config.Config(Raw(), parts["model"], QLearning(), EpsilonGreedy(0.2))
        super()._assemble(task, preset, parts)
        self._encoder = self._task.player(acts=False)
        self._adopt(preset, parts, game=False)
        model = self._regressor
        self._task = self._task.reader(lambda state: model.supported_values(state[None])[0])

    def encode(self, observation: Any) -> NDArray[np.float32]:
        with self._weights_lock:
            return self._encoder.inputs(_unpacked(observation, None)[0])

    def evaluate(
        self, episodes: int = 100, seed: int = 0, *, env: Any = None, max_steps: int = 10_000
    ) -> Episodes:
        rng = np.random.default_rng(checked("seed", seed, Tally))
        episodes = checked("episodes", episodes, Count)
        max_steps = checked("max_steps", max_steps, Count)
        chosen = self.env if env is None else self._fitting(env)
        choose = self._chooser(Greedy(), lambda rate: 0.0, rng)
        results: list[tuple[float, int]] = []
        with self._weights_lock, chosen._moments_frozen():
            self._require_moments(chosen)
            while left := min(_MOST_LANES, episodes - len(results)):
                played = play_episodes(chosen, choose, left, max_steps, rng)
                results += [(_return(episode), len(episode)) for episode in played]
        returns, lengths = zip(*results, strict=True)
        return Episodes(np.array(returns), np.array(lengths))

    def _chooser(self, policy: Policy, now: self_play.RateNow, rng: np.random.Generator) -> Choose:
        def choose(states: NDArray[np.float32], legal: NDArray[np.bool_]) -> Indices:
            if not legal.any(axis=1).all():
                raise ValueError("an action mask allows no action, though the episode goes on")
            values = self._regressor.supported_values(states)[legal]
            blank = np.zeros(len(values), np.uint8)
            ends = legal.sum(axis=1).cumsum().astype(np.uint64)
            moves = Successors(blank, blank.view(np.int8), blank.view(bool), values, ends)
            actions: Indices = legal.nonzero()[1][self_play.explore(policy, now, moves, rng)]
            return actions

        return choose

    def _trainer(self, run: Run, opponent: Player | None, starts: list[Position]) -> Trainer:
        trainer = super()._trainer(run, opponent, starts)
        self._returns: list[float] = []
        self.env._adopt_moments(self.spec)
        spec = self.env._with_moments(self.spec)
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
        model, experience = self._regressor, self._machinery.experience
        count, longest = model.settings.batch or 20, _LONGEST_EPISODE
        if run.unit == "games":
            count = min(count, int(run.remaining(experience)))
        if run.unit == "steps":
            left = int(run.remaining(experience))
            count = min(count, math.ceil(left * max(1, self.games) / max(1, self.steps)), left)
            longest = min(longest, left // count)
        explore = self._chooser(self.config.policy, now, rng)

        def choose(states: NDArray[np.float32], legal: NDArray[np.bool_]) -> Indices:
            self._note_masks(not legal.all())
            return explore(states, legal)

        with self.env._moments_frozen():
            episodes = play_episodes(self.env, choose, count, longest, rng)
        steps = [step for episode in episodes for step in episode]
        batch = Step(*model.remember(*map(np.array, zip(*steps, strict=True))))
        sizes = [model.step_sizes(1)] * _ITERATIONS_A_ROUND
        model.restrict(None)  # play now tries any action that is overrated, and so corrects it
        _, error = iterate(model, batch, None, now, sizes, rng)
        self._returns += map(_return, episodes)
        experience.games += count
        experience.steps += len(steps)
        return error**2


def _return(episode: list[Step]) -> float:
    return float(sum(step.reward for step in episode))
