"""Output-error fit of k u^n (1 + c u') with SciPy, with sensitivities beside the state."""

from functools import lru_cache
from math import log

import numpy as np
from scipy.integrate import odeint
from scipy.optimize import least_squares

from peers.scipy_fit import Array, Impact


def rates(y: Array, _: float, level: float, n: float, c: float, depth: float) -> list[float]:
    """Of u and its derivatives by log(level), n and c, then of v and its derivatives."""
    u, s1, s2, s3, v, w1, w2, w3 = y.tolist()
    if u <= 0 or c * v < -1:
        return [v, w1, w2, w3, 0, 0, 0, 0]
    spring = level * (u / depth) ** n
    force = spring * (1 + c * v)
    by_u, by_v = n * force / u, spring * c
    return [
        *(v, w1, w2, w3, -force),
        -by_u * s1 - by_v * w1 - force,
        -by_u * s2 - by_v * w2 - force * log(u / depth),
        -by_u * s3 - by_v * w3 - spring * v,
    ]


def fit(impacts: list[Impact], start: Array, tolerance: float) -> Array:
    """In the force at a usual depth, which hardly trades against the exponent."""
    depth = impacts[-1].measured[:, 0].max()

    @lru_cache(maxsize=1)
    def table(*x: float) -> Array:
        parts = []
        for each in impacts:
            first = np.zeros(8)
            first[4] = each.speed
            floor = tolerance * np.repeat([depth, each.speed], 4)
            law = (np.exp(x[0]), x[1], x[2], depth)
            y = odeint(rates, first, each.times, law, rtol=tolerance, atol=floor).reshape(-1, 2, 4)
            y[:, :, 0] -= each.measured
            parts.append((y / each.noise[:, None]).reshape(-1, 4))
        return np.concatenate(parts)

    first = [log(start[0] * depth ** start[1]), *start[1:]]
    level, n, c = least_squares(
        lambda x: table(*x)[:, 0], first, lambda x: table(*x)[:, 1:], method="lm", ftol=4e-6
    ).x
    return np.array([np.exp(level) / depth**n, n, c])
