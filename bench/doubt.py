"""How far hail screens and verdicts hold on rigs of rigs.py that the study does not state.

Arguments: the number of rigs, and which of `unstated`, `stated`, `identify` and `assess` to run.
"""

import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from harness import print_table, run_study
from rigs import LAWS, STRANGERS, Motion, Rig

STONE, SPEED = 7.53e-3, 23.0  # of 25 mm
CHANNELS = ("force", "acceleration", "force", "displacement", "velocity")
# A rig has at most one of each group.
GROUPS = (
    ("gravity",),
    ("drift",),
    ("butterworth", "bessel"),
    ("load cell", "ringing"),
    ("light gate", "speeds"),
    ("gain", "balance"),
    ("spikes",),
    ("long and reversed",),
)
OUTCOMES = ("peak_force", "peak_displacement", "absorbed_energy")


def draw_rig(index: int, stated: bool) -> Rig:
    r = np.random.default_rng([index, stated])
    laws = list(LAWS) if stated else [*LAWS, *STRANGERS]
    channel = str(r.choice(CHANNELS))
    # Ringing hardly shows in a displacement, and no study states spikes or a wrong number.
    groups = [each for each in GROUPS if "ringing" not in each or channel in CHANNELS[:2]]
    if stated:
        groups = [*groups[: len(groups) - 4], ("speeds",), ("none",), ("none",)]
    chosen = r.choice(len(groups), r.integers(1, 3), replace=False)
    effect = "+".join(str(r.choice(groups[each])) for each in sorted(chosen))
    dropped = (r.uniform(0.3, 0.8), r.uniform(2, 3.5))
    fired = (STONE * r.choice([1, 1.4**3]), r.uniform(20, 30))
    striker = dropped if "gravity" in effect else fired
    return Rig(laws[index % len(laws)], effect, index, channel, stated=stated, striker=striker)


@dataclass
class Screened:
    fit: dict[str, Any]
    screen: dict[str, Any]  # empty if the fit is not ok
    truth: dict[str, float]

    def interval(self, name: str) -> tuple[float, float] | None:
        low, high = (self.screen.get(f"{name}_{end}", [None])[0] for end in ("low", "high"))
        return None if low is None else (low, np.inf if high is None else high)


def screen(rig: Rig, records: str) -> Screened:
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder, "fit.h5")
        study = f'task = "discover"\noutput.points = 0\n{rig.lawless_system()}{records}'
        (fit,) = run_study(study, "-o", saved, may_miss=True)
        hail = f'task = "simulate"\nsystem.from = "{saved}"\nhail.diameter = [0.025]'
        found = run_study(hail, may_miss=True)[0] if fit["status"] == "ok" else {}
    truth = Motion(rig.law, rig.truth, STONE, SPEED, 0, rig.period).outcomes()
    return Screened(fit, found, truth)


def screen_one(task: tuple[int, bool]) -> Screened:
    rig = draw_rig(*task)
    with tempfile.TemporaryDirectory() as folder:
        return screen(rig, rig.records(Path(folder)))


def percent(flags: list[bool]) -> str:
    return f"{100 * np.mean(flags):.1f} %"


def screen_rows(all_rigs: list[Screened]) -> Iterator[tuple[object, ...]]:
    for name in OUTCOMES:
        given = [(each.truth[name], *ends) for each in all_rigs if (ends := each.interval(name))]
        misses = [max(low - true, true - high) / true for true, low, high in given]
        narrow = sum(high - low < 0.2 * true for true, low, high in given) / len(all_rigs)
        yield (
            name,
            f"{100 * len(given) / len(all_rigs):.1f} %",
            percent([miss > 0 for miss in misses]),
            percent([miss > 0.05 for miss in misses]),
            f"{100 * narrow:.1f} %",
            f"{50 * median((high - low) / true for true, low, high in given):.1f} %",
        )


def report_screens(all_rigs: list[Screened]) -> None:
    headings = ("Result", "Given", "Miss", "By over 5 %", "Within ± 10 %", "Median half-width")
    print_table(headings, screen_rows(all_rigs))
    seconds = [each.fit["seconds"] for each in all_rigs]
    print_table(
        ("Not ok", "With an effect found", "Median fit, s", "Under 5 s", "Longest, s"),
        [
            (
                percent([each.fit["status"] != "ok" for each in all_rigs]),
                percent([bool(each.fit.get("rig_effects")) for each in all_rigs]),
                median(seconds),
                percent([each < 5 for each in seconds]),
                max(seconds),
            )
        ],
    )


def identify_one(index: int) -> tuple[bool, float]:
    """A law of the catalogue by its name, on four records of about 300 samples."""
    rig = draw_rig(index // len(LAWS) * (len(LAWS) + len(STRANGERS)) + index % len(LAWS), False)
    rig = replace(rig, samples=140)
    with tempfile.TemporaryDirectory() as folder:
        study = f'task = "identify"\n{rig.system()}{rig.records(Path(folder))}'
        (run,) = run_study(study, may_miss=True)
    return run["status"] == "ok", run["seconds"]


def report_times(runs: list[tuple[bool, float]]) -> None:
    oks, seconds = zip(*runs, strict=True)
    quick = percent([each < 0.5 for each in seconds])
    row = (percent(list(oks)), median(seconds), quick, max(seconds))
    print_table(("Ok", "Median, s", "Under 0.5 s", "Longest, s"), [row])


def assess_one(index: int) -> list[str]:
    """The verdicts on a healthy panel and on one that has lost 15 % of its stiffness."""
    name = ("kuwabara-kono", "hunt-crossley", "walton-braun", "tsuji")[index % 4]
    channel = CHANNELS[index // 4 % len(CHANNELS)]
    rig = Rig(name, "gain+light gate+drift", index, channel, stated=False, errors=0.01)
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder, "fit.h5")
        study = f'task = "discover"\n{rig.lawless_system()}{rig.records(Path(folder))}'
        if run_study(study, "-o", saved, may_miss=True)[0]["status"] != "ok":
            return ["no baseline"] * 2
        records = ""
        for kept in (1, 0.85):
            rig.gain, rig.light_gate = 1 + 0.01 * rig.random.normal(size=2)
            rig.truth["k"] *= kept
            records += rig.record(Path(folder, f"{kept}.csv"), rig.speeds[2])
        study = f'task = "assess"\nassess.baselines = "{saved}"\n{records}'
        return list(run_study(study, may_miss=True)[0]["verdict"])


def report_verdicts(verdicts: list[list[str]]) -> None:
    kinds = sorted({each for pair in verdicts for each in pair})
    rows = (
        (panel, *(percent([pair[i] == kind for pair in verdicts]) for kind in kinds))
        for i, panel in enumerate(("Healthy", "A loss of 15 %"))
    )
    print_table(("Panel", *kinds), rows)


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 500
    with ProcessPoolExecutor() as pool:
        for part in sys.argv[2:] or ("unstated", "stated", "identify", "assess"):
            print(f"{part}\n")
            if part == "assess":
                report_verdicts(list(pool.map(assess_one, range(count))))
            elif part == "identify":
                report_times(list(pool.map(identify_one, range(count))))
            else:
                tasks = [(i, part == "stated") for i in range(count)]
                report_screens(list(pool.map(screen_one, tasks)))


if __name__ == "__main__":
    main()
