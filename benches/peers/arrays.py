"""One round of each learner on an array of shape (coordinates, trials), for NumPy and JAX alike."""

from typing import Any

from workload import Array, Workload


def dot(xp: Any, a: Array, b: Array) -> Array:
    return xp.einsum("ij,ij->j", a, b) if xp.__name__ == "numpy" else (a * b).sum(axis=0)


def quartic(z: Array) -> Array:
    a, b = z[0] * z[0], z[1] * z[1]
    return 11 * (a * a + b * b) - 18 * a * b


def into_ball(xp: Any, x: Array, radius: float) -> Array:
    return x * (radius / xp.sqrt(xp.maximum(dot(xp, x, x), radius * radius)))


def play_round(xp: Any, w: Workload, x: Array, last: Array, u: Array, noise: Array) -> tuple[Array, Array, Array]:
    """The next iterate, this round's reading, and its regret. `noise` is standard normal."""
    z = x - u[:, None]
    if w.learner == "bongd":
        v = noise / xp.sqrt(dot(xp, noise, noise))
        here, there = quartic(z), quartic(z + w.spread * v)
        x = x - (w.step * xp.pi / 2) * xp.sign(there - here) * v
        return into_ball(xp, x, 1 - w.spread), last, here + there
    if w.learner == "running-difference":
        # The probe's squared distance follows from three inner products.
        scale, squared = dot(xp, noise, noise) ** -0.5, dot(xp, z, z)
        reading = -xp.exp(-(squared + 2 * w.spread * scale * dot(xp, z, noise) + w.spread**2) / 2)
        rise = xp.where(last == 0, 0, reading - last)
        return x - (w.step * w.dimension / w.spread * rise * scale) * noise, reading, squared * xp.exp(-squared)
    if w.dimension == 2:
        squares = z * z
        gradient, value = z * (44 * squares - 36 * squares[::-1]), quartic(z)
    else:
        inverse = 1 / (1 + z * z)
        shrunk = z * inverse
        gradient = 2 * shrunk * inverse
        if w.learner == "osgd":
            return x - w.step * (gradient + w.spread * noise), last, dot(xp, gradient, gradient)
        value = dot(xp, z, shrunk)
    return into_ball(xp, x - w.step / xp.sqrt(dot(xp, gradient, gradient)) * gradient, 1), last, value
