"""Each method's updates: by hand, against the textbook's pseudocode, and against each other."""

import numpy as np
import pytest
from gymnasium.spaces import Discrete
from msgspec.structs import replace

import tdplay
from agents import randomize, trained
from reference import Network
from tasks import Recorded, Scripted, ends, goes, random_mdp, random_policy, table_agent, times_out
from tdplay import features, models
from tdplay.envs import MDP
from tdplay.learners import DQN, TD, ExpectedSarsa, MonteCarlo, QLearning, Sarsa
from tdplay.policies import EpsilonGreedy, Given, Greedy, Softmax

BEHAVIOUR, TARGET = random_policy(0), random_policy(1)
INPUTS = np.random.default_rng(0).normal(0, 0.6, (5, 4))
DENSE = dict(
    features=features.Function(lambda state: INPUTS[int(state[0])], 4), model=models.Linear()
)
ALPHA, GAMMA = 0.1, 0.9
RATES = dict(step_size=ALPHA, discount=GAMMA)


def values_after(env, learner, start=None, policy=None, **budget):
    agent = table_agent(env, learner, policy)
    if start is not None:
        agent.set_weights({"layer0.weight": np.reshape(start, (4, -1))})
    return trained(agent, **budget or {"episodes": 1}).values()


WHOLE = dict(step_size=1, discount=0.9)
ONE_STEP = [
    TD(**WHOLE),
    TD(**WHOLE, n=3),
    TD(**WHOLE, lam=0.5, traces="true-online"),
    MonteCarlo(**WHOLE),
    Sarsa(**WHOLE, lam=0.5),
    ExpectedSarsa(**WHOLE),
    QLearning(**WHOLE),
    DQN(**WHOLE, start=0, every=1, target_every=1, huber=0),
]


@pytest.mark.parametrize("learner", ONE_STEP, ids=lambda learner: type(learner).__name__)
@pytest.mark.parametrize(
    ("last", "target"),
    [(times_out(1, 1), 10), (ends(1, 1), 1), ((1, 1, True, True, {}), 1), (goes(1, 1), 10)],
    ids=["time-limit", "end", "both", "budget"],
)
def test_only_a_true_end_is_worth_nothing(learner, last, target):
    values = values_after(Scripted([last]), learner, [0, 10, 0, 0], steps=1)
    assert values.ravel() == pytest.approx([target, 10, 0, 0])


@pytest.mark.parametrize("last", [ends, times_out])
def test_traces_are_cleared_between_episodes(last):
    env = Scripted([goes(1), last(3)])
    agent = table_agent(env, TD(lam=1, step_size=1))

    def last_of_its_kind():
        env.first, env.results = 2, [last(3, 1)]
        return last(3)

    env.results[1] = last_of_its_kind
    assert trained(agent, episodes=2).values().tolist() == [0, 0, 1, 0]


@pytest.mark.parametrize("learner", ONE_STEP[-2:], ids=["q-learning", "dqn"])
def test_a_target_ignores_illegal_actions(learner):
    env = Scripted([times_out(1, action_mask=[1, 1, 0])], actions=Discrete(3))
    start = [[0] * 3, [-0.5, -0.8, 9], [0] * 3, [0] * 3]
    assert values_after(env, learner, start)[0].sum() == pytest.approx(0.9 * -0.5)


def test_softmax_never_takes_an_illegal_action_and_bears_large_values():
    mask = dict(action_mask=[1, 0, 1])
    env = Scripted([times_out(0, **mask)], actions=Discrete(3), first_info=mask)
    start = [[1e4, 2e4, 1e4]] * 4
    values = values_after(env, ExpectedSarsa(discount=1), start, Softmax(0.1), episodes=400)
    assert values.tolist() == start
    assert np.bincount(env.actions) == pytest.approx([200, 0, 200], rel=0.15)


def test_equal_actions_are_chosen_equally_often():
    env = Scripted([ends(1)], actions=Discrete(2))
    agent = trained(table_agent(env, policy=Greedy()), episodes=1000)
    assert np.mean(env.actions) == pytest.approx(0.5, abs=0.05)
    assert np.mean([agent.act(0) for _ in range(1000)]) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize(
    ("learner", "expected"),
    [
        # Only the last step has an error, of 8. The traces are then 1 + 1/4, or 1, and 1/2.
        (TD(lam=0.5, step_size=0.5), [5, 2]),
        (TD(lam=0.5, step_size=0.5, traces="replacing"), [4, 2]),
        # The λ-returns are 2, 4 and 8, so state 0 goes to 1 and then to 4.5.
        (TD(lam=0.5, step_size=0.5, traces="true-online"), [4.5, 2]),
        (TD(n=2, step_size=0.5), [4, 4]),
        # The returns are 2, 4 and 8.
        (MonteCarlo(values="V", visits="first", optimizer="average", discount=0.5), [2, 4]),
        (MonteCarlo(values="V", visits="every", optimizer="average", discount=0.5), [5, 4]),
        # The cut after two steps hides the reward from them.
        (TD(lam=0.5, step_size=0.5, horizon=2), [4, 0]),
        (MonteCarlo(values="V", step_size=0.5, horizon=2), [4, 0]),
        (TD(step_size=0.5, costs=True, initial=2), [5, 2]),
    ],
)
def test_an_episode_that_returns_to_its_start(learner, expected):
    assert values_after(Scripted([goes(1), goes(0), ends(3, 8)]), learner)[:2].tolist() == expected


