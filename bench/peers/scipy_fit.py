"""Output-error fit of a quartic contact law with SciPy, with sensitivities beside the state."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.integrate import odeint, solve_ivp
from scipy.optimize import least_squares

Array = NDArray[np.float64]


@dataclass
class Impact:
    speed: float
    times: Array
    measured: Array  # a column each for u and v
    noise: Array  # of each column


def rates(y: Array, _: float, k1: float, k2: float, k3: float, k4: float) -> list[float]:
    """Of u and its derivatives by log(k), then of v and its derivatives."""
    u, s1, s2, s3, s4, *velocities = y.tolist()
    if u < 0:
        return [*velocities, 0, 0, 0, 0, 0]
    f1, f2, f3, f4 = k1 * u, k2 * u * u, k3 * u**3, k4 * u**4
    slope = k1 + u * (2 * k2 + u * (3 * k3 + 4 * k4 * u))
    pushes = [-slope * s1 - f1, -slope * s2 - f2, -slope * s3 - f3, -slope * s4 - f4]
    return [*velocities, -f1 - f2 - f3 - f4, *pushes]


def follow(law: Array, speed: float, times: Array, tolerance: float) -> Array:
    """By time, then u or v, then the value or one of its derivatives."""
    start = np.zeros(10)
    start[5] = speed
    floor = tolerance * speed * np.repeat([times[-1] / 10, 1], 5)
    y = odeint(rates, start, times, tuple(law.tolist()), rtol=tolerance, atol=floor)
    return y.reshape(-1, 2, 5)


def make_impact(
    law: Array, speed: float, samples: int, noise: float, random: np.random.Generator
) -> Impact:
    def leaves(_: float, y: Array) -> float:
        return max(y[0], y[1])

    leaves.terminal = True  # type: ignore[attr-defined]
    polynomial = np.polynomial.Polynomial([0, *law])
    flight = solve_ivp(
        lambda _, y: [y[1], -polynomial(y[0])],
        (0, 1),
        [0, speed],
        events=leaves,
        rtol=1e-10,
        atol=1e-14,
        first_step=1e-7,
    )
    times = np.linspace(0, flight.t[-1], samples)
    clean = follow(law, speed, times, 1e-11)[:, :, 0]
    sd = noise * np.sqrt(np.mean(clean**2, axis=0))
    return Impact(speed, times, clean + sd * random.standard_normal(clean.shape), sd)


def fit(impacts: list[Impact], start: Array, tolerance: float) -> Array:
    @lru_cache(maxsize=1)
    def table(*x: float) -> Array:
        """A row per sample: its misfit, then the derivatives by x."""
        parts = []
        for impact in impacts:
            y = follow(start * x, impact.speed, impact.times, tolerance)
            y[:, :, 0] -= impact.measured
            parts.append((y / impact.noise[:, None]).reshape(-1, 5))
        return np.concatenate(parts) / (1, *x)

    best = least_squares(
        lambda x: table(*x)[:, 0], np.ones(4), lambda x: table(*x)[:, 1:], method="lm", ftol=4e-6
    )
    return start * best.x
