"""Reads the arrays that define an MDP, dense or sparse."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def terminal_mask(terminal: Any, states: int) -> NDArray[np.bool_]:
    given = np.ravel(list(terminal) if isinstance(terminal, set | frozenset) else terminal)
    is_binary = np.isin(given, (0, 1)).all()
    # As a list, a 0 or 1 for every state would repeat itself, or leave no state to start in.
    if is_binary and len(given) == states and (states > 1 or given.dtype == bool):
        return given.astype(bool)
    ends = np.zeros(states, bool)
    if len(given):
        is_list = given.dtype.kind in "iu" and -states <= given.min() <= given.max() < states
        if not is_list or (is_binary and len(given) > 2):
            raise ValueError(f"terminal must list some of the {states} states, or be a mask of all")
        ends[given] = True
    return ends


def rewards_of(
    rewards: Any,
    shape: tuple[int, ...],
    entries: tuple[NDArray[np.intp], ...],
    ends: NDArray[np.bool_],
    by_action: bool,
) -> NDArray[np.float64]:
    """The reward of each entry. `by_action` says that the transitions were listed by action."""
    if hasattr(rewards, "toarray") and rewards.shape == shape[:2]:
        rewards = rewards.toarray()
    if is_sparse := hasattr(rewards, "tocoo") or is_sparse_list(rewards):
        found, places, paid = entries_of(rewards)
        if found != shape:
            raise ValueError(f"sparse rewards must have the shape of the transitions, {shape}")
        keys = [np.ravel_multi_index(each, shape) for each in (places, entries)]
        distinct, groups = np.unique(np.concatenate(keys), return_inverse=True)
        table = np.bincount(groups[: len(paid)], paid, len(distinct)).astype(float)
        gains = table[groups[len(paid) :]]
    else:
        table = np.asarray(rewards, float)
        if by_action and np.shape(rewards) == (shape[1], shape[0], shape[0]):
            if table.shape == shape and not np.array_equal(table, table.swapaxes(0, 1)):
                raise ValueError(
                    "with as many actions as states, rewards could be by [state, action, next] or "
                    "[action, state, next]: give a sparse matrix of them for each action"
                )
            table = table.swapaxes(0, 1)
        if table.ndim == 0 or table.shape != shape[: table.ndim]:
            raise ValueError(
                f"rewards must have shape {shape[:1]}, {shape[:2]} or {shape}, not {table.shape}"
            )
        gains = table[entries[: table.ndim]]
    if not np.isfinite(table).all():
        raise ValueError("a reward is NaN or infinite")
    if not is_sparse:
        _require_paid(table.reshape(shape[0], -1), ends)
    return gains


def _require_paid(rewards: NDArray[np.float64], ends: NDArray[np.bool_]) -> None:
    """Refuses a reward that is plainly meant for reaching a terminal state, which takes no step.

    One that every state has is a price for each step.
    """
    lost = ends & rewards.any(axis=1)
    by_state = (rewards == rewards[:, :1]).all()
    if by_state and len(prices := np.unique(rewards[~ends, 0])) == 1:
        lost &= rewards[:, 0] != prices[0]
    if lost.any() and (by_state or not rewards[~ends].any()):
        raise ValueError(
            f"state {lost.argmax()} is terminal, so its reward would never be paid: a state's "
            "reward is for a step from it. To pay on arrival give rewards by [state, action, "
            "next], as np.broadcast_to(rewards, (states, actions, states)) does; or make it 0"
        )


def is_sparse_list(matrices: Any) -> bool:
    is_list = isinstance(matrices, list | tuple) or (
        isinstance(matrices, np.ndarray) and matrices.dtype == object and matrices.ndim == 1
    )
    return is_list and any(hasattr(each, "tocoo") for each in matrices)


def entries_of(
    transitions: Any,
) -> tuple[tuple[int, ...], tuple[NDArray[np.intp], ...], NDArray[np.float64]]:
    """The shape, and the indices and values of the entries that are not zero."""
    if is_sparse_list(transitions):
        states = max(np.shape(transitions[0]), default=0)
        if not all(hasattr(m, "tocoo") and m.shape == (states, states) for m in transitions):
            raise ValueError("each action needs a sparse matrix of shape (states, states)")
        parts = [matrix.tocoo() for matrix in transitions]
        rows, columns, data = (
            np.concatenate([getattr(part, name) for part in parts])
            for name in ("row", "col", "data")
        )
        taken = np.repeat(np.arange(len(parts)), [part.nnz for part in parts])
        return (states, len(parts), states), (rows, taken, columns), data
    if hasattr(transitions, "tocoo") and len(transitions.shape) == 2:
        sparse, (pairs, states) = transitions.tocoo(), transitions.shape
        if pairs % states:
            raise ValueError(
                f"a sparse matrix needs states * actions rows, not {pairs} for {states} states"
            )
        actions = pairs // states
        return (states, actions, states), (*np.divmod(sparse.row, actions), sparse.col), sparse.data
    dense = np.asarray(transitions, float)
    if dense.ndim != 3 or dense.shape[0] != dense.shape[2] or not dense.size:
        raise ValueError(
            f"transitions must have shape (states, actions, states), not {dense.shape}; "
            "np.stack(matrices, axis=1) makes that from a matrix for each action"
        )
    indices = np.nonzero(dense)
    return dense.shape, indices, dense[indices]
