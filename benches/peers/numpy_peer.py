"""NumPy: arrays of shape (coordinates, trials), updated in place, with single-precision noise."""

import math

import numpy as np
from workload import Array, Run, Workload

generator = np.random.SFC64(0)


def random_words(count: int) -> Array:
    """Whole numbers below 2^32, as floats. Each draw gives two, so an odd count wastes one."""
    return generator.random_raw((count + 1) // 2).view(np.uint32)[:count].astype(np.float32)


def fill_circle(out: Array) -> None:
    """The two rows of `out` become the coordinates of uniform points on the unit circle."""
    angle = random_words(out.shape[1])
    angle *= math.tau / 2**32
    np.cos(angle, out=out[0])
    np.sin(angle, out=out[1])


def normal(shape: tuple[int, int], deviation: float) -> Array:
    """Box and Muller's method, which is vectorised where `standard_normal` is not."""
    count = math.prod(shape)
    pairs = np.empty((2, (count + 1) // 2), np.float32)
    fill_circle(pairs)
    radius = random_words(pairs.shape[1])
    radius += 1
    radius *= 2.0**-32
    np.log(radius, out=radius)
    radius *= -2 * deviation**2
    pairs *= np.sqrt(radius, out=radius)
    return pairs.ravel()[:count].reshape(shape)


def dot(a: Array, b: Array) -> Array:
    return np.einsum("ct,ct->t", a, b)


def quartic(z: Array) -> Array:
    """11 (a^2 - b^2)^2 + 4 a^2 b^2, which is 11 (a^4 + b^4) - 18 a^2 b^2 in fewer passes."""
    first, second = np.square(z)
    value = first - second
    value *= value
    value *= 11
    first *= second
    first *= 4
    value += first
    return value


def bongd(w: Workload, minimisers: Array, x: Array) -> Array:
    z, direction, regret = np.empty_like(x), np.empty_like(x), np.zeros(x.shape[1])
    radius = 1 - w.spread
    for minimiser in minimisers:
        fill_circle(direction)
        here = quartic(np.subtract(x, minimiser, out=z))
        z += w.spread * direction
        there = quartic(z)
        regret += here
        regret += there
        there -= here
        direction *= np.copysign(w.step * math.pi / 2, there, out=there)
        x -= direction
        squared = dot(x, x)
        if squared.max() > radius**2:
            x *= radius / np.sqrt(np.maximum(squared, radius**2))
    return regret


def running_difference(w: Workload, minimisers: Array, x: Array) -> Array:
    z, noise, regret, last = np.empty_like(x), np.empty_like(x), np.zeros(x.shape[1]), None
    for minimiser in minimisers:
        np.subtract(x, minimiser, out=z)
        noise[:] = normal(x.shape, 1)
        squared, scale = dot(z, z), 1 / np.sqrt(dot(noise, noise))
        regret += squared * np.exp(-squared)
        # The probe's squared distance follows from the inner products.
        reading = -np.exp(-0.5 * (squared + w.spread**2) - w.spread * scale * dot(z, noise))
        if last is not None:
            noise *= w.step * w.dimension / w.spread * (reading - last) * scale
            x -= noise
        last = reading
    return regret


def osgd(w: Workload, minimisers: Array, x: Array) -> Array:
    z, divisor, regret = np.empty_like(x), np.empty_like(x), np.zeros(x.shape[1])
    for minimiser in minimisers:
        np.square(np.subtract(x, minimiser, out=z), out=divisor)
        divisor += 1
        divisor *= divisor
        half_gradient = np.divide(z, divisor, out=z)
        regret += dot(half_gradient, half_gradient)
        x -= np.multiply(half_gradient, 2 * w.step, out=z)
        x -= normal(x.shape, w.step * w.spread)
    return 4 * regret


def ongd_in_the_plane(step: float, minimisers: list[list[float]]) -> float:
    """Two coordinates are too few to pay for a call to NumPy."""
    x = y = regret = 0.0
    for centre_x, centre_y in minimisers:
        zx, zy = x - centre_x, y - centre_y
        xx, yy = zx * zx, zy * zy
        gx, gy = zx * (44.0 * xx - 36.0 * yy), zy * (44.0 * yy - 36.0 * xx)
        regret += 0.25 * (zx * gx + zy * gy)  # Euler's identity for a form of degree four
        length = step / math.sqrt(gx * gx + gy * gy)
        x, y = x - length * gx, y - length * gy
        if x * x + y * y > 1.0:
            norm = math.hypot(x, y)
            x, y = x / norm, y / norm
    return regret


def ongd_in_space(step: float, phases: Array, axes: Array) -> float:
    x, z, divisor, slope = np.zeros((4, axes.shape[1]))
    regret = 0.0
    for phase in phases:
        np.subtract(x, np.dot(phase, axes, out=z), out=z)
        np.square(z, out=divisor)
        divisor += 1
        inverse = np.reciprocal(divisor, out=divisor)
        regret += z @ np.multiply(z, inverse, out=slope)
        slope *= inverse
        slope *= step / math.sqrt(slope @ slope)
        x -= slope
        if (squared := x @ x) > 1:
            x /= math.sqrt(squared)
    return regret


def prepare(w: Workload) -> Run:
    p, q, a, b = w.wave()
    phases, axes = np.column_stack([p, q]), np.array([a, b])
    if w.learner == "ongd" and w.dimension > 2:
        return lambda: [ongd_in_space(w.step, phases, axes)]
    minimisers = phases @ axes
    if w.learner == "ongd":
        points = minimisers.tolist()
        return lambda: [ongd_in_the_plane(w.step, points)]
    learn = {"bongd": bongd, "running-difference": running_difference, "osgd": osgd}[w.learner]
    return lambda: learn(w, minimisers[:, :, None], np.zeros((w.dimension, w.trials(65536))))
