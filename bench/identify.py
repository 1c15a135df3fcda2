"""Identification against SciPy and Ceres on the same four records, on one core."""

import subprocess
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from harness import ROOT, Timing, print_table, run_study, seconds_of, use_one_core

SOFT = {"u": 1.6e5, "u2": 1.8e8, "u3": 3e10, "u4": 2e12}
# The law, the speeds and the samples of each. No setting of hailpinn was tuned on the second.
CASES = {
    "soft": (list(SOFT.values()), (2, 3, 4, 6), 300),
    "other": ([9e5, 3.1e8, 4.4e11, 1.3e13], (0.8, 3.5, 11, 19), 3000),
}
# Likewise for k, n and c of a typed law.
TYPED = {
    "typed": ([5e8, 1.5, 0.02], (10, 17, 23, 28), 300),
    "other typed": ([3e8, 1.9, 0.25], (0.4, 1, 2, 3.1), 3000),
}
STUDY = """task = "identify"
system.contact = "unilateral"
output.points = 0
"""
LONG = """task = "identify"
system.terms = {{ v = {damping}, u = 40, u3 = 10 }}
conditions = {{ u0 = 1, duration = {duration} }}
synthetic = {{ samples = {samples}, channels = ["displacement"], noise = 0.01 }}
"""
SHAKER = 'load = { shape = "harmonic", amplitude = 3, frequency = 0.9 }\n'

Fit = tuple[Timing, list[float]]  # with the estimates


def build_ceres() -> Path:
    folder = ROOT / "bench/.peers/ceres"
    prefix = f"-DCMAKE_PREFIX_PATH={ROOT}/bench/.peers/conda"
    for words in (
        ["-S", ROOT / "bench/ceres", "-B", folder, "-GNinja", prefix],
        ["--build", folder],
    ):
        subprocess.run(["cmake", *map(str, words)], check=True, stdout=subprocess.DEVNULL)
    return folder / "ceres_fit"


def at_its_best(
    peer: Callable[[Any], Fit], settings: Iterable[Any], terms: list[dict[str, Any]]
) -> Timing:
    """The least time over the settings that land within a tenth of a standard deviation."""
    timings = [peer(setting) for setting in settings]
    fine = timings[-1][1]
    sds = [term["sd"] for term in terms]

    def near(one: Iterable[float], other: Iterable[float], share: float) -> bool:
        return all(abs(a - b) < share * sd for a, b, sd in zip(one, other, sds, strict=True))

    # The peers are told the noise levels and hailpinn is not, so the two optima differ a little.
    assert near(fine, (term["estimate"] for term in terms), 0.3)
    return min((time for time, found in timings if near(found, fine, 0.1)), key=lambda t: t.seconds)


def compare(case: str, folder: Path, ceres: Path) -> list[tuple[object, ...]]:
    import numpy as np
    from peers import scipy_fit, scipy_typed
    from rigs import LAWS, Motion

    typed = case in TYPED
    coefficients, speeds, samples = (CASES | TYPED)[case]
    law, random = np.array(coefficients), np.random.default_rng(1)
    names = ["k", "n", "c"] if typed else list(SOFT)

    def typed_impact(speed: float) -> scipy_fit.Impact:
        period = 3 * (speed**2 / law[0]) ** (1 / (law[1] + 1)) / speed
        motion = Motion(
            LAWS["hunt-crossley"], dict(zip(names, law, strict=True)), 1, speed, 0, period
        )
        times = np.linspace(0, motion.ends[0], samples)
        clean = np.c_[motion.signal("displacement", times), motion.signal("velocity", times)]
        sd = 0.01 * np.sqrt(np.mean(clean**2, axis=0))
        return scipy_fit.Impact(speed, times, clean + sd * random.normal(size=clean.shape), sd)

    if typed:
        impacts = [typed_impact(speed) for speed in speeds]
        start = law * [0.5, 1.05, 0.5]
        starts = ", ".join(f"{name} = {x}" for name, x in zip(names, start, strict=True))
        system = f'system.force = "k * u^n * (1 + c * v)"\nsystem.parameters = {{ {starts} }}\n'
    else:
        impacts = [scipy_fit.make_impact(law, speed, samples, 0.01, random) for speed in speeds]
        start, system = law / 2, f"system.unknown = {names}\n"
    records, numbers = "", list(start)
    for impact in impacts:
        file, rows = folder / f"{impact.speed}.csv", np.c_[impact.times, impact.measured]
        np.savetxt(file, rows, delimiter=",", header="time,displacement,velocity", comments="")
        records += f'[[record]]\nfile = "{file}"\nv0 = {impact.speed}\noffset = 0\n'
        numbers += [impact.speed, *impact.noise, len(rows), *rows.ravel()]

    def with_scipy(tolerance: float) -> Fit:
        def fit() -> list[float]:
            return list((scipy_typed.fit if typed else scipy_fit.fit)(impacts, start, tolerance))

        return Timing(seconds_of(fit) for _ in range(9)), fit()

    def with_ceres(steps: int) -> Fit:
        text = " ".join(map(str, [steps, *numbers]))
        command = [str(ceres), *["typed"] * typed]
        printed = list(map(float, subprocess.check_output(command, input=text, text=True).split()))
        return Timing(printed[len(law) :]), printed[: len(law)]

    sweep = "sweep.seed = { from = 1, to = 201 }\n"
    ours = {
        method: run_study(f'{STUDY}{system}identify.method = "{method}"\n{sweep}{records}')
        for method in ("pinn", "shooting")[typed:]
    }
    terms = [ours["shooting"][0]["terms"][name] for name in names]
    scipy = at_its_best(with_scipy, (1e-3, 1e-4, 1e-5, 1e-6, 1e-9), terms)
    theirs = at_its_best(with_ceres, (8, 12, 16, 24, 32, 48, 64, 96, 300), terms)
    table: list[tuple[object, ...]] = []
    for method, runs in ours.items():
        fit, whole = (Timing(run[key] for run in runs) for key in ("fit_seconds", "seconds"))
        name = f"{case}, 4 x {samples:,}"
        table.append((name, method, fit, whole, scipy, scipy / fit, theirs, theirs / fit))
    return table


def growth() -> None:
    """The free decay is damped less the longer it is, so that it rings to the end."""
    rows = []
    for samples in (10_000, 100_000, 1_000_000):
        studies = (
            LONG.format(damping=damping, duration=samples / 100, samples=samples) + load
            for damping, load in ((0.5, SHAKER), (400 / samples, ""))
        )
        runs = (run_study(study + "sweep.seed = [1, 2, 3]") for study in studies)
        rows.append(
            (f"{samples:,}", *(Timing(run["fit_seconds"] for run in each) for each in runs))
        )
    print_table(("Samples", "Forced", "Free decay"), rows)


def main() -> None:
    ceres = build_ceres()
    use_one_core()
    with tempfile.TemporaryDirectory() as folder:
        rows = [row for case in CASES | TYPED for row in compare(case, Path(folder), ceres)]
    print_table(("Records", "Method", "Fit", "Whole run", "SciPy", "Ratio", "Ceres", "Ratio"), rows)
    growth()


if __name__ == "__main__":
    main()
