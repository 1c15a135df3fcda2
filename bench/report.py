"""The time and size of a report on 100,000 runs."""

import tempfile
from pathlib import Path

from harness import print_table, timed_call, use_one_core

STUDIES = {
    "simulate": """
        task = "simulate"
        system.preset = "medium"
        [sweep.sample]
        count = 100000
        "conditions.v0" = { from = 1, to = 40, log = true }
        "system.terms.v" = { from = 1, to = 1000 }
        "conditions.diameter" = { from = 0.01, to = 0.05 }""",
    "identify": """
        task = "identify"
        system.preset = "soft"
        conditions.v0 = [1, 6]
        identify.method = "shooting"
        synthetic.samples = 40
        output.points = 0
        [sweep]
        "synthetic.noise" = { from = 1e-4, to = 1e-2, count = 50, log = true }
        "system.terms.v" = { from = 10, to = 500, count = 50 }
        "system.preset" = ["soft", "hard"]
        seed = { from = 1, to = 20 }""",
}


def measure(task: str) -> list[object]:
    with tempfile.TemporaryDirectory() as folder:
        study, results, page = (Path(folder, f"study.{end}") for end in ("toml", "h5", "html"))
        study.write_text(STUDIES[task])
        timed_call("run", study, "-o", results)
        _, seconds = timed_call("report", results)
        return [task, results.stat().st_size / 1e6, seconds, page.stat().st_size / 1e6]


if __name__ == "__main__":
    use_one_core()
    print_table(["Task", "Results, MB", "CPU seconds", "Page, MB"], map(measure, STUDIES))
