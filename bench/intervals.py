"""How often the intervals of random laws hold the truth, on each rig of rigs.py.

Arguments: the number of laws for each effect, and the effects. Each law is fitted by its name, and
again as typed from poor starts.
"""

import sys
import tempfile
from pathlib import Path
from statistics import median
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


def survey(effect: str, count: int) -> tuple[object, ...]:
    covered: list[list[bool]] = [[], []]
    false: list[list[int]] = [[], []]
    seconds = []
    for i in range(count):
        # Ringing hardly shows in a displacement.
        channels = CHANNELS[:2] if effect in ("ringing", "load cell") else CHANNELS
        name = list(LAWS)[i % len(LAWS)]
        rig = Rig(name, effect, 1000 * EFFECTS.index(effect) + i, channels[i // 8 % len(channels)])
        with tempfile.TemporaryDirectory() as folder:
            records = rig.records(Path(folder))
            for typed in (False, True):
                study = f'task = "identify"\noutput.points = 0\n{rig.system(typed)}{records}'
                run = run_study(study, may_miss=True)[0]
                terms = run.get("terms", {})
                pairs = [(terms[key], value) for key, value in rig.truth.items() if key in terms]
                covered[typed] += [
                    (term["low"] or 0) <= value <= (term["high"] or value) for term, value in pairs
                ]
                if run["status"] != "ok" or max(distance(*pair) for pair in pairs) > FAR:
                    false[typed].append(i)
                seconds.append(run["seconds"])
    shares = (f"{100 * sum(each) / len(each):.1f} %" for each in covered)
    return effect, *shares, *(each or 0 for each in false), f"{1000 * median(seconds):.1f} ms"


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 200
    headings = ("Effect", "Covered", "Typed", "False or failed", "Typed", "Median run")
    print_table(headings, (survey(effect, count) for effect in sys.argv[2:] or EFFECTS))


if __name__ == "__main__":
    main()
