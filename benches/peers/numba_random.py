"""Random numbers that Numba can inline. The state is a tuple, passed in and returned, so that it stays in registers."""

# Numba has no types where it is not installed.
# mypy: allow-untyped-decorators

import math

import numpy as np
from numba import njit, uint64
from workload import Array

fast = njit(fastmath=True, error_model="numpy", forceinline=True)
State = tuple[Array, Array, Array, Array]

# Marsaglia and Tsang's ziggurat: 256 layers of equal area under exp(-x^2/2).
TAIL, AREA = 3.6541528853610088, 4.92867323399e-3
edges = [AREA / math.exp(-(TAIL**2) / 2), TAIL]
while len(edges) < 256:
    edges.append(math.sqrt(-2 * math.log(AREA / edges[-1] + math.exp(-(edges[-1] ** 2) / 2))))
EDGES = np.array([*edges, 0.0])
HEIGHTS = np.exp(-(EDGES**2) / 2)
# A signed word times its layer's scale is a point in the layer. Within the core, it is surely under the curve.
SCALES = EDGES[:-1] / 2.0**63
CORES = (EDGES[1:] / SCALES).astype(np.int64)


@fast
def next_word(state: State) -> tuple[State, Array]:
    """Doty-Humphrey's SFC64."""
    a, b, c, counter = state
    word = a + b + counter
    rotated = c << uint64(24) | c >> uint64(40)
    return (b ^ b >> uint64(11), c * uint64(9), rotated + word, counter + uint64(1)), word


@fast
def uniform(state: State) -> tuple[State, float]:
    """In (0, 1]."""
    state, word = next_word(state)
    return state, (np.int64(word >> uint64(11)) + 1) * 2.0**-53


@fast
def on_circle(state: State) -> tuple[State, float, float]:
    """Von Neumann's method: a point in the disc, with its angle doubled."""
    while True:
        state, word = next_word(state)
        x, y = np.int32(word) * 2.0**-31, np.int64(word) * 2.0**-63
        squared = x * x + y * y
        if squared < 1:
            return state, (x * x - y * y) / squared, 2 * x * y / squared


@fast
def normal_tail(state: State) -> tuple[State, float]:
    while True:
        state, first = uniform(state)
        state, second = uniform(state)
        beyond = -math.log(first) / TAIL
        if beyond * beyond < -2 * math.log(second):
            return state, TAIL + beyond


@fast
def fill_normal(state: State, out: Array) -> State:
    for i in range(out.size):
        while True:
            state, word = next_word(state)
            layer, signed = word & uint64(255), np.int64(word)
            x = signed * SCALES[layer]
            if abs(signed) < CORES[layer]:
                break
            if layer == 0:
                state, size = normal_tail(state)
                x = math.copysign(size, x)
                break
            state, share = uniform(state)
            bottom, top = HEIGHTS[layer], HEIGHTS[layer + uint64(1)]
            if bottom + share * (top - bottom) < math.exp(-x * x / 2):
                break
        out[i] = x
    return state
