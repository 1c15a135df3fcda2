"""The panel against CalculiX: its accuracy on three supports, and its speed on one core.

Arguments: which of `supports`, `speed` and `growth` to run.
"""

import os
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from harness import ROOT, Timing, print_table, run_study, timed_call, toml_value, use_one_core
from peers.calculix import BAR, Problem, solve

CALCULIX = Path(os.environ.get("CALCULIX", ROOT / "bench/.peers/conda/bin/ccx"))
PLY = {"thickness": 2e-3, "young": 70e9, "poisson": 0.22, "density": 2500}
CORE = {"thickness": 1e-3, "young": 2.9e7, "poisson": 0.45, "density": 950}
DOUBLE = Problem((0.8, 0.6), [PLY, CORE, PLY], 4000, 0.9e-3, 0.015, 1.2e-3)
# Small and under a slow pulse, so that the supports tell.
SMALL = replace(
    DOUBLE, size=(0.4, 0.3), peak=2500, pulse=4e-3, duration=4e-3, offset=0.1, widest=0.014
)
SUPPORTS = {
    "Simply supported": (DOUBLE, 20, 40),
    "Frame": (replace(SMALL, frame=(300, 0.35), gauges=[(0.1, 0.12), (0, 0.135)]), 12, 32),
    "Clamps": (replace(SMALL, clamp=(0.08, 0.012, 5e9), gauges=[(0.06, 0.138), (0, 0.15)]), 12, 32),
}


def text_of(**tables: Any) -> str:
    lines = (f"{key} = {toml_value(value)}\n" for key, value in tables.items())
    return 'task = "simulate"\n' + "".join(lines)


def study(problem: Problem) -> str:
    # The frame's axis lies half of its section inside the peer's plate.
    size = np.array(problem.size) - BAR * bool(problem.frame)
    middle = size / 2
    panel: dict[str, Any] = {
        "size": list(size),
        "layers": problem.layers,
        "patch_radius": problem.radius,
    }
    panel["deflection"] = "large" if problem.large else "small"
    points = [[middle[0] + side * problem.offset, y] for side in (-1, 1) for y in (0, size[1])]
    if problem.frame:
        stiffness, mass = problem.frame
        panel["frame"] = {
            "bending": stiffness,
            "torsion": stiffness / 1.3,
            "mass": mass,
            "mounts": points,
        }
    if problem.clamp:
        *pad, stiffness = problem.clamp
        panel["clamps"] = [{"at": at, "size": pad, "stiffness": stiffness} for at in points]
    plies = [i + 1 for i, layer in enumerate(problem.layers) if layer["young"] > 5e10]
    sensors = [("deflection", middle, 1), *(("strain_x", middle, layer) for layer in plies)]
    sensors += [("strain_x", middle + gauge, len(problem.layers)) for gauge in problem.gauges]
    return text_of(
        panel=panel,
        load={"shape": "half-sine", "amplitude": problem.peak, "duration": problem.pulse},
        conditions={"duration": problem.duration},
        sensor=[{"kind": kind, "at": list(at), "layer": layer} for kind, at, layer in sensors],
    )


def peaks(run: dict[str, Any]) -> list[float]:
    return [sensor["peak"] for sensor in run["sensors"].values()]


def supports() -> Iterator[tuple[object, ...]]:
    for name, (problem, cells, steps) in SUPPORTS.items():
        (run,) = run_study(study(problem))
        theirs, _ = solve(CALCULIX, problem, cells, steps)
        errors = ", ".join(
            f"{100 * (a / b - 1):+.1f}" for a, b in zip(peaks(run), theirs, strict=True)
        )
        yield name, ", ".join(f"{each:.4g}" for each in theirs), errors, 100 * run["error_estimate"]


def speed() -> Iterator[tuple[object, ...]]:
    """The peer takes its cheapest mesh and step that are within 2 % of its converged answer."""
    for name, large, converged in (
        ("Small", False, [6.410e-3, 4.175e-3, 4.863e-3]),
        ("Large", True, [4.402e-3, 3.912e-3, 4.315e-3]),
    ):
        problem = replace(DOUBLE, large=large)
        text = study(problem) + "output.points = 0\n"
        runs = run_study(text + "sweep.seed = { from = 1, to = 51 }")
        ours = Timing(run["seconds"] for run in runs)
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "a.toml").write_text(text)
            words = ("run", Path(folder, "a.toml"), "-o")
            command = Timing(timed_call(*words, Path(folder, f"{i}.h5"))[1] for i in range(11))
        for cells, steps in sorted(
            ((cells, steps) for cells in range(7, 13) for steps in (12, 16, 24)),
            key=lambda each: each[0] ** 3 * each[1],
        ):
            theirs, seconds = solve(CALCULIX, problem, cells, steps)
            if np.allclose(theirs, converged, rtol=0.02, atol=0):
                break
        errors = (100 * np.abs(np.divide(x, converged) - 1).max() for x in (peaks(runs[0]), theirs))
        ratios = seconds / ours.seconds, seconds / command.seconds
        yield name, ours, command, f"{cells} cells, {steps} steps", seconds, *errors, *ratios


def growth() -> Iterator[tuple[object, ...]]:
    """A 45 mm stone on the framed double glass."""
    for name, panel, conditions in (
        ("Large deflection, for 2 ms", {}, {"duration": 2e-3}),
        ("Until the peaks have passed", {}, {}),
        ("Small deflection, for 2 ms", {"deflection": "small"}, {"duration": 2e-3}),
    ):
        times = []
        for scale in (10**-0.5, 1, 10**0.5):
            text = text_of(
                system={"preset": "ice"},
                panel={"preset": "glass-glass", "size": [1.7 * scale, 1.1 * scale], **panel},
                conditions={
                    "diameter": 0.045,
                    "v0": 30.7,
                    "at": [0.6 * scale, 0.4 * scale],
                    **conditions,
                },
            )
            times.append(
                Timing(run["seconds"] for run in run_study(text + "sweep.seed = [1, 2, 3]"))
            )
        yield name, *times


def main() -> None:
    use_one_core()
    os.environ["OMP_NUM_THREADS"] = "1"
    parts = sys.argv[1:] or ("supports", "speed", "growth")
    if "supports" in parts:
        print_table(("Support", "CalculiX", "Our error, %", "Its estimate, %"), supports())
    if "speed" in parts:
        headings = (
            "Deflection",
            "Run",
            "Command",
            "CalculiX",
            "Its seconds",
            "Our error, %",
            "Its",
        )
        print_table((*headings, "Ratio", "As commands"), speed())
    if "growth" in parts:
        print_table(("Shot", "A tenth of the area", "1.7 x 1.1 m", "Ten times"), growth())


if __name__ == "__main__":
    main()