def test_a_horizon_bootstraps_at_the_cut_and_does_not_end_the_episode():
    env = Scripted([goes(1, 1), goes(2, 2), ends(3, 4)])
    values = values_after(env, MonteCarlo(values="V", step_size=1, horizon=2), [0, 0, 10, 0])
    assert values.tolist() == [13, 12, 4, 0]


def recorded_run(learner, **parts):
    """The weights before, the episodes and the weights after."""
    env = Recorded(random_mdp(0))
    agent = table_agent(env, learner, Given(BEHAVIOUR), **parts)
    before = randomize(agent)["layer0.weight"]
    return before, env.episodes, trained(agent, episodes=30).weights()["layer0.weight"]


def following_actions(episode):
    return [step.action for step in episode[1:]] + [None]


@pytest.mark.parametrize("traces", ["accumulating", "replacing"])
@pytest.mark.parametrize("lam", [0, 0.8])
@pytest.mark.parametrize(
    ("kind", "target"),
    [(Sarsa, None), (Sarsa, TARGET), (ExpectedSarsa, TARGET), (QLearning, None)],
    ids=["sarsa", "off-policy-sarsa", "expected-sarsa", "watkins"],
)
def test_traces_of_action_values(kind, target, lam, traces):
    settings = {} if target is None else dict(target=Given(target))
    q, episodes, learnt = recorded_run(kind(**RATES, lam=lam, traces=traces, **settings))
    target = BEHAVIOUR if target is None else target
    for episode in episodes:
        trace = np.zeros_like(q)
        for (state, action, reward, after, *_), chosen in zip(
            episode, following_actions(episode), strict=True
        ):
            if chosen is None:
                later = kept = 0
            elif kind is QLearning:
                later, kept = q[after].max(), q[after, chosen] == q[after].max()
            else:
                kept = target[after, chosen] / BEHAVIOUR[after, chosen]
                later = kept * q[after, chosen] if kind is Sarsa else target[after] @ q[after]
            trace[state, action] = 1 + (trace[state, action] if traces == "accumulating" else 0)
            q += ALPHA * (reward + GAMMA * later - q[state, action]) * trace
            trace *= GAMMA * lam * kept
    assert learnt == pytest.approx(q, abs=1e-4)


def column(kind, step):
    return 0 if kind is TD else step.action


@pytest.mark.parametrize("kind", [TD, Sarsa])
@pytest.mark.parametrize("n", [1, 2, 5])
def test_n_step_returns(kind, n):
    q, episodes, learnt = recorded_run(kind(**RATES, n=n))
    assert max(map(len, episodes)) > 2 * n
    for episode in episodes:
        for time, step in enumerate(episode):
            total = sum(GAMMA**k * each.reward for k, each in enumerate(episode[time : time + n]))
            for last in episode[time + n : time + n + 1]:
                total += GAMMA**n * q[last.state, column(kind, last)]
            place = step.state, column(kind, step)
            q[place] += ALPHA * (total - q[place])
    assert learnt == pytest.approx(q, abs=1e-5)


@pytest.mark.parametrize("kind", [TD, Sarsa])
def test_true_online_traces_equal_the_online_lambda_return(kind, lam=0.8):
    """Which learns the whole episode again after every step (Sutton and Barto, section 12.4)."""
    learner = kind(**RATES, lam=lam, traces="true-online")
    weights, episodes, learnt = recorded_run(learner, **DENSE)
    for episode in episodes:
        first, bootstraps = weights, []
        for horizon in range(1, len(episode) + 1):
            coming = episode[horizon : horizon + 1]
            bootstraps.append(sum(INPUTS[s.state] @ weights[:, column(kind, s)] for s in coming))
            returns = [bootstraps[-1]]
            for step, bootstrap in zip(episode[horizon - 1 :: -1], bootstraps[::-1], strict=True):
                returns.insert(0, step.reward + GAMMA * ((1 - lam) * bootstrap + lam * returns[0]))
            weights = first.copy()
            for step, target in zip(episode, returns[:-1], strict=False):
                x, own = INPUTS[step.state], weights[:, column(kind, step)]
                own += ALPHA * (target - x @ own) * x
    assert learnt == pytest.approx(weights, abs=1e-4)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (QLearning(**RATES), ExpectedSarsa(**RATES, target=Greedy())),
        (Sarsa(**RATES, lam=0.5), Sarsa(**RATES, lam=0.5, target=Given(BEHAVIOUR))),
        (Sarsa(**RATES, lam=1, traces="true-online"), MonteCarlo(**RATES)),
        (TD(**RATES, lam=1, traces="true-online"), MonteCarlo(**RATES, values="V")),
        (Sarsa(**RATES, n=1000), MonteCarlo(**RATES)),
        (Sarsa(**RATES), MonteCarlo(**RATES, horizon=1)),
        (Sarsa(**RATES), Sarsa(**RATES, lam=0.9, horizon=1, traces="true-online")),
        (QLearning(**RATES), QLearning(**RATES, n=3, horizon=1)),
        *[
            (TD(**RATES), TD(**RATES, lam=1e-9, traces=traces))
            for traces in ("accumulating", "replacing", "true-online")
        ],
    ],
)
def test_identities_between_methods(first, second):
    before, _, learnt = recorded_run(first, **DENSE)
    assert recorded_run(second, **DENSE)[2] == pytest.approx(learnt, abs=1e-5)
    assert abs(learnt - before).max() > 0.1


