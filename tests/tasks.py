"""Small single-agent tasks, and agents for them with every part given."""

import itertools
from typing import NamedTuple

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete

import tdplay
from tdplay import features, learners, models, policies, schedules
from tdplay.envs import MDP

CART_BOUNDS = dict(low=(-2.4, -3, -0.21, -3.5), high=(2.4, 3, 0.21, 3.5))
TILES = features.Tiles(tilings=4, tiles=3, **CART_BOUNDS)
FADING = policies.EpsilonGreedy(schedules.Linear(1, 0.2, steps=600))


def _on_tiles(learner):
    return dict(features=TILES, model=models.Linear(), learner=learner, policy=FADING)


def _on_mlp(learner):
    model = models.MLP((8, 5), batch_size=4)
    return dict(features=features.Raw(), model=model, learner=learner, policy=FADING)


CART_RECIPES = {
    "traces": _on_tiles(learners.Sarsa(lam=0.8, traces="replacing", step_size=0.05)),
    "true-online": _on_tiles(learners.Sarsa(lam=0.8, traces="true-online", step_size=0.05)),
    "double": _on_tiles(learners.QLearning(double=True, step_size=0.05)),
    "n-step": _on_tiles(learners.ExpectedSarsa(n=4, horizon=7, step_size=0.05)),
    "monte-carlo": _on_tiles(learners.MonteCarlo(visits="first", step_size=0.05)),
    "mlp-traces": _on_mlp(learners.QLearning(lam=0.5, step_size=0.001)),
    "dqn": _on_mlp(
        learners.DQN(capacity=90, start=20, every=3, updates=2, target_every=37, double=True)
    ),
    "prioritized": _on_mlp(learners.DQN(capacity=90, start=20, every=3, n=3, priority=0.6)),
}


def cart_agent(recipe="traces", env="CartPole-v1", seed=0, **parts):
    return tdplay.Agent(env, seed=seed, **CART_RECIPES[recipe] | parts)


def table_agent(env, learner=None, policy=None, seed=0, **parts):
    defaults = dict(features=features.StateKeys(), model=models.Table())
    learner, policy = learner or learners.QLearning(step_size=0.5), policy or policies.Uniform()
    return tdplay.Agent(env, learner=learner, policy=policy, seed=seed, **defaults | parts)


def random_arrays(seed, states=5, actions=3):
    """Transitions and rewards, in which the last state is often reached."""
    rng = np.random.default_rng(seed)
    transitions = rng.dirichlet([0.5] * (states - 1) + [1], (states, actions))
    return transitions, rng.uniform(-1, 1, (states, actions))


def random_mdp(seed, **arguments):
    return MDP(*random_arrays(seed), terminal=[4], **arguments)


def random_policy(seed):
    return np.random.default_rng(seed).dirichlet([4] * 3, 5)


class Transition(NamedTuple):
    state: object
    action: int
    reward: float
    following: object
    terminated: bool
    truncated: bool
    info: dict


class Recorded(gymnasium.Wrapper):
    """Keeps the transitions of each episode."""

    def __init__(self, env):
        super().__init__(env.as_gymnasium() if isinstance(env, MDP) else env)
        self.episodes = []

    def reset(self, **arguments):
        self.episodes.append([])
        self.state, info = super().reset(**arguments)
        return self.state, info

    def step(self, action):
        result = following, reward, *rest = super().step(action)
        self.episodes[-1].append(Transition(self.state, action, reward, following, *rest))
        self.state = following
        return result

    @property
    def transitions(self):
        return list(itertools.chain(*self.episodes))


class Scripted(gymnasium.Env):
    """Every episode starts in `first` and gives the same `results`, whatever the actions.

    A result may be a function that returns one.
    """

    def __init__(self, results, first=0, observations=None, actions=None, first_info=None):
        self.observation_space = Discrete(4) if observations is None else observations
        self.action_space = Discrete(1) if actions is None else actions
        self.results, self.first, self.first_info = results, first, first_info or {}
        self.actions = []

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.time = 0
        return self.first, dict(self.first_info)

    def step(self, action):
        self.actions.append(action)
        result, self.time = self.results[self.time], self.time + 1
        return result() if callable(result) else result


def goes(observation, reward=0.0, **info):
    return observation, reward, False, False, info


def ends(observation, reward=0.0, **info):
    return observation, reward, True, False, info


def times_out(observation, reward=0.0, **info):
    return observation, reward, False, True, info
