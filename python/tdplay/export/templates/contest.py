"""The search of a game for two that is won or lost."""

from __future__ import annotations

import math
import time
from typing import Any

import numpy as np

from tdplay.export.templates.model import MAX_SCORE, TACTICS, estimates, rules

WIN = 1e6  # beyond any estimate
MANY_MOVES = 12
MOST_DEPTH = 60
MOST_NODES = 200_000


class Node:
    """A state in the tree of a search. Its `value` is for the side to move."""

    __slots__ = ("children", "is_over", "mover", "odds", "state", "value")

    def __init__(self, state: Any) -> None:
        self.state, self.mover = state, rules.mover(state)
        outcome = rules.outcome(state)
        self.is_over, self.value = outcome is not None, float(outcome or 0)
        self.children: list[Node] = []
        self.odds: list[float] = []  # of the children, where dice are due

    def value_for(self, side: int) -> float:
        return self.value if side == self.mover else -self.value


class Search:
    """Alpha-beta by iterative deepening, or expectimax where there are dice. It keeps its tree, so
    the rules and the model are asked about each state once. A forced move costs no depth.
    """

    def __init__(self, deadline: float) -> None:
        self.deadline, self.nodes = deadline, 0
        self.is_whole = True  # whether the last pass reached the end of every line

    def best(self, state: Any) -> Any:
        root = Node(state)
        if root.is_over or rules.chances(state):
            raise ValueError("there is no move to make: the game is over, or dice are due")
        self.expand(root)
        for child in root.children:
            if child.is_over or child.mover == root.mover or child.value_for(root.mover) >= WIN:
                continue
            if not rules.chances(child.state) and not wins_at_once(child):
                break  # so even with no time, it does not hand over a win
        root.children.sort(key=lambda child: -child.value_for(root.mover))
        try:
            for depth in range(2, MOST_DEPTH if len(root.children) > 1 else 0):
                self.is_whole = True
                if abs(self.search(root, depth, -math.inf, math.inf, 0)) >= WIN or self.is_whole:
                    break
        except TimeoutError:
            pass
        return root.children[0].state

    def expand(self, node: Node) -> None:
        rolls = rules.chances(node.state)
        node.odds = [chance for chance, _ in rolls]
        states = [state for _, state in rolls] or rules.successors(node.state)
        node.children = [Node(state) for state in states]
        self.nodes += len(states)
        for child in node.children:
            if child.is_over and abs(child.value) >= MAX_SCORE and not rules.has_dice:
                child.value = math.copysign(2 * WIN, child.value)
        asked = [child for child in node.children if not child.is_over]
        if TACTICS and rules.can_win:
            asked = [child for child in asked if not wins_at_once(child)]
        if asked and not rolls:
            values = estimates([child.state for child in asked])[:, 0]
            for child, value in zip(asked, values.tolist()):
                child.value = value
        if not rolls:
            node.children.sort(key=lambda child: -child.value_for(node.mover))

    def search(self, node: Node, depth: int, alpha: float, beta: float, height: int) -> float:
        if time.perf_counter() > self.deadline or self.nodes > MOST_NODES:
            raise TimeoutError
        if not node.children:
            self.expand(node)
        if node.odds:
            worths = [
                self.worth(each, node, depth, -math.inf, math.inf, height) for each in node.children
            ]
            return float(np.dot(node.odds, worths))
        playable = sum(child.value_for(node.mover) > -WIN for child in node.children)
        depth -= playable > 1 or height > MOST_DEPTH
        best = -math.inf
        for tried, child in enumerate(list(node.children)):
            if (
                len(node.children) > MANY_MOVES
                and tried > depth + (height == 0) * 3
                and best > -WIN
            ):
                self.is_whole = False
                break
            floor = max(alpha, best)
            shallower = max(depth - 1 - tried // 3, 1) if tried and depth > 1 else depth
            worth = self.worth(child, node, shallower, floor, beta, height)
            if shallower < depth and worth > floor:
                worth = self.worth(child, node, depth, floor, beta, height)
            if worth > best:
                best = worth
                # The best move goes first, so a pass cut short can only improve on the last.
                if best > alpha:
                    node.children.insert(0, node.children.pop(tried))
                if best >= beta:
                    break
        return best

    def worth(
        self, child: Node, parent: Node, depth: int, alpha: float, beta: float, height: int
    ) -> float:
        """A child's value for its parent's mover. A later result counts for a little less."""
        if child.is_over or abs(child.value) >= WIN:
            worth = child.value_for(parent.mover)
        elif depth <= 0 and not parent.odds:
            self.is_whole = False
            return child.value_for(parent.mover)
        elif child.mover == parent.mover:
            worth = self.search(child, depth, alpha, beta, height + 1)
        else:
            worth = -self.search(child, depth, -beta, -alpha, height + 1)
        return worth - math.copysign(1, worth) if abs(worth) >= WIN else worth


def wins_at_once(node: Node) -> bool:
    """If the side to move can, the node's value then says so."""
    if rules.can_win:
        wins = rules.can_win(node.state)
    else:
        replies = map(Node, rules.successors(node.state))
        wins = any(each.is_over and each.value_for(node.mover) >= MAX_SCORE for each in replies)
    if wins:
        node.value = MAX_SCORE if rules.has_dice else 2 * WIN - 1
    return bool(wins)
