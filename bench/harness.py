"""What the benchmarks share: one core, repeats, the program's JSON, and Markdown tables."""

import json
import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import median
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = Path(os.environ.get("HAILPINN", ROOT / "build/hailpinn"))


class Timing:
    """Repeated measurements in seconds. It prints as their median and their spread: the median
    distance from it."""

    def __init__(self, seconds: Iterable[float]) -> None:
        each = list(seconds)
        self.seconds = median(each)
        self.spread = median(abs(one / self.seconds - 1) for one in each)

    def __str__(self) -> str:
        if self.seconds == float("inf"):
            return "not reached"
        units = (("s", 1), ("ms", 1e-3), ("µs", 1e-6))
        name, size = next((unit for unit in units if self.seconds >= unit[1]), units[-1])
        return f"{three_digits(self.seconds / size)} {name} ± {100 * self.spread:.0f} %"

    def __truediv__(self, other: "Timing") -> float:
        return self.seconds / other.seconds


def three_digits(value: float) -> str:
    return f"{float(f'{value:.3g}'):,g}"


def seconds_of(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def timed_call(
    *words: object, may_miss: bool = False, output: int = subprocess.PIPE
) -> tuple[str, float]:
    """What the program prints, and its CPU seconds from start to exit."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(
        [PROGRAM, *map(str, words)], stdout=output, stderr=subprocess.PIPE, text=True
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode not in (0, int(may_miss)):
        raise RuntimeError(done.stderr)
    return done.stdout or "", after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def in_turns(timers: Sequence[Callable[[], float]], repeats: int) -> list[Timing]:
    """Taking turns, all meet the same changes in the machine's speed."""
    rounds = [[timer() for timer in timers] for _ in range(repeats)]
    return [Timing(seconds) for seconds in zip(*rounds, strict=True)]


def use_one_core() -> None:
    """For this process and all that it starts. Call it before importing a peer."""
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    # A forced kernel would slow a current NumPy.
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(name, None)


def run_study(text: str, *words: object, may_miss: bool = False) -> list[dict[str, Any]]:
    """The results of a study, computed afresh. Unless it may miss, every run must be ok."""
    with tempfile.TemporaryDirectory() as folder:
        study = Path(folder, "study.toml")
        study.write_text(text)
        done = subprocess.run(
            [PROGRAM, "run", study, "--json", *map(str, words)],
            cwd=folder,
            capture_output=True,
            text=True,
        )
    if done.returncode not in (0, int(may_miss)):
        raise RuntimeError(done.stderr)
    return [json.loads(line) for line in done.stdout.splitlines()]


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print("| " + " | ".join(headings) + " |\n" + "|---" * len(headings) + "|")
    for row in rows:
        cells = (three_digits(cell) if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |")
    print(flush=True)


def toml_value(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {toml_value(x)}" for key, x in value.items()) + " }"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(toml_value, value)) + "]"
    return json.dumps(value)
