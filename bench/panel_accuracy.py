"""Random laminates under ice against 3D elasticity, and the error estimate against the true error.

The reference is ../shared/reference/panel_oracle.py. Arguments: the number of laminates, and the
tolerance.
"""

import sys
from dataclasses import dataclass
from typing import Any

import numpy as np
from harness import ROOT, print_table, run_study, toml_value

sys.path.append(str(ROOT.parent / "shared/reference"))
Layer = dict[str, float]


@dataclass
class Case:
    seed: int

    def __post_init__(self) -> None:
        r = np.random.default_rng(self.seed)

        def layer(low: float, high: float, young: float, poisson: float, density: float) -> Layer:
            thickness = 1e-3 * r.uniform(low, high)
            return {"thickness": thickness, "young": young, "poisson": poisson, "density": density}

        def glass() -> Layer:
            return layer(1.6, 4, 70e9, 0.22, 2500)

        def soft() -> Layer:
            poisson = float(r.choice([0.4, 0.45, 0.49, 0.499]))
            return layer(0.4, 1.5, 10 ** r.uniform(6.5, 8.7), poisson, 950)

        def sheet() -> Layer:
            return layer(0.25, 0.5, r.uniform(1.5e9, 4e9), 0.35, 1400)

        def cell() -> Layer:
            return layer(0.15, 0.2, 160e9, 0.27, 2330)

        double, backed = [glass, soft, glass], [glass, soft, sheet]
        kinds = (double, backed, double, backed, double, [glass], [glass, soft, cell, soft, sheet])
        self.layers = [make() for make in kinds[self.seed % len(kinds)]]
        self.size = r.uniform(0.25, 0.5, 2).tolist()
        self.diameter = r.uniform(0.015, 0.075)
        self.speed, self.strength = r.uniform(10, 38), r.uniform(2e6, 6e6)
        self.at = [r.uniform(0.04, side - 0.04) for side in self.size]
        away = r.normal(size=2) * 0.03 * (self.seed % 2)
        self.probe = np.clip(self.at + away, 0.02, np.array(self.size) - 0.02).tolist()
        self.duration = 0.035 * self.diameter * r.uniform(0.7, 1.3)
        self.plies = [i for i, each in enumerate(self.layers) if each["young"] == 70e9]

    def reference(self, steps: int = 1500, most: float = 0) -> list[float]:
        """The peaks of the force, the deflection and each strain."""
        from panel_oracle import Ice, strike

        ice = Ice(self.diameter, self.speed, self.strength)
        most = most or (1200 if self.diameter > 0.03 else 1800)
        found = strike(self.layers, ice, self.duration, self.size, self.at, self.probe, steps, most)
        names = ("force", "deflection", *(f"strain_xx_{i}" for i in self.plies))
        return [float(np.abs(found[name]).max()) for name in names]

    def ours(self, tolerance: float) -> tuple[list[float], dict[str, Any]]:
        study = {
            "task": "simulate",
            "system": {"preset": "ice", "parameters": {"strength": self.strength}},
            "panel": {"size": self.size, "layers": self.layers, "deflection": "small"},
            "conditions": {
                "diameter": self.diameter,
                "v0": self.speed,
                "at": self.at,
                "duration": self.duration,
            },
            "sensor": [{"kind": "strain_x", "at": self.probe, "layer": i + 1} for i in self.plies],
            "simulate": {"tolerance": tolerance},
        }
        text = "\n".join(f"{key} = {toml_value(value)}" for key, value in study.items())
        (run,) = run_study(text)
        strains = [sensor["peak"] for sensor in run["sensors"].values()]
        return [run["peak_force"], run["peak_deflection"], *strains], run


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 50
    rows = []
    for case in map(Case, range(count)):
        peaks, run = case.ours(float(sys.argv[2]) if len(sys.argv) > 2 else 0.02)
        errors = np.abs(np.divide(peaks, case.reference()) - 1)
        rows.append(
            [*100 * errors[:2], 100 * errors[2:].max(), errors.max() / run["error_estimate"]]
        )
    headings = ("", "Force, %", "Deflection, %", "Strain, %", "Error over its estimate")
    print_table(headings, [("Median", *np.median(rows, 0)), ("Worst", *np.max(rows, 0))])


if __name__ == "__main__":
    main()
