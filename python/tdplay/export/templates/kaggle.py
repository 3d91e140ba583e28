"""What Kaggle's ConnectX calls."""

from __future__ import annotations

import math
from typing import Any

from tdplay.export.templates.model import SECONDS, rules
from tdplay.export.templates.player import choose

SHARE_OF_TIME_LIMIT = 0.8


# Kaggle takes the last callable in the file as the agent.
def agent(observation: Any, configuration: Any) -> int:
    """The column to play, counted from 0."""
    own = [rules.columns, rules.rows, rules.connect]
    if [configuration[key] for key in ("columns", "rows", "inarow")] != own:
        raise ValueError("this agent plays only {2} in a row, on {0} columns of {1}".format(*own))
    seconds = min(SECONDS, SHARE_OF_TIME_LIMIT * configuration.get("actTimeout", math.inf))
    return int(choose(rules.state_of(observation["board"], observation["mark"]), seconds)[0]) - 1