def test_costs_are_rewards_with_the_other_sign():
    transitions = random_mdp(0).rows
    agents = [
        table_agent(
            tdplay.envs.MDP.from_rows(transitions * [1, 1, 1, 1, sign, 1]),
            Sarsa(**RATES, lam=0.5, costs=sign < 0, initial=sign),
            EpsilonGreedy(0.3),
        )
        for sign in (1, -1)
    ]
    gains, costs = (agent.train(steps=500, progress=False).returns for agent in agents)
    assert gains.tolist() == (-costs).tolist()
    assert agents[0].values().tolist() == (-agents[1].values()).tolist()
    assert agents[0].evaluate().mean == -agents[1].evaluate().mean


def test_double_q_learning_picks_with_one_estimate_and_values_with_the_other():
    seen = set()
    for seed in range(12):
        env = Scripted([times_out(1)], actions=Discrete(2))
        agent = table_agent(env, QLearning(double=True, step_size=1, discount=1), seed=seed)
        agent.set_weights({"layer0.weight": [[0] * 4, [5, 1, 2, 3], [0] * 4, [0] * 4]})
        estimates = trained(agent, steps=1).weights()["layer0.weight"][0].reshape(2, 2)
        seen.add(tuple(estimates[:, env.actions[0]]))
        assert agent.values(1).tolist() == [3.5, 2]
    assert seen == {(2, 0), (0, 1)}


@pytest.mark.parametrize("model", [models.Linear(), models.MLP((5, 3), "tanh")], ids=str)
@pytest.mark.parametrize("residual", [False, True])
@pytest.mark.parametrize("last", [times_out, ends])
@pytest.mark.parametrize(
    ("kind", "later"),
    [
        (TD, lambda q: q[0]),
        (Sarsa, lambda q: q[1]),
        (QLearning, max),
        (lambda **rest: ExpectedSarsa(target=Given([[0.3, 0.7]] * 4), **rest), [0.3, 0.7]),
    ],
    ids=["td", "sarsa", "q-learning", "expected-sarsa"],
)
def test_a_step_follows_the_gradient_by_finite_differences(kind, later, last, residual, model):
    env = Scripted([last(1, 0.7)], actions=Discrete(2))
    learner = kind(**RATES, residual=residual, optimizer="sgd")
    agent = table_agent(env, learner, Given([0, 1, 0, 0]), **DENSE | dict(model=model))
    before = randomize(agent, 0.5)
    network = Network(agent)

    def target():
        q = network.raw(INPUTS[1])
        return 0.7 + (last is times_out) * GAMMA * (later(q) if callable(later) else q @ later)

    fixed = target()
    slopes = network.gradient(
        lambda: ((target() if residual else fixed) - network.raw(INPUTS[0])[0]) ** 2 / 2
    )
    for name, weights in trained(agent, steps=1).weights().items():
        assert weights == pytest.approx(before[name] - ALPHA * slopes[name], abs=1e-5)


@pytest.mark.parametrize("kind", [MonteCarlo(values="V"), TD()])
def test_an_off_policy_average_is_weighted_by_importance(kind):
    env = MDP.from_rows([(0, 0, 1, 1, 0, 0), (0, 1, 1, 1, 1, 0)])
    learner = replace(kind, optimizer="average", target=Given([1, 1]))
    agent = table_agent(env, learner, Given([[0.9, 0.1]] * 2))
    assert trained(agent, episodes=200).values(0) == pytest.approx(1)


@pytest.mark.parametrize("values", ["V", "Q"])
def test_off_policy_monte_carlo_is_weighted_importance_sampling(values):
    """Sutton and Barto (2018), section 5.7."""
    env = Recorded(random_mdp(0))
    learner = MonteCarlo(values=values, optimizer="average", discount=GAMMA, target=Given(TARGET))
    agent = trained(table_agent(env, learner, Given(BEHAVIOUR)), episodes=300)
    sums, weights = np.zeros((2, 5, 3))
    for episode in env.episodes:
        result, weight = 0, 1
        for state, action, reward, *_ in reversed(episode):
            result = reward + GAMMA * result
            ratio = TARGET[state, action] / BEHAVIOUR[state, action]
            counted = weight * ratio if values == "V" else weight
            sums[state, action] += counted * result
            weights[state, action] += counted
            weight *= ratio
    if values == "V":
        sums, weights = sums.sum(axis=1), weights.sum(axis=1)
    assert agent.values()[:4] == pytest.approx(sums[:4] / weights[:4], abs=1e-4)
