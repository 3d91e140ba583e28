"""pgx's random play, compiled by JAX."""

import itertools
from typing import Any

from bench.timing import Batch, Work


def random_play(name: str, longest_game: int, games: int = 4096) -> Batch:
    """Uniformly random games in lockstep, as one compiled call from first move to last."""
    import jax
    import jax.numpy as jnp
    import pgx

    env = pgx.make(name)

    def advance(state: Any, draws: jax.Array) -> tuple[Any, None]:
        # One draw picks the nth legal move: cheaper than `categorical`'s draw for every move.
        counts = jnp.cumsum(state.legal_action_mask, axis=1)
        nth = (draws * counts[:, -1]).astype(jnp.int32)
        actions = (counts <= nth[:, None]).sum(axis=1)
        return jax.vmap(env.step)(state, actions), None

    @jax.jit
    def play(seed: int) -> tuple[jax.Array, jax.Array]:
        start_key, move_key = jax.random.split(jax.random.key(seed))
        state = jax.vmap(env.init)(jax.random.split(start_key, games))
        draws = jax.random.uniform(move_key, (longest_game, games))
        state, _ = jax.lax.scan(advance, state, draws)
        return state.terminated.sum(), state._step_count.sum()

    seeds = itertools.count()

    def batch() -> Work:
        finished, moves = play(next(seeds))
        return Work(int(finished), int(moves))  # Converting waits for the result.

    return batch
