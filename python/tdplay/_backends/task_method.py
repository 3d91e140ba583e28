"""A task's settings in the core's terms, and the checks that they suit one another."""

from tdplay import _core
from tdplay._backends.support import is_tabular
from tdplay._util.settings import require_function
from tdplay.config import Config
from tdplay.envs import Spec
from tdplay.features import Function
from tdplay.learners import GTD2, Custom, ReplayLearner
from tdplay.learners._base import TaskRule
from tdplay.models import MLP
from tdplay.optimizers import SGD, Adam, Average
from tdplay.policies import Given, Policy, Uniform
from tdplay.schedules import native_rate

_LINEAR_BATCH = 32


def check_method(config: Config, rule: TaskRule, spec: Spec) -> None:
    learner, policy = config.learner, config.policy
    traces = getattr(learner, "traces", "accumulating")
    target = getattr(learner, "target", None)
    if traces != "accumulating" and isinstance(config.model, MLP):
        raise ValueError(f"{traces} traces need a table or a linear model")
    if traces == "true-online" and (target or not isinstance(learner.optimizer, SGD)):
        raise ValueError("true-online traces need the 'sgd' optimizer, and no target policy")
    if isinstance(learner, GTD2) and isinstance(config.model, MLP):
        raise ValueError(f"{type(learner).__name__} needs a table or a linear model")
    if rule.has_model and not is_tabular(config):
        raise ValueError(
            f"{type(learner).__name__} remembers each state, so it needs a table, or "
            "features=Bins() with a linear model"
        )
    for each in filter(None, (policy, target)):
        # A loaded agent can be used without the functions that it was trained with.
        if not _lost_function(each):
            each.for_task(spec)
    fixed = all(isinstance(each, Given | Uniform) for each in (policy, target or policy))
    if rule.bootstrap == "state" and spec.actions > 1 and not fixed:
        raise ValueError(
            "V alone cannot choose among actions, so it needs a policy to evaluate: "
            "policies.Given(...) or policies.Uniform()"
        )


def record_layout(config: Config, rule: TaskRule, spec: Spec) -> _core.RecordLayout:
    features, learner = config.features, config.learner
    has_note = rule.has_model or getattr(learner, "priority", 0) > 0
    if isinstance(features, Function):
        return _core.RecordLayout(features.size, spec.actions, False, has_note)
    is_packed = getattr(learner, "packed", False)
    return _core.RecordLayout(len(spec.axes), spec.actions, is_packed, has_note)


def normalizes_values(config: Config) -> bool:
    """Only a network under Adam has a scale that it suits best."""
    learner = config.learner
    has_scale = isinstance(config.model, MLP) and isinstance(learner.optimizer, Adam)
    return has_scale and getattr(learner, "normalize", False) and not learner.initial


def target_policy(config: Config, spec: Spec) -> _core.ActionPolicy | None:
    target: Policy | None = getattr(config.learner, "target", None)
    if name := _lost_function(target):
        require_function(name, "learner")
    return None if target is None else target.for_task(spec)


def native_method(config: Config, rule: TaskRule, spec: Spec) -> _core.ControlMethod:
    learner = config.learner
    # An average of whole returns is weighted importance sampling.
    averages = rule.backup.endswith("_visit") and isinstance(learner.optimizer, Average)
    return _core.ControlMethod(
        _core.Bootstrap[rule.bootstrap],
        _core.Backup[rule.backup],
        rule.doubled,
        rule.steps,
        native_rate(rule.lam),
        native_rate(learner.step_size or 0.0),
        learner.discount,
        -1 if getattr(learner, "costs", False) else 1,
        getattr(learner, "horizon", None) or 0,
        config.policy.for_task(spec),
        target_policy(config, spec),
        _replay_plan(config),
        _core.PlanningPlan(*rule.planning),
        _core.Importance[rule.importance or ("weighted" if averages else "per_decision")],
        native_rate(rule.second_step_size),
        getattr(config.policy, "repeat", 1),
    )


def _replay_plan(config: Config) -> _core.ReplayPlan:
    learner = config.learner
    if not isinstance(learner, ReplayLearner):
        return _core.ReplayPlan()
    plan = _core.ReplayPlan(
        learner.capacity,
        config.model.batch_size if isinstance(config.model, MLP) else _LINEAR_BATCH,
        learner.start,
        learner.every,
        learner.updates,
        learner.target_every,
        learner.huber,
        learner.priority,
        learner.correction,
        normalizes_values(config),
        getattr(learner, "parallel", False),
    )
    if isinstance(learner, Custom):
        require_function(learner.function, "learner")
        plan.ask_for_targets(learner.targets)
    return plan


def _lost_function(policy: Policy | None) -> str | None:
    """The name that a file kept in place of the policy's function."""
    held = getattr(policy, "function", getattr(policy, "policy", None))
    return held if isinstance(held, str) else None
