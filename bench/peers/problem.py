"""The bonded impacts, at 2 to 6 m/s, on which training is compared."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.integrate import solve_ivp

GRID = np.linspace(0, 1, 200)


@dataclass(frozen=True)
class Problem:
    stiffness: tuple[float, float, float, float]
    damping: float
    duration: float
    depth: float  # the peers' unit of displacement

    @property
    def slope(self) -> float:
        """The scaled start velocity, per m/s."""
        return self.duration / self.depth

    def force(self, x: Any, rate: Any) -> Any:  # noqa: ANN401 (any library's arrays)
        total = 0.0
        for power in (4, 3, 2, 1):
            scale = self.depth ** (power - 1) * self.duration**2
            total = (total + self.stiffness[power - 1] * scale) * x
        return total + self.damping * self.duration * rate if self.damping else total

    @property
    def study(self) -> str:
        terms = zip(("u", "u2", "u3", "u4", "v"), (*self.stiffness, self.damping), strict=True)
        return (
            'task = "train"\nsystem.contact = "bonded"\n'
            + "".join(f"system.terms.{name} = {value}\n" for name, value in terms)
            + f"conditions = {{ v0 = [2, 3, 4, 6], duration = {self.duration} }}\n"
        )

    @cached_property
    def truths(self) -> dict[float, np.ndarray]:
        def rates(_: float, y: np.ndarray) -> tuple[float, float]:
            return y[1], -self.force(*y)

        return {
            speed: solve_ivp(
                rates, (0, 1), (0, self.slope * speed), "DOP853", GRID, rtol=1e-12, atol=1e-14
            ).y[0]
            for speed in (2.3, 3.5, 5.0, 5.8)
        }

    def error(self, curve: Callable[[np.ndarray, np.ndarray], Any]) -> float:
        """The worst relative L2 of curve(scaled times, speeds)."""
        return max(
            float(np.linalg.norm(curve(GRID, np.full(200, speed)) - truth) / np.linalg.norm(truth))
            for speed, truth in self.truths.items()
        )


SOFT = Problem((1.6e5, 1.8e8, 3e10, 2e12), 0, 2.4e-3, 5e-3)
# No setting of hailpinn was tuned on this one.
OTHER = Problem((9e5, 3.1e8, 4.4e11, 1.3e13), 420, 1.5e-3, 2.5e-3)
PROBLEMS = {"soft": SOFT, "other": OTHER}
