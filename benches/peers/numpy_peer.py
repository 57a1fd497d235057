"""NumPy: as many trials at once as stay in the cache, with single-precision noise."""

import numpy as np
from arrays import play_round
from workload import Array, Run, Workload


def prepare(w: Workload) -> Run:
    random, (p, q, a, b) = np.random.Generator(np.random.SFC64(0)), w.wave()
    shape = (w.dimension, w.trials(8192))

    def run() -> Array:
        x, last, total = np.zeros(shape), np.zeros(shape[1]), np.zeros(shape[1])
        for t in range(w.horizon):
            noise = None if w.learner == "ongd" else random.standard_normal(shape, np.float32).astype(float)
            x, last, regret = play_round(np, w, x, last, p[t] * a + q[t] * b, noise)
            total += regret
        return total

    return run
