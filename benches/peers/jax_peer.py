"""JAX: the whole horizon compiled as one scan over many trials, with single-precision noise."""

import itertools

import jax
import jax.numpy as jnp
import numpy as np
from arrays import play_round
from workload import Array, Run, Workload

jax.config.update("jax_enable_x64", True)


def prepare(w: Workload) -> Run:
    p, q, a, b = w.wave()
    shape, seeds = (w.dimension, w.trials(8192)), itertools.count()

    def whole_run(key: Array, p: Array, q: Array) -> Array:
        def one_round(state: Array, now: Array) -> tuple[Array, None]:
            (x, last, total), (t, p, q) = state, now
            noise = jax.random.normal(jax.random.fold_in(key, t), shape, jnp.float32).astype(float)
            x, last, regret = play_round(jnp, w, x, last, p * a + q * b, noise)
            return (x, last, total + regret), None

        start = jnp.zeros(shape), jnp.zeros(shape[1]), jnp.zeros(shape[1])
        return jax.lax.scan(one_round, start, (jnp.arange(w.horizon), p, q))[0][2]

    compiled, tables = jax.jit(whole_run), (jnp.asarray(p), jnp.asarray(q))
    return lambda: np.asarray(compiled(jax.random.key(next(seeds)), *tables))
