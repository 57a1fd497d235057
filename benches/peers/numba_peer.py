"""Numba: one trial at a time, with fused loops, fast maths, a fixed dimension and an inlined ziggurat."""

import math

import numpy as np
from numba import njit, uint64
from workload import Array, Run, Workload

fast = njit(fastmath=True, error_model="numpy")

# Marsaglia and Tsang's 256 layers of equal area under exp(-x^2/2).
TAIL, AREA = 3.6541528853610088, 4.92867323399e-3
edges = [AREA / math.exp(-(TAIL**2) / 2), TAIL]
while len(edges) < 256:
    edges.append(math.sqrt(-2 * math.log(AREA / edges[-1] + math.exp(-(edges[-1] ** 2) / 2))))
EDGES = np.array([*edges, 0.0])
HEIGHTS = np.exp(-(EDGES**2) / 2)


@fast
def splitmix(counter: Array) -> tuple[Array, Array]:
    counter += uint64(0x9E3779B97F4A7C15)
    word = (counter ^ counter >> uint64(30)) * uint64(0xBF58476D1CE4E5B9)
    word = (word ^ word >> uint64(27)) * uint64(0x94D049BB133111EB)
    return counter, word ^ word >> uint64(31)


@fast
def fill_normal(counter: Array, out: Array) -> Array:
    for i in range(out.size):
        while True:
            counter, word = splitmix(counter)
            layer = word & uint64(255)
            x = np.int64(word) * 2.0**-63 * EDGES[layer]
            if abs(x) < EDGES[layer + uint64(1)]:
                break
            if layer == 0:
                beyond = np.random.exponential() / TAIL
                while 2 * np.random.exponential() < beyond * beyond:
                    beyond = np.random.exponential() / TAIL
                x = math.copysign(TAIL + beyond, x)
                break
            if np.random.uniform(HEIGHTS[layer], HEIGHTS[layer + uint64(1)]) < math.exp(-x * x / 2):
                break
        out[i] = x
    return counter


@fast
def quartic(a: float, b: float) -> float:
    return 11 * (a**4 + b**4) - 18 * (a * b) ** 2


def prepare(w: Workload) -> Run:
    learner, d, horizon, step, spread = w
    bongd, running, osgd = learner == "bongd", learner == "running-difference", learner == "osgd"

    @fast
    def in_the_plane(counter: Array, p: Array, q: Array, a: Array, b: Array) -> float:
        x = y = total = 0.0
        radius = 1 - spread
        for t in range(horizon):
            zx, zy = x - p[t] * a[0] - q[t] * b[0], y - p[t] * a[1] - q[t] * b[1]
            here = quartic(zx, zy)
            if bongd:
                squared = 2.0
                while squared >= 1:  # von Neumann's point on the circle
                    counter, word = splitmix(counter)
                    r, s = np.int32(word) * 2.0**-31, np.int64(word) * 2.0**-63
                    squared = r * r + s * s
                vx, vy = (r * r - s * s) / squared, 2 * r * s / squared
                there = quartic(zx + spread * vx, zy + spread * vy)
                length, total = math.copysign(step * math.pi / 2, there - here), total + there
            else:
                vx, vy = zx * (44 * zx * zx - 36 * zy * zy), zy * (44 * zy * zy - 36 * zx * zx)
                length = step / math.sqrt(vx * vx + vy * vy)
            x, y, total = x - length * vx, y - length * vy, total + here
            if x * x + y * y > radius * radius:
                shrink = radius / math.sqrt(x * x + y * y)
                x, y = x * shrink, y * shrink
        return total

    @fast
    def in_space(counter: Array, p: Array, q: Array, a: Array, b: Array) -> float:
        x, v, total, last = np.zeros(d), np.zeros(d), 0.0, 0.0
        for t in range(horizon):
            if running or osgd:
                counter = fill_normal(counter, v)
            zz = zv = vv = 0.0
            for i in range(d):
                z = x[i] - p[t] * a[i] - q[t] * b[i]
                if running:
                    zz, zv, vv = zz + z * z, zv + z * v[i], vv + v[i] * v[i]
                    continue
                inverse = 1 / (1 + z * z)
                g = 2 * z * inverse * inverse
                if osgd:
                    x[i] -= step * (g + spread * v[i])
                    total += g * g
                else:
                    v[i], vv, total = g, vv + g * g, total + z * z * inverse
            if osgd:
                continue
            length = step / math.sqrt(vv)
            if running:
                reading = -math.exp(-(zz + 2 * spread * zv / math.sqrt(vv) + spread**2) / 2)
                length *= d / spread * (reading - last if t else 0.0)
                last, total = reading, total + zz * math.exp(-zz)
            xx = 0.0
            for i in range(d):
                x[i] -= length * v[i]
                xx += x[i] * x[i]
            if not running and xx > 1:
                x /= math.sqrt(xx)
        return total

    trial, tables, random = in_the_plane if d == 2 else in_space, w.wave(), np.random.default_rng(0)
    return lambda: [trial(seed, *tables) for seed in random.integers(2**64, size=w.trials(500), dtype=np.uint64)]
