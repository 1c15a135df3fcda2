"""Discovery against PySINDy's weak form on the same noisy records, on one core."""

import itertools
import math
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np
from harness import Timing, print_table, run_study, seconds_of, use_one_core

NOISE = 0.1
# Half-width, degree, domains, and smoothing for 3,000 samples; then the thresholds.
FORMS = ((1.0, 1.5, 2.0, 3.0), (2, 4), (100, 400), (0, 51, 101, 151, 201))
THRESHOLDS = (0.02, 0.03, 0.05, 0.08, 0.12)

Law = dict[str, float]


@dataclass
class Case:
    law: Law
    samples: int
    tuning: int  # records on which PySINDy's settings are chosen
    repeats: int


# No setting of hailpinn was tuned on the second.
CASES = {
    "Duffing": Case({"v": 0.2, "u": 0.2, "u3": 1.0}, 3000, 20, 100),
    "other": Case({"v": 0.13, "u": 1.1, "u2": 0.4, "u3": 0.6}, 30_000, 4, 20),
}


def error(laws: list[Law], true: Law) -> float:
    """The RMS over the repeats of |found - true| / |true|, over all coefficients."""
    squares = (
        sum((law.get(name, 0) - true.get(name, 0)) ** 2 for name in law.keys() | true)
        for law in laws
    )
    return math.sqrt(fmean(squares)) / math.hypot(*true.values())


def make_records(case: Case, count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    from scipy.integrate import solve_ivp

    def rate(_: float, state: np.ndarray) -> tuple[float, float]:
        u, v = state
        terms = {"v": v, "u": u, "u2": u**2, "u3": u**3}
        return v, -sum(factor * terms[name] for name, factor in case.law.items())

    times = np.linspace(0, 30, case.samples)
    u = solve_ivp(rate, (0, 30), (0, 2), "DOP853", times, rtol=1e-11, atol=1e-13).y[0]
    noise = np.random.default_rng(seed).standard_normal((count, len(times)))
    return times, u + NOISE * np.sqrt(np.mean(u**2)) * noise


def with_hailpinn(times: np.ndarray, records: np.ndarray, told: str) -> tuple[list[Law], Timing]:
    with tempfile.TemporaryDirectory() as folder:
        files = [str(Path(folder, f"{i}.csv")) for i in range(len(records))]
        for file, u in zip(files, records, strict=True):
            np.savetxt(file, np.c_[times, u], delimiter=",", header="t,u", comments="")
        runs = run_study(
            f'task = "discover"\nsweep."record.0.file" = {files}\n'
            f'[[record]]\nfile = "{files[0]}"\n{told}'
        )
    laws = [{name: term["estimate"] for name, term in run["terms"].items()} for run in runs]
    return laws, Timing(run["seconds"] for run in runs)


def with_pysindy(case: Case, times: np.ndarray, records: np.ndarray) -> tuple[list[Law], Timing]:
    """At the settings with the least error against the true law, on other records."""
    from peers.sindy_weak import Form, WeakForm, select

    scores = {}
    others = make_records(case, case.tuning, 1)[1]
    for half_width, degree, domains, smoothing in itertools.product(*FORMS):
        form = Form(half_width, degree, domains, smoothing and smoothing * case.samples // 3000 | 1)
        weak = WeakForm(times, form)
        columns = [weak.columns(u) for u in others]
        for threshold in THRESHOLDS:
            scores[form, threshold] = error([select(each, threshold) for each in columns], case.law)
    form, threshold = min(scores, key=scores.__getitem__)
    print(f"PySINDy's best of {len(scores)} settings: {form}, threshold {threshold}\n")

    def fit() -> Law:
        return select(WeakForm(times, form).columns(records[0]), threshold)

    weak = WeakForm(times, form)
    laws = [select(weak.columns(u), threshold) for u in records]
    return laws, Timing(seconds_of(fit) for _ in range(9))


def main() -> None:
    use_one_core()
    rows = []
    for name, case in CASES.items():
        times, records = make_records(case, case.repeats, 2)
        found = {
            "PySINDy": with_pysindy(case, times, records),
            "told the start": with_hailpinn(times, records, "offset = 0\nu0 = 0\nv0 = 2\n"),
            "told nothing": with_hailpinn(times, records, ""),
        }
        for program, (laws, time) in found.items():
            right = f"{sum(law.keys() == case.law.keys() for law in laws)} of {case.repeats}"
            ratio = found["PySINDy"][1] / time
            rows.append((name, program, right, 100 * error(laws, case.law), time, ratio))
    print_table(("Law", "Program", "Right terms", "Coefficient error, %", "Time", "Ratio"), rows)


if __name__ == "__main__":
    main()
