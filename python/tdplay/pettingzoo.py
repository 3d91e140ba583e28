"""Games as PettingZoo AEC environments. See docs/your-own-game.md."""

import operator
import random
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from tdplay import _core, games
from tdplay._util.settings import Count, checked
from tdplay.games import Position


class GameEnv(AECEnv):  # type: ignore[misc]
    """A game as a PettingZoo AEC environment.

    `actions` lists the name of every move, or is the most moves that a position can have. With a
    number, action i is the i-th of `position.legal_moves()`.
    """

    def __init__(
        self, game: Any, actions: Sequence[str] | int | None = None, render_mode: str | None = None
    ) -> None:
        super().__init__()
        self.game = game = games.game(game)
        modes = ["ansi", "human"]
        if render_mode not in (None, *modes):
            raise ValueError(f"render_mode is one of {modes} or None, not {render_mode!r}")
        self.render_mode = render_mode
        self.metadata = {"name": game.name, "render_modes": modes, "is_parallelizable": False}
        self._has_rewards = game.native.has_rewards()
        self._shows_dice = game.entry.is_backgammon
        if actions is None:
            actions = game.entry.moves or game.entry.most_moves or game.start().legal_moves()
        self._action_of = None
        if isinstance(actions, Sequence):
            self._action_of = {name: action for action, name in enumerate(actions)}
            actions = len(actions)
        self._actions: int = checked("actions", actions, Count)
        highest = [states - 1 for states in game.view(game.views[0]).states]
        highest.append(max(1, game.players - 1))
        self._size = len(highest)
        highest += [6, 6] if self._shows_dice else []
        self.possible_agents = [f"player_{seat}" for seat in range(game.players)]
        self.action_spaces = {name: spaces.Discrete(self._actions) for name in self.possible_agents}
        self.observation_spaces = {
            name: spaces.Dict(
                observation=spaces.Box(0, np.array(highest, np.uint8), dtype=np.uint8),
                action_mask=spaces.Box(0, 1, (self._actions,), np.int8),
            )
            for name in self.possible_agents
        }
        self._rng = random.Random()

    @property
    def position(self) -> Position:
        """The present position, which an agent can be asked about."""
        return Position(self.game, self._native)

    def action(self, move: str) -> int:
        """The action that makes a legal move, such as `agent.move(env.position)`."""
        for action, name in self._moves.items():
            if name == move:
                return action
        raise ValueError(f"{move!r} is not legal; the moves are {list(self._moves.values())}")

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._rng.seed(int(seed))
        self.agents = names = self.possible_agents.copy()
        self.rewards = dict.fromkeys(names, 0.0)
        self._cumulative_rewards = self.rewards.copy()
        self.terminations = dict.fromkeys(names, False)
        self.truncations = self.terminations.copy()
        self.infos: dict[str, dict[str, Any]] = {name: {} for name in names}
        self._scores = [0.0] * len(names)
        self._enter(self.game.native.start())

    def step(self, action: Any) -> None:
        if self.terminations[self.agent_selection]:
            self._was_dead_step(action)
            return
        move = None if action is None else self._moves.get(int(action))
        if move is None:
            raise ValueError(f"action {action} is not legal; the actions are {list(self._moves)}")
        self._cumulative_rewards[self.agent_selection] = 0.0
        self._enter(self._native.play(move))
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> dict[str, Any]:
        """All agents see the cells as the side to move does, then that side, then any dice."""
        cells = _core.observe([self._native], 0)[: self._size]
        if self._shows_dice:
            cells = np.append(cells, np.array(self._native.dice() or (0, 0), np.uint8))
        mask = bytearray(self._actions)
        if agent == self.agent_selection:
            for action in self._moves:
                mask[action] = 1
        return {"observation": cells, "action_mask": np.frombuffer(mask, np.int8)}

    def render(self) -> str | None:
        if self.render_mode == "human":
            print(self.position)
        return str(self.position) if self.render_mode == "ansi" else None

    def close(self) -> None:
        """There is nothing to release."""

    def _enter(self, native: _core.Position) -> None:
        while not (moves := native.legal_moves()) and (chances := native.chances()):
            rolled, weights = zip(*chances, strict=True)
            [native] = self._rng.choices(rolled, weights)
        self._moves = self._by_action(moves)
        self._native, mover = native, native.mover()
        self.agent_selection = self.possible_agents[mover]
        if self._has_rewards or not moves:
            before, self._scores = self._scores, native.scores()
            gains = map(operator.sub, self._scores, before, strict=True)
            self.rewards = dict(zip(self.possible_agents, gains, strict=True))
            self._accumulate_rewards()
        if not moves:
            self.terminations = dict.fromkeys(self.agents, True)

    def _by_action(self, moves: list[str]) -> dict[int, str]:
        if self._action_of is None:
            if len(moves) > self._actions:
                raise ValueError(f"a position has {len(moves)} moves: pass a larger actions=")
            return dict(enumerate(moves))
        try:
            return {self._action_of[move]: move for move in moves}
        except KeyError as error:
            raise ValueError(f"the move {error} is not among the actions") from None


env = GameEnv
