"""JAX: the whole horizon as one scan over arrays of shape (coordinates, trials), with single-precision noise."""

import itertools

import jax
import jax.numpy as jnp
import numpy as np
from workload import Array, Run, Workload

jax.config.update("jax_enable_x64", True)
# This form of the generator gets two numbers from each hash, where the default gets one.
jax.config.update("jax_threefry_partitionable", False)


def dot(a: Array, b: Array) -> Array:
    # Written out, a sum of two terms fuses with its neighbours.
    return a[0] * b[0] + a[1] * b[1] if len(a) == 2 else (a * b).sum(axis=0)


def quartic(z: Array) -> Array:
    a, b = z[0] * z[0], z[1] * z[1]
    return 11 * (a - b) ** 2 + 4 * a * b


def into_ball(x: Array, radius: float) -> Array:
    return x * (radius * jax.lax.rsqrt(jnp.maximum(dot(x, x), radius * radius)))


def unit(v: Array) -> Array:
    return v * jax.lax.rsqrt(dot(v, v))


def play_round(w: Workload, x: Array, z: Array, last: Array, noise: Array) -> tuple[Array, Array, Array]:
    """The next iterate, this round's reading, and its regret. `z` is `x` less the minimiser."""
    if w.learner == "bongd":
        direction = unit(noise)
        here, there = quartic(z), quartic(z + w.spread * direction)
        x -= jnp.where(there > here, w.step, -w.step) * (jnp.pi / 2) * direction
        return into_ball(x, 1 - w.spread), last, here + there
    if w.learner == "running-difference":
        direction, squared = unit(noise), dot(z, z)
        probe = z + w.spread * direction
        reading = -jnp.exp(-dot(probe, probe) / 2)
        rise = jnp.where(last == 0, 0, reading - last)
        return x - w.step * w.dimension / w.spread * rise * direction, reading, squared * jnp.exp(-squared)
    if w.dimension == 2:
        gradient, value = z * (44 * z**2 - 36 * jnp.flip(z, 0) ** 2), quartic(z)
    else:
        divisor = 1 + z * z
        gradient, value = 2 * z / divisor**2, dot(z, z / divisor)
    if w.learner == "osgd":
        return x - w.step * (gradient + w.spread * noise), last, dot(gradient, gradient)
    return into_ball(x - w.step * unit(gradient), 1), last, value


def prepare(w: Workload) -> Run:
    p, q, a, b = w.wave()
    alone, seeds = w.learner == "ongd", itertools.count()
    shape = (w.dimension,) if alone else (w.dimension, w.trials(16384))
    if not alone:
        a, b = a[:, None], b[:, None]

    def draw(key: Array) -> Array:
        return None if alone else jax.random.normal(key, shape, jnp.float32).astype(float)

    # Noise is drawn a round ahead. Otherwise XLA fuses the generator into each use, and runs it again for each.
    def one_round(state: Array, now: Array) -> tuple[Array, None]:
        (x, last, total, noise), (key, p, q) = state, now
        x, last, regret = play_round(w, x, x - (p * a + q * b), last, noise)
        return (x, last, total + regret, draw(key)), None

    def whole_run(seed: int, p: Array, q: Array) -> Array:
        keys = jax.random.split(jax.random.key(seed), w.horizon + 1)
        start = jnp.zeros(shape), jnp.zeros(shape[1:]), jnp.zeros(shape[1:]), draw(keys[0])
        unroll = 8 if alone and w.dimension > 2 else 1
        (_, _, total, _), _ = jax.lax.scan(one_round, start, (keys[1:], p, q), unroll=unroll)
        return total

    compiled, tables = jax.jit(whole_run), (jnp.asarray(p), jnp.asarray(q))
    return lambda: np.atleast_1d(compiled(next(seeds), *tables))
