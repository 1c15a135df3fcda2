"""How often the intervals of random laws hold the truth, on each rig of rigs.py.

Arguments: the number of laws for each effect, and the effects. Each law is fitted by its name, and
again as typed from poor starts.
"""

import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import fmean
from typing import Any

from harness import print_table, run_study
from rigs import EFFECTS, LAWS, Rig

CHANNELS = ("force", "acceleration", "displacement")
FAR = 5  # standard deviations, beyond which a miss is taken for a false optimum


def distance(term: dict[str, Any], truth: float) -> float:
    """In standard deviations, along an interval that may be lopsided."""
    end = term["high"] if truth > term["estimate"] else term["low"]
    if end is None:
        return 0
    reach = end - term["estimate"] or term["sd"]
    return abs(2 * (truth - term["estimate"]) / reach)


def trial(task: tuple[str, int]) -> list[tuple[list[float], bool, bool]]:
    """By name and as typed: the distances, and whether it is ok and has invented an effect."""
    effect, i = task
    # Ringing hardly shows in a displacement.
    channels = CHANNELS[:2] if effect in ("ringing", "load cell") else CHANNELS
    name = list(LAWS)[i % len(LAWS)]
    rig = Rig(name, effect, 1000 * EFFECTS.index(effect) + i, channels[i // 8 % len(channels)])
    found = []
    with tempfile.TemporaryDirectory() as folder:
        records = rig.records(Path(folder))
        for typed in (False, True):
            study = f'task = "identify"\noutput.points = 0\n{rig.system(typed)}{records}'
            run = run_study(study, may_miss=True)[0]
            terms = run.get("terms", {})
            distances = [distance(terms[key], x) for key, x in rig.truth.items() if key in terms]
            found.append((distances, run["status"] == "ok", bool(run.get("rig_effects"))))
    return found


def survey(effect: str, count: int) -> tuple[object, ...]:
    with ProcessPoolExecutor() as pool:
        trials = list(pool.map(trial, [(effect, i) for i in range(count)], chunksize=5))
    covered, false = [], []
    for fits in zip(*trials, strict=True):
        held = [each <= 2 for distances, *_ in fits for each in distances]
        covered.append(f"{100 * sum(held) / len(held):.1f} %")
        false.append([i for i, (far, ok, _) in enumerate(fits) if not ok or max(far) > FAR] or 0)
    rms = fmean(each**2 for named, _ in trials for each in named[0]) ** 0.5
    return effect, *covered, *false, rms, sum(named[2] for named, _ in trials)


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 200
    headings = ("Effect", "Covered", "Typed", "False or failed", "Typed", "RMS, sd", "Invented")
    print_table(headings, (survey(effect, count) for effect in sys.argv[2:] or EFFECTS))


if __name__ == "__main__":
    main()
