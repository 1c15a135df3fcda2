"""Force laws outside the term library, and synthetic records of them from SciPy's integrator.

Run it to write the records of foam.toml.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.integrate import solve_ivp

NOISE = 0.01  # of each channel's RMS
Curve = Callable[[np.ndarray], np.ndarray]


@dataclass
class Law:
    """Per unit mass."""

    spring: Curve
    speeds: tuple[float, ...]
    damper: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None
    duration: float | None = None  # of an oscillation; an impact lasts until separation

    def force(self, _: float, state: np.ndarray) -> np.ndarray:
        return self.spring(state[0]) + (self.damper(state[0], state[1]) if self.damper else 0)

    def write(self, file: Path, speed: float, random: np.random.Generator, note: str = "") -> None:
        def leaves(t: float, state: np.ndarray) -> float:
            return float(max(state[1], min(state[0], self.force(t, state))))

        leaves.terminal = self.duration is None  # type: ignore[attr-defined]
        motion = solve_ivp(
            lambda t, state: (state[1], -self.force(t, state)),
            (0, self.duration or 1),
            (0, speed),
            "DOP853",
            events=leaves,
            dense_output=True,
            first_step=1e-7,
            rtol=1e-9,
            atol=1e-13,
        )
        times = np.linspace(0, motion.t[-1], 300)
        clean = motion.sol(times).T
        noisy = clean + NOISE * np.sqrt(np.mean(clean**2, 0)) * random.standard_normal(clean.shape)
        header = f"{note}t [s],u [m],v [m/s]"
        np.savetxt(file, np.c_[times, noisy], "%.8g", ",", header=header, comments="")


def foam(plateau: float, onset: float, dense: float, power: float) -> Curve:
    """Elastic up to `onset`, then a plateau, which has doubled by `dense`."""
    return lambda u: plateau * (np.tanh(u / onset) + (np.maximum(u, 0) / dense) ** power)


def draw(family: str, random: np.random.Generator) -> Law:
    """A law of that family, with its scales and its shape at random."""
    pick = random.uniform
    depth, speed = 10 ** pick(-3, -1.5), 10 ** pick(0.5, 1.4)
    level, knee = speed**2 / depth / pick(2.5, 5), pick(0.04, 0.2) * depth
    speeds = tuple(speed * np.geomspace(pick(0.1, 0.35), 1, 4))
    crushing, shape = foam(level, knee, depth, pick(4, 8)), pick(0, 1)
    period = 2 * np.pi * depth / speed
    return {
        "foam": Law(crushing, speeds),
        "foam with corners": Law(
            lambda u: level * (np.minimum(u / knee, 1) + 8 * np.maximum(u / depth - 0.8, 0)), speeds
        ),
        "foam, damped": Law(
            crushing, speeds, lambda u, v: (0.1 + shape / 2) * crushing(u) * v / speed
        ),
        "buckling": Law(
            lambda u: crushing(u) + (1 + shape) * level * u / knee * np.exp(-((u / knee / 2) ** 2)),
            speeds,
        ),
        "exponential": Law(lambda u: level * np.expm1((2 + 3 * shape) * u / depth) / 10, speeds),
        "backlash, damped": Law(
            lambda u: 4 * level * (u - 0.9 * np.clip(u, -2 * knee, 2 * knee)) / depth,
            speeds,
            lambda u, v: (0.1 + 0.4 * shape) * v / period,
            8 * period,
        ),
        "saturating, with drag": Law(
            lambda u: 2 * level * np.tanh(u / knee / 2),
            speeds,
            lambda u, v: 0.1 * level * np.sign(v) * np.abs(v / speed) ** (1.2 + shape),
            8 * period,
        ),
    }[family]


if __name__ == "__main__":
    example, generator = Law(foam(1.2e4, 6e-4, 9e-3, 6), (3, 7, 13, 20)), np.random.default_rng(1)
    for v0 in example.speeds:
        example.write(
            Path(__file__).with_name(f"foam-{v0}.csv"),
            v0,
            generator,
            f"# Synthetic impact at {v0} m/s with 1 % noise\n"
            "# Made from the force per unit mass 1.2e4 (tanh(u / 0.6 mm) + (u / 9 mm)^6)\n",
        )
